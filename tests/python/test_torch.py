"""What is special to PyTorch: autograd, lazy negation, and tensors that are not plain memory."""

import runpy

import numpy as np
import pytest

import lanesort

pytestmark = pytest.mark.torch


@pytest.fixture
def x(torch, device):
    return torch.tensor([[3.0, 1, 2, 1], [0, 5, -1, 4]], device=device)


@pytest.fixture
def weights(torch, device):
    return torch.arange(8.0, device=device).reshape(2, 4)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "int64"])
@pytest.mark.parametrize("descending", [False, True])
def test_matches_torch_sort(torch, device, dtype, descending):
    torch.manual_seed(0)
    keys = torch.randint(-50, 50, (7, 300), device=device).to(getattr(torch, dtype))
    values, indices = lanesort.sort_with_indices(keys, descending=descending)
    expected = torch.sort(keys, descending=descending, stable=True)
    assert torch.equal(values, expected.values) and torch.equal(indices, expected.indices)


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_narrow_floats(torch, x, name):
    result = lanesort.sort(x.to(getattr(torch, name)))
    assert result.float().tolist() == [[1, 1, 2, 3], [-1, 0, 4, 5]]


@pytest.mark.parametrize(
    "call",
    [
        lanesort.sort,
        lambda x: lanesort.sort_with_indices(x, index_dtype="int32").values,
        lambda x: lanesort.sort_by_key(x, x.detach()).keys,
        lambda x: lanesort.sort_by_key(x.detach().int(), x).values,
    ],
)
def test_gradient(torch, x, weights, call):
    result = call(torch.nn.Parameter(x).clone())
    assert result.tolist() == [[1, 1, 2, 3], [-1, 0, 4, 5]]
    x.requires_grad_()
    (gradient,) = torch.autograd.grad(call(x), x, weights)
    assert gradient.tolist() == [[3, 0, 2, 1], [5, 7, 4, 6]]


def test_gradient_of_the_flattened_sort(torch, x, weights):
    x = torch.nn.Parameter(x)
    lanesort.sort(x, axis=None, descending=True).backward(weights.flatten())
    assert x.grad.tolist() == [[2, 4, 3, 5], [6, 0, 7, 1]]


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_forward_derivative(torch, x, weights):
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level():
        result = lanesort.sort(forward_ad.make_dual(x, weights))
        assert forward_ad.unpack_dual(result).tangent.tolist() == [[1, 3, 2, 0], [6, 4, 7, 5]]


def test_a_differentiated_sort_breaks_ties_by_position(torch, device):
    zeros = torch.tensor([0.0, -0.0], device=device, requires_grad=True)
    assert lanesort.sort(zeros).signbit().tolist() == [False, True]
    with torch.no_grad():
        assert lanesort.sort(zeros).signbit().tolist() == [True, False]


@pytest.mark.parametrize("relative_indices", [False, True])
def test_gradients_of_ragged_calls(torch, x, weights, relative_indices):
    def gradient(result):
        return torch.autograd.grad(
            result, x, weights.flatten()[: result.numel()].view_as(result) + 1
        )[0].tolist()

    x.requires_grad_()
    counts = torch.tensor([[1, 0], [3, 2]], device=x.device)
    window = {"starts": counts[0], "lengths": counts[1], "relative_indices": relative_indices}
    values, indices = lanesort.sort_with_indices(x, **window)
    assert torch.equal(indices, lanesort.argsort(x, **window))
    assert gradient(values) == [[1, 2, 4, 3], [5, 6, 7, 8]]

    offsets = torch.tensor([1, 4, 4, 5], device=x.device)
    segments = {"axis": None, "offsets": offsets, "relative_indices": relative_indices}
    assert gradient(lanesort.sort_with_indices(x, **segments).values) == [
        [1, 2, 4, 3],
        [5, 6, 7, 8],
    ]
    assert gradient(lanesort.top_k(x, 2, **segments).values) == [[0, 2, 1, 0], [5, 0, 0, 0]]
    assert gradient(lanesort.kth(x, 0, **segments).values) == [[0, 1, 0, 0], [3, 0, 0, 0]]


