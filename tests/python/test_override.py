"""lanesort.torch.override(): PyTorch's own functions must behave as before, on our kernels."""

import contextlib
import functools
import importlib
import itertools
import os
import subprocess
import sys
import threading
import warnings
from unittest.mock import Mock

import pytest

import lanesort
from lanesort import _core

pytestmark = [pytest.mark.torch, pytest.mark.override]


QUANTILES = "lanesort._torch.override_quantiles"


def empty_pair(x):
    return x.new_empty(0), x.new_empty(0).long()


def pair(x, *shape):
    return x.new_zeros(shape), x.new_zeros(shape).long()


# Each takes PyTorch, and distinct keys of shape (4, 6).
ROUTED = [
    lambda torch, x: torch.sort(x),
    lambda torch, x: torch.sort(input=x, dim=0, descending=True, stable=True),
    lambda torch, x: x.T.sort(1, True),
    lambda torch, x: x[:, ::2].sort(axis=0),
    lambda torch, x: x[:0].sort(),
    lambda torch, x: torch.sort(x, out=empty_pair(x)),
    lambda torch, x: torch.sort(x.T, out=empty_pair(x)),
    lambda torch, x: torch.sort(x.T[::2], 0, out=empty_pair(x)),
    lambda torch, x: torch.topk(x.T, 2, out=empty_pair(x)),
    lambda torch, x: torch.kthvalue(x.T, 2, 0, True, out=empty_pair(x)),
    lambda torch, x: torch.sort(x, out=(x, pair(x, 4, 6)[1])),
    lambda torch, x: torch.argsort(x, descending=True),
    lambda torch, x: x.argsort(dim=0, stable=True),
    lambda torch, x: torch.msort(x),
    lambda torch, x: x.msort(),
    lambda torch, x: torch.topk(x, 2),
    lambda torch, x: x.T.topk(k=3, dim=0, largest=False),
    lambda torch, x: x.topk(1, sorted=False),
    lambda torch, x: x.topk(0),
    lambda torch, x: torch.topk(x, 2, out=pair(x, 4, 2)),
    lambda torch, x: torch.kthvalue(x, 6),
    lambda torch, x: x.kthvalue(1, 0, True),
    lambda torch, x: x.kthvalue(2, keepdim=True),
    lambda torch, x: torch.kthvalue(x, 2, 1, True, out=pair(x, 4, 1)),
    lambda torch, x: torch.kthvalue(x, 2, keepdim=True, out=empty_pair(x)),
    lambda torch, x: torch.vmap(torch.sort)(x),
]
# These have kernels only in C.
ROUTED_IN_C = [
    lambda torch, x: torch.searchsorted(x.cumsum(1), 3 * x),
    lambda torch, x: torch.searchsorted(x.cumsum(1), x.cumsum(1), right=True, out_int32=True),
    lambda torch, x: torch.searchsorted(x[0].cumsum(0), x.cumsum(1).T, side="right"),
    lambda torch, x: torch.searchsorted(x[0].cumsum(0), x[0, 0], side="left"),
    lambda torch, x: torch.searchsorted(x[0].cumsum(0), x.where(x > 5, torch.nan)),
    lambda torch, x: torch.searchsorted(x[0, :1] * 0, -0.0 * x, right=True),
    lambda torch, x: torch.bucketize(x.long(), torch.arange(0, 24, 5, device=x.device)),
    lambda torch, x: torch.bucketize(x.half(), x[0].cumsum(0).half(), right=True, out_int32=True),
    lambda torch, x: torch.bucketize(x[:0], x[0].cumsum(0)),
    lambda torch, x: x.median(),
    lambda torch, x: x.T.to(torch.uint8).median(),
    lambda torch, x: x[:, 1].half().median(),
    lambda torch, x: x[0, 0].median(),
    lambda torch, x: x.where(x != 5, torch.nan).median(),
    lambda torch, x: x.where(x > 2, torch.nan).nanmedian(),
    lambda torch, x: (x * torch.nan).nanmedian(),
    lambda torch, x: x.unique(),
    lambda torch, x: (x % 5).T.long().unique(sorted=False, return_counts=True),
    lambda torch, x: (x % 5).unique(return_inverse=True, return_counts=True),
    lambda torch, x: (x % 3)[:, 1].half().unique(return_inverse=True),
    lambda torch, x: x[0, 0].unique(return_inverse=True),
    lambda torch, x: (x % 5).where(x != 5, torch.nan).unique(return_counts=True),
    lambda torch, x: (x.view(12, 2) % 2).unique(dim=0, return_inverse=True, return_counts=True),
    lambda torch, x: (x.view(3, 8).T % 2).int().unique(dim=-2),
]
# On a GPU these are too short to be served.
MEDIANS_OF_ROWS = [
    lambda torch, x: x.median(0),
    lambda torch, x: x.T.long().median(-1, keepdim=True),
    lambda torch, x: x[:0].median(1),
    lambda torch, x: x.where(x != 5, torch.nan).median(1),
    lambda torch, x: x.where(x > 2, torch.nan).bfloat16().nanmedian(1, True),
    lambda torch, x: (x[:, :1] * torch.nan).nanmedian(1),
    lambda torch, x: x.int().nanmedian(0),
]
LEFT_TO_PYTORCH = [
    lambda torch, x: x[:0].median(),
    lambda torch, x: x[:0].median(0),
    lambda torch, x: x[:, :3].median(),
    lambda torch, x: x.nanmedian(2),
    lambda torch, x: (x > 5).median(),
    lambda torch, x: x[:0].unique(return_inverse=True),
    lambda torch, x: (x > 5).unique(return_counts=True),
    lambda torch, x: (x % 5).T.unique(return_inverse=True),
    lambda torch, x: (x % 2).unique(dim=1, return_counts=True),
    lambda torch, x: x[:, :0].unique(dim=0),
    lambda torch, x: x.unique(dim=2),
    lambda torch, x: torch.searchsorted(x[0], x, sorter=x[0].long() * 0),
    lambda torch, x: torch.searchsorted(x[0].cumsum(0).long(), x + 0.5),
    lambda torch, x: torch.searchsorted(x[0].cumsum(0), x, side="left", right=True),
    lambda torch, x: torch.searchsorted(x[0].cumsum(0), x, side="middle"),
    lambda torch, x: torch.searchsorted(x.cumsum(1), x[:2]),
    lambda torch, x: torch.searchsorted(x.cumsum(1), x[0]),
    lambda torch, x: torch.searchsorted(x[:1].cumsum(1), x[0, 0]),
    lambda torch, x: torch.searchsorted(x[0, 0], x),
    lambda torch, x: torch.searchsorted(x[0, :0], x),
    lambda torch, x: torch.bucketize(x, x.cumsum(1)),
    lambda torch, x: x[0, 0].sort(),
    lambda torch, x: x[0, 0].topk(1),
    lambda torch, x: (x > 5).topk(6).values,
    lambda torch, x: x.to(torch.complex64).sort(),
    lambda torch, x: x.sort(2),
    lambda torch, x: x.topk(7),
    lambda torch, x: x.topk(-1),
    lambda torch, x: x.kthvalue(0),
    lambda torch, x: x.kthvalue(7),
    lambda torch, x: x[:, :0].kthvalue(1),
    lambda torch, x: torch.sort(x, out=pair(x, 3)),
    lambda torch, x: torch.sort(x, out=pair(x, 4, 6)[::-1]),
    lambda torch, x: torch.topk(x, 7, out=pair(x, 4, 7)),
    lambda torch, x: torch.topk(x, 1, 5, out=pair(x, 4, 1)),
    lambda torch, x: torch.kthvalue(x, 2, keepdim=True, out=pair(x, 4)),
]


