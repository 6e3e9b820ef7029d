"""Whole jobs, each written as a careful user of PyTorch would, and again with lanesort's calls.

The first form runs twice: on stock PyTorch, and unchanged under `lanesort.torch.override()`.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

import lanesort
import lanesort.torch
from contender import Contender
from data import make_keys
from workload import Workload

TopK = Callable[[Tensor, int], Any]
_TOP_P = 0.9  # after a top-k


def _beyond(ranked: Tensor, p: float) -> Tensor:
    """Which of some descending logits lie past the shortest prefix whose mass reaches p."""
    chances = ranked.softmax(-1)
    return chances.cumsum(-1) - chances >= p


class WholeJob:
    """A result is right if it equals `answer`, which comes by another way than the timed ones."""

    answer: Sequence[Tensor]

    def with_pytorch(self) -> Sequence[Tensor]:
        raise NotImplementedError

    def with_lanesort(self) -> Iterator[Callable[[], Sequence[Tensor]]]:
        """Each way that the imported lanesort offers."""
        raise NotImplementedError

    def is_right(self, result: Sequence[Tensor]) -> bool:
        return all(torch.equal(a.to(b.dtype), b) for a, b in zip(result, self.answer, strict=True))

    def ours(self) -> list[Contender]:
        return [Contender(run, self.is_right) for run in self.with_lanesort()]

    def overridden(self) -> Contender:
        return Contender(self.with_pytorch, self.is_right, scope=lanesort.torch.override)

    def pytorch(self) -> Contender:
        return Contender(self.with_pytorch, self.is_right)


class _Sampler(WholeJob):
    """Filters logits and draws a token for each row, by Gumbel noise that is made beforehand."""

    def __init__(self, workload: Workload, device: str, k: int | None, p: float) -> None:
        self.logits = make_keys(workload, device)
        self.noise = -torch.empty_like(self.logits).exponential_().log()
        ranked, tokens = (x[:, :k] for x in self.logits.sort(descending=True, stable=True))
        self.answer = self.draw(ranked.masked_fill(_beyond(ranked.double(), p), -torch.inf), tokens)

    def draw(self, logits: Tensor, tokens: Tensor) -> Sequence[Tensor]:
        winners = (logits + self.noise.gather(-1, tokens)).argmax(-1, keepdim=True)
        return [tokens.gather(-1, winners)]


class TopKSampler(_Sampler):
    def __init__(self, workload: Workload, device: str) -> None:
        self._k = int(workload.k)
        super().__init__(workload, device, self._k, _TOP_P)

    def _sample(self, top_k: TopK) -> Sequence[Tensor]:
        ranked, tokens = top_k(self.logits, self._k)
        return self.draw(ranked.masked_fill_(_beyond(ranked, _TOP_P), -torch.inf), tokens)

    def with_pytorch(self) -> Sequence[Tensor]:
        return self._sample(torch.topk)

    def with_lanesort(self) -> Iterator[Callable[[], Sequence[Tensor]]]:
        yield lambda: self._sample(lanesort.top_k)


class TopPSampler(_Sampler):
    def __init__(self, workload: Workload, device: str) -> None:
        self._p = float(workload.k)
        super().__init__(workload, device, None, self._p)

    def _by_sort(self, sort: Callable[..., Any]) -> Sequence[Tensor]:
        ranked, tokens = sort(self.logits, descending=True)
        return self.draw(ranked.masked_fill_(_beyond(ranked, self._p), -torch.inf), tokens)

    def _by_keep_top(self) -> Sequence[Tensor]:
        kept = vars(lanesort)["keep_top"](self.logits, p=self._p)
        return [kept.add_(self.noise).argmax(-1, keepdim=True)]

    def with_pytorch(self) -> Sequence[Tensor]:
        return self._by_sort(torch.sort)

    def with_lanesort(self) -> Iterator[Callable[[], Sequence[Tensor]]]:
        yield lambda: self._by_sort(lanesort.sort_with_indices)
        if hasattr(lanesort, "keep_top"):
            yield self._by_keep_top


class Routing(WholeJob):
    """From a router's logits to each token's weights, and each expert's list of tokens."""

    def __init__(self, workload: Workload, device: str) -> None:
        self._k, self._experts = int(workload.k), workload.shape[-1]
        # A row has no ties, which torch.topk would break in any order.
        self._logits = make_keys(workload, device).argsort() / 32
        self._bounds = torch.arange(self._experts + 1, dtype=torch.int16, device=device)
        ranked, chosen = (x[:, : self._k] for x in self._logits.sort(descending=True))
        is_chosen = torch.zeros_like(self._logits).scatter_(-1, chosen, 1).T
        offsets = torch.nn.functional.pad(is_chosen.long().sum(-1).cumsum(0), (1, 0))
        self.answer = ranked.contiguous().softmax(-1), is_chosen.nonzero()[:, 1], offsets

    def _route(self, top_k: TopK, group: Callable[[Tensor], Any]) -> Sequence[Tensor]:
        ranked, chosen = top_k(self._logits, self._k)
        order, offsets = group(chosen.view(-1))[:2]
        return ranked.softmax(-1), order // self._k, offsets

    def _group_with_pytorch(self, ids: Tensor) -> Sequence[Tensor]:
        ranked, order = ids.short().sort(stable=True)  # narrow keys take fewer passes
        return order, torch.searchsorted(ranked, self._bounds)

    def _group_by_sort(self, ids: Tensor) -> Sequence[Tensor]:
        ranked, order = lanesort.sort_with_indices(ids.short())
        return order, torch.searchsorted(ranked, self._bounds)

    def with_pytorch(self) -> Sequence[Tensor]:
        return self._route(torch.topk, self._group_with_pytorch)

    def with_lanesort(self) -> Iterator[Callable[[], Sequence[Tensor]]]:
        yield lambda: self._route(lanesort.top_k, self._group_by_sort)
        if group := vars(lanesort).get("group"):
            yield lambda: self._route(lanesort.top_k, lambda ids: group(ids, self._experts))


