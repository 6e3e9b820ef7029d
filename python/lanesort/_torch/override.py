"""Puts the override's kernels in PyTorch's dispatcher, and takes them out again.

A plain call enters a kernel in C, which hands what it declines to the operator's general kernel.
That is ours for a sort or a selection, whose ties must keep one order, and otherwise PyTorch's.
"""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from .. import _core
from . import internals, override_quantiles, override_sorts

if TYPE_CHECKING:
    from collections.abc import Callable

_DEVICES = ("CPU", "CUDA") if torch.version.cuda else ("CPU",)
_declined: dict[tuple[str, str], tuple[Callable[..., Any], Any, list[str]]] = {}


def _original(name: str, device: str) -> Any:
    return torch.library.get_kernel(f"aten::{name}", device)


def _general_kernel(name: str, device: str) -> Any:
    if name in override_sorts.OPERATORS:
        return override_sorts.kernel_for(name, _original(name, device))
    return _original(name, device).call_boxed


@internals.hidden_from_dynamo
def _run_declined(name: str, *arguments: Any) -> tuple[Tensor, ...]:
    on_gpu = any(isinstance(x, Tensor) and x.is_cuda for x in arguments)
    kernel, keyset, keywords = _declined[name, _DEVICES[on_gpu]]
    count = len(arguments) - len(keywords)
    made = kernel(keyset, *arguments[:count], **dict(zip(keywords, arguments[count:], strict=True)))
    if isinstance(made, Tensor):
        return (made,)
    # On a GPU, PyTorch's unique may leave out what was not asked for.
    return tuple(made[0].new_empty(0, dtype=torch.int64) if y is None else y for y in made)


def install() -> torch.library.Library:
    if not hasattr(torch.library, "get_kernel"):
        raise RuntimeError(f"override() needs PyTorch 2.9 or later, not {torch.__version__}")
    in_c = _core.list_torch_kernels()
    library = torch.library.Library("aten", "IMPL")
    # PyTorch warns once in a process, and so is silent by the time that it meets the kernels in C.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for device in _DEVICES:
            for name in in_c:
                kernel = _general_kernel(name, device)
                _declined[name, device] = kernel, internals.keyset(device), internals.keywords(name)
            for name in override_sorts.OPERATORS.keys() - in_c:
                kernel = _general_kernel(name, device)
                library.impl(name, kernel, device, with_keyset=True, allow_override=True)
            for name in override_quantiles.OPERATORS:
                kernel = override_quantiles.kernel_for(name, _original(name, device))
                for key in (device, f"Autograd{device}"):
                    library.impl(name, kernel, key, with_keyset=True, allow_override=True)
    _core.set_torch_kernels(_run_declined, len(_DEVICES) if in_c else 0)
    return library


def remove(library: torch.library.Library) -> None:
    _core.set_torch_kernels(_run_declined, 0)
    internals.remove_kernels(library)
