"""The adapter for PyTorch's CPU and CUDA tensors. `_adapters.Adapter` describes its functions."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from . import _elements

if TYPE_CHECKING:
    from ._core import Operand

_INDEX_DTYPES = {None: None, "int64": torch.int64, "int32": torch.int32}


def resources(device: int, workspace_bytes: int) -> tuple[int, int, object]:
    # The public current_stream() builds an object, which costs more than a launch.
    stream = torch._C._cuda_getCurrentRawStream(device)
    if not workspace_bytes:
        return stream, 0, None
    # The allocator hands a freed block only to later work on this stream, so the tensor may die
    # as soon as the kernels are queued.
    try:
        workspace = torch.empty(workspace_bytes, dtype=torch.uint8, device=f"cuda:{device}")
    except RuntimeError as error:
        _raise_if_out_of_memory(error)
        raise
    return stream, workspace.data_ptr(), workspace


def _raise_if_out_of_memory(error: RuntimeError) -> None:
    # The CPU's allocator has no exception class of its own.
    if isinstance(error, torch.cuda.OutOfMemoryError) or "DefaultCPUAllocator" in str(error):
        raise MemoryError(str(error)) from error


def _is_recording() -> bool:
    """Whether a tracer or a transform is at work. It would not see the library write an output."""
    if torch._C._is_tracing() or torch._C._are_functorch_transforms_active():
        return True
    if not torch._C._len_torch_dispatch_stack():
        return False
    return torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY) is not None


def check_class(kind: type[Tensor]) -> None:
    """Refuses the subclasses, such as masked and distributed tensors, that redefine their data."""
    if kind.__torch_dispatch__ is not Tensor.__torch_dispatch__:
        raise TypeError(f"a {kind.__name__} does not keep its elements in plain memory")


def accept(x: Tensor, name: str) -> Tensor:
    if not (x.is_cuda or x.is_cpu):
        raise ValueError(f"{name} is on the device {x.device}, and must be on the CPU or on CUDA")
    if x.layout is not torch.strided or x.is_nested:
        raise TypeError(f"{name} must be dense, not {'nested' if x.is_nested else x.layout}")
    if _is_recording():
        raise NotImplementedError(
            "lanesort cannot run under torch.func, torch.jit.trace or make_fx"
        )
    return x


def check_output(out: Tensor, name: str) -> None:
    if is_differentiated(accept(out, name)):
        raise ValueError(f"{name} requires grad, and a write to it cannot be differentiated")


def dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


@functools.cache
def key_type(dtype: torch.dtype) -> int:
    return _elements.key_type(dtype_name(dtype))


@functools.cache
def value_type(dtype: torch.dtype) -> int:
    name = dtype_name(dtype)
    if name.startswith(("qint", "quint")):
        raise TypeError(f"values of dtype {name} are quantized: pass their int_repr()")
    return _elements.value_type(name, dtype.itemsize)


def same_dtype(a: Tensor, b: Tensor) -> bool:
    return a.dtype is b.dtype


def describe(x: Tensor, element: int) -> Operand | None:
    address = x.data_ptr()
    if x.is_neg() or x.is_conj():
        return None
    if address % 16 and address % _elements.alignment(element, x.element_size()):
        return None
    return x, element, address, x.shape, x.stride(), x.get_device()


def empty_like(x: Tensor, index_dtype: str | None = None) -> Tensor:
    try:
        return torch.empty_like(x, dtype=_INDEX_DTYPES[index_dtype])
    except RuntimeError as error:
        _raise_if_out_of_memory(error)
        raise


def empty(x: Tensor, shape: list[int], index_dtype: str | None = None) -> Tensor:
    try:
        return x.new_empty(shape, dtype=_INDEX_DTYPES[index_dtype])
    except RuntimeError as error:
        _raise_if_out_of_memory(error)
        raise


def element_strides(x: Tensor) -> tuple[int, ...]:
    return x.stride()


def shares_memory(a: Tensor, b: Tensor) -> bool:
    return a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()


def copy(source: Tensor, target: Tensor) -> None:
    target.copy_(source.detach())


def mark_written(out: Tensor) -> None:
    torch.autograd.graph.increment_version(out)


def is_differentiated(x: Tensor) -> bool:
    if x.requires_grad and torch.is_grad_enabled():
        return True
    if forward_ad._current_level < 0:
        return False
    return forward_ad.unpack_dual(x).tangent is not None


def gather(x: Tensor, axis: int, indices: Tensor) -> Tensor:
    return torch.gather(x, axis, indices.long())


def where(condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
    return torch.where(condition, a, b)