@pytest.fixture
def x(torch, device):
    torch.manual_seed(0)
    return torch.randperm(24, device=device).reshape(4, 6).float()


class Runs:
    """Counts the calls that the library completes, by either way through the binding."""

    def __init__(self, monkeypatch):
        self.general = Mock(wraps=_core.run)
        monkeypatch.setattr(_core, "run", self.general)
        self.clear()

    def clear(self):
        self.general.reset_mock()
        self.before = _core.count_torch_calls()

    def __len__(self):
        return self.general.call_count + _core.count_torch_calls() - self.before


@pytest.fixture
def runs(monkeypatch):
    return Runs(monkeypatch)


def strides(y):
    """Those that tell anything."""
    return y.numel() and [step for step, n in zip(y.stride(), y.shape, strict=True) if n > 1]


def outcome(call, torch, x):
    """All that a program can see of a call."""
    with warnings.catch_warnings(action="ignore"):
        try:
            result = call(torch, x.clone())
        except (RuntimeError, IndexError, ValueError, TypeError) as error:
            return type(error), str(error)
    tensors = result if isinstance(result, tuple) else [result]
    return type(result), [
        (str(y.tolist()), y.dtype, y.shape, strides(y), y._is_view()) for y in tensors
    ]


@pytest.mark.parametrize("call", ROUTED + ROUTED_IN_C + MEDIANS_OF_ROWS + LEFT_TO_PYTORCH)
def test_behaves_as_pytorch(torch, x, runs, call):
    expected = outcome(call, torch, x)
    with lanesort.torch.override():
        assert outcome(call, torch, x) == expected
    in_c = ROUTED_IN_C + MEDIANS_OF_ROWS * x.is_cpu
    if call in ROUTED or (call in in_c and torch.__version__ >= "2.10"):
        assert len(runs) == 1


