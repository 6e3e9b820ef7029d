"""Runs a call on the memory of PyTorch's tensors, unseen by autograd, tracers and transforms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from .._base import search
from .._base.staging import StagingAdapter
from .elementwise import TorchElementwise
from .internals import address_to_read, current_stream

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._base.call import Call
    from .._core import Operand

_DTYPES: dict[str | None, torch.dtype | None] = {None: None}
_DTYPES |= {name: getattr(torch, name) for name in ("int64", "int32", "uint8", "float64")}


class TensorMemory(StagingAdapter):
    math = TorchElementwise(torch)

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

    def dtype_name(self, dtype: Any) -> str:
        return str(dtype).removeprefix("torch.")

    def is_plain(self, x: Tensor) -> bool:
        return not (x.is_neg() or x.is_conj() or address_to_read(x) % min(x.element_size(), 8))

    def describe(self, x: Tensor, element: int) -> Operand:
        return x, element, address_to_read(x), x.shape, x.stride(), x.get_device()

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

    def element_strides(self, x: Tensor) -> tuple[int, ...]:
        return x.stride()

    def shares_memory(self, a: Tensor, b: Tensor) -> bool:
        return a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()

    def resources(self, keys: Tensor, device: int, size: int) -> tuple[int, int, object]:
        stream = current_stream(device)
        if not size:
            return stream, 0, None
        # The allocator hands a freed block only to later work on this stream, so the tensor may
        # die as soon as the kernels are queued.
        workspace = self.empty(keys, (size,), "uint8")
        return stream, workspace.data_ptr(), workspace

    def run(self, call: Call, targets: dict[str, Tensor]) -> dict[str, Tensor]:
        for target in targets.values():
            target.data_ptr()  # a copy-on-write tensor now gets memory of its own
        return search.by_value(self, super().run, call, targets)
