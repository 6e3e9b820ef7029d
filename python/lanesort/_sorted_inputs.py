"""The public functions of sorted inputs, merge and searchsorted: their signatures and manual."""

from __future__ import annotations

from ._perform import perform
from ._types import Array, IndexDtype, KeysValues, Listed, NanRule, Side


def merge(
    a: Array | Listed,
    b: Array | Listed,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    nan: NanRule = "largest",
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Returns the keys of two sorted arrays as one. On ties, those of `a` come first.

    Args:
        a: Keys of any kind that `sort` takes, sorted as `axis`, `descending` and `nan` say. If they
            are not, the result is unspecified.
        b: Likewise, with the dtype and device of `a`, and its shape off the axis.
        out: An array to write and return, which overlaps no input.

    The other arguments and the errors are those of `sort`.
    """
    options = {"axis": axis, "descending": descending, "nan": nan, "threads": threads}
    result: Array = perform(merge, "merge", {"a": a, "b": b}, options, ("keys_out",), out)
    return result


def merge_by_key(
    a: Array | Listed,
    a_values: Array | Listed,
    b: Array | Listed,
    b_values: Array | Listed,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    nan: NanRule = "largest",
    out: tuple[Array | None, Array | None] | None = None,
    threads: int | None = None,
) -> KeysValues[Array]:
    """Returns `(keys, values)`: the keys merged, and each value moved with its key.

    Args:
        a_values: An array with the shape of `a`, of any dtype that `sort_by_key` takes.
        b_values: An array with the shape of `b`, and the dtype of `a_values`.
        out: A tuple of two arrays to write and return, which overlap no input. A None in it skips
            that output.

    The other arguments and the errors are those of `merge`.
    """
    arrays = {"a": a, "a_values": a_values, "b": b, "b_values": b_values}
    options = {"axis": axis, "descending": descending, "nan": nan, "threads": threads}
    return KeysValues(
        *perform(merge_by_key, "merge", arrays, options, ("keys_out", "values_out"), out)
    )


def searchsorted(
    x1: Array | Listed,
    x2: Array | Listed | float,
    /,
    *,
    side: Side = "left",
    sorter: Array | Listed | None = None,
    descending: bool = False,
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Returns where each item of `x2` would go into `x1`, so that it stays sorted.

    Args:
        x1: The table: keys of any kind that `sort` takes, sorted as `descending` and `nan` say. It
            is 1-D, or has a row along its last axis for each row of `x2`. If it is not sorted, the
            result is unspecified.
        x2: The queries, on the device of `x1`. The result has their shape. They may have any real
            or time dtype, and are compared by value, exactly. Only a float table of PyTorch or JAX
            first rounds a Python number to its dtype, as those libraries do.
        side: "left" gives the place before equal keys, and "right" the place after them.
        sorter: The positions that sort each row of `x1`, as from `argsort`, if it is not sorted.

    The other arguments and the errors are those of `argsort`.
    """
    arrays = {"table": x1, "queries": x2, "sorter": sorter}
    options = {
        "side": side,
        "descending": descending,
        "nan": nan,
        "index_dtype": index_dtype,
        "threads": threads,
    }
    result: Array = perform(searchsorted, "searchsorted", arrays, options, ("indices_out",), out)
    return result