@pytest.mark.parametrize("name", ["median", "nanmedian"])
def test_medians_of_long_rows(torch, device, runs, name):
    torch.manual_seed(0)
    x = torch.randperm(60_000, device=device).float().view(3, -1)
    x[1, 77] = x[2] = torch.nan
    expected = getattr(torch, name)(x, 1)
    with lanesort.torch.override():
        values, indices = getattr(torch, name)(x, 1)
    for found in (values, x.gather(1, indices[:, None])[:, 0]):
        torch.testing.assert_close(found, expected.values, rtol=0, atol=0, equal_nan=True)
    assert len(runs) == (torch.__version__ >= "2.10")


def test_pytorch_may_leave_out_an_unwanted_output(torch, monkeypatch):
    """It does so on a GPU, for the unique of bools."""
    if torch.__version__ < "2.10":
        pytest.skip("this PyTorch takes no kernels in C")
    declined = importlib.import_module("lanesort._torch.override")._declined
    x = torch.tensor([True, True])
    with lanesort.torch.override():
        _, *rest = declined["_unique2", "CPU"]
        monkeypatch.setitem(declined, ("_unique2", "CPU"), (lambda *_: (x[:1], None, None), *rest))
        assert x.unique().tolist() == [True]


@pytest.fixture
def keys(torch, device, monkeypatch):
    """For quantiles: with ties, infinities, a row with NaNs and a row of them. The override is made
    to serve so few."""
    monkeypatch.setitem(importlib.import_module(QUANTILES)._LEAST_KEYS, device, 100)
    torch.manual_seed(0)
    keys = torch.randn(2, 301, 3, device=device)
    keys[0, :, 0] = keys[0, :, 0].round() + 0
    keys[0, :9, 1], keys[1, ::7, 1], keys[1, :, 2] = torch.inf, torch.nan, torch.nan
    return keys


@pytest.mark.parametrize("interpolation", ["linear", "lower", "higher", "nearest", "midpoint"])
@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
def test_quantiles_are_pytorchs_to_the_bit(torch, keys, selections, name, interpolation):
    several = [0, 1 / 3, 0.005, 0.7, 0.99, 1]  # some are whole or half ranks only in float32
    for x, dim in [(keys, 1), (keys.double().mT, -1), (keys[0].T, None), (keys[1, :, :2], None)]:
        for q, keepdim in itertools.product(
            [0.1, 1 / 3, x.new_tensor(0.6), x.new_tensor(several)], [False, True]
        ):

            def call(torch, x, q=q, dim=dim, keepdim=keepdim):
                return getattr(torch, name)(x, q, dim, keepdim, interpolation=interpolation)

            expected = outcome(call, torch, x)
            with lanesort.torch.override():
                assert outcome(call, torch, x) == expected
    assert selections.call_count == 32


