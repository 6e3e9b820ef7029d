"""What is special to PyTorch in top_k and kth: above all, where the gradients go."""

import math

import pytest

import lanesort

pytestmark = pytest.mark.torch


@pytest.fixture
def x(torch, device):
    return torch.tensor([[3.0, 1, 2, 1], [0, 5, -1, 5]], device=device, requires_grad=True)


@pytest.fixture
def tensor(torch, device):
    return lambda data: torch.tensor(data, device=device)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_values_and_gradients_match_pytorch(torch, device, axis):
    torch.manual_seed(0)
    x = torch.randperm(5 * 6 * 7, device=device).reshape(5, 6, 7).float().requires_grad_()
    for ours, theirs in [
        (lanesort.top_k(x, 3, axis=axis), torch.topk(x, 3, axis)),
        (lanesort.top_k(x, 3, axis=axis, mode="smallest"), torch.topk(x, 3, axis, largest=False)),
        (lanesort.kth(x, 2, axis=axis, index_dtype="int32"), torch.kthvalue(x, 3, axis)),
    ]:
        assert torch.equal(ours.values, theirs.values)
        assert torch.equal(ours.indices.long(), theirs.indices)
        weights = torch.randn_like(ours.values)
        gradients = [torch.autograd.grad(each.values, x, weights)[0] for each in (ours, theirs)]
        assert torch.equal(*gradients)


def test_a_tie_gives_its_gradient_to_the_lower_position(x):
    lanesort.top_k(x, 1, axis=None).values.sum().backward()
    assert x.grad.tolist() == [[0, 0, 0, 0], [0, 1, 0, 0]]


@pytest.mark.parametrize("index_dtype", ["int64", "int32"])
@pytest.mark.parametrize("relative_indices", [False, True])
def test_padding_gets_no_gradient(x, tensor, relative_indices, index_dtype):
    options = {"starts": tensor([2, -3]), "lengths": tensor([9, 1])}
    options |= {"relative_indices": relative_indices, "index_dtype": index_dtype}
    values = lanesort.top_k(x, 3, **options).values
    assert values.tolist() == [[2, 1, -math.inf], [0, -math.inf, -math.inf]]
    values.backward(tensor([[1, 2, math.nan], [3, math.inf, 4]]))
    assert x.grad.tolist() == [[0, 0, 1, 2], [3, 0, 0, 0]]

    x.grad = None
    values = lanesort.kth(x.T, 1, axis=0, **options).values
    assert values.tolist() == [2, math.inf]
    values.backward(tensor([7, math.nan]))
    assert x.grad.tolist() == [[0, 0, 7, 0], [0, 0, 0, 0]]


def test_degenerate_rows_stay_differentiable(x, tensor):
    results = [
        lanesort.top_k(x[:, :0], 1, lengths=tensor([1, 1])),
        lanesort.top_k(x, 0),
        lanesort.top_k(x[0, 0], 1),
        lanesort.top_k(x[0, 1], 2, lengths=tensor(1)),
        lanesort.kth(x[0, 2], 0),
    ]
    assert [each.values.tolist() for each in results] == [
        [[-math.inf]] * 2, [[], []], 3, [1, -math.inf], 2
    ]  # fmt: skip
    for result in results:
        result.values.sum().backward()
    assert x.grad.tolist() == [[1, 1, 1, 0], [0, 0, 0, 0]]


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_forward_derivative(torch, x, tensor):
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(x.detach(), tensor([[1.0, 2, 3, 4], [5, 6, 7, 8]]))
        values = lanesort.top_k(dual, 2, lengths=tensor([4, 1])).values
        assert forward_ad.unpack_dual(values).tangent.tolist() == [[1, 3], [5, 0]]


def test_out_never_drops_a_gradient(torch, x, tensor):
    values, indices = tensor([0.0, 0.0]), tensor([9, 9])
    with pytest.raises(ValueError, match="input requires grad"):
        lanesort.kth(x, 0, out=(values, indices))
    assert lanesort.kth(x, 0, out=(None, indices)).indices.tolist() == [1, 2]
    with torch.no_grad():
        assert lanesort.kth(x, 0, out=(values, None)).values.tolist() == [1, -1]
