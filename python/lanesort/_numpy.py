"""The adapter for NumPy arrays and Python data."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _elements
from ._call import VALUES
from ._direct import DirectAdapter

if TYPE_CHECKING:
    from ._core import Operand


def _native(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.isnative else dtype.newbyteorder("=")


@functools.cache
def _dtype_name(dtype: Any) -> str:
    return str(_native(np.dtype(dtype)))


def _is_aligned(x: NDArray[Any], element: int) -> bool:
    width = x.itemsize
    if x.dtype.alignment == width:
        return x.flags.aligned
    # NumPy asks less of complex numbers, strings and records than the library does.
    whole_strides = not any(stride % width for stride in x.strides)
    return whole_strides and x.ctypes.data % _elements.alignment(element, width) == 0


class NumPyAdapter(DirectAdapter):
    def accept(self, x: Any, name: str) -> NDArray[Any]:
        array = np.asarray(x)
        if name in VALUES and array.dtype.hasobject:
            raise TypeError(
                f"{name} of dtype {array.dtype} hold references, which cannot move as bytes"
            )
        return array

    def accept_output(self, out: Any, name: str) -> NDArray[Any]:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"{name} must be a NumPy array, not {type(out).__name__}")
        if not out.flags.writeable:
            raise ValueError(f"{name} is read-only")
        return np.asarray(out)

    def dtype_name(self, dtype: Any) -> str:
        return _dtype_name(dtype)

    def describe(self, x: NDArray[Any], element: int) -> Operand | None:
        return (x, element) if x.dtype.isnative and _is_aligned(x, element) else None

    def empty(self, like: NDArray[Any], shape: list[int] | None, dtype: str | None) -> Any:
        if shape is None:
            return np.empty_like(like, dtype or _native(like.dtype))
        return np.empty(shape, dtype or _native(like.dtype))

    def copy(self, source: NDArray[Any], target: NDArray[Any]) -> None:
        np.copyto(target, source)

    def element_strides(self, x: NDArray[Any]) -> list[float]:
        return [stride / x.itemsize for stride in x.strides]

    def shares_memory(self, a: NDArray[Any], b: NDArray[Any]) -> bool:
        return bool(np.shares_memory(a, b))


adapter = NumPyAdapter()
