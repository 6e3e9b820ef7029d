"""The adapter for NumPy arrays and Python data. `_adapters.Adapter` describes its functions."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _elements

if TYPE_CHECKING:
    from ._core import Operand

resources = None


def accept(x: Any, name: str) -> NDArray[Any]:
    return np.asarray(x)


def check_output(out: Any, name: str) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"{name} must be a NumPy array, not {type(out).__name__}")
    if not out.flags.writeable:
        raise ValueError(f"{name} is read-only")


@functools.cache
def dtype_name(dtype: Any) -> str:
    return str(np.dtype(dtype).name)


@functools.cache
def key_type(dtype: np.dtype[Any]) -> int:
    return _elements.key_type(dtype.name)


def value_type(dtype: np.dtype[Any]) -> int:
    if dtype.hasobject:
        raise TypeError(f"values of dtype {dtype} hold references, which cannot move as bytes")
    return _elements.value_type(dtype_name(dtype), dtype.itemsize)


def _native(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def same_dtype(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return _native(a.dtype) == _native(b.dtype)


def _is_aligned(x: NDArray[Any], element: int) -> bool:
    width = x.itemsize
    if x.dtype.alignment == width:
        return x.flags.aligned
    # NumPy asks less of complex numbers, strings and records than the library does.
    whole_strides = not any(stride % width for stride in x.strides)
    return whole_strides and x.ctypes.data % _elements.alignment(element, width) == 0


def describe(x: NDArray[Any], element: int) -> Operand | None:
    return (x, element) if x.dtype.isnative and _is_aligned(x, element) else None


def empty_like(x: NDArray[Any], index_dtype: str | None = None) -> NDArray[Any]:
    return np.empty_like(x, index_dtype or _native(x.dtype), subok=False)


def empty(x: NDArray[Any], shape: list[int], index_dtype: str | None = None) -> NDArray[Any]:
    return np.empty(shape, index_dtype or _native(x.dtype))


def element_strides(x: NDArray[Any]) -> list[float]:
    return [stride / x.itemsize for stride in x.strides]


def shares_memory(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return bool(np.shares_memory(a, b))


def copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    np.copyto(target, source)


def mark_written(out: NDArray[Any]) -> None:
    """NumPy keeps no record of writes."""


def is_differentiated(x: NDArray[Any]) -> bool:
    return False


def gather(x: NDArray[Any], axis: int, indices: NDArray[Any]) -> NDArray[Any]:
    return np.take_along_axis(x, indices, axis)


def where(condition: NDArray[Any], a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    return np.where(condition, a, b)
