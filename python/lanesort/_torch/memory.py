"""Runs a call on the memory of PyTorch's tensors, unseen by autograd, tracers and transforms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from .._base.staging import StagingAdapter

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._core import Framework, Operand

_DTYPES = {None: None, "int64": torch.int64, "int32": torch.int32, "uint8": torch.uint8}


class TensorMemory(StagingAdapter):
    def __init__(self) -> None:
        if not hasattr(Tensor, "__dlpack_c_exchange_api__"):
            raise ImportError(f"lanesort needs PyTorch 2.11 or later, not {torch.__version__}")
        # For `_core.shortcut`. The exchange API does not tell of the negative bit.
        self.framework: Framework = Tensor.__dlpack_c_exchange_api__, self.empty, self.resources

    def accept(self, x: Tensor, name: str) -> Tensor:
        if type(x).__name__ == "MaskedTensor":
            raise TypeError(f"{name} is a MaskedTensor, and would lose its mask")
        if not (x.is_cuda or x.is_cpu or x.is_meta):
            raise ValueError(
                f"{name} is on the device {x.device}, and must be on the CPU or on CUDA"
            )
        if x.layout != torch.strided or x.is_nested:
            raise TypeError(f"{name} must be dense, not {'nested' if x.is_nested else x.layout}")
        if x.is_quantized:
            raise TypeError(f"{name} is quantized: pass its int_repr()")
        return x

    def accept_output(self, out: Tensor, name: str) -> Tensor:
        return self.accept(out, name)

    def dtype_name(self, dtype: Any) -> str:
        return str(dtype).removeprefix("torch.")

    def is_plain(self, x: Tensor) -> bool:
        return not (x.is_neg() or x.is_conj() or x.data_ptr() % min(x.element_size(), 8))

    def describe(self, x: Tensor, element: int) -> Operand:
        return x, element, x.data_ptr(), x.shape, x.stride(), x.get_device()

    def empty(self, like: Tensor, shape: Sequence[int] | None, dtype: str | None) -> Tensor:
        try:
            if shape is None:
                return torch.empty_like(like, dtype=_DTYPES[dtype])
            return like.new_empty(size=shape, dtype=_DTYPES[dtype])  # by position is far slower
        except RuntimeError as error:
            # The CPU's allocator has no exception class of its own.
            if isinstance(error, torch.OutOfMemoryError) or "DefaultCPUAllocator" in str(error):
                raise MemoryError(str(error)) from error
            raise

    def copy(self, source: Tensor, target: Tensor) -> None:
        target.copy_(source.detach())

    def element_strides(self, x: Tensor) -> tuple[int, ...]:
        return x.stride()

    def shares_memory(self, a: Tensor, b: Tensor) -> bool:
        return a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()

    def resources(self, keys: Tensor, device: int, size: int) -> tuple[int, int, object]:
        # The public current_stream() builds an object, which costs more than a launch.
        stream = torch._C._cuda_getCurrentRawStream(device)
        if not size:
            return stream, 0, None
        # The allocator hands a freed block only to later work on this stream, so the tensor may
        # die as soon as the kernels are queued.
        workspace = self.empty(keys, (size,), "uint8")
        return stream, workspace.data_ptr(), workspace
