"""The one path from a public function to a framework's adapter: arguments in, a `Call` across.

It checks only what the library cannot see: Python's types, dtypes that share a width, and shapes
that are about to be flattened.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from ._adapters import adapter_for
from ._base import search
from ._base.call import POSITIONS, Call, Options
from ._base.elements import INDEX_TYPES
from ._base.options import read_options
from ._base.rounding import round_array

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._base.adapter import Adapter

_KEEP_THEIR_SHAPE = ("starts", "lengths", "offsets", "queries")


def perform(
    function: Callable[..., Any],
    operation: str,
    arrays: dict[str, Any],
    options: dict[str, Any],
    outputs: tuple[str, ...],
    out: Any,
    status: Any = None,
) -> Any:
    """The one output that `outputs` names, or a tuple of the two.

    The arguments are as the user gave them to `function`, with the positional ones in their order.
    Those of `arrays` that are `POSITIONS` may be None.
    """
    adapter = adapter_for(next(iter(arrays.values())))
    outs = (out,) if out is not None and len(outputs) == 1 else out
    if status is None and (outs is None or type(outs) is tuple):
        results = adapter.shortcut(operation, arrays, options, outputs, outs)
        if results is not None:
            return results[0] if len(results) == 1 else results
    if hasattr(adapter, "record"):
        proxy = adapter.record(function, arrays, options | {"out": out, "status": status})
        if proxy is not None:
            return proxy if len(outputs) == 1 else (proxy[0], proxy[1])

    adapter.check_meanings(arrays, outputs)
    inputs = _accept_inputs(adapter, arrays)
    is_scalar = _give_rows(adapter, inputs, flattens=options.get("axis", -1) is None)
    if "k" in options and hasattr(adapter, "trace_k"):
        options["k"] = adapter.trace_k(options["k"], inputs)
    settled = read_options(options, len(next(iter(inputs.values())).shape), adapter.dtype_name)
    flips = False
    if "queries" in arrays:
        queries = arrays["queries"]
        if adapter.converts(queries, "queries"):
            queries, flips = adapter.convert_queries(queries, inputs["table"], settled)
            if flips is False and out is None:  # the call may now be a plain one
                results = adapter.shortcut(
                    operation, inputs | {"queries": queries}, options, outputs, None
                )
                if results is not None:
                    return results[0]
        inputs["queries"] = _accept(adapter, queries, "queries")

    given = _label_targets(outputs, out, status)
    wanted = tuple(name for name in (*outputs, "status") if name in given)
    call = Call(operation, inputs, outputs + wanted if out is None else wanted, settled)
    call, targets = _accept_targets(adapter, call, given, is_scalar)
    made = search.with_flips(adapter, adapter.run, call, targets, flips)
    if out is not None:
        return out
    results = tuple(made[name] for name in outputs)
    if is_scalar and call.shape(outputs[0]) == [1]:
        results = tuple(adapter.reshape(result, []) for result in results)
    return results[0] if len(results) == 1 else results


def _check_framework(adapter: Adapter, x: Any, name: str) -> None:
    if adapter_for(x) is not adapter:
        raise TypeError(f"{name} is a {type(x).__name__}, not of the same framework as the keys")


def _accept(adapter: Adapter, x: Any, name: str) -> Any:
    _check_framework(adapter, x, name)
    return adapter.accept(x, name)


def _accept_inputs(adapter: Adapter, arrays: dict[str, Any]) -> dict[str, Any]:
    """All but the queries, whose conversion depends on the options."""
    inputs: dict[str, Any] = {}
    for name, x in arrays.items():
        if name not in POSITIONS and name != "queries":
            inputs[name] = _accept(adapter, x, name)
        elif name != "queries" and x is not None:
            inputs[name] = _accept_positions(adapter, x, name, next(iter(inputs.values())))
    for name, model in (("b", "a"), ("b_values", "a_values")):
        if name in inputs:
            has, wanted = (adapter.dtype_name(inputs[each].dtype) for each in (name, model))
            if has != wanted:
                raise TypeError(f"{name} has dtype {has}, and {model} has {wanted}")
    for name, model in (("values", "keys"), ("a_values", "a"), ("b_values", "b")):
        if name in inputs and tuple(inputs[name].shape) != tuple(inputs[model].shape):
            shapes = tuple(inputs[name].shape), tuple(inputs[model].shape)
            raise ValueError(f"{name} has shape {shapes[0]}, and {model} has {shapes[1]}")
    return inputs


def _accept_positions(adapter: Adapter, x: Any, name: str, keys: Any) -> Any:
    """Integers of any dtype, as an array of one that the library reads."""
    is_converted = adapter.converts(x, name)
    array = _accept(adapter, adapter.convert_positions(x, name, keys) if is_converted else x, name)
    dtype = adapter.dtype_name(array.dtype)
    if dtype in INDEX_TYPES:
        return array
    if not dtype.startswith(("int", "uint")) and not (is_converted and 0 in array.shape):
        raise TypeError(f"{name} has dtype {array.dtype}, and must hold integers")
    # A sorter is as long as its table, so a wide one is not converted but read as signed.
    length = math.prod(array.shape[-1:])
    is_long = isinstance(length, int) and length > 2**31
    if name == "sorter" and (dtype == "uint64" or (dtype == "uint32" and not is_long)):
        return array
    target = adapter.widest_index if dtype in ("uint32", "uint64") else "int32"
    with adapter.math.on_device(array):
        nearest, _ = round_array(adapter.math, adapter.unwrap(array), dtype, target, Options())
    return adapter.accept(nearest, name)


def _give_rows(adapter: Adapter, inputs: dict[str, Any], flattens: bool) -> bool:
    """Flattens the inputs for `axis=None`, and makes those of rank 0 rows of one. Returns whether
    an output of one item must lose that axis again."""
    is_scalar = not flattens and "keys" in inputs and len(inputs["keys"].shape) == 0
    if is_scalar and "offsets" in inputs:
        raise ValueError("offsets need keys of rank 1, but keys has rank 0")
    for name, x in inputs.items():
        if name not in _KEEP_THEIR_SHAPE and (flattens or len(x.shape) == 0):
            inputs[name] = adapter.reshape(x, [math.prod(x.shape)])
    return is_scalar


def _label_targets(outputs: tuple[str, ...], out: Any, status: Any) -> dict[str, tuple[str, Any]]:
    """The caller's arrays by the outputs that they get, each with its name in errors."""
    labelled = {outputs[0]: ("out", out)}
    if len(outputs) == 2 and out is not None:
        if not isinstance(out, tuple):
            raise TypeError(f"out must be a tuple of two arrays or Nones, not {type(out).__name__}")
        if len(out) != 2:
            raise ValueError(f"out must have 2 items, not {len(out)}")
        labelled = {outputs[0]: ("out[0]", out[0]), outputs[1]: ("out[1]", out[1])}
    labelled["status"] = ("status", status)
    return {name: pair for name, pair in labelled.items() if pair[1] is not None}


def _accept_targets(
    adapter: Adapter, call: Call, given: dict[str, tuple[str, Any]], is_scalar: bool
) -> tuple[Call, dict[str, Any]]:
    """Also returns the call, whose indices become int32 if their target is."""
    targets = {}
    for name, (label, x) in given.items():
        _check_framework(adapter, x, label)
        target = adapter.accept_output(x, label)
        dtype, shape = adapter.dtype_name(target.dtype), tuple(target.shape)
        if name == "indices_out" and dtype == "int32":
            call = call.with_options(index_dtype="int32")
        sources = [adapter.dtype_name(call.inputs[each].dtype) for each in call.sources(name)]
        wanted = call.index_dtype(name) or sources[0]
        if dtype != wanted:
            raise TypeError(f"{label} has dtype {target.dtype}, and must have {wanted}")
        if name == "status" and any(extent != 1 for extent in shape):
            raise ValueError(f"status has shape {shape}, and must have one element")
        is_one_item = name == "status" or (is_scalar and not shape and call.shape(name) == [1])
        targets[name] = adapter.reshape(target, [1]) if is_one_item else target
    return call, targets
