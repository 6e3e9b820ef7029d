"""Searches a table for queries of another dtype, exactly, and without converting the table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .rounding import round_array

if TYPE_CHECKING:
    from collections.abc import Callable

    from .adapter import Adapter
    from .call import Call

    Run = Callable[[Call, dict[str, Any]], dict[str, Any]]


def by_value(adapter: Adapter, run: Run, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
    """Does any call by `run`, which takes only queries of their table's dtype."""
    if call.operation != "searchsorted":
        return run(call, targets)
    queries = call.inputs["queries"]
    source, target = adapter.dtype_name(queries.dtype), adapter.dtype_name(call.first_input().dtype)
    if source == target:
        return run(call, targets)
    with adapter.math.on_device(queries):
        nearest, flips = round_array(
            adapter.math, adapter.unwrap(queries), source, target, call.options
        )
    inputs = {**call.inputs, "queries": adapter.accept(nearest, "queries")}
    return with_flips(adapter, run, call.with_operands(inputs, call.outputs), targets, flips)


def with_flips(
    adapter: Adapter, run: Run, call: Call, targets: dict[str, Any], flips: Any
) -> dict[str, Any]:
    """Does a call by `run`, but gives the queries that flip their place on the other side."""
    if flips is False or not (flips is True or adapter.math.may_have_true(flips)):
        return run(call, targets)
    flipped = call.with_options(side="right" if call.options.side == "left" else "left")
    if flips is True:
        return run(flipped, targets)
    other = run(flipped, {})["indices_out"]
    places = run(call, targets)["indices_out"]
    with adapter.math.on_device(places):
        chosen = adapter.math.where(flips, other, places)
        if not targets:
            return {"indices_out": chosen}
        adapter.math.assign(places, chosen)
    return {"indices_out": places}
