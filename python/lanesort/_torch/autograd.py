"""Gives a call's outputs their derivatives, in both modes, and saves only the positions."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from .._base.derivatives import (
    SPREADING,
    refuse_moving_q,
    run_with_positions,
    run_with_tangent_map,
    spread,
)
from . import internals

if TYPE_CHECKING:
    from collections.abc import Callable

    from .._base.call import Call


def is_differentiated(x: Tensor) -> bool:
    return (x.requires_grad and torch.is_grad_enabled()) or internals.has_tangent(x)


def differentiated_outputs(call: Call) -> list[str]:
    inputs = call.inputs
    return [
        output
        for output in call.outputs
        if any(is_differentiated(inputs[source]) for source in call.sources(output))
    ]


def run_differentiably(call: Call, run: Callable[[Call], dict[str, Tensor]]) -> dict[str, Tensor]:
    """`run` computes a call's outputs with no derivative."""
    if "q" in call.inputs and is_differentiated(call.inputs["q"]):
        refuse_moving_q(call)
    moved = differentiated_outputs(call)
    if not moved:
        return run(call)
    if call.operation in SPREADING:
        made, tangent_map = run_with_tangent_map(call, run, torch, _take, _scale)
        with internals.at_one_level():
            made["keys_out"] = _Linear.apply((made["keys_out"],), tangent_map(call.first_input()))
        return {name: made[name] for name in call.outputs}
    made, positions = run_with_positions(call, run)
    if call.operation == "gather":
        axis = positions.ndim + call.options.axis - made["values_out"].ndim
        positions, call = spread(torch, positions, made["values_out"]), call.with_options(axis=axis)
    with internals.at_one_level():
        for name in moved:
            result = made[name], positions, call.options.axis, call.pads()
            made[name] = Moved.apply(result, *[call.inputs[each] for each in call.sources(name)])
    return {name: made[name] for name in call.outputs}


def _take(x: Tensor, positions: Tensor, axis: int) -> Tensor:
    """Zeros with the derivatives of the items at `positions`; a real gather would save all of `x`.
    In place of `axis`, the positions may have no axis, one or two."""
    end, shape = positions.ndim - (x.ndim - axis - 1), positions.shape
    index = positions.reshape(*shape[:axis], math.prod(shape[axis:end]), *shape[end:])
    rows = x if x.shape[axis] else x.sum(axis, keepdim=True, dtype=x.dtype)
    zeros = torch.zeros_like(index, dtype=x.dtype)
    return _Repeated.apply((zeros, index.clamp(min=0), axis, False), rows).reshape(shape)  # type: ignore[no-any-return]


def _scale(x: Tensor, weights: Tensor) -> Tensor:
    return x * weights.to(x.dtype)


class _Linear(internals.OneLevelFunction):
    """Gives a result the derivatives of a stand-in, which is linear in the keys."""

    @staticmethod
    def forward(ctx: Any, result: tuple[Tensor], stand_in: Tensor) -> Tensor:
        return result[0]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, gradient

    @staticmethod
    def jvp(ctx: Any, _: None, tangent: Tensor) -> Tensor:
        return tangent


class Moved(internals.OneLevelFunction):
    """Records that some items came from `positions` along an axis of the sources, laid end to end.

    No position repeats, except the -1 of padding, which stands for a spare item after the sources.
    The items come in a tuple so that autograd takes them for a new tensor, and not for an input.
    """

    @staticmethod
    def forward(ctx: Any, result: tuple[Tensor, Tensor, int, bool], *sources: Tensor) -> Tensor:
        items, positions, ctx.axis, ctx.pads = result
        ctx.shapes = [sources[0].shape] if len(sources) == 1 else [x.shape for x in sources]
        ctx.save_for_backward(positions)
        ctx.save_for_forward(positions)
        return items

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        axis, shape = ctx.axis, list(ctx.shapes[0])
        lengths = [each[axis] for each in ctx.shapes]
        shape[axis] = sum(lengths) + int(ctx.pads)
        index = _as_index(ctx, ctx.saved_tensors[0])
        zeros = gradient.new_zeros(size=shape)
        scatter = zeros.scatter if internals.is_watched() else zeros.scatter_
        whole = scatter(
            axis, index, gradient if gradient.ndim == index.ndim else gradient.reshape(index.shape)
        )
        if len(lengths) == 1:
            return None, whole.narrow(axis, 0, lengths[0]) if ctx.pads else whole
        return None, *whole.split(lengths, axis)

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Tensor) -> Tensor:
        (positions,) = ctx.saved_tensors
        index = _as_index(ctx, positions)
        with internals.with_forward_ad(True):  # an outer level of torch.func may need that
            if len(tangents) == 1 and not ctx.pads:
                return tangents[0].gather(ctx.axis, index).reshape(positions.shape)
            result = tangents[0].new_zeros(index.shape)
            for tangent in tangents:  # one by one, since autocast may refuse to join them
                if length := tangent.shape[ctx.axis]:
                    items = tangent.gather(ctx.axis, index.clamp(0, length - 1))
                    result = torch.where((index >= 0) & (index < length), items, result)
                index = index - length
            return result.reshape(positions.shape)


class _Repeated(Moved):
    """As `Moved`, from one source with no padding, but a position may repeat."""

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        # Narrow floats would lose bits in a sum, and autocast refuses those that are not its own.
        wide = gradient.float() if gradient.element_size() < 4 else gradient
        zeros = wide.new_zeros(size=ctx.shapes[0])
        sums = zeros.scatter_add(ctx.axis, ctx.saved_tensors[0].long(), wide)
        return None, sums.to(gradient.dtype)


def _as_index(ctx: Any, positions: Tensor) -> Tensor:
    """For `gather` and `scatter`. kth's positions lack the axis, and those of segments have two."""
    index, shape = positions.long(), ctx.shapes[0]
    if len(shape) == 1 and index.ndim != 1:
        index = index.reshape(-1)
    elif index.ndim < len(shape):
        index = index.unsqueeze(ctx.axis)
    return torch.where(index < 0, shape[ctx.axis], index) if ctx.pads else index
