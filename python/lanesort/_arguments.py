"""Turns the arrays that a user passes into the operands of a `Call`.

It checks only what the library cannot see: Python's types, dtypes that share a width, and shapes
that are about to be flattened.
"""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ._adapters import adapter_for
from ._base.call import POSITIONS, Call, Options
from ._base.elements import INDEX_TYPES
from ._base.rounding import round_array

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._base.adapter import Adapter

_Function = TypeVar("_Function", bound="Callable[..., Any]")
_KEEP_THEIR_SHAPE = ("starts", "lengths", "offsets", "queries", "ranks", "q")


def recorded(result: Any = None) -> Callable[[_Function], _Function]:
    """Makes a public function one node of a graph under `torch.fx.symbolic_trace`. `result` is the
    named tuple that it returns, if any."""

    def decorate(function: _Function) -> _Function:
        @functools.wraps(function)
        def public(*arguments: Any, **keywords: Any) -> Any:
            if arguments and type(arguments[0]).__name__.endswith(("Proxy", "Attribute")):
                adapter = adapter_for(arguments[0])
                if hasattr(adapter, "record_whole"):
                    proxy = adapter.record_whole(public, arguments, keywords)
                    fields = range(len(result._fields)) if result else ()
                    return result(*(proxy[i] for i in fields)) if result else proxy
            return function(*arguments, **keywords)

        return cast("_Function", public)

    return decorate


def check_framework(adapter: Adapter, x: Any, name: str) -> None:
    if adapter_for(x) is not adapter:
        raise TypeError(f"{name} is a {type(x).__name__}, not of the same framework as the keys")


def accept(adapter: Adapter, x: Any, name: str) -> Any:
    check_framework(adapter, x, name)
    return adapter.accept(x, name)


def accept_inputs(adapter: Adapter, arrays: dict[str, Any]) -> dict[str, Any]:
    """All but the queries, whose conversion depends on the options."""
    inputs: dict[str, Any] = {}
    for name, x in arrays.items():
        if name not in POSITIONS and name != "queries":
            inputs[name] = accept(adapter, x, name)
        elif name != "queries" and x is not None:
            inputs[name] = accept_positions(adapter, x, name, next(iter(inputs.values())))
    for name, model in (("b", "a"), ("b_values", "a_values")):
        if name in inputs:
            has, wanted = (adapter.dtype_name(inputs[each].dtype) for each in (name, model))
            if has != wanted:
                raise TypeError(f"{name} has dtype {has}, and {model} has {wanted}")
    for name, model in (("a_values", "a"), ("b_values", "b")):
        if name in inputs and tuple(inputs[name].shape) != tuple(inputs[model].shape):
            shapes = tuple(inputs[name].shape), tuple(inputs[model].shape)
            raise ValueError(f"{name} has shape {shapes[0]}, and {model} has {shapes[1]}")
    return inputs


def accept_positions(adapter: Adapter, x: Any, name: str, keys: Any) -> Any:
    """Integers of any dtype, as an array of one that the library reads."""
    is_converted = adapter.converts(x, name)
    array = accept(adapter, adapter.convert_positions(x, name, keys) if is_converted else x, name)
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


def give_rows(adapter: Adapter, inputs: dict[str, Any], flattens: bool) -> bool:
    """Flattens the inputs for `axis=None`, and makes those of rank 0 rows of one. Returns whether
    an output of one item must lose that axis again."""
    is_scalar = not flattens and "keys" in inputs and len(inputs["keys"].shape) == 0
    if is_scalar and "offsets" in inputs:
        raise ValueError("offsets need keys of rank 1, but keys has rank 0")
    for name, x in inputs.items():
        if name not in _KEEP_THEIR_SHAPE and (flattens or len(x.shape) == 0):
            inputs[name] = adapter.reshape(x, [math.prod(x.shape)])
    return is_scalar


def label_items(out: Any, count: int, label: str = "out") -> dict[str, Any]:
    """The items of a tuple of outputs, by their names in errors."""
    if not isinstance(out, tuple):
        number = {2: "two", 3: "three", 4: "four"}.get(count, count)
        raise TypeError(
            f"{label} must be a tuple of {number} arrays or Nones, not {type(out).__name__}"
        )
    if len(out) != count:
        raise ValueError(f"{label} must have {count} items, not {len(out)}")
    return {f"{label}[{i}]": x for i, x in enumerate(out)}


def _label_targets(outputs: tuple[str, ...], out: Any, status: Any) -> dict[str, tuple[str, Any]]:
    """The caller's arrays by the outputs that they get, each with its name in errors."""
    labelled = {outputs[0]: ("out", out)}
    if len(outputs) > 1 and out is not None:
        items = list(label_items(out, len(outputs)).items())
        labelled = {name: items[i] for i, name in enumerate(outputs)}
    labelled["status"] = ("status", status)
    return {name: pair for name, pair in labelled.items() if pair[1] is not None}


def _check_dtype(adapter: Adapter, target: Any, label: str, wanted: str) -> None:
    if adapter.dtype_name(target.dtype) != wanted:
        raise TypeError(f"{label} has dtype {target.dtype}, and must have {wanted}")


def with_targets(
    adapter: Adapter, call: Call, out: Any, status: Any, is_scalar: bool
) -> tuple[Call, dict[str, Any]]:
    """The call, with just the outputs that are wanted and with int32 indices if a target has those,
    and the caller's arrays by the outputs that they get."""
    given = _label_targets(call.outputs, out, status)
    kept = tuple(name for name in (*call.outputs, "status") if name in given)
    call = call.with_operands(call.inputs, call.outputs + kept if out is None else kept)
    targets, asked = {}, call
    for name, (label, x) in given.items():
        check_framework(adapter, x, label)
        target = adapter.accept_output(x, label)
        dtype, shape = adapter.dtype_name(target.dtype), tuple(target.shape)
        if name != "status" and dtype == "int32" and call.own_dtype(name) in INDEX_TYPES:
            call = call.with_options(index_dtype="int32")
        else:
            sources = [adapter.dtype_name(call.inputs[each].dtype) for each in call.sources(name)]
            _check_dtype(adapter, target, label, asked.own_dtype(name) or sources[0])
        if name == "status" and any(extent != 1 for extent in shape):
            raise ValueError(f"status has shape {shape}, and must have one element")
        is_one_item = name == "status" or (is_scalar and not shape and call.shape(name) == [1])
        targets[name] = adapter.reshape(target, [1]) if is_one_item else target
    return call, targets


def run(
    adapter: Adapter, call: Call, out: Any, status: Any = None, is_scalar: bool = False
) -> dict[str, Any]:
    """Runs a call whose `out` and `status` are as the user gave them."""
    call, targets = with_targets(adapter, call, out, status, is_scalar)
    return adapter.run(call, targets)


def copy_out(adapter: Adapter, pairs: dict[str, tuple[Any, Any]]) -> None:
    """For outputs that the library cannot write where they lie. Each pair is the user's array or
    None, and the result that it gets, under its name in errors."""
    accepted = {}
    for label, (x, result) in pairs.items():
        if x is not None:
            check_framework(adapter, x, label)
            target, model = adapter.accept_output(x, label), adapter.accept(result, label)
            _check_dtype(adapter, target, label, adapter.dtype_name(model.dtype))
            if tuple(target.shape) != tuple(model.shape):
                shapes = tuple(target.shape), tuple(model.shape)
                raise ValueError(f"{label} has shape {shapes[0]}, and must have {shapes[1]}")
            accepted[label] = target, result
    adapter.copy_out(accepted)