def test_gradients_of_a_merge(torch, device):
    a, b = (torch.tensor(each, device=device, requires_grad=True) for each in ([1.0, 3], [1.0, 2]))
    weights = torch.arange(4.0, device=device)
    gradients = torch.autograd.grad(lanesort.merge(a, b), (a, b), weights)
    assert [each.tolist() for each in gradients] == [[0, 3], [1, 2]]
    values = lanesort.merge_by_key(a.int(), a.detach(), b.int(), b).values
    assert torch.autograd.grad(values, b, weights)[0].tolist() == [1, 2]


def test_second_derivatives(torch, device):
    x = torch.tensor([3.0, 1, 2, 0], dtype=torch.float64, device=device, requires_grad=True)
    assert torch.autograd.gradgradcheck(lambda x: lanesort.top_k(x, 3).values ** 3, x)


def test_out_never_drops_a_gradient(torch, x):
    tracked = x.clone().requires_grad_()
    with pytest.raises(ValueError, match="input requires grad"):
        lanesort.sort(tracked, out=x)
    with pytest.raises(ValueError, match="out requires grad"):
        lanesort.sort(x, out=tracked)
    indices = lanesort.argsort(tracked, out=torch.zeros_like(x, dtype=torch.int64))
    assert indices.tolist() == [[1, 3, 2, 0], [2, 0, 3, 1]]
    with torch.no_grad():
        assert lanesort.sort(tracked, out=tracked).tolist() == [[1, 1, 2, 3], [-1, 0, 4, 5]]


def test_autograd_notices_a_write_to_out(x, weights):
    loss = (weights.requires_grad_() * x).sum()
    lanesort.sort(x, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_inference_mode(torch, x):
    with torch.inference_mode():
        out = lanesort.sort(x, out=torch.empty_like(x))
    assert out.tolist() == [[1, 1, 2, 3], [-1, 0, 4, 5]]


def test_negative_and_conjugate_bits(torch, x):
    conjugate = torch.complex(x, x).conj()
    negative = conjugate.imag
    assert conjugate.is_conj() and negative.is_neg()
    keys, values = lanesort.sort_by_key(negative, conjugate)
    assert keys.tolist() == values.imag.tolist() == [[-3, -2, -1, -1], [-5, -4, 0, 1]]
    assert lanesort.sort(x, out=negative).tolist() == [[1, 1, 2, 3], [-1, 0, 4, 5]]


def test_misaligned_tensor(torch):
    raw = bytearray(b"\0" + np.int32([3, 1, 2]).tobytes())
    keys = torch.frombuffer(raw, dtype=torch.int32, offset=1)
    assert lanesort.sort(keys, out=keys).tolist() == [1, 2, 3]


def test_an_output_that_overlaps_itself(x):
    with pytest.raises(ValueError, match="overlap"):
        lanesort.sort(x, out=x[0].clone().expand(2, 4))


@pytest.mark.filterwarnings("ignore:.*prototype")
def test_tensors_that_are_not_plain_memory(torch):
    keys = torch.tensor([2.0, 1.0])
    with pytest.raises(TypeError, match="sparse"):
        lanesort.sort(keys.to_sparse())
    with pytest.raises(TypeError, match="MaskedTensor"):
        lanesort.sort(torch.masked.masked_tensor(keys, keys > 1))
    with pytest.raises(TypeError, match="nested"):
        lanesort.sort(torch.nested.nested_tensor([keys, keys[:1]]))


def test_meta_tensors_give_shapes_and_errors(torch):
    keys = torch.empty(2, 5, device="meta")
    values, indices = lanesort.top_k(keys, 3, index_dtype=torch.int32)
    assert values.is_meta and values.shape == (2, 3) and indices.dtype == torch.int32
    with pytest.raises(ValueError, match="k is 6"):
        lanesort.top_k(keys, 6)


def test_a_pytorch_that_is_too_old_is_named(torch, monkeypatch):
    from lanesort._torch import internals, override

    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.6.0"))
    with pytest.raises(ImportError, match=r"needs PyTorch 2\.7 or later, not 2\.6"):
        runpy.run_path(internals.__file__, run_name=internals.__name__)
    monkeypatch.delattr(torch.library, "get_kernel", raising=False)
    with pytest.raises(RuntimeError, match=r"needs PyTorch 2\.9"):
        override.install()


def test_frameworks_do_not_mix(x):
    with pytest.raises(TypeError, match="values is a ndarray"):
        lanesort.sort_by_key(x, np.zeros((2, 4)))
    with pytest.raises(TypeError, match="out is a Tensor"):
        lanesort.sort(np.zeros((2, 4), np.float32), out=x)
