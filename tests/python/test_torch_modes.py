"""Wherever PyTorch's own sort works, every function does: in its tracers, exporters and modes."""

import io
import pickle

import numpy as np
import pytest

import lanesort
from torch_calls import assert_same

pytestmark = [pytest.mark.torch, pytest.mark.filterwarnings("ignore:.*torch.jit")]


@pytest.fixture
def x(torch, device):
    return torch.tensor([3.0, 1, 4, 0, 5, 9], device=device)


@pytest.fixture
def traces_items(torch):
    """An older compiler must be told to go on past an `item()`."""
    settings = {"capture_scalar_outputs": True} if torch.__version__ < "2.11" else {}
    with torch._dynamo.config.patch(settings):
        yield


def module_of(torch, function):
    class Model(torch.nn.Module):
        def forward(self, x, n):
            return function(x, n)

    return Model()


def jit_trace(torch, model, example):
    if not hasattr(torch.jit, "trace"):
        pytest.skip("this PyTorch has no torch.jit.trace")
    return torch.jit.trace(model, example)


def reloaded(package, program):
    file = io.BytesIO()
    package.save(program, file)
    file.seek(0)
    return package.load(file)


# ---- Autograd ----


def test_autograd_saves_only_positions(torch, call, draw):
    leaf, n = draw()
    x, saved = 2 * leaf, []
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t) or t, lambda t: t):
        call(x, n)
    floats = [each.shape for each in saved if each.is_floating_point()]
    assert saved and floats == ([(3, 2), (3,)] if call.__name__ == "ranks" else [])  # its weights


@pytest.mark.parametrize("route", ["plain", "window", "operator"])
def test_the_input_and_the_result_may_change_before_backward(torch, x, route):
    y = 2 * x.requires_grad_()
    select = lambda y: lanesort.top_k(y, 2, lengths=6 if route == "window" else None)[0]  # noqa: E731
    values = torch.vmap(select)(y[None]) if route == "operator" else select(y)
    y.fill_(0)
    values.add_(1).sum().backward()
    assert x.grad.tolist() == [0, 0, 0, 0, 2, 2]


@pytest.mark.parametrize("outer", ["jacrev", "jacfwd"])
@pytest.mark.parametrize("inner", ["jacrev", "jacfwd"])
def test_second_derivatives_in_any_two_modes(torch, x, outer, inner):
    def loss(x):
        return lanesort.top_k(x * x, 3, lengths=2).values[:2].square().sum()

    hessian = getattr(torch.func, outer)(getattr(torch.func, inner)(loss))(x)
    assert torch.equal(hessian, torch.diag(12 * x * x * (torch.arange(6, device=x.device) < 2)))


def test_compiled_autograd(torch, x):
    compiler = torch.compile(backend="eager")
    for axis, expected in [(0, [1, 0, 0, 0, 1, 1]), (1, [0, 0, 1, 0, 0, 1])]:
        loss = lanesort.top_k(x.requires_grad_().view(2, 3), 1, axis=axis).values.sum()
        with torch._dynamo.compiled_autograd._enable(compiler):
            loss.backward()
        assert x.grad.tolist() == expected
        x.grad = None


def test_checkpoints_and_batched_gradients(torch, call, draw):
    from torch.utils.checkpoint import checkpoint

    x, n = draw()
    assert_same(torch, checkpoint(call, x, n, use_reentrant=False), call(x, n), x)
    jacobian = torch.autograd.functional.jacobian
    expected = jacobian(lambda x: call(x, n)[0], x)
    assert torch.equal(jacobian(lambda x: call(x, n)[0], x, vectorize=True), expected)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_autocast_changes_nothing(torch, device, call, draw, dtype):
    x, n = draw(2)
    x = x.to(getattr(torch, dtype))

    def run():
        tangents = torch.func.jvp(lambda x: call(x, n[0])[0], (x[0],), (x[1],))
        results = [*call(x[0], n[0]), *torch.vmap(call)(x, n), *tangents]
        return *results, *torch.autograd.grad(results[0], x, results[0].detach().nan_to_num())

    expected = run()
    for narrow in (torch.float16, torch.bfloat16):
        with torch.autocast(device, narrow):
            torch.testing.assert_close(run(), expected, rtol=0, atol=0)


# ---- Tracers and exporters ----


@pytest.mark.parametrize("tracer", ["fx", "jit", "export", "strict export"])
def test_a_trace_is_saved_and_serves_another_length(torch, call, draw, tracer):
    model, example = module_of(torch, call), tuple(each.detach() for each in draw())
    if tracer == "fx":
        traced = pickle.loads(pickle.dumps(torch.fx.symbolic_trace(call)))
    elif tracer == "jit":
        traced = reloaded(torch.jit, jit_trace(torch, model, example))
    else:
        shapes = {1: torch.export.Dim.DYNAMIC}, None
        program = torch.export.export(
            model, example, dynamic_shapes=shapes, strict=tracer != "export"
        )
        traced = reloaded(torch.export, program).module()
    x, n = draw(length=11)
    assert_same(torch, traced(x, n), call(x, n), x)


def test_a_saved_program_returns_the_named_tuples(torch, x):
    model = module_of(torch, lambda x, n: (lanesort.top_k(x, 2), lanesort.sort_by_key(x, n)))
    best, pairs = reloaded(torch.export, torch.export.export(model, (x, -x))).module()(x, -x)
    assert best.indices.tolist() == [5, 4] and type(best) is lanesort.ValuesIndices
    assert pairs.keys.tolist() == [0, 1, 3, 4, 5, 9]


