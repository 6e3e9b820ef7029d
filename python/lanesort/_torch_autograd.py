"""Gives a call on PyTorch's tensors its derivatives, in reverse and forward mode."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ._derivatives import run_and_gather

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._call import Call


class _Namespace:
    def concat(self, arrays: list[Tensor], /, *, axis: int) -> Tensor:
        return torch.cat(arrays, axis)

    def where(self, condition: Tensor, a: Tensor, b: Tensor, /) -> Tensor:
        return torch.where(condition, a, b)

    def take_along_axis(self, x: Tensor, indices: Tensor, /, *, axis: int) -> Tensor:
        return torch.gather(x, axis, indices.long())


def is_differentiated(x: Tensor) -> bool:
    if x.requires_grad and torch.is_grad_enabled():
        return True
    # A compiled torch.func.jvp enters the one level that there is without telling forward_ad.
    may_be_dual = forward_ad._current_level >= 0 or torch._C._are_functorch_transforms_active()
    if not may_be_dual or torch._C._functorch.is_batchedtensor(x):  # it has no tangent of its own
        return False
    return forward_ad.unpack_dual(x, level=0).tangent is not None


def differentiated_outputs(call: Call) -> list[str]:
    inputs = call.inputs
    return [
        output
        for output in call.outputs
        if any(is_differentiated(inputs[source]) for source in call.sources(output))
    ]


def run_differentiably(call: Call, run: Callable[[Call], dict[str, Tensor]]) -> dict[str, Tensor]:
    """`run` computes a call's outputs with no derivative."""
    gathered = differentiated_outputs(call)
    return run_and_gather(_Namespace(), call, gathered, run) if gathered else run(call)
