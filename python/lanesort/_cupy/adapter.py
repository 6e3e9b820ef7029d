"""The adapter for CuPy arrays. A call uses the current stream and allocator of their device."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import cupy

from .._base.direct import DirectAdapter
from .._numpy import adapter as _numpy

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._core import Operand


@functools.cache
def _dtype_name(dtype: Any) -> str:
    return str(cupy.dtype(dtype))


class CuPyAdapter(DirectAdapter):
    def accept(self, x: Any, name: str) -> Any:
        if any(stride % x.itemsize for stride in x.strides):
            raise ValueError(
                f"{name} has strides of {x.strides} bytes, which are not whole elements"
            )
        return x

    def accept_output(self, out: Any, name: str) -> Any:
        return self.accept(out, name)

    def constant(self, data: Any, like: Any) -> Any:
        with like.device:
            return cupy.asarray(_numpy.adapter.constant(data, like))

    def dtype_name(self, dtype: Any) -> str:
        return _dtype_name(dtype)

    def reshape(self, x: Any, shape: list[int]) -> Any:
        with x.device:
            return x.reshape(shape)

    def describe(self, x: Any, element: int) -> Operand:
        strides = tuple(stride // x.itemsize for stride in x.strides)
        return x, element, x.data.ptr, x.shape, strides, x.device.id

    def empty(self, like: Any, shape: Sequence[int] | None, dtype: str | None) -> Any:
        with like.device:
            if shape is None:
                return cupy.empty_like(like, dtype)
            return cupy.empty(shape, dtype or like.dtype)

    def resources(self, keys: Any, device: int, size: int) -> tuple[int, int, object]:
        # The pool hands a freed block only to later work on this stream, so the workspace may be
        # freed as soon as the kernels are queued.
        with keys.device:
            workspace = cupy.cuda.alloc(size)
            return cupy.cuda.get_current_stream().ptr, workspace.ptr, workspace


adapter = CuPyAdapter()
