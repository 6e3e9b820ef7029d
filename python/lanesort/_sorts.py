"""The public sorts: their signatures, which follow the array API standard, and their manual."""

from __future__ import annotations

from ._perform import perform
from ._types import Algorithm, Array, IndexDtype, KeysValues, Listed, NanRule, ValuesIndices


def sort(
    x: Array | Listed,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    nan: NanRule = "largest",
    bits: tuple[int, int] | None = None,
    offsets: Array | Listed | None = None,
    starts: Array | Listed | None = None,
    lengths: Array | Listed | None = None,
    status: Array | None = None,
    out: Array | None = None,
    algorithm: Algorithm = "auto",
    threads: int | None = None,
) -> Array:
    """Returns `x` sorted along an axis.

    The result carries the input's bits. Tied zeros, and tied NaNs, are ordered by their bits unless
    the call is differentiated: ascending, -0 comes before +0.

    Args:
        x: An array on the CPU or on CUDA, or a list. Its dtype is bool, an integer, float16,
            bfloat16, float32, float64, float8_e4m3fn or float8_e5m2.
        axis: The axis to sort along. None sorts the flattened input.
        descending: Whether the largest key comes first.
        stable: Changes nothing: every sort is stable, in both directions.
        nan: "largest" ties NaNs above +inf, as PyTorch does. "last" puts them last in both
            directions, as NumPy does. "total" is IEEE 754 totalOrder.
        bits: `(begin, end)` compares only those bits of integer keys, counted from the lowest, with
            a signed key's top bit flipped.
        offsets: For a 1-D `x`, n + 1 positions that part it into n segments, each sorted alone.
            They are integers on the device of `x`. Items outside them are copied through.
        starts: Where each row's window begins, in an array like `lengths`. None stands for zeros.
        lengths: How many items of each row to sort: integers on the device of `x`, with its
            shape less the axis. Windows are clamped to their rows. Other items are copied through.
        status: With `offsets`, an int32 array of one element on the device of `x`. Offsets that
            fall or leave `x` are an error on the CPU. A GPU, which cannot wait to report them,
            takes every segment as empty and sets this to a nonzero value; else it is set to 0.
        out: An array to write and return, of the result's shape, dtype and device. It may be `x`
            itself, but must not otherwise overlap it.
        algorithm: "merge_path" or "radix" forces that path on a GPU. The result is the same.
        threads: The most CPU threads to use. None lets the library pick.

    Raises:
        TypeError: For an unsupported or mismatched type, or for nulls, a mask or a unit.
        ValueError: For a bad axis, option, shape, device or offset, or an overlap.
        MemoryError: If an allocation fails.
        RuntimeError: If the GPU's driver is missing, too old or fails.
    """
    arrays = {"keys": x, "offsets": offsets, "starts": starts, "lengths": lengths}
    options = {
        "axis": axis,
        "descending": descending,
        "stable": stable,
        "nan": nan,
        "bits": bits,
        "algorithm": algorithm,
        "threads": threads,
    }
    result: Array = perform(sort, "sort", arrays, options, ("keys_out",), out, status)
    return result


def argsort(
    x: Array | Listed,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    nan: NanRule = "largest",
    bits: tuple[int, int] | None = None,
    index_dtype: IndexDtype = "int64",
    offsets: Array | Listed | None = None,
    starts: Array | Listed | None = None,
    lengths: Array | Listed | None = None,
    relative_indices: bool = False,
    status: Array | None = None,
    out: Array | None = None,
    algorithm: Algorithm = "auto",
    threads: int | None = None,
) -> Array:
    """Returns the positions along an axis that sort `x`. Among equal keys the lower comes first.

    Args:
        index_dtype: "int64" or "int32", or the framework's dtype of that name.
        relative_indices: Whether indices in a segment or window count from its start, not along
            the whole axis.
        out: An array to write and return. If it is int32, so are the indices.

    The other arguments and the errors are those of `sort`.
    """
    arrays = {"keys": x, "offsets": offsets, "starts": starts, "lengths": lengths}
    options = {
        "axis": axis,
        "descending": descending,
        "stable": stable,
        "nan": nan,
        "bits": bits,
        "index_dtype": index_dtype,
        "relative_indices": relative_indices,
        "algorithm": algorithm,
        "threads": threads,
    }
    result: Array = perform(argsort, "sort", arrays, options, ("indices_out",), out, status)
    return result


def sort_with_indices(
    x: Array | Listed,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    nan: NanRule = "largest",
    bits: tuple[int, int] | None = None,
    index_dtype: IndexDtype = "int64",
    offsets: Array | Listed | None = None,
    starts: Array | Listed | None = None,
    lengths: Array | Listed | None = None,
    relative_indices: bool = False,
    status: Array | None = None,
    out: tuple[Array | None, Array | None] | None = None,
    algorithm: Algorithm = "auto",
    threads: int | None = None,
) -> ValuesIndices[Array]:
    """Returns `(values, indices)`: `x` sorted, and where along the axis each item came from.

    Args:
        out: A tuple of two arrays to write and return. A None in it skips that output.

    The other arguments and the errors are those of `argsort`.
    """
    arrays = {"keys": x, "offsets": offsets, "starts": starts, "lengths": lengths}
    options = {
        "axis": axis,
        "descending": descending,
        "stable": stable,
        "nan": nan,
        "bits": bits,
        "index_dtype": index_dtype,
        "relative_indices": relative_indices,
        "algorithm": algorithm,
        "threads": threads,
    }
    return ValuesIndices(
        *perform(
            sort_with_indices, "sort", arrays, options, ("keys_out", "indices_out"), out, status
        )
    )


def sort_by_key(
    keys: Array | Listed,
    values: Array | Listed,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    nan: NanRule = "largest",
    bits: tuple[int, int] | None = None,
    offsets: Array | Listed | None = None,
    starts: Array | Listed | None = None,
    lengths: Array | Listed | None = None,
    status: Array | None = None,
    out: tuple[Array | None, Array | tuple[Array | None, ...] | None] | None = None,
    algorithm: Algorithm = "auto",
    threads: int | None = None,
) -> KeysValues[Array]:
    """Returns `(keys, values)`: the keys sorted, and each value moved with its key.

    Args:
        values: An array with the keys' framework and device, of any dtype that holds no Python
            objects. Its shape begins with that of the keys, and any further axes move whole. A
            tuple of such arrays gives a tuple.
        out: A tuple of two arrays to write and return, each of which may be its own input. A None
            in it skips that output. For a tuple of values the second is a tuple too.

    The other arguments and the errors are those of `sort`.
    """
    arrays = {
        "keys": keys,
        "values": values,
        "offsets": offsets,
        "starts": starts,
        "lengths": lengths,
    }
    options = {
        "axis": axis,
        "descending": descending,
        "stable": stable,
        "nan": nan,
        "bits": bits,
        "algorithm": algorithm,
        "threads": threads,
    }
    return KeysValues(
        *perform(sort_by_key, "sort", arrays, options, ("keys_out", "values_out"), out, status)
    )
