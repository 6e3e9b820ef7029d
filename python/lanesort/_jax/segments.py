"""Offsets under `vmap`, on a GPU: the rows are laid end to end, so that one call serves them all.

The library takes offsets for one row only, and a call a row would be bound by launches. Between one
row's last offset and the next one's first lies a segment too many, whose result is dropped.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import jax.numpy as jnp
from jax import lax

from .._base.call import SORTING
from .._base.elementwise import BitwiseFloats

if TYPE_CHECKING:
    from collections.abc import Callable

    from .._base.call import Call


def _rows(call: Call) -> tuple[int, ...]:
    return jnp.broadcast_shapes(*(x.shape[:-1] for x in call.inputs.values()))


def can_join(call: Call) -> bool:
    """Whether there are rows to join, with positions that fit in int32, and none that an explicit
    mesh axis keeps apart. The inputs are abstract values."""
    if "offsets" not in call.inputs or any(any(x.sharding.spec) for x in call.inputs.values()):
        return False
    if call.operation not in SORTING or not call.has_known_shapes():
        return False
    count = math.prod(_rows(call))
    return count > 1 and count * call.inputs["keys"].shape[-1] < 2**31


def run_joined(call: Call, run: Callable[[Call], dict[str, Any]]) -> list[Any]:
    """The outputs of a call whose inputs have leading axes, by `run` of one without any."""
    rows, length = _rows(call), call.inputs["keys"].shape[-1]
    inputs = {name: jnp.broadcast_to(x, (*rows, x.shape[-1])) for name, x in call.inputs.items()}
    offsets = _emptied_if_bad(inputs["offsets"], length).astype("int32")
    origins = jnp.arange(math.prod(rows), dtype="int32").reshape(*rows, 1) * length
    all_offsets = (offsets + origins).ravel()
    joined = {name: x.ravel() for name, x in inputs.items()}
    joined["offsets"] = jnp.concatenate([all_offsets, all_offsets[-1:]])
    made = run(call.with_operands(joined, call.outputs))
    if call.options.relative_indices:
        origins = jnp.zeros_like(origins)

    results = []
    for name, x in made.items():
        if call.operation == "sort":
            sources = [inputs[each] for each in call.sources(name)]
            results.append(_part_sorted(x.reshape(*rows, length), sources, offsets, origins))
        else:
            results.append(_part_selected(x, name == "indices_out", offsets, origins))
    return results


def _emptied_if_bad(offsets: Any, length: int) -> Any:
    """As the GPU takes bad offsets. Those of one row must not reach into another."""
    inside = ((offsets >= 0) & (offsets <= length)).all(-1, keepdims=True)
    rising = (offsets[..., :-1] <= offsets[..., 1:]).all(-1, keepdims=True)
    return jnp.where(inside & rising, offsets, 0)


def _part_sorted(x: Any, sources: list[Any], offsets: Any, origins: Any) -> Any:
    """Puts back the items outside a row's segments. Indices are the output with no source."""
    positions = lax.broadcasted_iota("int32", x.shape, x.ndim - 1)
    inside = (positions >= offsets[..., :1]) & (positions < offsets[..., -1:])
    if not sources:
        return jnp.where(inside, x - origins.astype(x.dtype), positions.astype(x.dtype))
    # XLA may select among narrow floats in a wider type.
    return BitwiseFloats(jnp).where(inside, x, sources[0])


def _part_selected(x: Any, is_indices: bool, offsets: Any, origins: Any) -> Any:
    x = x.reshape(*offsets.shape, *x.shape[1:])
    x = lax.slice_in_dim(x, 0, offsets.shape[-1] - 1, axis=offsets.ndim - 1)
    if not is_indices:
        return x
    origins = jnp.expand_dims(origins, range(offsets.ndim, x.ndim)).astype(x.dtype)
    return jnp.where(x < 0, x, x - origins)
