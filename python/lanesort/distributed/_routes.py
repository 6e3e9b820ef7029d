"""Which part of each sorted shard goes to which rank, worked out from regular samples alone.

Every `stride`-th item of a sorted shard is a sample. Say that c of the first t samples, in sorted
order, are from some shard. Then from c * stride to c * stride + stride - 1 of that shard's items
come no later than the last of those samples. So the samples bracket the place where any position
of the result cuts each shard. A rank is sent all that may be its own, sorts it, and trims both
ends: the shares are exact with no further round. Ties go by shard and then position, as in the
result, so repeated keys change nothing.
"""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Routes(NamedTuple):
    sent: list[range]  # of this rank's sorted shard, to each rank
    received: list[range]  # of each rank's sorted shard
    kept: slice  # of all that is received, once sorted


def sample_stride(sizes: list[int]) -> int:
    """Samples, and items received only to be trimmed, both come to about ranks * sqrt(shard)."""
    return max(1, math.isqrt(sum(sizes) // len(sizes)) // 2)


def find_routes(owners: NDArray[np.int32], sizes: list[int], stride: int, me: int) -> Routes:
    """`owners` holds the rank of each sample, in the samples' sorted order."""
    ranks = len(sizes)
    starts = [0, *itertools.accumulate(sizes)]
    # How many samples surely come before each rank's share, and how many surely cover its end.
    before = [max(0, start - ranks * (stride - 1)) // stride for start in starts[:-1]]
    through = [-(-end // stride) for end in starts[1:]]

    def span(source: int, target: int, first: int, last: int) -> range:
        if not sizes[target]:
            return range(0)
        return range(first * stride, min(sizes[source], last * stride + stride - 1))

    mine = np.flatnonzero(owners == me)
    firsts, lasts = (np.searchsorted(mine, counts).tolist() for counts in (before, through))
    sent = [span(me, rank, firsts[rank], lasts[rank]) for rank in range(ranks)]
    firsts, lasts = (
        np.bincount(owners[: counts[me]], minlength=ranks).tolist() for counts in (before, through)
    )
    received = [span(rank, me, firsts[rank], lasts[rank]) for rank in range(ranks)]
    surplus = starts[me] - before[me] * stride
    return Routes(sent, received, slice(surplus, surplus + sizes[me]))
