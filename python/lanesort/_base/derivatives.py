"""Derivatives, for any framework: the library finds positions, and the framework gathers by them.

So every mode and order of differentiation works, and ties are broken by position.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .call import Call

if TYPE_CHECKING:
    from collections.abc import Callable


def run_with_positions(
    call: Call, run: Callable[[Call], dict[str, Any]]
) -> tuple[dict[str, Any], Any]:
    """A call's outputs, by `run`, and where along the whole axis their items came from."""
    absolute = call.options._replace(relative_indices=False)
    if "indices_out" not in call.outputs:
        made = run(Call(call.operation, call.inputs, (*call.outputs, "indices_out"), absolute))
        return made, made["indices_out"]
    made = found = run(call)
    if call.options.relative_indices and ("starts" in call.inputs or "offsets" in call.inputs):
        found = run(Call(call.operation, call.inputs, ("indices_out",), absolute))
    return made, found["indices_out"]