@pytest.fixture
def selections(monkeypatch):
    module = importlib.import_module(QUANTILES)
    monkeypatch.setattr(module, "_of_rows", Mock(wraps=module._of_rows))
    return module._of_rows


@pytest.mark.parametrize(
    "call",
    [
        lambda torch, x: x.quantile(1.5),
        lambda torch, x: x.quantile(torch.nan),
        lambda torch, x: x.cpu().quantile(torch.tensor([0.5, -0.1])),
        lambda torch, x: x.quantile(0.5, 3),
        lambda torch, x: x.quantile(0.5, 0),
        lambda torch, x: x.quantile(0.5, interpolation="cubic"),
        lambda torch, x: x.quantile(x.new_zeros(2, 2)),
        lambda torch, x: x.quantile(x.new_zeros(0)),
        lambda torch, x: x.quantile(x.new_zeros(2).double()),
        lambda torch, x: x.half().nanquantile(0.5),
        lambda torch, x: torch.nanquantile(x, 0.5, 1, out=x.new_empty(0)),
    ],
)
def test_other_quantiles_are_left_to_pytorch(torch, keys, selections, call):
    expected = outcome(call, torch, keys)
    with lanesort.torch.override():
        assert outcome(call, torch, keys) == expected
    assert not selections.called


@pytest.mark.parametrize("interpolation", ["linear", "lower"])
@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
def test_a_quantile_may_be_changed_in_place(torch, keys, selections, name, interpolation):
    def gradient():
        x = keys[0, :, 0].cumsum(0).add(torch.linspace(0, 0.5, 301).to(keys)).requires_grad_()
        found = getattr(x, name)(0.205, interpolation=interpolation)
        (made,) = torch.autograd.grad(found.mul_(3), x)
        return made, found.detach_()

    expected = gradient()
    with lanesort.torch.override():
        torch.testing.assert_close(gradient(), expected)
    assert selections.called


@pytest.mark.parametrize("error", [MemoryError, ValueError])
@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
def test_a_quantile_that_fails_is_left_to_pytorch(torch, keys, monkeypatch, name, error):
    def call(torch, x):
        return getattr(x, name)(0.3, 1)

    expected, failing = outcome(call, torch, keys), Mock(side_effect=error)
    monkeypatch.setattr(_core, "shortcut", lambda *_: None)
    monkeypatch.setattr(_core, "run", failing)
    with lanesort.torch.override():
        assert outcome(call, torch, keys) == expected
    assert failing.called


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_cuts_have_pytorchs_derivatives_in_every_mode(torch, keys, selections):
    def cuts(x, q):
        y = x.where(x > -1, torch.nan)
        medians = x.median(), x.median(0)[0], y.nanmedian(0)[0], (x[:1] + torch.nan).nanmedian(0)[0]
        found = x.quantile(q, 0), x.quantile(0.3), y.nanquantile(q, 0), *medians
        return torch.cat([each.flatten() for each in found])

    def derivatives(cuts):
        x, q = keys[1, :, :1].clone(), keys.new_tensor([0.205, 0.5])
        found = cuts(x.requires_grad_(), q.requires_grad_())
        return found.nan_to_num(), *torch.autograd.grad(found.sum(), (x, q))

    def tangents():
        x, forward_ad = keys[1, :, 0], torch.autograd.forward_ad
        with forward_ad.dual_level():
            return forward_ad.unpack_dual(forward_ad.make_dual(x, x.flip(0)).quantile(0.205))

    def inferred(quantile):
        with torch.inference_mode():
            return quantile(keys[1, :, 0] + 1, 0.205)

    expected = derivatives(cuts), tangents(), inferred(torch.quantile)
    compile = functools.partial(torch.compile, backend="aot_eager")
    with lanesort.torch.override():
        found = derivatives(cuts), tangents(), inferred(torch.quantile)
        torch.testing.assert_close(found, expected)
        assert selections.call_count == 5
        found = derivatives(compile(cuts)), tangents(), inferred(compile(torch.quantile))
        torch.testing.assert_close(found, expected)


