"""A `Call` as a primitive of JAX, with its types, its batching and its derivatives.

The primitive takes more than a user may pass, so that `vmap` copies nothing and adds no loop. The
axes before the sorted one, called *leading*, come first in every operand, offsets included. An
input of extent 1 on such an axis is broadcast along it.
"""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir, xla

from .._base.call import Call, Options
from .._base.derivatives import (
    SPREADING,
    refuse_moving_q,
    run_with_positions,
    run_with_tangent_map,
    spread,
)
from . import lowering, segments

if TYPE_CHECKING:
    from collections.abc import Sequence

_primitive = Primitive("lanesort")
_primitive.multiple_results = True


def bind(call: Call) -> dict[str, Any]:
    made = _primitive.bind(
        *call.inputs.values(),
        operation=call.operation,
        names=tuple(call.inputs),
        outputs=call.outputs,
        options=call.options,
    )
    return dict(zip(call.outputs, made, strict=True))


def _call(
    arrays: Sequence[Any],
    operation: str,
    names: tuple[str, ...],
    outputs: tuple[str, ...],
    options: Options,
) -> Call:
    return Call(operation, dict(zip(names, arrays, strict=True)), outputs, options)


def _leading(call: Call) -> int:
    return len(call.first_input().shape) + call.options.axis


# ---- Types ----


def output_type(call: Call, name: str) -> jax.ShapeDtypeStruct:
    leading = _leading(call)
    rows = jnp.broadcast_shapes(*(x.shape[:leading] for x in call.inputs.values()))
    one_row = {
        each: jax.ShapeDtypeStruct(x.shape[leading:], x.dtype) for each, x in call.inputs.items()
    }
    shape = (*rows, *call.with_operands(one_row, call.outputs).shape(name))
    dtype = call.own_dtype(name) or call.inputs[call.sources(name)[0]].dtype
    if name == "weights_out" and jax.dtypes.canonicalize_dtype(dtype) != dtype:
        dtype = "complex64"  # the only dtype of 8 bytes without jax_enable_x64; see `_scale`
    return jax.ShapeDtypeStruct(shape, dtype)


def _abstract_eval(*avals: Any, **params: Any) -> list[Any]:
    """JAX's types also say how an array is sharded and where it varies under `shard_map`. It works
    those out itself, for a stand-in in which each output row depends on the same row of the inputs.
    """
    call = _call(avals, **params)
    leading = _leading(call)

    def stand_in(*arrays: Any) -> list[Any]:
        flags = [(x != x).any(range(leading, x.ndim)) for x in arrays]
        rows = functools.reduce(jnp.logical_or, flags)
        types = [output_type(call, name) for name in call.outputs]
        return [lax.broadcast_in_dim(rows.astype(t.dtype), t.shape, range(leading)) for t in types]

    results = jax.make_jaxpr(stand_in)(*avals).out_avals
    sources = [[call.inputs[each] for each in call.sources(name)] for name in call.outputs]
    return [
        result.update(weak_type=bool(inputs) and all(x.weak_type for x in inputs))
        for result, inputs in zip(results, sources, strict=True)
    ]


# ---- vmap ----


def _batch(
    arrays: Sequence[Any], axes: Sequence[int | None], **params: Any
) -> tuple[list[Any], list[int | None]]:
    call = _call(arrays, **params)
    mapped = dict(zip(call.inputs, axes, strict=True))
    has_one_table = "table" in mapped and arrays[0].ndim == (1 if axes[0] is None else 2)
    if has_one_table and mapped["table"] is None and mapped.get("sorter") is None:
        return [bind(call)["indices_out"]], [mapped["queries"]]

    inputs = {
        name: x[None] if mapped[name] is None else jnp.moveaxis(x, mapped[name] or 0, 0)
        for name, x in call.inputs.items()
    }
    if has_one_table:
        return [_search_a_table_each(call.with_operands(inputs, call.outputs))], [0]
    return list(bind(call.with_operands(inputs, call.outputs)).values()), [0] * len(call.outputs)


def _search_a_table_each(call: Call) -> Any:
    """Searches table i for queries i, which have any rank."""
    inputs, rank = dict(call.inputs), call.inputs["queries"].ndim
    for name, x in call.inputs.items():
        if name != "queries":
            inputs[name] = jnp.expand_dims(x, range(1, rank - 1))
        elif rank == 1:
            inputs[name] = x[:, None]
    found = bind(call.with_operands(inputs, call.outputs))["indices_out"]
    return found.squeeze(1) if rank == 1 else found


