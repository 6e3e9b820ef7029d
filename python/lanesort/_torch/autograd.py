"""Gives a call on PyTorch's tensors its derivatives, in reverse and forward mode."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor
from torch.autograd import forward_ad

from .._base.derivatives import run_with_positions

if TYPE_CHECKING:
    from collections.abc import Callable

    from .._base.call import Call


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
    if not gathered:
        return run(call)
    pads = call.pads()  # the padding comes from the library, and all else from the gather
    outputs = tuple(name for name in call.outputs if pads or name not in gathered)
    made, positions = run_with_positions(call.with_operands(call.inputs, outputs), run)
    for name in gathered:
        items = _gather(call, name, positions.clamp(min=0) if pads else positions)
        made[name] = torch.where(positions >= 0, items, made[name]) if pads else items
    return {name: made[name] for name in call.outputs}


def _gather(call: Call, output: str, positions: Tensor) -> Tensor:
    axis = call.options.axis
    sources = [call.inputs[name] for name in call.sources(output)]
    source = sources[0] if len(sources) == 1 else torch.cat(sources, axis)
    shape = list(source.shape)
    if call.is_ragged() and shape[axis] == 0:  # padding reads position 0, so there must be one
        source = source.sum(axis, keepdim=True)
    if "offsets" in call.inputs:
        shape = [-1]
    else:
        shape[axis] = 1 if call.operation == "kth" else positions.shape[axis]
    return torch.gather(source, axis, positions.reshape(shape).long()).reshape(positions.shape)