def test_a_table_with_nans_gets_pytorchs_answer_on_the_cpu(torch):
    table = torch.tensor([[1.0, 2, 3, 4], [1, 2, torch.nan, torch.nan]])
    queries = torch.tensor([[0.0, 2.5, torch.nan]] * 2)
    expected = torch.searchsorted(table, queries)
    with lanesort.torch.override():
        assert torch.equal(torch.searchsorted(table, queries), expected)
    assert not torch.equal(lanesort.searchsorted(table, queries), expected)


# The C++ library's other forms of new and delete call these two. `free` aborts on such an address.
ALLOCATOR = """
#include <stdlib.h>
void *_Znwm(size_t size) { return (char *)calloc(1, size + 16) + 16; }
void _ZdlPv(char *block) { if (block) free(block - 16); }
"""
WITH_OPTIONAL_ARGUMENTS = """
import torch, lanesort.torch
x = torch.tensor([2.0, 1.0])
with lanesort.torch.override():
    table, order = x.sort(stable=True)
    torch.searchsorted(table, x, side="right"), torch.searchsorted(x, x, sorter=order)
"""


def test_a_program_may_replace_new_and_delete(tmp_path):
    library = tmp_path / "allocator.so"
    command = ["cc", "-xc", "-shared", "-fPIC", "-o", library, "-"]
    subprocess.run(command, input=ALLOCATOR, text=True, check=True)
    environment = os.environ | {"LD_PRELOAD": str(library)}
    subprocess.run([sys.executable, "-c", WITH_OPTIONAL_ARGUMENTS], env=environment, check=True)


def test_a_plain_call_runs_no_python(torch, x):
    if torch.__version__ < "2.10":
        pytest.skip("this PyTorch takes no kernels in C")
    frames = []
    with lanesort.torch.override():
        sys.setprofile(lambda frame, event, _: event == "call" and frames.append(frame))
        x.sort(), x.topk(2), x.kthvalue(2)
        plain = len(frames)
        x[0, 0].sort()
        sys.setprofile(None)
    assert plain == 0 < len(frames)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: x.topk(2),
        lambda x: x.T[::2].sort(),
        lambda x: x.sort(2),
        lambda x: lanesort.top_k(x, 2),
    ],
    ids=["served", "declined", "in error", "direct"],
)
def test_a_call_keeps_no_tensor_alive(torch, x, call):
    from torch.multiprocessing.reductions import StorageWeakRef

    tensors = [x.clone()]
    with lanesort.torch.override(), contextlib.suppress(IndexError):
        tensors += call(tensors[0])
    storages = [StorageWeakRef(each.untyped_storage()) for each in tensors]
    assert not any(each.expired() for each in storages)
    tensors.clear()
    assert all(each.expired() for each in storages)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int64", "bfloat16", "float16", "float64"])
def test_ties_and_nans_are_as_in_a_stable_sort(torch, device, runs, dtype):
    torch.manual_seed(0)
    x = torch.randint(9, (5, 3000), device=device).to(getattr(torch, dtype))
    if x.is_floating_point():
        x[x == 3] = torch.nan
    expected = torch.sort(x, stable=True, descending=True)
    with lanesort.torch.override():
        assert torch.equal(x.argsort(descending=True), expected.indices)
        assert torch.equal(x.topk(500).indices, expected.indices[:, :500])
    assert len(runs) == 2


def misaligned(torch, x):
    if x.is_cuda:
        pytest.skip("PyTorch makes no such tensor on a GPU")
    raw = bytearray(b"\0" + x.numpy().tobytes())
    return torch.frombuffer(raw, dtype=x.dtype, offset=1)


