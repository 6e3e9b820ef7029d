"""A searchsorted workload made concrete: its table and queries, the check, and the calls."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

import lanesort
from contender import Contender, junk
from data import make_keys
from workload import Workload


class SearchJob:
    def __init__(self, workload: Workload, device: str) -> None:
        drawn = make_keys(workload, device)
        self._sorted, order = drawn.sort()
        self._table = drawn if workload.sorter else self._sorted
        self._sorter: Tensor | None = order if workload.sorter else None
        self._queries = make_keys(replace(workload, shape=workload.second), device, seed=1)

    def _is_right(self, indices: Tensor) -> bool:
        """The key before each place is less than its query, and the key at that place is not."""
        length = self._sorted.shape[-1]
        before = self._sorted.gather(-1, (indices - 1).clamp(0, length - 1))
        at = self._sorted.gather(-1, indices.clamp(0, length - 1))
        follows = (indices == 0) | (indices > 0) & (before < self._queries)
        precedes = (indices == length) | (indices < length) & (self._queries <= at)
        return bool((follows & precedes).all())

    def _contender(self, search: Any, **options: Any) -> Contender:
        out = junk(self._queries.shape, torch.int64, self._queries.device)
        return Contender(
            lambda: search(self._table, self._queries, sorter=self._sorter, out=out, **options),
            self._is_right,
        )

    def ours(self, **options: Any) -> Contender:
        return self._contender(lanesort.searchsorted, **options)

    def pytorch(self) -> Contender:
        return self._contender(torch.searchsorted)