@pytest.mark.parametrize("tracer", ["fx", "jit", "export", "strict export", "compile"])
@pytest.mark.filterwarnings("error:Converting a tensor")
@pytest.mark.parametrize("is_item", [False, True])
def test_k_may_come_from_a_tensor(torch, x, tracer, is_item, traces_items):
    if tracer == "jit" and is_item:
        pytest.skip("the tracer takes a Python number for a constant")

    def select(x, n):
        k = n.item() if is_item else n
        return lanesort.top_k(x, k).indices, lanesort.kth(x, k).values

    model, example = module_of(torch, select), (x, torch.tensor(2))
    traced = {
        "fx": lambda: torch.fx.symbolic_trace(model),
        "jit": lambda: jit_trace(torch, model, example),
        "export": lambda: torch.export.export(model, example).module(),
        "strict export": lambda: torch.export.export(model, example, strict=True).module(),
        "compile": lambda: torch.compile(model, backend="aot_eager", fullgraph=True),
    }[tracer]()
    assert [each.tolist() for each in traced(x, torch.tensor(3))] == [[5, 4, 2], 4]


def test_other_kinds_of_option_and_position_compile(torch, x, traces_items):
    integer = np.int64 if torch.__version__ >= "2.9" else int  # 2.7 cannot trace NumPy's as k

    def model(x, most):
        best = lanesort.top_k(x, integer(2), lengths=most).indices
        return best, lanesort.sort(x, descending=x.shape[0] > 2, offsets=[0, 3, x.shape[0]])

    most = torch.tensor(2**64 - 1, dtype=torch.uint64, device=x.device)
    compiled = torch.compile(model, backend="aot_eager", fullgraph=True, dynamic=True)
    for run in (compiled, lambda x, most: [y[0] for y in torch.vmap(model)(x[None], most[None])]):
        assert [each.tolist() for each in run(x, most)] == [[5, 4], [4, 3, 1, 9, 5, 0]]


def test_fx_records_the_public_call(torch, x):
    def model(x, n):
        return lanesort.sort(x, axis=None), lanesort.searchsorted(table, x, sorter=n)

    table = x.clone()
    traced = torch.fx.symbolic_trace(model)
    targets = [node.target for node in traced.graph.nodes if node.op == "call_function"]
    assert targets == [lanesort.sort, lanesort.searchsorted]
    assert [each.shape for each in traced(x.view(2, 3), x.argsort())] == [(6,), (2, 3)]


@pytest.mark.parametrize("requires_grad", [False, True])
def test_eager_and_compiled_calls_give_the_same_strides(torch, device, requires_grad):
    def calls(x):
        lengths = torch.ones(x.shape[:-1], dtype=torch.int32, device=device)
        return (
            lanesort.sort(x),
            *lanesort.sort_with_indices(x, axis=0),
            *lanesort.sort_by_key(x, x.contiguous(), lengths=lengths),
            *lanesort.top_k(x, 2),
            *lanesort.kth(x, 1),
            lanesort.merge(x, x),
            lanesort.searchsorted(x, x),
            lanesort.searchsorted(x, x.double()),
        )

    torch.compiler.reset()
    compiled = torch.compile(calls, backend="aot_eager", fullgraph=True, dynamic=False)
    whole = torch.zeros(4, 3, 4, device=device, requires_grad=requires_grad)
    for x in (whole.permute(2, 0, 1), whole.transpose(0, 2)[::2], whole[:1].expand(2, 3, 4)):
        expected = [each.stride() for each in calls(x)]
        assert [each.stride() for each in compiled(x)] == expected
        assert expected[0] == x.sort().values.stride() or 0 in x.stride()


# ---- Kinds of tensor ----


def test_an_input_stays_copy_on_write(torch, call, draw):
    from torch.fx.experimental.proxy_tensor import make_fx

    x, n = (each.detach() for each in draw())
    for run in (call, make_fx(call)(x, n)):
        lazy = torch.stack([x, x])._lazy_clone()[1], n._lazy_clone()
        torch.testing.assert_close(tuple(run(*lazy)), tuple(call(x, n)), rtol=0, atol=0)
        assert torch._C._is_cow_tensor(lazy[0])


def test_an_out_that_is_copy_on_write_leaves_its_twin_alone(torch, x):
    lazy = x._lazy_clone()
    assert lanesort.sort(lazy, out=lazy).tolist() == [0, 1, 3, 4, 5, 9]
    assert x.tolist() == [3, 1, 4, 0, 5, 9]


def test_subclasses_and_modes(torch, call, draw):
    from torch.utils.flop_counter import FlopCounterMode

    class Tagged(torch.Tensor):
        pass

    x, n = draw()
    tagged = call(x.as_subclass(Tagged), n)
    assert type(tagged[0]) is Tagged
    assert_same(torch, [each.as_subclass(torch.Tensor) for each in tagged], call(x, n), x)
    with FlopCounterMode(display=False):
        counted = call(x, n)
    assert_same(torch, counted, call(x, n), x)
    shapes = [each.shape for each in call(x.to("meta"), n.to("meta"))]
    assert shapes == [each.shape for each in counted]
