"""Every function under PyTorch's compiler, tracers and transforms, against its eager self."""

import pytest

import lanesort
import programs
from torch_calls import CALLS, assert_same

pytestmark = [pytest.mark.torch, pytest.mark.filterwarnings("ignore:.*torch.jit")]


def test_compiles_whole_and_once_for_any_length(torch, call, draw):
    torch.compiler.reset()
    compiled = torch.compile(call, backend="aot_eager", fullgraph=True, dynamic=True)
    for length, stance in [(8, "default"), (11, "fail_on_recompile")]:
        x, n = draw(length=length)
        with torch.compiler.set_stance(stance):
            assert_same(torch, compiled(x, n), call(x, n), x)


def test_out_and_status_are_written_by_compiled_code(torch, draw):
    def in_place(x, offsets, indices, status):
        lanesort.sort_with_indices(x, offsets=offsets, out=(x, indices), status=status)

    x, n = draw()
    arguments = [x.detach()[0], n.sort().values, n.new_zeros(8).int(), n[0].int()]
    copies = [each.clone() for each in arguments]
    in_place(*arguments)
    torch.compile(in_place, backend="aot_eager", fullgraph=True)(*copies)
    torch.testing.assert_close(copies, arguments)


def test_a_compiled_call_raises_the_librarys_errors(torch):
    compiled = torch.compile(lambda x: lanesort.top_k(x, 9), backend="aot_eager", fullgraph=True)
    with pytest.raises(ValueError, match="k is 9"):
        compiled(torch.zeros(3))


def test_tracing_never_reads_sys_modules(torch, device, monkeypatch):
    """The compiler would walk all of it, and fail if anything were imported meanwhile."""
    monkeypatch.setattr("lanesort._adapters.sys", None)
    search = torch.compile(lanesort.searchsorted, backend="eager", fullgraph=True)
    assert search(torch.arange(5.0, device=device), 2.5) == 3


FIRST_CALL = """
import sys, lanesort, torch
from torch._inductor import config
config.cpp.vec_isa_ok = False
if hasattr(config, "cpp_cache_precompile_headers"):
    config.cpp_cache_precompile_headers = False
config.compile_threads = 1
torch._dynamo.config.error_on_recompile = True
best = torch.compile(lambda x: lanesort.top_k(lanesort.sort((x + 1).T), 1), fullgraph=True)
for _ in range(2):
    assert best(torch.tensor([[3.0, 1], [2, 4]], device=sys.argv[1])).values.tolist() == [[4], [5]]
"""


def test_inductor_compiles_a_programs_first_call(device, tmp_path):
    """Inductor is spared the C++ that it would compile to probe the CPU and for later programs."""
    (tmp_path / "program.py").write_text(FIRST_CALL)
    programs.run(
        tmp_path / "program.py",
        device,
        TORCHINDUCTOR_CACHE_DIR=str(tmp_path),
    )


@pytest.mark.parametrize("axes", [(0, 0), (2, None), (None, 0)], ids=str)
def test_vmap(torch, call, draw, axes):
    x, n = draw(4)
    members = [
        call(x[0 if axes[0] is None else i], n[0 if axes[1] is None else i]) for i in range(4)
    ]
    given = [
        each[0] if axis is None else each.movedim(0, axis)
        for each, axis in zip((x, n), axes, strict=True)
    ]
    expected = [torch.stack(each) for each in zip(*members, strict=True)]
    assert_same(torch, torch.vmap(call, axes)(*given), expected, x)


def test_vmap_over_no_members(torch, call, draw):
    shapes = [(0, *each.shape) for each in call(*draw())]
    assert [each.shape for each in torch.vmap(call)(*draw(0))] == shapes


def test_out_under_vmap(torch, draw):
    in_place = torch.vmap(lambda row: lanesort.sort(row, out=row))
    is_whole = torch.__version__ >= "2.9"  # 2.7's compiler cannot ask if `out` is batched
    for each in (in_place, torch.compile(in_place, backend="aot_eager", fullgraph=is_whole)):
        x = draw()[0].detach()
        expected = x.sort().values
        each(x)
        assert torch.equal(x, expected)


def test_jacobians_by_torch_func(torch, call, draw):
    x, n = draw()
    expected = torch.autograd.functional.jacobian(lambda x: call(x, n)[0], x)
    for jacobian in (torch.func.jacrev, torch.func.jacfwd):
        assert torch.equal(jacobian(lambda x: call(x, n)[0])(x.detach()), expected)


@pytest.mark.parametrize("transform", ["jacrev", "jacfwd"])
def test_compiled_transforms(torch, draw, transform):
    slopes = torch.vmap(getattr(torch.func, transform)(lambda x: lanesort.top_k(x, 2).values))
    x = draw()[0].detach()
    expected = torch.nn.functional.one_hot(lanesort.top_k(x, 2).indices, 8).float()
    assert torch.equal(torch.compile(slopes, backend="aot_eager", fullgraph=True)(x), expected)


def test_only_a_differentiated_sort_breaks_ties_by_position(torch, device):
    zeros = torch.tensor([[0.0, -0.0]], device=device)
    for sort in (torch.vmap(lanesort.sort), torch.compile(lanesort.sort, backend="aot_eager")):
        assert sort(zeros).signbit().tolist() == [[True, False]]
        assert sort(zeros.clone().requires_grad_()).signbit().tolist() == [[False, True]]


def test_a_trace_serves_other_data_and_has_gradients(torch, draw):
    from torch.fx.experimental.proxy_tensor import make_fx

    class Model(torch.nn.Module):
        def forward(self, x, n):
            return tuple(CALLS["top_k"](x, n))

    example = tuple(each.detach() for each in draw())
    traces = [make_fx(Model(), pre_dispatch=early)(*example) for early in (False, True)]
    traces.append(torch.export.export(Model(), example).module())
    if hasattr(torch.jit, "trace"):
        traces.append(torch.jit.trace(Model(), example))
    x, n = draw()
    for traced in traces:
        assert_same(torch, traced(x, n), Model()(x, n), x)


@pytest.mark.parametrize("name", ["by_key", "top_k", "kth", "merge", "searchsorted"])
def test_opcheck(torch, draw, name, monkeypatch):
    from lanesort._torch import adapter, operators

    calls = []
    with monkeypatch.context() as patch:
        patch.setattr(adapter, "is_watched", lambda: True)
        patch.setattr(adapter, "dispatch", lambda c: calls.append(c) or operators.dispatch(c))
        CALLS[name](*draw())
    call = calls[min(1, len(calls) - 1)]
    leaves = {n: x.detach().requires_grad_(x.requires_grad) for n, x in call.inputs.items()}
    outputs = call.outputs[:: -1 if name == "by_key" else 1]  # opcheck needs floats first
    arguments = operators.arguments_of(call.with_operands(leaves, outputs))
    verdicts = torch.library.opcheck(getattr(torch.ops.lanesort, call.operation), arguments)
    assert set(verdicts.values()) == {"SUCCESS"}
