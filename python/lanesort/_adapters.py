"""What a framework's adapter provides, and which adapter serves an object.

An adapter is a module. It is imported when the first array of its framework arrives.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._core import Operand, Resources


class Adapter(Protocol):
    """Arrays are the framework's own, and `element` is a `lanesort_type`."""

    @property
    def resources(self) -> Resources | None:
        """Lends a GPU call its stream and workspace."""

    def accept(self, x: Any, name: str, /) -> Any:
        """The argument `name` as a dense array, or an error that says why it is none."""

    def check_output(self, out: Any, name: str, /) -> None:
        """Raises unless the argument `name` is an array that may be written."""

    def dtype_name(self, dtype: Any, /) -> str:
        """The name that `_elements` knows a dtype by, whatever its byte order."""

    def key_type(self, dtype: Any, /) -> int: ...

    def value_type(self, dtype: Any, /) -> int: ...

    def same_dtype(self, a: Any, b: Any, /) -> bool:
        """Whether two arrays have one dtype, byte order aside."""

    def describe(self, x: Any, element: int, /) -> Operand | None:
        """The array for `_core`, or None if its memory does not plainly hold its elements."""

    def empty_like(self, x: Any, index_dtype: str | None = None, /) -> Any:
        """A new array that `describe` takes, with the shape, device and axis order of `x`."""

    def empty(self, x: Any, shape: list[int], index_dtype: str | None = None, /) -> Any:
        """As `empty_like`, but contiguous and of the given shape."""

    def element_strides(self, x: Any, /) -> Sequence[float]: ...

    def shares_memory(self, a: Any, b: Any, /) -> bool:
        """True if they do, and maybe if they lie in one allocation."""

    def copy(self, source: Any, target: Any, /) -> None: ...

    def mark_written(self, out: Any, /) -> None:
        """Tells the framework that the library wrote to a caller's array."""

    def is_differentiated(self, x: Any, /) -> bool:
        """Whether what is computed from `x` now must have a derivative."""

    def gather(self, x: Any, axis: int, indices: Any, /) -> Any:
        """The items at `indices` along the axis, by an operation the framework differentiates."""

    def where(self, condition: Any, a: Any, b: Any, /) -> Any:
        """`a` where the condition holds and else `b`, likewise."""


_by_class: dict[type, Adapter] = {}


def adapter_for(x: object) -> Adapter:
    """The adapter for an argument, or an error that says why there is none."""
    kind = type(x)
    if kind not in _by_class:
        _by_class[kind] = _find(kind)
    return _by_class[kind]


def _find(kind: type[Any]) -> Adapter:
    if issubclass(kind, _classes("torch", "Tensor")):
        from . import _torch

        _torch.check_class(kind)
        return _torch
    if issubclass(kind, _classes("numpy.ma", "MaskedArray")):
        raise TypeError("a masked array would lose its mask: pass its filled() or compressed()")
    if issubclass(kind, (*_classes("numpy", "ndarray", "generic"), list, tuple, range, int, float)):
        from . import _numpy

        return _numpy
    raise TypeError(
        "expected a NumPy array, a PyTorch tensor or a list, "
        f"not {kind.__module__}.{kind.__qualname__}"
    )


def _classes(module: str, *names: str) -> tuple[Any, ...]:
    """Classes of a module. If it was never imported, no object can be of them."""
    loaded = sys.modules.get(module)
    return tuple(getattr(loaded, name) for name in names) if loaded else ()
