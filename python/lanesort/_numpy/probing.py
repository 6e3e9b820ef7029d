"""Searches a table that the library cannot read in place, by copying only the keys that it probes.

Each round gathers evenly spaced keys of the range that may hold a query's place, and a search of
those narrows the range to one gap between them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .._base.call import Call
    from .._base.search import Run

_PROBES_PER_ROUND = 4096  # about as costly as a round's fixed work
_KEYS_PER_QUERY = 64  # about what a query's probes cost, in keys copied


def is_cheaper_than_copying(call: Call) -> bool:
    copied = call.inputs["table"].size
    return bool(copied > _PROBES_PER_ROUND + _KEYS_PER_QUERY * call.inputs["queries"].size)


def _gather(rows: NDArray[Any], positions: NDArray[Any]) -> NDArray[Any]:
    """By indexing, since `np.take` would copy a misaligned array first."""
    flat = positions.reshape(*rows.shape[:-1], -1)
    return np.take_along_axis(rows, flat, -1).reshape(positions.shape)


def search(call: Call, run: Run) -> NDArray[Any]:
    """The places of a call whose shapes are valid. `run` does a call by copying its inputs."""
    table, queries, sorter = (call.inputs.get(name) for name in ("table", "queries", "sorter"))
    assert table is not None and queries is not None
    length, column = table.shape[-1], queries.reshape(-1, 1)
    fan_out = min(max(_PROBES_PER_ROUND // max(queries.size, 1), 4), 256)
    starts, span = np.zeros(column.shape, np.int64), length if queries.size else 0
    while span:  # a place is from its start to its start + span
        gap = span // fan_out + 1
        positions = starts + np.arange(gap - 1, span, gap)
        if sorter is not None:
            positions = _gather(sorter, positions).astype(np.int64).clip(0, length - 1)
        probes = {"table": _gather(table, positions), "queries": column}
        passed = run(call.with_operands(probes, call.outputs), {})["indices_out"]
        span = gap - 1
        starts = np.minimum(starts + passed.astype(np.int64) * gap, length - span)
    return starts.reshape(queries.shape).astype(call.options.index_dtype)
