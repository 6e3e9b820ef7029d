"""The adapter for PyTorch's CPU and CUDA tensors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from . import _elements
from ._derivatives import run_and_gather
from ._direct import DirectAdapter

if TYPE_CHECKING:
    from ._call import Call
    from ._core import Operand

_DTYPES = {None: None, "int64": torch.int64, "int32": torch.int32, "uint8": torch.uint8}


def _is_recording() -> bool:
    """Whether a tracer or a transform is at work. It would not see the library write an output."""
    if torch._C._is_tracing() or torch._C._are_functorch_transforms_active():
        return True
    if not torch._C._len_torch_dispatch_stack():
        return False
    return torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY) is not None


def _is_differentiated(x: Tensor) -> bool:
    if x.requires_grad and torch.is_grad_enabled():
        return True
    if forward_ad._current_level < 0:
        return False
    return forward_ad.unpack_dual(x).tangent is not None


class _Namespace:
    def concat(self, arrays: list[Tensor], /, *, axis: int) -> Tensor:
        return torch.cat(arrays, axis)

    def where(self, condition: Tensor, a: Tensor, b: Tensor, /) -> Tensor:
        return torch.where(condition, a, b)

    def take_along_axis(self, x: Tensor, indices: Tensor, /, *, axis: int) -> Tensor:
        return torch.gather(x, axis, indices.long())


class TorchAdapter(DirectAdapter):
    def accept(self, x: Tensor, name: str) -> Tensor:
        if type(x).__torch_dispatch__ is not Tensor.__torch_dispatch__:
            raise TypeError(f"a {type(x).__name__} does not keep its elements in plain memory")
        if not (x.is_cuda or x.is_cpu):
            raise ValueError(
                f"{name} is on the device {x.device}, and must be on the CPU or on CUDA"
            )
        if x.layout is not torch.strided or x.is_nested:
            raise TypeError(f"{name} must be dense, not {'nested' if x.is_nested else x.layout}")
        if x.is_quantized:
            raise TypeError(f"{name} is quantized: pass its int_repr()")
        if _is_recording():
            raise NotImplementedError(
                "lanesort cannot run under torch.func, torch.jit.trace or make_fx"
            )
        return x

    def accept_output(self, out: Tensor, name: str) -> Tensor:
        if _is_differentiated(self.accept(out, name)):
            raise ValueError(f"{name} requires grad, and a write to it cannot be differentiated")
        return out

    def dtype_name(self, dtype: Any) -> str:
        return str(dtype).removeprefix("torch.")

    def describe(self, x: Tensor, element: int) -> Operand | None:
        address = x.data_ptr()
        if x.is_neg() or x.is_conj():
            return None
        if address % 16 and address % _elements.alignment(element, x.element_size()):
            return None
        return x, element, address, x.shape, x.stride(), x.get_device()

    def empty(self, like: Tensor, shape: list[int] | None, dtype: str | None) -> Tensor:
        try:
            if shape is None:
                return torch.empty_like(like, dtype=_DTYPES[dtype])
            return like.new_empty(shape, dtype=_DTYPES[dtype])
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
        workspace = self.empty(keys, [size], "uint8")
        return stream, workspace.data_ptr(), workspace

    def run(self, call: Call, targets: dict[str, Tensor]) -> dict[str, Tensor]:
        gathered = [
            name
            for name in call.outputs
            if any(_is_differentiated(call.inputs[source]) for source in call.sources(name))
        ]
        if any(name in targets for name in gathered):
            raise ValueError(
                "out cannot be differentiated, and its input requires grad: "
                "leave out `out`, or detach the input"
            )

        def run_directly(part: Call) -> dict[str, Tensor]:
            written = {name: x for name, x in targets.items() if name in part.outputs}
            return DirectAdapter.run(self, part, written)

        made = (
            run_and_gather(_Namespace(), call, gathered, run_directly)
            if gathered
            else run_directly(call)
        )
        for target in targets.values():
            torch.autograd.graph.increment_version(target)
        return made


adapter = TorchAdapter()
