"""The public selections, top-k and kth: their signatures and their manual."""

from __future__ import annotations

from ._perform import perform
from ._types import Array, IndexDtype, Listed, Mode, NanRule, ValuesIndices

_OUTPUTS = ("keys_out", "indices_out")


def top_k(
    x: Array | Listed,
    k: int,
    /,
    *,
    axis: int | None = -1,
    mode: Mode = "largest",
    sorted: bool = True,
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    offsets: Array | Listed | None = None,
    starts: Array | Listed | None = None,
    lengths: Array | Listed | None = None,
    relative_indices: bool = False,
    status: Array | None = None,
    out: tuple[Array | None, Array | None] | None = None,
    threads: int | None = None,
) -> ValuesIndices[Array]:
    """Returns `(values, indices)`: the first `k` items of the stable sort along an axis.

    Among equal keys the lower position wins and comes first. The values carry the input's bits,
    and are differentiable.

    Args:
        x: The keys, of any kind that `sort` takes.
        k: How many items to take from each row: from 0 to the length of the axis, or with
            `offsets` or `lengths` any number from 0 up.
        axis: The axis to select along. None selects from the flattened input.
        mode: "largest" takes from the descending sort, and "smallest" from the ascending one.
        sorted: False allows the same items in any order, which repeats from run to run.
        nan: "largest" ties NaNs above +inf, as PyTorch does. "last" takes them last in both
            modes. "total" is IEEE 754 totalOrder, as in `jax.lax.top_k`.
        index_dtype: "int64" or "int32", or the framework's dtype of that name.
        offsets: For a 1-D `x`, n + 1 positions that part it into n segments, as in `sort`. Each is
            a row of the result, and a short one is padded as a short window is.
        starts: Where each row's window begins, in an array like `lengths`. None stands for zeros.
        lengths: How many items of each row count: integers on the device of `x`, with its
            shape less the axis. Windows are clamped to their rows. After a short window's items
            come index -1 and the far end of the dtype, such as -inf, which gets no gradient.
        relative_indices: Whether indices count from the window's start, not along the whole axis.
        status: Where a GPU reports bad `offsets`, as in `sort`.
        out: A tuple of two arrays to write and return, which overlap no input. A None in it skips
            that output. If the second is int32, so are the indices.
        threads: The most CPU threads to use. None lets the library pick.

    Raises:
        TypeError: For an unsupported or mismatched type, or for nulls, a mask or a unit.
        ValueError: For a bad k, axis, option, shape, device or offset, or an overlap.
        MemoryError: If an allocation fails.
        RuntimeError: If the GPU's driver is missing, too old or fails.
    """
    arrays = {"keys": x, "offsets": offsets, "starts": starts, "lengths": lengths}
    options = {
        "axis": axis,
        "k": k,
        "mode": mode,
        "sorted": sorted,
        "nan": nan,
        "index_dtype": index_dtype,
        "relative_indices": relative_indices,
        "threads": threads,
    }
    return ValuesIndices(*perform(top_k, "top_k", arrays, options, _OUTPUTS, out, status))


def kth(
    x: Array | Listed,
    k: int | Array | Listed,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    offsets: Array | Listed | None = None,
    starts: Array | Listed | None = None,
    lengths: Array | Listed | None = None,
    relative_indices: bool = False,
    status: Array | None = None,
    out: tuple[Array | None, Array | None] | None = None,
    threads: int | None = None,
) -> ValuesIndices[Array]:
    """Returns `(values, indices)`: item `k` of the stable sort along an axis, which is removed.

    Args:
        k: Counts from 0, unlike that of `torch.kthvalue`, and is less than the length of the axis.
            With `offsets` or `lengths` it may be any number from 0 up, and a row without an item
            `k` gives index -1 and the far end of the dtype.
            A list of m such ranks gives m items along the axis, or with `offsets` m a segment. So
            does an integer array on the device of `x`, which has one axis or the result's shape.
            A rank in it that is out of range gives the same padding, and is no error.
        descending: Whether item 0 is the largest key.

    The other arguments and the errors are those of `top_k`.
    """
    arrays = {"keys": x, "offsets": offsets, "starts": starts, "lengths": lengths}
    options = {
        "axis": axis,
        "k": k,
        "descending": descending,
        "nan": nan,
        "index_dtype": index_dtype,
        "relative_indices": relative_indices,
        "threads": threads,
    }
    return ValuesIndices(*perform(kth, "kth", arrays, options, _OUTPUTS, out, status))
