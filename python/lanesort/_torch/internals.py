"""Every private name of PyTorch that the package uses. A new release may break only this file."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch._C import (
    _are_functorch_transforms_active,
    _is_tracing,
    _len_torch_dispatch_stack,
    _len_torch_function_stack,
)
from torch._C._dynamo import eval_frame
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling
from torch.utils import _pytree

from .. import _core

if TYPE_CHECKING:
    from collections.abc import Callable

if torch.__version__ < "2.7":
    raise ImportError(f"lanesort needs PyTorch 2.7 or later, not {torch.__version__}")

_core.bind_torch(os.fsencode(torch._C.__file__))

# These have no public form, or one that costs more than a small sort.
below_autograd = torch._C._AutoDispatchBelowAutograd
with_forward_ad = forward_ad._set_fwd_grad_enabled
increment_versions = torch._C._increment_version
is_copy_on_write = torch._C._is_cow_tensor
at_one_level = enable_single_level_autograd_function
is_jit_tracing = _is_tracing


def current_stream(device: int) -> int:
    return torch._C._cuda_getCurrentRawStream(device)


def address_to_read(x: Tensor) -> int:
    """`data_ptr` would give a copy-on-write tensor memory of its own."""
    if not is_copy_on_write(x):
        return x.data_ptr()
    storage: int = torch._C._data_address(x)  # type: ignore[attr-defined]
    return storage + int(x.storage_offset()) * x.element_size()


def as_no_view(x: Tensor) -> Tensor:
    """A view of a tensor that nothing else holds, as a tensor in its own right, with no copy."""
    unviewed: Tensor = torch.ops.aten._unsafe_view.default(x, x.shape)
    return unviewed


def is_watched() -> bool:
    """Whether something is at work that would not see the library write to memory."""
    if is_dynamo_compiling() or _is_tracing() or _are_functorch_transforms_active():
        return True
    if _len_torch_dispatch_stack():
        return True
    # A tracer may have only a function mode, but so has torch.set_default_device.
    return _len_torch_function_stack() > 0 and torch._C._dispatch_tls_is_dispatch_key_included(
        torch._C.DispatchKey.PreDispatch
    )


def untraced_item(x: Tensor) -> Any:
    """`x.item()`, without the warning of `torch.jit.trace` that the number becomes a constant."""
    state = torch._C._get_tracing_state()
    torch._C._set_tracing_state(None)  # type: ignore[attr-defined]
    try:
        return x.item()
    finally:
        torch._C._set_tracing_state(state)  # type: ignore[attr-defined]


def is_in_dual_level() -> bool:
    return forward_ad._current_level >= 0


def has_tangent(x: Tensor) -> bool:
    # A compiled torch.func.jvp enters the one level that there is without telling forward_ad.
    may_be_dual = forward_ad._current_level >= 0 or _are_functorch_transforms_active()
    if not may_be_dual or torch._C._functorch.is_batchedtensor(x):  # it has no tangent of its own
        return False
    return forward_ad.unpack_dual(x, level=0).tangent is not None


class OneLevelFunction(torch.autograd.function._SingleLevelFunction):
    """An `autograd.Function` that may be applied, inside `at_one_level`, in an operator's autograd
    kernel. `torch.func` enters that once for each of its levels, and refuses the public class."""

    apply: Callable[..., Any]
    _compiled_autograd_key = staticmethod(torch.autograd.Function._compiled_autograd_key)


def hidden_from_dynamo(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """Code that torch.compile leaves eager still offers it each Python frame, a kernel's too. The
    public `torch.compiler.disable` would import the compiler, which takes seconds."""
    skip = eval_frame._FrameAction.SKIP
    eval_frame.set_code_exec_strategy(kernel.__code__, eval_frame._FrameExecStrategy(skip, skip))
    return kernel


def make_savable(named_tuple: type) -> None:
    """Lets `torch.export.save` store a program that returns one, by its public name."""
    if named_tuple not in _pytree.SUPPORTED_NODES:
        name = f"{named_tuple.__module__}.{named_tuple.__name__}"
        _pytree._register_namedtuple(named_tuple, serialized_type_name=name)


def keyset(key: str) -> Any:
    return torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, key))


def keywords(operator: str) -> list[str]:
    """The arguments that an operator of `aten`, such as "sort.stable", takes only by name."""
    name, _, overload = operator.partition(".")
    schema = torch._C._get_schema(f"aten::{name}", overload)
    return [each.name for each in schema.arguments if each.kwarg_only]


def remove_kernels(library: torch.library.Library) -> None:
    library._destroy()
