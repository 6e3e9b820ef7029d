"""Derivatives, for any framework: the library finds positions, and the framework gathers by them.

So every mode and order of differentiation works, and ties are broken by position.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .call import Call

if TYPE_CHECKING:
    from collections.abc import Callable

# The operations whose `keys_out` is not just some of the keys, each once.
SPREADING = ("kth_many", "quantile", "keep_top", "unique")


def run_with_positions(
    call: Call, run: Callable[[Call], dict[str, Any]]
) -> tuple[dict[str, Any], Any]:
    """A call's outputs, by `run`, and where along the whole axis their items came from."""
    if call.operation == "gather":
        return run(call), call.inputs["indices"]
    absolute = call.options.changed(relative_indices=False)
    if "indices_out" not in call.outputs:
        made = run(Call(call.operation, call.inputs, (*call.outputs, "indices_out"), absolute))
        return made, made["indices_out"]
    made = found = run(call)
    if call.options.relative_indices and ("starts" in call.inputs or "offsets" in call.inputs):
        found = run(Call(call.operation, call.inputs, ("indices_out",), absolute))
    return made, found["indices_out"]


def spread(xp: Any, positions: Any, result: Any) -> Any:
    """Gives positions the shape of a result whose trailing axes moved whole."""
    trailing = (None,) * (result.ndim - positions.ndim)
    return xp.broadcast_to(positions[(..., *trailing)], result.shape)


def refuse_moving_q(call: Call) -> None:
    """Only linear interpolation has a derivative in q that is not 0."""
    if call.options.method == "linear":
        raise ValueError("quantile is differentiated in x alone: detach q, or stop its gradient")


def run_with_tangent_map(
    call: Call,
    run: Callable[[Call], dict[str, Any]],
    xp: Any,
    take: Callable[[Any, Any, int], Any],
    scale: Callable[[Any, Any], Any],
) -> tuple[dict[str, Any], Callable[[Any], Any]]:
    """The outputs of one of `SPREADING`, and the linear map from the tangent of its keys to that of
    `keys_out`. The framework supplies `take(x, positions, axis)` and `scale(x, weights_out)`."""
    axis = len(call.first_input().shape) + call.options.axis

    def items(tangent: Any, positions: Any) -> Any:
        return xp.where(positions >= 0, take(tangent, positions, axis), 0)

    if call.operation == "keep_top":
        # A logit was dropped where the result changes with the fill.
        made, fill = run(call), -1.0 if call.options.fill > 0 else 1.0
        other = run(call.with_options(fill=fill))["keys_out"]
        dropped = (other == fill) & (made["keys_out"] != fill)
        return made, lambda tangent: xp.where(dropped, 0, tangent)

    if call.operation == "quantile":
        sources = ("indices_out", "upper_out", "weights_out")
        outputs = (*call.outputs, *(name for name in sources if name not in call.outputs))
        made = run(call.with_operands(call.inputs, outputs))
        lower, upper, weights = (made[name] for name in sources)

        def between(tangent: Any) -> Any:
            below = items(tangent, lower)
            return below + scale(items(tangent, upper) - below, weights)

        return made, between

    made, positions = run_with_positions(call.with_options(pads_tail=True), run)
    return made, lambda tangent: items(tangent, spread(xp, positions, made["keys_out"]))
