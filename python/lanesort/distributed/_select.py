"""Top-k across ranks: every rank offers its own top k, and each selects among all the offers.

The offers are joined in order of rank, so ties among them still go to the lower position.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

import torch.distributed as dist
from torch import Tensor

from .._base.options import as_integer
from .._selections import top_k
from .._types import IndexDtype, ValuesIndices
from ._ranks import Ranks
from ._sort import globalize


def _checked_sizes(shard_sizes: Sequence[int], ranks: Ranks, size: int) -> list[int]:
    sizes = [as_integer(size, "each of shard_sizes") for size in shard_sizes]
    if len(sizes) != ranks.count or min(sizes) < 0 or sizes[ranks.me] != size:
        raise ValueError(
            f"shard_sizes is {sizes}, and must hold the lengths of {ranks.count} shards, "
            f"with {size} for rank {ranks.me}"
        )
    return sizes


def select_shards(
    group: dist.ProcessGroup | None,
    x: Tensor,
    k: int,
    axis: int,
    index_dtype: IndexDtype,
    shard_sizes: Sequence[int] | None,
    order: dict[str, Any],
) -> ValuesIndices[Tensor]:
    ranks = Ranks(group, x)
    with ranks.sharing_errors() if shard_sizes is None else contextlib.nullcontext():
        ranks.check(x, "x")
        k, axis = as_integer(k, "k"), as_integer(axis, "axis")
        if not -x.ndim <= axis < x.ndim:
            raise ValueError(f"axis {axis} is out of range for the shape {tuple(x.shape)}")
        axis %= x.ndim
        size = x.shape[axis]
        keys, indices = top_k(x.movedim(axis, -1), min(k, size), index_dtype=index_dtype, **order)
    if shard_sizes is None:
        shape = ", ".join("*" if i == axis else str(extent) for i, extent in enumerate(x.shape))
        call = (
            f"top_k({x.dtype}[{shape}], {indices.dtype} on {x.device.type}, k={k}, "
            f"mode={order['mode']!r}, nan={order['nan']!r})"
        )
        sizes = ranks.agree(call, size)
    else:
        sizes = _checked_sizes(shard_sizes, ranks, size)
    if k > sum(sizes):
        raise ValueError(f"k is {k}, and the shards have only {sum(sizes)} items along the axis")
    globalize(indices, sizes, ranks.me)

    keys, indices = ranks.concatenate([keys, indices], [min(k, size) for size in sizes])
    values, chosen = top_k(keys.movedim(-1, axis), k, axis=axis, **order)
    return ValuesIndices(values, indices.movedim(-1, axis).gather(axis, chosen))
