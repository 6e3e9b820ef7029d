"""The override's general kernels for sort, topk and kthvalue. They take `out`, awkward memory and
calls in error, and every call where PyTorch is too old for the kernels in C."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch import Tensor

from .. import _core
from .._base.call import Call, Options
from . import internals
from .memory import TensorMemory
from .override_failures import attempt

if TYPE_CHECKING:
    from collections.abc import Callable

# PyTorch takes these in all three functions. It raises for some others, and a program may count on
# that.
_DTYPES = {torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64}
_DTYPES |= {torch.float16, torch.bfloat16, torch.float32, torch.float64}
_OUTPUTS = ("keys_out", "indices_out")
_memory = TensorMemory()


class _Request(NamedTuple):
    operation: str
    options: dict[str, Any]
    kept_axis: int | None = None  # of extent 1, which PyTorch's result has and the library's lacks


def _sort(*, stable: bool | None, dim: int = -1, descending: bool = False) -> _Request:
    return _Request("sort", {"axis": dim, "descending": descending})


def _topk(k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> _Request:
    return _Request("top_k", {"axis": dim, "k": k, "descending": largest, "sorted": sorted})


def _kthvalue(k: int, dim: int = -1, keepdim: bool = False) -> _Request:
    return _Request("kth", {"axis": dim, "k": k - 1}, dim if keepdim else None)


# argsort, msort, the other overloads of sort, and the methods all end in these.
OPERATORS: dict[str, Callable[..., _Request]] = {
    "sort.stable": _sort,
    "sort.values_stable": _sort,
    "topk": _topk,
    "topk.values": _topk,
    "kthvalue": _kthvalue,
    "kthvalue.values": _kthvalue,
}


def _run(x: Tensor, request: _Request, out: tuple[Tensor, ...] | None) -> tuple[Tensor, ...] | None:
    if internals.is_copy_on_write(x):
        return None
    return _core.shortcut(None, request.operation, {"keys": x}, request.options, _OUTPUTS, out)


def _run_from_python(x: Tensor, request: _Request) -> tuple[Tensor, ...] | None:
    """For a call that the shortcut declines: one on awkward memory, in error, or with no GPU."""
    axis = request.options["axis"]
    if not -x.ndim <= axis < x.ndim:
        return None
    options = Options(**request.options | {"axis": axis % x.ndim - x.ndim})
    call = Call(request.operation, {"keys": x}, _OUTPUTS, options)
    return attempt(lambda: tuple(_memory.run(call, {}).values()), x.device)


def _by_stable_sort(x: Tensor, request: _Request) -> tuple[Tensor, ...] | None:
    """A selection from PyTorch's stable sort, or None for a sort or a call in error."""
    if request.operation == "sort":
        return None
    axis, k = request.options["axis"], request.options["k"]
    start, count = (k, 1) if request.operation == "kth" else (0, k)
    if not (-x.ndim <= axis < x.ndim and k >= 0 and start + count <= x.size(axis)):
        return None
    descending = request.options.get("descending", False)
    whole = torch.sort(x, dim=axis, descending=descending, stable=True)
    return tuple(each.narrow(axis, start, count) for each in whole)


def _into_new(x: Tensor, request: _Request) -> tuple[Tensor, ...] | None:
    made = _run(x, request, None) or _run_from_python(x, request)
    if made is None or request.kept_axis is None:
        return made
    return tuple(each.unsqueeze_(request.kept_axis) for each in made)


def _into(x: Tensor, request: _Request, out: tuple[Tensor, ...]) -> tuple[Tensor, ...] | None:
    if [(y.dtype, y.device) for y in out] != [(x.dtype, x.device), (torch.int64, x.device)]:
        return None
    if not any(y.numel() for y in out):  # PyTorch gives empty outputs their shape and strides
        made = _into_new(x, request)
        return made and tuple(
            y.resize_(new.shape).as_strided_(new.shape, new.stride()).copy_(new)
            for y, new in zip(out, made, strict=True)
        )
    axis = request.kept_axis
    if axis is None:
        return _run(x, request, out)
    if not all(y.ndim == x.ndim and -y.ndim <= axis < y.ndim and y.size(axis) == 1 for y in out):
        return None
    return _run(x, request, tuple(y.squeeze(axis) for y in out)) and out


def kernel_for(name: str, original: Any) -> Callable[..., Any]:
    """An unusual call goes to `original`, which raises its own errors and resizes `out`. Its sort
    is then made stable, and what it selects is overwritten, so that ties have one order."""
    parse = OPERATORS[name]

    def kernel(keyset: Any, x: Tensor, *arguments: Any, **keywords: Any) -> Any:
        out = {each: keywords.pop(each) for each in ("values", "indices") if each in keywords}
        request, is_usual = parse(*arguments, **keywords), x.dtype in _DTYPES
        request.options["threads"] = torch.get_num_threads()
        ours = None
        if is_usual and x.ndim:
            ours = (
                _into(x, request, (out["values"], out["indices"])) if out else _into_new(x, request)
            )
            if ours:
                return ours
        if request.operation == "sort":
            keywords["stable"] = True
        if x.ndim and (is_usual or request.operation != "sort"):
            ours = _into_new(x, request) or (_by_stable_sort(x, request) if is_usual else None)
        results = original.call_boxed(keyset, x, *arguments, **keywords, **out)
        for result, answer in zip(results, ours or (), strict=False):
            result.copy_(answer.reshape(result.shape))
        return results

    return internals.hidden_from_dynamo(kernel)
