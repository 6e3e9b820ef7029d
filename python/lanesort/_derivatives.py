"""Derivatives, for any framework: the library finds positions, and the framework gathers by them.

So every mode and order of differentiation works, and ties are broken by position.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

from ._call import Call

if TYPE_CHECKING:
    from collections.abc import Callable


class Namespace(Protocol):
    """The functions of the array API standard that a framework must differentiate."""

    def take_along_axis(self, x: Any, indices: Any, /, *, axis: int) -> Any: ...

    def concat(self, arrays: list[Any], /, *, axis: int) -> Any: ...

    def where(self, condition: Any, a: Any, b: Any, /) -> Any: ...


def run_and_gather(
    xp: Namespace, call: Call, gathered: list[str], run: Callable[[Call], dict[str, Any]]
) -> dict[str, Any]:
    """The outputs of a call, of which those named in `gathered` have derivatives.

    `run` computes a call's outputs with no derivative, whatever its inputs are.
    """
    pads = call.is_ragged() and call.operation != "sort"
    outputs = [name for name in call.outputs if pads or name not in gathered]
    options = call.options
    if "indices_out" not in outputs:
        outputs.append("indices_out")
        options = options._replace(relative_indices=False)
    made = run(Call(call.operation, call.inputs, tuple(outputs), options))

    positions = made["indices_out"]
    if options.relative_indices and ("starts" in call.inputs or "offsets" in call.inputs):
        absolute = options._replace(relative_indices=False)
        positions = run(Call(call.operation, call.inputs, ("indices_out",), absolute))[
            "indices_out"
        ]
    for name in gathered:
        items = _gather(xp, call, name, positions * (positions >= 0) if pads else positions)
        made[name] = xp.where(positions >= 0, items, made[name]) if pads else items
    return {name: made[name] for name in call.outputs}


def _gather(xp: Namespace, call: Call, output: str, positions: Any) -> Any:
    axis = call.options.axis
    sources = [call.inputs[name] for name in call.sources(output)]
    source = sources[0] if len(sources) == 1 else xp.concat(sources, axis=axis)
    shape = list(source.shape)
    if call.is_ragged() and shape[axis] == 0:  # padding reads position 0, so there must be one
        source = source.sum(axis, keepdims=True)
    if "offsets" in call.inputs:
        shape = [-1]
    else:
        shape[axis] = 1 if call.operation == "kth" else positions.shape[axis]
    return xp.take_along_axis(source, positions.reshape(shape), axis=axis).reshape(positions.shape)