# ---- Derivatives: each output's tangent is its sources', gathered as their items were ----


def _jvp(
    primals: Sequence[Any], tangents: Sequence[Any], **params: Any
) -> tuple[list[Any], list[Any]]:
    call = _call(primals, **params)
    moving = {n: t for n, t in zip(call.inputs, tangents, strict=True) if type(t) is not ad.Zero}
    if "q" in moving:
        refuse_moving_q(call)
    gathered = [name for name in call.outputs if moving.keys() & call.sources(name)]
    if gathered and call.operation in SPREADING:
        made, tangent_map = run_with_tangent_map(call, bind, jnp, _take, _scale)
        is_empty = call.operation != "keep_top" and call.first_input().shape[_leading(call)] == 0
        parts = {"keys_out": [] if is_empty else [tangent_map(moving["keys"])]}
    else:
        made, positions = run_with_positions(call, bind) if gathered else (bind(call), None)
        parts = {
            name: _gather(call, name, moving, spread(jnp, positions, made[name]))
            for name in gathered
        }
    results = [made[name] for name in call.outputs]
    derivatives = []
    for name, result in zip(call.outputs, results, strict=True):
        zero = ad.Zero(jax.typeof(result).to_tangent_aval())
        derivatives.append(functools.reduce(jnp.add, parts[name]) if parts.get(name) else zero)
    return results, derivatives


def _gather(call: Call, output: str, tangents: dict[str, Any], positions: Any) -> list[Any]:
    """What each source adds to an output's tangent. Padding, at position -1, gets nothing."""
    axis = _leading(call)
    has_gaps = call.operation == "merge" or call.pads()
    parts, start = [], 0
    for name in call.sources(output):
        length = call.inputs[name].shape[axis]
        if name in tangents and length != 0:
            own = positions - start
            items = _take(tangents[name], own, axis)
            parts.append(jnp.where((own >= 0) & (own < length), items, 0) if has_gaps else items)
        start += length
    return parts


def _take(x: Any, positions: Any, axis: int) -> Any:
    """In place of `axis`, the positions may have no axis (kth), or two (top-k of segments)."""
    end = positions.ndim - (x.ndim - axis - 1)
    shape, sharding = positions.shape, jax.typeof(positions).sharding
    if any(sharding.spec) or any(jax.typeof(x).sharding.spec):
        # On an explicit mesh, JAX gathers only from an array that is sharded as the positions are.
        x = jnp.broadcast_to(x, (*shape[:axis], *x.shape[axis:]))
        x = jax.sharding.reshard(x, jax.NamedSharding(sharding.mesh, jax.P(*sharding.spec[:axis])))
    flat = positions.reshape(*shape[:axis], math.prod(shape[axis:end]), *shape[end:])
    return jnp.take_along_axis(x, flat, axis, mode="clip").reshape(shape)


def _scale(x: Any, weights: Any) -> Any:
    """A complex64 holds the halves of a float64 from 0 to 1, whose first bits make a float32."""
    if jnp.iscomplexobj(weights):
        low, high = (lax.bitcast_convert_type(y, "uint32") for y in (weights.real, weights.imag))
        bias = (1023 - 127) << 20
        bits = jnp.where(high > bias, (high - bias) << 3 | low >> 29, 0)
        weights = lax.bitcast_convert_type(bits, "float32")
    return x * weights.astype(x.dtype)


# ---- Lowering ----


def _lower(context: Any, *operands: Any, on_gpu: bool, **params: Any) -> Any:
    call = _call(context.avals_in, **params)
    if on_gpu and segments.can_join(call):
        joined = mlir.lower_fun(lambda *arrays: segments.run_joined(_call(arrays, **params), bind))
        return joined(context, *operands)
    return lowering.lower(context, operands, call, on_gpu)


_primitive.def_impl(functools.partial(xla.apply_primitive, _primitive))
_primitive.def_abstract_eval(_abstract_eval)
batching.primitive_batchers[_primitive] = _batch
ad.primitive_jvps[_primitive] = _jvp
mlir.register_lowering(_primitive, functools.partial(_lower, on_gpu=False), platform="cpu")
mlir.register_lowering(_primitive, functools.partial(_lower, on_gpu=True), platform="cuda")