class Neighbours(WholeJob):
    """The k points with the greatest inner product with each query, a chunk of points at a time."""

    _DIMENSIONS, _CHUNKS = 128, 8

    def __init__(self, workload: Workload, device: str) -> None:
        torch.manual_seed(0)
        self._queries, points = (
            torch.randn(n, self._DIMENSIONS, device=device) for n in workload.shape
        )
        self._chunks, self._k = points.chunk(self._CHUNKS), int(workload.k)
        self._scores = torch.cat([self._queries @ chunk.T for chunk in self._chunks], -1)
        self.answer = [self._scores.topk(self._k).values]

    def is_right(self, result: Sequence[Tensor]) -> bool:
        """Points that tie may come in any order."""
        scores, points = result
        return super().is_right([scores]) and torch.equal(self._scores.gather(-1, points), scores)

    def _search(self, top_k: Callable[..., Any]) -> Sequence[Tensor]:
        scores, points = [], []
        for i, chunk in enumerate(self._chunks):
            best, places = top_k(self._queries @ chunk.T, self._k, sorted=False)
            scores.append(best)
            points.append(places + i * len(self._chunks[0]))
        best, places = top_k(torch.cat(scores, -1), self._k)
        return best, torch.cat(points, -1).gather(-1, places)

    def with_pytorch(self) -> Sequence[Tensor]:
        return self._search(torch.topk)

    def with_lanesort(self) -> Iterator[Callable[[], Sequence[Tensor]]]:
        yield functools.partial(self._search, lanesort.top_k)


class CooToCsr(WholeJob):
    """A square matrix's entries, in any order, become offsets, rising columns and values."""

    _ENTRIES_PER_ROW = 16

    def __init__(self, workload: Workload, device: str) -> None:
        self._values, self._side = (
            make_keys(workload, device),
            workload.count // self._ENTRIES_PER_ROW,
        )
        self._rows, self._columns = torch.randint(self._side, (2, workload.count), device=device)
        self._firsts = torch.arange(self._side + 1, device=device) * self._side
        order = self._columns.argsort(stable=True)
        order = order[self._rows[order].argsort(stable=True)]
        offsets = torch.nn.functional.pad(
            self._rows.bincount(minlength=self._side).cumsum(0), (1, 0)
        )
        self.answer = offsets, self._columns[order], self._values[order]

    def _places(self) -> Tensor:
        return torch.add(self._columns, self._rows, alpha=self._side)

    def with_pytorch(self) -> Sequence[Tensor]:
        places, order = self._places().sort(stable=True)
        return torch.searchsorted(places, self._firsts), places % self._side, self._values[order]

    def _by_key(self) -> Sequence[Tensor]:
        places, values = lanesort.sort_by_key(self._places(), self._values)
        return lanesort.searchsorted(places, self._firsts), places % self._side, values

    def with_lanesort(self) -> Iterator[Callable[[], Sequence[Tensor]]]:
        yield self._by_key


JOBS: dict[str, Callable[[Workload, str], WholeJob]] = {
    "sampler-top-k": TopKSampler,
    "sampler-top-p": TopPSampler,
    "routing": Routing,
    "neighbours": Neighbours,
    "coo-to-csr": CooToCsr,
}
