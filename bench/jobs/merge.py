"""A merge workload made concrete. Its keys are the two inputs end to end, so its answer is their
stable sort, and that sort is what PyTorch's users call."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

import lanesort
from contender import Contender
from jobs.sort import SortJob
from workload import Workload


class MergeJob(SortJob):
    def __init__(self, workload: Workload, device: str) -> None:
        *rows, length = workload.shape
        self._lengths = [length, workload.second[-1]]
        super().__init__(replace(workload, shape=(*rows, sum(self._lengths))), device)
        self.keys = torch.cat([part.sort().values for part in self.split(self.keys)], -1)

    def split(self, whole: Tensor) -> list[Tensor]:
        """The two inputs' shares, each in an array of its own."""
        parts = whole.split_with_sizes(self._lengths, -1)
        return [part.clone(memory_format=torch.contiguous_format) for part in parts]

    def ours(self, **options: Any) -> Contender:
        (a, b), keys_out = self.split(self.keys), self.output(self.keys.dtype)
        if self.workload.output == "keys":
            return Contender(
                lambda: lanesort.merge(a, b, out=keys_out, **options),
                lambda _: self.is_right(keys_out, None),
            )
        a_values, b_values = self.split(self.positions())
        out = keys_out, self.output(torch.int32)
        return Contender(
            lambda: lanesort.merge_by_key(a, a_values, b, b_values, out=out, **options),
            lambda _: self.is_right(*out),
        )
