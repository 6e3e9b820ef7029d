"""Elementwise operations on tensors. PyTorch has few kernels for float8 and for unsigned integers
of over 8 bits, so those go by their bits."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

from .._base.elementwise import Elementwise
from .._base.rounding import FORMATS

WORDS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
_UNSIGNED = (torch.uint16, torch.uint32, torch.uint64)


def as_words(x: Tensor) -> Tensor:
    """Items as integers of their width, which every operation of PyTorch moves unchanged."""
    return x.view(WORDS[x.element_size()])


def _signed(x: Tensor) -> Tensor:
    """Like `as_words` for unsigned integers, but `vmap` takes it."""
    return x.to(WORDS[x.element_size()])


class TorchElementwise(Elementwise):
    def from_host(self, data: Any, dtype: str | None, like: Tensor) -> Tensor:
        kind: Any = None if dtype is None else getattr(torch, dtype)
        if isinstance(data, (list, tuple, range)):
            return torch.tensor(data, dtype=kind, device=like.device)
        if dtype is None or not FORMATS[dtype].is_float or data == data:
            return torch.full((), data, dtype=kind, device=like.device)  # it waits for no GPU
        # A fill may drop the sign of a NaN. A quiet one has all its exponent's bits, and one more.
        sign = 1 << (torch.finfo(kind).bits - 1)
        bits = sign - (1 if dtype == "float8_e4m3fn" else 1 << (FORMATS[dtype].digits - 2))
        word = bits - sign if math.copysign(1, data) < 0 else bits
        return torch.full((), word, dtype=WORDS[kind.itemsize], device=like.device).view(kind)

    def cast(self, x: Tensor, dtype: str) -> Tensor:
        return x.detach().to(getattr(torch, dtype))

    def less(self, a: Tensor, b: Tensor) -> Tensor:
        if a.dtype not in _UNSIGNED:
            return a < b
        top_bit = -(1 << (8 * a.element_size() - 1))
        return (_signed(a) ^ top_bit) < (_signed(b) ^ top_bit)

    def sign_bit(self, x: Tensor) -> Tensor:
        return as_words(x.resolve_neg()) < 0

    def where(self, condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
        if hasattr(a, "device_mesh"):
            from .dtensor import on_mesh

            condition = on_mesh(condition, a.device_mesh)
        if a.dtype in _UNSIGNED:
            return torch.where(condition, _signed(a), _signed(b)).to(a.dtype)
        if a.is_floating_point() and a.element_size() < 4:
            return torch.where(condition, as_words(a), as_words(b)).view(a.dtype)
        return torch.where(condition, a, b)

    def assign(self, target: Tensor, source: Tensor) -> None:
        target.copy_(source.detach())

    def copy(self, x: Tensor) -> Tensor:
        return x.clone()

    def head(self, x: Tensor, count: int) -> Any:
        if torch.compiler.is_compiling():  # a count that depends on data cannot be compared
            return x.narrow(0, 0, count).clone()
        return super().head(x, count)

    def move_axis(self, x: Tensor, source: int, destination: int) -> Tensor:
        return x.movedim(source, destination)
