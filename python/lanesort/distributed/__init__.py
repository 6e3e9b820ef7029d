"""Sorting and top-k of a tensor that is sharded over the ranks of a `torch.distributed` group.

The whole tensor is the shards joined in order of rank. They may differ in size, and be empty. The
results are those of one process on the whole tensor, byte for byte.

Every rank of the group must make the same call. If one has a bad argument, or they disagree, all
raise, and the group stays usable. No call has a gradient.
"""

from __future__ import annotations

from collections.abc import Sequence

import torch.distributed as dist
from torch import Tensor

from .._types import IndexDtype, KeysValues, Mode, NanRule, ValuesIndices
from ._select import select_shards
from ._sort import sort_shards

__all__ = ["argsort", "sort", "sort_by_key", "sort_with_indices", "top_k"]


def sort(
    x: Tensor,
    /,
    *,
    descending: bool = False,
    nan: NanRule = "largest",
    group: dist.ProcessGroup | None = None,
    threads: int | None = None,
) -> Tensor:
    """Returns this rank's shard of the sorted whole. It has as many items as `x`.

    Args:
        x: This rank's shard, with one axis, on a device that the group's backend serves.
        group: The process group. None is the default group.

    The other arguments and the errors are those of `lanesort.sort`.
    """
    order = {"descending": descending, "nan": nan, "threads": threads}
    return sort_shards("sort", group, x, None, order)[0]


def argsort(
    x: Tensor,
    /,
    *,
    descending: bool = False,
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    group: dist.ProcessGroup | None = None,
    threads: int | None = None,
) -> Tensor:
    """Returns this rank's shard of the positions that sort the whole. See `sort`."""
    order = {"descending": descending, "nan": nan, "threads": threads}
    return sort_shards("argsort", group, x, index_dtype, order)[1]


def sort_with_indices(
    x: Tensor,
    /,
    *,
    descending: bool = False,
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    group: dist.ProcessGroup | None = None,
    threads: int | None = None,
) -> ValuesIndices[Tensor]:
    """Returns this rank's shards of the sorted whole and of its positions. See `sort`."""
    order = {"descending": descending, "nan": nan, "threads": threads}
    return ValuesIndices(*sort_shards("sort_with_indices", group, x, index_dtype, order))


def sort_by_key(
    keys: Tensor,
    values: Tensor,
    /,
    *,
    descending: bool = False,
    nan: NanRule = "largest",
    group: dist.ProcessGroup | None = None,
    threads: int | None = None,
) -> KeysValues[Tensor]:
    """Returns this rank's shards of the sorted keys and of their values. See `sort`."""
    order = {"descending": descending, "nan": nan, "threads": threads}
    return KeysValues(*sort_shards("sort_by_key", group, keys, values, order))


def top_k(
    x: Tensor,
    k: int,
    /,
    *,
    axis: int = -1,
    mode: Mode = "largest",
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    shard_sizes: Sequence[int] | None = None,
    group: dist.ProcessGroup | None = None,
    threads: int | None = None,
) -> ValuesIndices[Tensor]:
    """Returns, on every rank, the top `k` along the sharded axis and their positions in the whole.

    Args:
        x: This rank's shard. Off the axis, all shards have one shape.
        k: From 0 to the length of the whole axis.
        shard_sizes: Every rank's length along the axis. With them the call takes one round and
            never waits for a GPU, so a CUDA graph can capture it. But the ranks then do not check
            one another: a bad argument raises on its own rank only, and the others wait for it.
        group: The process group. None is the default group.

    The other arguments and the errors are those of `lanesort.top_k`.
    """
    order = {"mode": mode, "nan": nan, "threads": threads}
    return select_shards(group, x, k, axis, index_dtype, shard_sizes, order)
