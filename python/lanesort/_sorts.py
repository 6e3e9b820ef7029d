"""The public sorts: their signatures, which follow the array API standard, and their manual."""

from __future__ import annotations

from ._operands import split_pair
from ._sort_call import NO_INDICES, SortCall
from ._types import Algorithm, Array, IndexDtype, KeysValues, Listed, NanRule, ValuesIndices


def sort(
    x: Array | Listed,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    nan: NanRule = "largest",
    out: Array | None = None,
    algorithm: Algorithm = "auto",
    threads: int | None = None,
) -> Array:
    """Returns `x` sorted along an axis.

    The result carries the input's bits. Tied zeros, and tied NaNs, are ordered by their bits unless
    the call is differentiated: ascending, -0 comes before +0.

    Args:
        x: A NumPy array, a PyTorch tensor on the CPU or on CUDA, or a list. Its dtype is bool, an
            integer, float16, bfloat16, float32, float64, float8_e4m3fn or float8_e5m2.
        axis: The axis to sort along. None sorts the flattened input.
        descending: Whether the largest key comes first.
        stable: Changes nothing: every sort is stable, in both directions.
        nan: "largest" ties NaNs above +inf, as PyTorch does. "last" puts them last in both
            directions, as NumPy does. "total" is IEEE 754 totalOrder.
        out: An array to write and return, of the result's shape, dtype and device. It may be `x`
            itself, but must not otherwise overlap it.
        algorithm: "merge_path" or "radix" forces that path on a GPU. The result is the same.
        threads: The most CPU threads to use. None lets the library pick.

    Raises:
        TypeError: For an unsupported or mismatched type, or a masked array.
        ValueError: For a bad axis, option, shape or device, or an overlap.
        MemoryError: If an allocation fails.
        RuntimeError: If the GPU's driver is missing, too old or fails.
    """
    call = SortCall(x, axis, (descending, nan, algorithm, threads))
    if out is None:
        result: Array = call.into_new(True, NO_INDICES)[0]
        return result
    call.into(("out", ""), out, None)
    return out


def argsort(
    x: Array | Listed,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    out: Array | None = None,
    algorithm: Algorithm = "auto",
    threads: int | None = None,
) -> Array:
    """Returns the positions along an axis that sort `x`. Among equal keys the lower comes first.

    Args:
        index_dtype: "int64" or "int32", or the framework's dtype of that name.
        out: An array to write and return. If it is int32, so are the indices.

    The other arguments and the errors are those of `sort`.
    """
    call = SortCall(x, axis, (descending, nan, algorithm, threads))
    if out is None:
        result: Array = call.into_new(False, index_dtype)[2]
        return result
    call.into(("", "out"), None, out, index_dtype)
    return out


def sort_with_indices(
    x: Array | Listed,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    out: tuple[Array | None, Array | None] | None = None,
    algorithm: Algorithm = "auto",
    threads: int | None = None,
) -> ValuesIndices[Array]:
    """Returns `(values, indices)`: `x` sorted, and where along the axis each item came from.

    Args:
        out: A tuple of two arrays to write and return. A None in it skips that output.

    The other arguments and the errors are those of `argsort`.
    """
    call = SortCall(x, axis, (descending, nan, algorithm, threads))
    if out is None:
        values, _, indices = call.into_new(True, index_dtype)
    else:
        values, indices = split_pair(out)
        call.into(("out[0]", "out[1]"), values, indices, index_dtype)
    return ValuesIndices(values, indices)


def sort_by_key(
    keys: Array | Listed,
    values: Array | Listed,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    nan: NanRule = "largest",
    out: tuple[Array | None, Array | None] | None = None,
    algorithm: Algorithm = "auto",
    threads: int | None = None,
) -> KeysValues[Array]:
    """Returns `(keys, values)`: the keys sorted, and each value moved with its key.

    Args:
        values: An array with the keys' shape, framework and device, of any dtype that is 1, 2, 4,
            8 or 16 bytes wide and holds no Python objects.
        out: A tuple of two arrays to write and return, each of which may be its own input. A None
            in it skips that output.

    The other arguments and the errors are those of `sort`.
    """
    call = SortCall(keys, axis, (descending, nan, algorithm, threads), values)
    if out is None:
        keys_out, values_out, _ = call.into_new(True, NO_INDICES)
    else:
        keys_out, values_out = split_pair(out)
        call.into(("out[0]", "out[1]"), keys_out, values_out)
    return KeysValues(keys_out, values_out)
