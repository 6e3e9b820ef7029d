"""Makes PyTorch's own sorts and selections run on lanesort.

The switch replaces kernels in PyTorch's dispatcher. All that lies above them is still PyTorch's:
signatures, return types, autograd, vmap and torch.compile. Importing this module also registers the
operators that an exported program needs.
"""

from __future__ import annotations

import threading
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import torch
from torch import Tensor

from . import _core
from ._torch.memory import TensorMemory
from ._torch.operators import hidden_from_dynamo

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["Override", "override"]

# PyTorch raises for some of the library's other types, and a program may count on that.
_DTYPES = {torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64}
_DTYPES |= {torch.float16, torch.bfloat16, torch.float32, torch.float64}
_OUTPUTS = ("keys_out", "indices_out")
_framework = TensorMemory().framework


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
_OPERATORS: dict[str, Callable[..., _Request]] = {
    "sort.stable": _sort,
    "sort.values_stable": _sort,
    "topk": _topk,
    "topk.values": _topk,
    "kthvalue": _kthvalue,
    "kthvalue.values": _kthvalue,
}


def _run(x: Tensor, request: _Request, out: tuple[Tensor, ...] | None) -> tuple[Tensor, ...] | None:
    return _core.shortcut(
        _framework, request.operation, {"keys": x}, request.options, _OUTPUTS, out
    )


def _into_new(x: Tensor, request: _Request) -> tuple[Tensor, ...] | None:
    made = _run(x, request, None)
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


def _kernel(parse: Callable[..., _Request], original: Any) -> Callable[..., Any]:
    """Whatever the library declines or refuses goes to `original`, which raises its own errors."""

    def kernel(keyset: Any, x: Tensor, *arguments: Any, **keywords: Any) -> Any:
        out = {name: keywords.pop(name) for name in ("values", "indices") if name in keywords}
        request, made = parse(*arguments, **keywords), None
        if x.dtype in _DTYPES and x.ndim:
            request.options["threads"] = torch.get_num_threads()
            made = (
                _into(x, request, (out["values"], out["indices"])) if out else _into_new(x, request)
            )
        return made or original.call_boxed(keyset, x, *arguments, **keywords, **out)

    return hidden_from_dynamo(kernel)


def _install() -> torch.library.Library:
    library = torch.library.Library("aten", "IMPL")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for name, parse in _OPERATORS.items():
            for device in ("CPU", "CUDA") if torch.version.cuda else ("CPU",):
                kernel = _kernel(parse, torch.library.get_kernel(f"aten::{name}", device))
                library.impl(name, kernel, device, with_keyset=True, allow_override=True)
    return library


_lock = threading.Lock()
_open: dict[Override, torch.library.Library] = {}  # all share one library


class Override:
    """What `override` returns. PyTorch has its own kernels back once every one is closed."""

    def close(self) -> None:
        with _lock:
            library = _open.pop(self, None)
            if library is not None and not _open:
                library._destroy()

    def __enter__(self) -> Override:
        if self not in _open:
            raise RuntimeError("this override is closed: call override() again")
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Opened(Override):
    """Undoes `@override()`. Type checkers see only the base, and so refuse that too."""

    def __call__(self, function: object) -> NoReturn:
        self.close()
        raise TypeError("override() is not a decorator: put `with override():` in the function")


def override() -> Override:
    """Routes `torch.sort`, `argsort`, `msort`, `topk`, `kthvalue` and their methods to lanesort.

    It holds from this call on, in every thread, until the result is closed or its `with` block
    ends. Do not switch while another thread is inside one of those functions. Calls that lanesort
    does not support, or that are in error, go on to PyTorch.
    """
    handle = _Opened()
    with _lock:
        _open[handle] = next(iter(_open.values())) if _open else _install()
    return handle