# Each takes PyTorch, one of the three functions with its other arguments given, and the keys.
ROUTES = {
    "copy on write": lambda torch, f, y: f(y._lazy_clone()),
    "misaligned": lambda torch, f, y: f(misaligned(torch, y)),
    "in place, and an empty out": lambda torch, f, y: f(y, out=(y, empty_pair(y)[1])),
    "outs to resize": lambda torch, f, y: f(y, out=pair(y, 3)),
    "one out to resize": lambda torch, f, y: f(y, out=(empty_pair(y)[0], pair(y, 2049)[1])),
    "copy on write, with outs": lambda torch, f, y: f(y._lazy_clone(), out=pair(y, 2049)),
    "bool": lambda torch, f, y: f(y > 0),
    "uint16": lambda torch, f, y: f(y.to(torch.uint16)),
}


@pytest.mark.filterwarnings("ignore:An output with one or more elements was resized")
@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name", ["sort", "topk", "kthvalue"])
def test_every_route_has_the_stable_order(torch, device, route, name):
    if device == "cuda" and route.startswith("in place") and name != "sort":
        pytest.skip("PyTorch's kernel would race with itself")
    torch.manual_seed(0)
    y = torch.randint(3, (2049,), device=device).float()
    function, wanted = {
        "sort": (torch.sort, slice(None)),
        "topk": (lambda y, **out: torch.topk(y, 2049, largest=False, **out), slice(None)),
        "kthvalue": (lambda y, **out: torch.kthvalue(y, 1000, **out), 999),
    }[name]

    def indices():
        try:
            return ROUTES[route](torch, function, y.clone()).indices.tolist()
        except RuntimeError as error:
            return str(error)

    plain = indices()
    stable = (y.clamp(max=1) if route == "bool" else y).argsort(stable=True)[wanted].tolist()
    with lanesort.torch.override():
        assert indices() == (plain if isinstance(plain, str) else stable)


def test_gradients_and_compiled_code(torch, x, runs):
    def loss(x):  # of small integers, so that no sum is rounded
        return sum(y.square().sum() for y in (x.sort()[0] + x, x.topk(2)[0], x.kthvalue(2)[0]))

    expected = torch.func.grad(loss)(x)
    compiled = torch.compile(loss, backend="aot_eager", fullgraph=True)
    with lanesort.torch.override():
        for each in (loss, compiled):
            runs.clear()
            assert torch.equal(torch.autograd.grad(each(x.requires_grad_()), x)[0], expected)
            assert len(runs) == 3


def test_the_compiler_leaves_the_kernels_alone(torch, x, runs):
    graphs = []
    eager_part = torch.compiler.disable(lambda x: x.sort(), recursive=False)
    with lanesort.torch.override(), warnings.catch_warnings(action="error", category=UserWarning):
        torch.compile(lambda x: eager_part(x), backend=lambda g, _: graphs.append(g) or g)(x)
    assert len(runs) == 1 and not graphs


def test_it_holds_in_every_thread_until_all_are_closed(torch, x, runs):
    def is_on():
        runs.clear()
        thread = threading.Thread(target=x.sort)
        thread.start()
        thread.join()
        return bool(runs)

    with warnings.catch_warnings(action="error"):
        first, second = lanesort.torch.override(), lanesort.torch.override()
    first.close()
    first.close()
    assert is_on()
    with pytest.raises(KeyError), second:
        raise KeyError
    assert not is_on()


def test_misuse_raises_and_leaves_it_off(x, runs):
    with pytest.raises(TypeError, match="not a decorator"):

        @lanesort.torch.override()
        def decorated(): ...

    with lanesort.torch.override() as used:
        pass
    with pytest.raises(RuntimeError, match="closed"), used:
        pass
    x.sort()
    assert not runs


@pytest.mark.filterwarnings("ignore:Named tensors")
def test_a_named_tensor_loses_its_names_or_is_refused_with_the_remedy(torch, x):
    if not hasattr(x, "refine_names"):
        pytest.skip("this PyTorch has no named tensors")
    named, expected = x.refine_names("row", "column"), x.kthvalue(2).values
    with lanesort.torch.override():
        if torch.__version__ >= "2.10":
            assert torch.equal(named.kthvalue(2).values, expected)
        else:
            with pytest.raises(RuntimeError, match=r"rename\(None\)"):
                named.kthvalue(2)
