"""The adapter for JAX's arrays and tracers. Every call becomes one primitive, under `jax.jit`."""

from __future__ import annotations

import functools
import struct
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from .._base import direct, search
from .._base.adapter import Adapter
from .._base.call import Call, Options
from .._base.elementwise import BitwiseFloats
from .._base.rounding import as_floats, is_python_numbers
from .._numpy.adapter import adapter as for_numpy
from . import primitive

if TYPE_CHECKING:
    from collections.abc import Callable


class _JaxElementwise(BitwiseFloats):
    def from_host(self, data: Any, dtype: str | None, like: Any) -> Any:
        return jnp.asarray(np.asarray(data, dtype))

    def plain_cast(self, x: Any, dtype: str) -> Any:
        return lax.optimization_barrier(x.astype(dtype))  # or XLA may skip a cast there and back


class _ExactFloat(float):
    """Equal only to the same bits. Our cache and JAX's compare options, and must not take -0.0 for
    0.0, nor miss on every NaN."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, float) and struct.pack("d", self) == struct.pack("d", other)

    def __hash__(self) -> int:
        return hash(struct.pack("d", self))


class JaxAdapter(Adapter):
    math = _JaxElementwise(jnp)

    def accept(self, x: Any, name: str) -> Any:
        if not isinstance(x, jax.Array):
            raise TypeError(f"{name} is traced as {jax.typeof(x)}, which is not an array")
        if _is_opaque_or_packed(x.dtype):
            raise TypeError(f"{name} has dtype {x.dtype}, whose items are not whole, plain bytes")
        return x

    def accept_output(self, out: Any, name: str) -> Any:
        raise TypeError(f"{name} cannot be written, since JAX arrays are immutable: leave it out")

    @property
    def widest_index(self) -> str:  # type: ignore[override]
        return str(jax.dtypes.canonicalize_dtype("int64"))

    def converts(self, x: Any, name: str) -> bool:
        return super().converts(x, name) if name == "queries" else not isinstance(x, jax.Array)

    def convert_queries(self, x: Any, table: Any, options: Options) -> tuple[Any, Any]:
        if jnp.issubdtype(table.dtype, jnp.floating) and is_python_numbers(x):
            with np.errstate(over="ignore"):  # as JAX rounds a Python number
                return jnp.asarray(np.asarray(as_floats(x)).astype(table.dtype)), False
        return super().convert_queries(x, table, options)

    def convert_positions(self, x: Any, name: str, like: Any) -> Any:
        if any(isinstance(each, jax.core.Tracer) for each in jax.tree.leaves(x)):
            return jnp.asarray(x)
        given = for_numpy.accept(x, name)
        if given.dtype.kind not in "iu" and given.size:
            raise TypeError(f"{name} has dtype {given.dtype}, and must hold integers")
        cast = given.astype(jax.dtypes.canonicalize_dtype(given.dtype.name))
        if (cast != given).any():
            raise ValueError(f"{name} has numbers that do not fit int32: turn on jax_enable_x64")
        return jnp.asarray(cast)

    def dtype_name(self, dtype: Any) -> str:
        return for_numpy.dtype_name(dtype)

    def run(self, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
        if call.operation == "keep_top":
            call = call.with_options(fill=_ExactFloat(call.options.fill))
        function = _jitted(call.operation, tuple(call.inputs), call.outputs, call.options)
        return dict(zip(call.outputs, function(*call.inputs.values()), strict=True))


adapter = JaxAdapter()


@functools.cache
def _is_opaque_or_packed(dtype: Any) -> bool:
    if jnp.issubdtype(dtype, jnp.integer):
        return jnp.iinfo(dtype).bits < 8
    if jnp.issubdtype(dtype, jnp.inexact):
        return jnp.finfo(dtype).bits < 8
    return bool(dtype != jnp.bool_)


def _bind(call: Call, targets: dict[str, Any]) -> dict[str, Any]:
    if call.has_known_shapes():  # or else the library checks it when it runs
        direct.check(adapter, call)
    inputs = dict(call.inputs)
    for name in inputs.keys() & {"ranks", "q"}:  # the primitive takes them for each row
        if inputs[name].ndim == 1:
            shape = call.shape("keys_out")
            axis = len(shape) + call.options.axis
            inputs[name] = lax.broadcast_in_dim(inputs[name], shape, [axis])
    return primitive.bind(call.with_operands(inputs, call.outputs)) if call.outputs else {}


@functools.lru_cache(maxsize=4096)
def _jitted(
    operation: str, names: tuple[str, ...], outputs: tuple[str, ...], options: Options
) -> Callable[..., list[Any]]:
    """One function for each kind of call, which JAX checks and compiles once for each shape."""

    def traced(*arrays: Any) -> list[Any]:
        inputs = dict(zip(names, arrays, strict=True))
        if "queries" in inputs:
            table, queries = inputs["table"], lax.stop_gradient(inputs["queries"])
            # A Python number that is an argument of a jitted function has a weak type.
            rounds = jax.typeof(queries).weak_type and not jnp.iscomplexobj(queries)
            if rounds and jnp.issubdtype(table.dtype, jnp.floating):
                queries = queries.astype(table.dtype)
            inputs["queries"] = queries
        index_dtype = jax.dtypes.canonicalize_dtype(options.index_dtype).name
        call = Call(operation, inputs, outputs, options._replace(index_dtype=index_dtype))
        if "floats_out" in outputs and adapter.widest_index == "int32":  # as jnp.quantile does
            inputs["keys"] = inputs["keys"].astype("float32")
            call = call.with_operands(inputs, ("keys_out",))
        return list(search.by_value(adapter, _bind, call, {}).values())

    traced.__name__ = f"lanesort_{operation}"
    return jax.jit(traced, inline=True)
