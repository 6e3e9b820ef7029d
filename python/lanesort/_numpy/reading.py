"""Reads any object on the CPU as a NumPy array with the same values in the same order, or raises a
TypeError. `np.asarray` alone would drop masks, turn nulls into NaNs and round integers."""

from __future__ import annotations

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import columns

_DLPACK_CPU = (1, 3)  # ordinary and pinned memory
_SEQUENCES = {list, tuple, range}
_NUMBERS = {bool, int, float}
# A list whose items are all of one of these types converts exactly.
_SCALARS = {complex, str, bytes, *(np.dtype(code).type for code in "?bhilqBHILQefdgFDG")}
_BARE = {type(None), np.ndarray, range, *_NUMBERS, *_SCALARS}  # these have no unit or zone


def view(x: Any, name: str) -> NDArray[Any] | None:
    """The object's own memory, if it offers that."""
    if type(x) is np.ndarray:
        return x
    if hasattr(type(x), "mask") and not callable(type(x).mask):
        raise TypeError(
            f"{name} is a masked array, and would lose its mask: pass its filled() or compressed()"
        )
    if isinstance(x, np.ndarray) or hasattr(x, "__array_interface__"):
        return np.asarray(x)
    has_dlpack = hasattr(x, "__dlpack__")
    if hasattr(x, "__cuda_array_interface__") or (
        has_dlpack and x.__dlpack_device__()[0] not in _DLPACK_CPU
    ):
        raise TypeError(
            f"a {type(x).__name__} on a GPU has no __array_namespace__ to make its outputs: "
            "view it as a PyTorch tensor or a CuPy array"
        )
    if has_dlpack and not hasattr(x, "__array__"):
        return np.from_dlpack(x)
    try:
        return np.asarray(memoryview(x))
    except TypeError:
        return None


def read(x: Any, name: str) -> NDArray[Any]:
    """Where no one dtype holds all the items of a list, they stay Python's objects."""
    if type(x) is np.ndarray:
        return x
    if isinstance(x, (list, tuple, range)):
        return _read_sequence(x, name)
    if isinstance(x, (int, float, np.generic)):
        return np.asarray(x)
    x = unwrapped(x)
    if (parts := columns.of_frame(x)) is not None:
        if len(columns.zones(x)) > 1:
            raise TypeError(f"{name} has columns with a time zone and without: give all one")
        return _join_columns([read(part, name) for part in parts], name)
    if (column := columns.read(x, name)) is not None:
        return column
    if (memory := view(x, name)) is not None:
        return memory
    if hasattr(x, "__array__"):
        return np.asarray(x)
    kind = f"{type(x).__module__}.{type(x).__qualname__}"
    raise TypeError(f"{name} must be an array, a buffer or a list, not {kind}")


def unwrapped(x: Any) -> Any:
    """xarray only labels another library's array, and Narwhals wraps a column or a frame."""
    if type(x).__module__.partition(".")[0] == "narwhals" and hasattr(x, "to_native"):
        return x.to_native()
    return x.data if columns.library_of(x) == "xarray" and hasattr(x, "data") else x


def _is_exact(converted: NDArray[Any], original: NDArray[Any]) -> bool:
    if converted.dtype == original.dtype:
        return True
    kinds = converted.dtype.kind + original.dtype.kind
    if kinds[0] != kinds[1] and not set(kinds) <= set("biufc"):
        return False
    with np.errstate(invalid="ignore"):
        back = (converted.real if kinds[1] in "biuf" else converted).astype(original.dtype)
    is_same = (back == original) | (original != original)
    if kinds[1] in "iu" and kinds[0] in "fc":  # the cast back may saturate
        is_same &= converted.real < float(np.iinfo(original.dtype).max + 1)
    return bool(np.all(is_same))


def _stacked(parts: list[NDArray[Any]], axis: int) -> NDArray[Any] | None:
    """The parts as one array, if NumPy's common dtype holds them exactly."""
    try:
        whole = np.stack(parts, axis)
    except (TypeError, OverflowError):
        return None
    converted = np.moveaxis(whole, axis, 0)
    return whole if all(_is_exact(converted[i, ...], x) for i, x in enumerate(parts)) else None


