"""The jobs of the group `ranks`: a sampler's filter, and quantiles, along the last axis."""

from typing import Any

import torch
from torch import Tensor

import lanesort
from checks import same_bits
from contender import Contender, junk
from data import make_keys
from workload import Workload

_MASS_ERROR = 2e-5  # what keep_top allows itself, and as much again


class KeepTopJob:
    """Each row has a k of its own, from a fifth of the workload's up to it; or all share one p."""

    def __init__(self, workload: Workload, device: str) -> None:
        self.workload = workload
        self.logits = make_keys(workload, device)
        self._sorted, self._order = self.logits.sort(descending=True, stable=True)
        self.k: Tensor | None = None
        self.p: float | None = None
        if workload.op == "keep_k":
            most, rows = int(workload.k), (len(self.logits),)
            self.k = torch.randint(most // 5, most + 1, rows, dtype=torch.int32, device=device)
        else:
            self.p = float(workload.k)

    def keeps_right(self, kept: Tensor, exact: bool) -> bool:
        """Whether a mask of what was kept is right. Unless `exact`, any of the keys that tie with
        the last may be kept, and mass may be summed in single precision."""
        counts = kept.sum(-1, keepdim=True)
        if counts.min() < 1:
            return False
        last = self._sorted.gather(-1, counts - 1)
        if exact:
            places = torch.arange(kept.shape[-1], device=kept.device)
            is_prefix = torch.equal(kept.gather(-1, self._order), places < counts)
        else:
            is_prefix = bool(((kept == (self.logits > last)) | (self.logits == last)).all())
        before = counts - 1 if exact else (self.logits > last).sum(-1, keepdim=True)
        if self.k is not None:
            k = self.k[:, None]
            return is_prefix and bool(((before < k) & (k <= counts)).all())
        assert self.p is not None
        mass = torch.nn.functional.pad(self._sorted.double().softmax(-1).cumsum(-1), (1, 0))
        error = _MASS_ERROR if exact else 50 * _MASS_ERROR
        needed = mass.gather(-1, before) < self.p + error
        return is_prefix and bool((needed & (mass.gather(-1, counts) >= self.p - error)).all())

    def is_right(self, out: Tensor, exact: bool = False) -> bool:
        kept = out != -torch.inf
        unchanged = same_bits(out, self.logits.masked_fill(~kept, -torch.inf))
        return unchanged and self.keeps_right(kept, exact)

    def ours(self) -> Contender:
        out = junk(self.logits.shape, self.logits.dtype, self.logits.device)
        return Contender(
            lambda: lanesort.keep_top(self.logits, k=self.k, p=self.p, out=out),
            lambda _: self.is_right(out, exact=True),
        )

    def _by_top_k(self) -> Tensor:
        assert self.k is not None
        best = self.logits.topk(int(self.workload.k)).values
        bounds = best.gather(-1, self.k[:, None].long() - 1)
        return self.logits.masked_fill(self.logits < bounds, -torch.inf)

    def _by_sort(self) -> Tensor:
        assert self.p is not None
        ranked, order = self.logits.sort(descending=True)
        mass = ranked.softmax(-1)
        ranked.masked_fill_(mass.cumsum(-1) - mass >= self.p, -torch.inf)
        return torch.empty_like(ranked).scatter_(-1, order, ranked)

    def pytorch(self) -> Contender:
        run = self._by_sort if self.k is None else self._by_top_k
        return Contender(run, self.is_right)


class QuantileJob:
    """The lower median, or k quantiles that cut each row into k + 1 equal parts."""

    def __init__(self, workload: Workload, device: str) -> None:
        self._keys, count = make_keys(workload, device), int(workload.k)
        self._q = [(i + 1) / (count + 1) for i in range(count)]
        ranked = self._keys.sort().values
        places = torch.tensor(self._q, dtype=torch.float64, device=device) * (ranked.shape[-1] - 1)
        below = ranked[..., places.floor().long()].double()
        between = below.lerp(ranked[..., places.ceil().long()].double(), places.frac())
        self._answer = below[..., 0] if count == 1 else between.movedim(-1, 0)

    def _is_right(self, result: Tensor) -> bool:
        error = 0 if len(self._q) == 1 else 1e-6
        fits = result.shape == self._answer.shape
        return fits and torch.allclose(result.double(), self._answer, rtol=error, atol=error)

    def ours(self) -> Contender:
        if len(self._q) == 1:
            return Contender(lambda: lanesort.median(self._keys, method="lower"), self._is_right)
        return Contender(lambda: lanesort.quantile(self._keys, self._q), self._is_right)

    def pytorch(self) -> Contender:
        keys, q = self._keys, torch.tensor(self._q, device=self._keys.device)

        def run() -> Any:
            return keys.median(-1).values if len(q) == 1 else keys.quantile(q, -1)

        return Contender(run, self._is_right)
