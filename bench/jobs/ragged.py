"""Ragged workloads made concrete: sorts and top-k by `offsets`, and sorts by `lengths`."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

import lanesort
from checks import same_bits
from contender import JUNK_BYTE, Contender, junk
from data import bits, make_keys, make_offsets
from jobs.sort import SortJob
from workload import Workload


def _order(keys: Tensor, offsets: Tensor, descending: bool = False) -> Tensor:
    """The stable argsort of each segment, from two of PyTorch's: by key, and then by segment."""
    by_key = keys.argsort(stable=True, descending=descending)
    positions = torch.arange(len(keys), dtype=offsets.dtype, device=keys.device)
    segments = torch.searchsorted(offsets, positions, right=True, out_int32=True)
    return by_key[segments[by_key].argsort(stable=True)]


class SegmentsJob(SortJob):
    def __init__(self, workload: Workload, device: str) -> None:
        super().__init__(workload, device)
        self.offsets = make_offsets(workload, device)
        self._order = _order(self.keys, self.offsets)

    def is_right(self, keys: Tensor | None, indices: Tensor | None) -> bool:
        keys_right = keys is None or same_bits(keys, self.keys[self._order])
        return keys_right and (indices is None or torch.equal(indices.long(), self._order))

    def ours(self, **options: Any) -> Contender:
        return super().ours(offsets=self.offsets, **options)


class SegmentsTopKJob:
    def __init__(self, workload: Workload, device: str) -> None:
        self._keys, self._offsets = make_keys(workload, device), make_offsets(workload, device)
        self._k = int(workload.k)
        places = self._offsets[:-1, None] + torch.arange(self._k, device=device)
        is_padding = places >= self._offsets[1:, None]
        order = _order(self._keys, self._offsets, descending=True)
        self._indices = order[places.masked_fill(is_padding, 0)].masked_fill(is_padding, -1)
        self._values = self._keys[self._indices].masked_fill(is_padding, -torch.inf)

    def ours(self, **options: Any) -> Contender:
        answer = self._values, self._indices
        out: Any = tuple(junk(x.shape, x.dtype, x.device) for x in answer)
        return Contender(
            lambda: lanesort.top_k(self._keys, self._k, offsets=self._offsets, out=out, **options),
            lambda result: all(map(same_bits, result, answer)),
        )


class CountedJob(SortJob):
    """An in-place sort of a flat buffer. With a window, the keys fill only that much of it, and
    their count is on the device."""

    def __init__(self, workload: Workload, device: str) -> None:
        self._capacity = workload.count
        super().__init__(replace(workload, shape=(workload.window or workload.count,)), device)

    def ours(self, **options: Any) -> Contender:
        count, device = len(self.keys), self.keys.device
        has_values = self.workload.output == "keys+u32"
        inputs = [self.keys, self.positions()] if has_values else [self.keys]
        buffers = tuple(junk([self._capacity], x.dtype, device) for x in inputs)
        call: Any = lanesort.sort_by_key if has_values else lanesort.sort
        options["out"] = buffers if has_values else buffers[0]
        if self.workload.window:
            options["lengths"] = torch.tensor(count, dtype=torch.int32, device=device)

        def reset() -> None:
            for buffer, source in zip(buffers, inputs, strict=True):
                bits(buffer)[:count] = bits(source)

        def is_right(_: Any) -> bool:
            if any((x[count:].view(torch.uint8) != JUNK_BYTE).any() for x in buffers):
                return False
            return self.is_right(buffers[0][:count], buffers[1][:count] if has_values else None)

        return Contender(lambda: call(*buffers, **options), is_right, reset)
