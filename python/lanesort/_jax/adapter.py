"""The adapter for JAX's arrays and tracers. Every call becomes one primitive, under `jax.jit`."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp

from .._base import direct
from .._base.call import Call, Options
from .._numpy import adapter as _numpy
from . import primitive

if TYPE_CHECKING:
    from collections.abc import Callable


class JaxAdapter:
    def accept(self, x: Any, name: str) -> Any:
        if not isinstance(x, jax.Array):
            raise TypeError(f"{name} is traced as {jax.typeof(x)}, which is not an array")
        if _is_opaque_or_packed(x.dtype):
            raise TypeError(f"{name} has dtype {x.dtype}, whose items are not whole, plain bytes")
        return x

    def accept_output(self, out: Any, name: str) -> Any:
        raise TypeError(f"{name} cannot be written, since JAX arrays are immutable: leave it out")

    def constant(self, data: Any, like: Any) -> Any:
        may_round = jnp.issubdtype(like.dtype, jnp.floating)  # as JAX rounds a Python number
        return jnp.asarray(_numpy.adapter.constant(data, like, may_round))

    def positions(self, x: Any, name: str) -> Any:
        if isinstance(x, jax.Array):
            return x
        given = _numpy.adapter.accept(x, name)
        if given.dtype.kind != "i":
            raise TypeError(f"{name} has dtype {given.dtype}, and must be int64 or int32")
        cast = given.astype(jax.dtypes.canonicalize_dtype(given.dtype.name))
        if (cast != given).any():
            raise ValueError(f"{name} has numbers that do not fit int32: turn on jax_enable_x64")
        return jnp.asarray(cast)

    def dtype_name(self, dtype: Any) -> str:
        return _numpy.adapter.dtype_name(dtype)

    def reshape(self, x: Any, shape: list[int]) -> Any:
        return x.reshape(shape)

    def run(self, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
        try:
            function = _jitted(call.operation, tuple(call.inputs), call.outputs, *call.options)
        except TypeError:  # an option cannot be hashed, and the library says which is wrong
            direct.check(self, call)
            raise
        return dict(zip(call.outputs, function(*call.inputs.values()), strict=True))


adapter = JaxAdapter()


@functools.cache
def _is_opaque_or_packed(dtype: Any) -> bool:
    if jnp.issubdtype(dtype, jnp.integer):
        return jnp.iinfo(dtype).bits < 8
    if jnp.issubdtype(dtype, jnp.inexact):
        return jnp.finfo(dtype).bits < 8
    return bool(dtype != jnp.bool_)


@functools.lru_cache(maxsize=4096, typed=True)
def _jitted(
    operation: str, names: tuple[str, ...], outputs: tuple[str, ...], *fields: Any
) -> Callable[..., list[Any]]:
    """One function for each kind of call, which JAX checks and compiles once for each shape."""

    def traced(*arrays: Any) -> list[Any]:
        options = Options(*fields)
        options = options._replace(
            index_dtype=jax.dtypes.canonicalize_dtype(options.index_dtype).name
        )
        call = Call(operation, dict(zip(names, arrays, strict=True)), outputs, options)
        direct.check(adapter, call)
        return list(primitive.bind(call).values()) if outputs else []

    traced.__name__ = f"lanesort_{operation}"
    return jax.jit(traced, inline=True)
