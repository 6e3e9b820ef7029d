"""A top-k or kth workload made concrete: its input, its right answer, and the competing calls.

The answer is cut from PyTorch's stable sort, and lanesort must match it bit for bit. Peers promise
no order among ties, so their indices need only point at the right keys.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

import lanesort
from checks import same_bits
from contender import Contender, junk
from data import make_keys
from workload import Workload

_SORT_KEYS = 2**27  # the answer is sorted in pieces of about this size, to bound its memory


class SelectJob:
    def __init__(self, workload: Workload, device: str) -> None:
        self.workload = workload
        drawn = make_keys(workload, device).movedim(workload.axis, -1)
        self.keys = drawn.view(-1, drawn.shape[-1])  # a row of it is strided if the axis is
        self._k, self._is_top_k = int(workload.k), workload.op == "topk"
        self._indices = self._answer()
        self._values = self._keys_at(self._indices)

    def _answer(self) -> Tensor:
        windows = self.keys[:, : self.workload.window]
        items = slice(self._k) if self._is_top_k else self._k
        pieces = windows.split(max(1, _SORT_KEYS // windows.shape[1]))
        orders = (piece.argsort(stable=True, descending=self._is_top_k) for piece in pieces)
        return torch.cat([order[:, items].clone() for order in orders])

    def _keys_at(self, indices: Tensor) -> Tensor:
        return self.keys.gather(1, indices.reshape(len(self.keys), -1)).view(indices.shape)

    def is_exact(self, result: Any) -> bool:
        values, indices = result
        return same_bits(values, self._values) and torch.equal(indices, self._indices)

    def _is_right_but_for_ties(self, result: Any) -> bool:
        values, indices = result
        return same_bits(values, self._values) and same_bits(self._keys_at(indices), values)

    def is_right_unsorted(self, indices: Tensor) -> bool:
        """Whether `indices` are those of the top k, in any order and with any ties."""
        rising = indices.long().sort().values
        if rising.min() < 0 or rising.max() >= self.keys.shape[1] or (rising.diff() == 0).any():
            return False
        return same_bits(self._keys_at(rising).sort(descending=True).values, self._values)

    def _lanesort(self, **options: Any) -> Contender:
        select: Any = lanesort.top_k if self._is_top_k else lanesort.kth
        keys, window = self.keys, self.workload.window
        if window is not None:
            options["lengths"] = torch.full(keys.shape[:1], window, device=keys.device).int()
        return Contender(lambda: select(keys, self._k, **options), self.is_exact)

    def ours(self, **options: Any) -> Contender:
        out = tuple(junk(x.shape, x.dtype, x.device) for x in (self._values, self._indices))
        return self._lanesort(out=out, **options)

    def ours_allocating(self) -> Contender:
        """On one CPU thread and into new arrays, as the peers are."""
        return self._lanesort(threads=1)

    def ours_unsorted(self) -> Contender:
        def is_right(result: Any) -> bool:
            values, indices = result
            same_items = torch.equal(indices.sort().values, self._indices.sort().values)
            return same_items and same_bits(self._keys_at(indices), values)

        return replace(self.ours(sorted=False), is_right=is_right)

    def pytorch(self) -> Contender:
        keys, k, is_right = self.keys, self._k, self._is_right_but_for_ties
        if self._is_top_k:
            return Contender(lambda: torch.topk(keys, k), is_right)
        return Contender(lambda: torch.kthvalue(keys, k + 1), is_right)

    def pytorch_unsorted(self) -> Contender:
        return Contender(
            lambda: torch.topk(self.keys, self._k, sorted=False),
            lambda result: self.is_right_unsorted(result.indices),
        )

    def pytorch_by_sort(self) -> Contender:
        """For kth."""
        keys, k = self.keys, self._k
        return Contender(lambda: [x[:, k] for x in keys.sort()], self._is_right_but_for_ties)

    def numpy(self) -> Contender:
        """`argpartition`, which has the easier job: it gives indices alone, unsorted."""
        keys = self.keys.numpy()
        pivot = keys.shape[1] - self._k if self._is_top_k else self._k

        def is_right(result: Any) -> bool:
            found = self._keys_at(torch.from_numpy(result[:, pivot:]))
            values = found.sort(descending=True).values if self._is_top_k else found[:, 0]
            return same_bits(values, self._values)

        return Contender(lambda: np.argpartition(keys, pivot), is_right)
