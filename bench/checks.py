"""Tells whether a sort's output is right, in linear time and without sorting.

Rows lie along the last axis, and hold no NaN or -0. They are read in pieces, to bound the memory.
"""

import itertools
from collections.abc import Iterator

import torch
from torch import Tensor

from data import bits, comparable

_PIECE = {"cuda": 2**26, "cpu": 2**20}  # on a CPU, larger temporaries cost page faults
_MULTIPLIER = 0x2545F4914F6CDD1D


def _width(rows: Tensor) -> int:
    """How many items of each row go into a piece."""
    return max(1, _PIECE[rows.device.type] * rows.shape[-1] // rows.numel())


def _pieces(rows: Tensor) -> Iterator[Tensor]:
    """Each ends with the first item of the next, so that every pair of neighbours is in one."""
    width = _width(rows)
    return (rows[..., start : start + width + 1] for start in range(0, rows.shape[-1], width))


def fingerprint(keys: Tensor) -> Tensor:
    """For each row, the sum of a 64-bit hash of its keys, which their order does not change."""
    total = torch.zeros(keys.shape[:-1], dtype=torch.int64, device=keys.device)
    for piece in bits(keys).split(_width(keys), -1):
        hashes = piece.long() * _MULTIPLIER
        hashes ^= hashes >> 29
        total += hashes.mul_(hashes + _MULTIPLIER).sum(-1)
    return total


def ascends(keys: Tensor) -> bool:
    pieces = map(comparable, _pieces(keys))
    return all((piece[..., :-1] <= piece[..., 1:]).all() for piece in pieces)


def _rises(keys: Tensor, indices: Tensor) -> bool:
    left, right = keys[..., :-1], keys[..., 1:]
    return bool(((left < right) | (left == right) & (indices[..., :-1] < indices[..., 1:])).all())


def is_order(keys: Tensor, indices: Tensor, keys_out: Tensor | None) -> bool:
    """Whether `indices` are the stable argsort of `keys`, and `keys_out` the keys in that order.
    Pairs of a key and its index that rise strictly cannot repeat an index."""
    least, most = indices.aminmax()
    if indices.shape != keys.shape or least < 0 or most >= keys.shape[-1]:
        return False
    starts = torch.arange(0, keys.numel(), keys.shape[-1], device=keys.device)
    starts = starts.view(*keys.shape[:-1], 1)
    outs = itertools.repeat(None) if keys_out is None else _pieces(keys_out)
    for piece, out in zip(_pieces(indices), outs, strict=False):
        gathered = bits(keys).take(starts + piece).view(keys.dtype)  # gather gives a row one thread
        if not _rises(comparable(gathered), piece) or not (out is None or same_bits(gathered, out)):
            return False
    return True


def same_bits(a: Tensor, b: Tensor) -> bool:
    """Unlike torch.equal, it takes a NaN to equal itself."""
    return a.dtype == b.dtype and torch.equal(bits(a), bits(b))
