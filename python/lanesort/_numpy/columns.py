"""Reads the columns of pandas, Polars and Arrow, whose meaning is not all in their numbers.

A library is imported only once an object of it is at hand. A null time becomes NaT, and a time with
a zone its instant in UTC. Any other null has no counterpart in NumPy.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.call import KEYS


def library_of(x: Any) -> str | None:
    for kind in type(x).__mro__:
        library = kind.__module__.partition(".")[0]
        if library in ("pandas", "polars", "pyarrow", "xarray"):
            return library
    return None


def of_frame(x: Any) -> list[Any] | None:
    """The columns of a table, unless it has none or is a plain matrix already."""
    library = library_of(x)
    if (
        library == "polars"
        and hasattr(x, "struct")
        and hasattr(getattr(x, "dtype", None), "fields")
    ):
        x = x.struct.unnest()
    if (
        not library
        or not hasattr(x, "shape")
        or not hasattr(type(x), "columns")
        or not len(x.columns)
    ):
        return None
    if library == "pandas":
        dtypes = set(x.dtypes)
        is_matrix = len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype)
        return None if is_matrix else [column for _, column in x.items()]
    return list(x.columns if library == "pyarrow" else x)


def zones(x: Any) -> set[bool]:
    """Whether a column of dates has a time zone, for each one in `x`."""
    if (parts := of_frame(x)) is not None:
        return set().union(*map(zones, parts))
    library = library_of(x)
    kind = library and getattr(x, "type" if library == "pyarrow" else "dtype", None)
    if library == "pandas" and kind is None and len(getattr(x, "columns", ())):
        kind = x.dtypes.iloc[0]  # a plain matrix
    while library == "polars" and hasattr(kind, "inner"):
        kind = kind.inner  # type: ignore[union-attr]
    kind = getattr(getattr(kind, "categories", None), "dtype", kind)
    kind = getattr(kind, "pyarrow_dtype", kind)
    kind = getattr(kind, "value_type", kind)
    if not str(kind).lower().startswith(("date", "timestamp")):
        return set()
    return {any(getattr(kind, field, None) is not None for field in ("tz", "time_zone"))}


def read(x: Any, name: str) -> NDArray[Any] | None:
    """A column as an array, or None if `x` is none."""
    library = library_of(x)
    if library == "pandas" and hasattr(type(x), "dtype"):
        return _read_pandas(x, name)
    if library == "polars" and hasattr(type(x), "dtype"):
        return _read_polars(x, name)
    if library == "pyarrow" and (hasattr(x, "is_null") or hasattr(x, "as_py")):
        return _read_arrow(x, name)
    nulls = x.null_count if hasattr(type(x), "null_count") and not library else 0
    _refuse_nulls(nulls() if callable(nulls) else nulls, name)
    return None


def _refuse_nulls(count: Any, name: str) -> None:
    if count:
        raise TypeError(f"{name} has nulls, which NumPy cannot hold: drop or fill them first")


def _refuse_type(kind: Any, name: str) -> TypeError:
    return TypeError(f"{name} has the type {kind}, which no dtype of NumPy holds exactly: cast it")


def _check_categories(categories: NDArray[Any], name: str) -> None:
    """For categories that state an order. Only keys are compared."""
    if name in KEYS and not (categories[:-1] < categories[1:]).all():
        raise TypeError(
            f"{name} has ordered categories, whose order is not that of their values: "
            "pass its codes, or cast it to compare by value"
        )


def _check_times(array: NDArray[Any], nulls: int, name: str) -> NDArray[Any]:
    """Arrow's least time has the bits of NaT. A table is not read through, as that time would be
    at one of its ends."""
    is_table = name == "table" and array.ndim and array.size
    if np.isnat(array[..., [0, -1]] if is_table else array).sum() > (2 if is_table else 1) * nulls:
        raise TypeError(f"{name} has a time that NumPy would take for NaT: cast it to int64")
    return array


def _read_pandas(x: Any, name: str) -> NDArray[Any]:
    dtype = x.dtype
    if isinstance(dtype, np.dtype) or type(dtype).__name__ == "NumpyEADtype":
        return np.asarray(x)
    if hasattr(dtype, "pyarrow_dtype"):
        return _read_arrow(getattr(x, "array", x).__arrow_array__(), name)
    if hasattr(dtype, "tz"):
        return np.asarray(x.to_numpy(dtype.base))
    if hasattr(dtype, "categories"):
        categories, codes = _read_pandas(dtype.categories, name), getattr(x, "array", x).codes
        if dtype.ordered and not categories.dtype.hasobject:
            _check_categories(categories, name)
        if categories.dtype.kind in "mM":  # a null has the code -1
            categories = np.append(categories, np.array("NaT", categories.dtype))
        else:
            _refuse_nulls((codes < 0).any(), name)
        return np.asarray(categories[codes])
    plain = getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", None))  # nullable, or sparse
    if hasattr(dtype, "numpy_dtype") or getattr(plain, "kind", "") not in "fcmM":
        _refuse_nulls(x.isna().any(), name)
    array = np.asarray(x.to_numpy(plain) if hasattr(dtype, "numpy_dtype") else x)
    if isinstance(plain, np.dtype) and array.dtype.kind not in (plain.kind, "O"):
        raise _refuse_type(dtype, name)
    return array


def _read_polars(x: Any, name: str) -> NDArray[Any]:
    items = x
    while hasattr(items.dtype, "inner") and hasattr(items.dtype, "size"):  # rows of one length
        _refuse_nulls(items.null_count(), name)
        items = items.explode() if len(items) else items.clear().cast(items.dtype.inner)
    kind = str(items.dtype)
    if kind.startswith(("Date", "Duration")):
        return _check_times(x.to_numpy(), items.null_count(), name)
    _refuse_nulls(items.null_count(), name)
    if not kind.startswith(("Bool", "Int", "UInt", "Float")) or kind.endswith("128"):
        raise _refuse_type(x.dtype, name)
    return np.asarray(x.to_numpy())


def _read_arrow(x: Any, name: str) -> NDArray[Any]:
    import pyarrow as pa

    types = pa.types
    if isinstance(x, pa.Scalar):
        return _read_arrow(pa.repeat(x, 1), name).reshape(())
    if types.is_dictionary(x.type):
        for chunk in getattr(x, "chunks", [x]) if x.type.ordered else ():
            _check_categories(_read_arrow(chunk.dictionary, name), name)
        return _read_arrow(x.cast(x.type.value_type), name)
    if types.is_run_end_encoded(x.type):
        import pyarrow.compute

        return _read_arrow(pyarrow.compute.run_end_decode(x), name)
    if getattr(x.type, "extension_name", None) == "arrow.bool8":
        return np.asarray(_read_arrow(x.cast(pa.int8()), name) != 0)
    if types.is_timestamp(x.type) or types.is_date(x.type) or types.is_duration(x.type):
        return _check_times(np.asarray(x), x.null_count, name)
    _refuse_nulls(x.null_count, name)
    if not (types.is_boolean(x.type) or types.is_integer(x.type) or types.is_floating(x.type)):
        raise _refuse_type(x.type, name)
    return np.asarray(x)