def _join_columns(parts: list[NDArray[Any]], name: str) -> NDArray[Any]:
    whole = _stacked(parts, 1)
    if whole is None:
        dtypes = ", ".join(sorted({str(part.dtype) for part in parts}))
        raise TypeError(
            f"{name} has columns of {dtypes}, and no one dtype holds them exactly: "
            "pass a column at a time, or cast them to one dtype"
        )
    return whole


def _leaf_types(data: Any) -> set[type]:
    types = set(map(type, data))
    if types and types <= _SEQUENCES:
        return set().union(*map(_leaf_types, data))
    return types


def _read_sequence(data: Any, name: str) -> NDArray[Any]:
    types = {int} if isinstance(data, range) else _leaf_types(data)
    if types <= _NUMBERS:
        array = np.asarray(data)
        if array.dtype != np.float64 or int not in types:
            return array
        # NumPy makes floats of integers that stand beside floats, or that no integer dtype holds.
        large = np.isfinite(array) & (np.abs(array) >= 2**53)
        objects = np.asarray(data, object) if large.any() else array
        pairs = zip(objects[large], array[large], strict=True)
        return array if all(int(a) == int(b) for a, b in pairs) else objects
    if len(types) == 1 and types <= _SCALARS:
        return np.asarray(data)

    parts = []
    for each in data:
        if unit_of(each) is not None:
            raise TypeError(f"{name} is a list of items with units: make one array of them")
        is_nested = hasattr(each, "__len__") and not isinstance(each, (str, bytes))
        parts.append(read(each, name) if is_nested else np.asarray(each))
    whole = _stacked(parts, 0)
    if whole is None:
        whole = np.empty((len(parts), *parts[0].shape), object)
        whole.ravel()[:] = [item for part in parts for item in part.flat]
    return whole


def unit_of(x: Any) -> Any:
    """The physical unit of an array of Pint, Astropy, unyt and the like, or None."""
    x = unwrapped(x)
    if columns.library_of(x):
        return getattr(getattr(x, "dtype", None), "units", None)
    if isinstance(x, (np.generic, np.recarray, datetime.date, datetime.timedelta)):
        return None
    unit = getattr(x, "unit", None)
    return getattr(x, "units", None) if unit is None else unit


def check_meanings(arrays: dict[str, Any], outputs: tuple[str, ...]) -> None:
    """A result has no unit, and two arrays of keys are compared by their bare numbers."""
    arrays = {name: x for name, x in arrays.items() if type(x) not in _BARE}
    if not arrays:
        return
    units = {name: unit for name, x in arrays.items() if (unit := unit_of(x)) is not None}
    for name, unit in units.items():
        if name in ("table", "queries"):
            is_kept = len(units) == 2 and units["table"] == units["queries"]
        else:
            is_kept = name == "keys" and "keys_out" not in outputs
        if not is_kept:
            raise TypeError(
                f"{name} has the unit {unit}, which the call would lose: "
                "convert the arrays to one unit, and pass their bare numbers"
            )
    for pair in (("table", "queries"), ("a", "b"), ("a_values", "b_values")):
        if pair[0] in arrays or pair[1] in arrays:
            _check_zones(pair, [arrays.get(name) for name in pair])


def _check_zones(names: tuple[str, str], pair: list[Any]) -> None:
    """NumPy's times stand for UTC beside a column with a zone, since sorting one gives those."""
    zoned = [_zones(unwrapped(x)) for x in pair]
    if not zoned[0] and isinstance(pair[1], (list, tuple, datetime.date)):
        zoned[0] = {False}
    if len(zoned[0] | zoned[1]) > 1:
        raise TypeError(
            f"of the times in {names[0]} and {names[1]}, some have a time zone and some none: "
            "give all one, or convert all to UTC and drop it"
        )


def _zones(x: Any) -> set[bool]:
    """For each kind of date in `x` that could have a time zone, whether it has."""
    if isinstance(x, (list, tuple)):
        return set() if _leaf_types(x) <= _NUMBERS else set().union(*map(_zones, x))
    if isinstance(x, datetime.date):
        return {getattr(x, "tzinfo", None) is not None} if x == x else set()
    x = unwrapped(x)
    if isinstance(getattr(x, "dtype", None), np.dtype) and x.dtype.hasobject:
        return _zones(np.asarray(x).ravel().tolist())
    return columns.zones(x)
