"""Turns a call's arguments into operands for `_core`, in the same way for every framework.

The library reads and writes arrays where they are. Only one that is misaligned, byte-swapped or
lazily negated goes through a copy.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._adapters import Adapter, adapter_for
from ._elements import INDEX_TYPES

if TYPE_CHECKING:
    from ._core import Operand


def check_framework(adapter: Adapter, x: Any, name: str) -> None:
    """Refuses an argument that is not of the first argument's framework."""
    if adapter_for(x) is not adapter:
        raise TypeError(f"{name} is a {type(x).__name__}, not of the same framework as the keys")


def index_dtype_name(adapter: Adapter, index_dtype: Any) -> str:
    """'int64' or 'int32', from that name or the framework's own dtype."""
    name = index_dtype if isinstance(index_dtype, str) else adapter.dtype_name(index_dtype)
    if name not in INDEX_TYPES:
        raise TypeError(f"index_dtype must be int64 or int32, not {index_dtype!r}")
    return name


def split_pair(out: Any) -> tuple[Any, Any]:
    """The two outputs in the `out` of a call that returns a pair."""
    if not isinstance(out, tuple):
        raise TypeError(f"out must be a tuple of two arrays or Nones, not {type(out).__name__}")
    if len(out) != 2:
        raise ValueError(f"out must have 2 items, not {len(out)}")
    return out[0], out[1]


def read(adapter: Adapter, x: Any, element: int) -> Operand:
    """The operand for an input."""
    operand = adapter.describe(x, element)
    if operand is None:
        plain = adapter.empty_like(x)
        adapter.copy(x, plain)
        return read(adapter, plain, element)
    return operand


def accept_counts(adapter: Adapter, counts: Any, name: str) -> Any:
    """An optional input of positions or lengths, as an int32 or int64 array."""
    if counts is None:
        return None
    check_framework(adapter, counts, name)
    counts = adapter.accept(counts, name)
    if adapter.dtype_name(counts.dtype) not in INDEX_TYPES:
        raise TypeError(f"{name} has dtype {counts.dtype}, and must be int64 or int32")
    return counts


def read_counts(adapter: Adapter, counts: Any) -> Operand | None:
    """The operand for what `accept_counts` returned."""
    return None if counts is None else read(adapter, counts, adapter.key_type(counts.dtype))


class Outputs:
    """The arrays that a caller passed as `out`, from their checks until they have been written."""

    __slots__ = ("_adapter", "_targets")

    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        self._targets: list[tuple[Any, Any]] = []  # (what the library writes, the caller's array)

    def items(self, out: Any, name: str, source: Any, element: int) -> Operand | None:
        """The operand for an output that gets items of the input `source`."""
        if out is None:
            return None
        self._check(out, name)
        if not self._adapter.same_dtype(out, source):
            raise TypeError(f"{name} has dtype {out.dtype}, and its input has {source.dtype}")
        if self._adapter.is_differentiated(source):
            raise ValueError(
                f"{name} cannot be differentiated, and its input requires grad: "
                "leave out `out`, or detach the input"
            )
        return self._add(out, name, element)

    def indices(self, out: Any, name: str, index_dtype: str) -> Operand | None:
        """The operand for indices. An int32 array asks for int32, as `index_dtype` does."""
        if out is None:
            return None
        self._check(out, name)
        given = self._adapter.dtype_name(out.dtype)
        if given not in (index_dtype, "int32"):
            raise TypeError(f"{name} has dtype {out.dtype}, and the indices are {index_dtype}")
        return self._add(out, name, INDEX_TYPES[given])

    def finish(self) -> None:
        """Completes the caller's arrays, after the library has succeeded."""
        for written, out in self._targets:
            if written is out:
                self._adapter.mark_written(out)
            else:
                self._adapter.copy(written, out)

    def _check(self, out: Any, name: str) -> None:
        check_framework(self._adapter, out, name)
        self._adapter.check_output(out, name)

    def _add(self, out: Any, name: str, element: int) -> Operand:
        operand = self._adapter.describe(out, element)
        if operand is None:
            operand = read(self._adapter, self._adapter.empty_like(out), element)
        self._targets.append((operand[0], out))
        if any(written is not given for written, given in self._targets):
            self._check_apart(out, name)
        return operand

    def _check_apart(self, out: Any, name: str) -> None:
        """The library sees only the copy of an array, so its test for overlap is made here."""
        if 0 in out.shape:
            return
        strides = map(abs, self._adapter.element_strides(out))
        reach = 1.0
        for stride, extent in sorted(zip(strides, out.shape, strict=True)):
            if extent > 1 and stride < reach:
                raise ValueError(f"{name} may overlap itself: its strides are too small")
            reach += stride * (extent - 1)
        if any(self._adapter.shares_memory(out, other) for _, other in self._targets[:-1]):
            raise ValueError(f"{name} may overlap the other output")
