"""The calls on ranks and on tables in PyTorch: derivatives, batches, and CUDA graphs.

torch_calls.py takes them through the tracers and the compiler.
"""

import pytest

import lanesort

pytestmark = pytest.mark.torch

DIFFERENTIABLE = {
    "kth": lambda x: lanesort.kth(x, [1, 0, 1], axis=0).values,
    "kth_padded": lambda x: lanesort.kth(x, [3, 0], lengths=[0, 2, 5]).values.clamp(max=9),
    "quantile": lambda x: lanesort.quantile(x, [0.3, 0.4, 1], axis=0),
    "median": lambda x: lanesort.median(x[:, :4], method="midpoint"),
    "groups": lambda x: lanesort.quantile(x, [0.1, 0.7], axis=None, offsets=[1, 4, 15]),
    "keep_top": lambda x: lanesort.keep_top(x, k=4, p=0.7, fill=0),
    "records": lambda x: lanesort.sort_by_key(x[:, 0], (x, x[:, 1])).values[0],
    "unique": lambda x: lanesort.unique_values(x),
    "unique_rows": lambda x: lanesort.unique_values(x, axis=0, size=5),
}


@pytest.fixture
def x(torch, device):
    """Keys so far apart that no finite difference changes their order."""
    torch.manual_seed(0)
    return (torch.randperm(15, device=device).double().reshape(3, 5) / 4).requires_grad_()


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_derivatives_agree_with_finite_differences(torch, x, name):
    function, options = DIFFERENTIABLE[name], {"nondet_tol": 1e-12, "fast_mode": True}
    assert torch.autograd.gradcheck(function, x, check_forward_ad=True, **options)
    assert torch.autograd.gradgradcheck(lambda y: function(y) ** 2, x, **options)


def test_a_quantile_has_the_gradient_of_pytorchs(torch, x):
    holed = x.where(x != 1, torch.nan)
    q = torch.tensor([0.2, 0.5, 0.9], dtype=x.dtype, device=x.device)
    results = lanesort.quantile(holed, q, skip_nan=True), holed.nanquantile(q, -1)
    torch.testing.assert_close(*results)
    gradients = [torch.autograd.grad(y.square().sum(), x, retain_graph=True) for y in results]
    torch.testing.assert_close(*gradients)


def test_a_kept_logit_that_equals_the_fill_has_its_gradient(torch, device):
    x = torch.tensor([1.0, -1, 1, -1, -2], device=device, requires_grad=True)
    for fill in (1, -1, torch.nan):
        (gradient,) = torch.autograd.grad(lanesort.keep_top(x, k=3, fill=fill).sum(), x)
        assert gradient.tolist() == [1, 1, 1, 0, 0]


def test_a_gradient_is_never_lost_in_silence(torch, x):
    with pytest.raises(ValueError, match="detach q"):
        lanesort.quantile(x, x[0, :1] / 9)
    out = torch.empty_like(x, requires_grad=False)
    for write in (
        lambda: lanesort.keep_top(x, k=1, out=out),
        lambda: lanesort.quantile(x, [0, 0.5, 1], axis=0, out=out),
        lambda: lanesort.sort_by_key(x[:, 0].detach(), x, out=(None, out)),
    ):
        with pytest.raises(ValueError, match="out cannot be differentiated"):
            write()


def test_each_member_of_a_batch_may_have_its_own_ranks(torch, x):
    def calls(keys, k):
        q = k / 3
        return lanesort.kth(keys, k, axis=0).values, lanesort.quantile(keys, q), lanesort.median(q)

    batch, k = torch.stack([x, -x]), torch.tensor([[0, 2], [1, 1]], device=x.device)
    expected = tuple(map(torch.stack, zip(*map(calls, batch, k), strict=True)))
    torch.testing.assert_close(torch.vmap(calls)(batch, k), expected, rtol=0, atol=0)


def test_an_array_of_ranks_is_never_read_on_the_host(torch, x, monkeypatch):
    reads = []
    for method in ("__repr__", "__index__", "item", "tolist"):
        monkeypatch.setattr(torch.Tensor, method, lambda _, method=method: reads.append(method))
    keys, k = x.detach(), torch.ones(3, dtype=torch.int64, device=x.device)
    lanesort.kth(keys, k[:, None])
    lanesort.keep_top(keys, k=k[0], p=k / 2)
    lanesort.quantile(keys, k[0] / 2)
    assert reads == []


def test_unique_with_no_size_can_be_exported(torch, device):
    class Distinct(torch.nn.Module):
        def forward(self, x):
            return lanesort.unique_counts(x)

    x = torch.tensor([4, 4, 1, 4], device=device)
    program = torch.export.export(Distinct(), (x,), strict=False).module()
    assert [y.tolist() for y in program(x.cumsum(0) % 3)] == [[0, 1, 2], [1, 2, 1]]


@pytest.mark.cuda
def test_one_graph_serves_every_step(torch):
    def step(logits, k, p, ids):
        return (
            lanesort.keep_top(logits, k=k, p=p),
            lanesort.quantile(logits, p),
            lanesort.quantile(logits, [0.1, 0.9]),
            *lanesort.kth(logits, k[:, None]),
            *lanesort.group(ids, 60),
            *lanesort.unique_all(ids, size=70),
            lanesort.order_by(ids, logits[0, :512]),
            lanesort.sort_by_key(ids, logits.T[:512]).values,
        )

    def draw():
        logits, k = 3 * torch.randn(4, 50_000), torch.randint(-9, 2000, (4,))
        return logits, k, torch.rand(4), torch.randint(-1, 64, (512,))

    torch.manual_seed(0)
    inputs, graph = [x.cuda() for x in draw()], torch.cuda.CUDAGraph()
    step(*inputs)
    with torch.cuda.graph(graph):
        results = step(*inputs)
    for _ in range(3):
        fresh = draw()
        for x, new in zip(inputs, fresh, strict=True):
            x.copy_(new)
        graph.replay()
        torch.testing.assert_close([x.cpu() for x in results], list(step(*fresh)), rtol=0, atol=0)
