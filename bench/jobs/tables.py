"""The jobs of the group `tables`: distinct values, grouping by id, and sorting by columns."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

import lanesort
from contender import Contender
from data import make_keys
from workload import Workload


def _all_equal(results: Sequence[Tensor], answers: Sequence[Tensor]) -> bool:
    return all(torch.equal(a.long(), b) for a, b in zip(results, answers, strict=True))


class UniqueJob:
    """`unique_all`, whose `size` is the next power of two above the number of distinct keys."""

    def __init__(self, workload: Workload, device: str) -> None:
        self._keys = make_keys(workload, device)
        self._values, self._inverse, self._counts = self._by_pytorch()

    def _by_pytorch(self) -> Sequence[Tensor]:
        result: Sequence[Tensor] = self._keys.unique(return_inverse=True, return_counts=True)
        return result

    def _is_right(self, result: Sequence[Tensor]) -> bool:
        values, indices, inverse, counts = result
        distinct = len(self._values)
        firsts = self._keys.argsort(stable=True)[self._counts.cumsum(0) - self._counts]
        found = values[:distinct], indices[:distinct], inverse, counts[:distinct]
        answers = self._values, firsts, self._inverse, self._counts
        return _all_equal(found, answers) and not counts[distinct:].any()

    def ours(self) -> Contender:
        size = 1 << len(self._values).bit_length()
        return Contender(lambda: lanesort.unique_all(self._keys, size=size), self._is_right)

    def pytorch(self) -> Contender:
        """It gives no first occurrences, and waits for the count."""
        return Contender(self._by_pytorch, lambda out: torch.equal(out[0][out[1]], self._keys))


class GroupJob:
    def __init__(self, workload: Workload, device: str) -> None:
        self.ids, self.count = make_keys(workload, device), int(workload.k)
        order = self.ids.argsort(stable=True)
        offsets = torch.nn.functional.pad(self.ids.bincount(minlength=self.count).cumsum(0), (1, 0))
        self._answer = order, offsets, order.argsort()

    def _is_right(self, result: Sequence[Tensor]) -> bool:
        return _all_equal(result, self._answer)

    def ours(self) -> Contender:
        return Contender(lambda: lanesort.group(self.ids, self.count), self._is_right)

    def pytorch(self) -> Contender:
        places = torch.arange(len(self.ids), device=self.ids.device)
        bounds = torch.arange(self.count + 1, dtype=self.ids.dtype, device=self.ids.device)

        def run() -> Sequence[Tensor]:
            ranked, order = self.ids.sort(stable=True)
            inverse = torch.empty_like(order).scatter_(0, order, places)
            return order, torch.searchsorted(ranked, bounds), inverse

        return Contender(run, self._is_right)


class OrderByJob:
    """By i32 below 1,000, then by f32 prices descending, then by the workload's own column."""

    _DESCENDING = (False, True, False)

    def __init__(self, workload: Workload, device: str) -> None:
        prices = make_keys(replace(workload, dtype="f32", data="prices"), device, seed=1)
        shops = torch.randint(1000, workload.shape, dtype=torch.int32, device=device)
        self._columns = shops, prices, make_keys(workload, device)

    def _is_right(self, order: Tensor) -> bool:
        """The rows rise strictly, with their position as a last column."""
        rises = order[:-1] < order[1:]
        for column, descending in zip(self._columns[::-1], self._DESCENDING[::-1], strict=True):
            left, right = column[order[:-1]], column[order[1:]]
            rises = (left > right if descending else left < right) | (left == right) & rises
        return order.shape == self._columns[0].shape and bool(rises.all() and order.min() >= 0)

    def ours(self) -> Contender:
        columns, descending = self._columns, self._DESCENDING
        return Contender(lambda: lanesort.order_by(*columns, descending=descending), self._is_right)

    def pytorch(self) -> Contender:
        def run() -> Tensor:
            order = self._columns[2].argsort(stable=True)
            for i in (1, 0):
                by_column = self._columns[i][order]
                order = order[by_column.argsort(stable=True, descending=self._DESCENDING[i])]
            return order

        return Contender(run, self._is_right)
