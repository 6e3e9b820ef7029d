"""The adapter for CuPy arrays. A call uses the current stream and allocator of their device."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import cupy
import numpy as np

from .._base import search
from .._base.direct import DirectAdapter
from .._base.elementwise import BitwiseFloats

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._base.call import Call
    from .._core import Operand


@functools.cache
def _dtype_name(dtype: Any) -> str:
    return str(cupy.dtype(dtype))


class _CuPyElementwise(BitwiseFloats):
    def on_device(self, like: Any) -> Any:
        return like.device

    def from_host(self, data: Any, dtype: str | None, like: Any) -> Any:
        host = np.asarray(data, dtype)
        with like.device:
            if host.ndim or host.dtype.kind not in "biuf":
                return cupy.asarray(host)
            # A fill, unlike a copy, never waits for the GPU. One of floats would make -0 into +0.
            word = host.view(f"i{host.itemsize}")[()]
            return cupy.full((), word, word.dtype).view(host.dtype)


class CuPyAdapter(DirectAdapter):
    math = _CuPyElementwise(cupy)

    def accept(self, x: Any, name: str) -> Any:
        if any(stride % x.itemsize for stride in x.strides):
            raise ValueError(
                f"{name} has strides of {x.strides} bytes, which are not whole elements"
            )
        return x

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

    def run(self, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
        return search.by_value(self, super().run, call, targets)


adapter = CuPyAdapter()
