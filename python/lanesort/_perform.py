"""The one path from a public function to a framework's adapter: arguments in, a `Call` across."""

from __future__ import annotations

import math
import operator
from typing import Any

from ._adapters import adapter_for
from ._base.adapter import Adapter
from ._base.call import POSITIONS, Call, Options
from ._base.elements import INDEX_TYPES

_PYTHON_DATA = (bool, int, float, list, tuple, range)
_KEEP_THEIR_SHAPE = ("starts", "lengths", "offsets", "queries")


def perform(
    operation: str,
    arrays: dict[str, Any],
    options: dict[str, Any],
    outputs: tuple[str, ...],
    out: Any,
    status: Any = None,
) -> Any:
    """The one output that `outputs` names, or a tuple of the two.

    The arguments are as the user gave them. Those of `arrays` that are `POSITIONS` may be None.
    """
    adapter = adapter_for(next(iter(arrays.values())))
    outs = (out,) if out is not None and len(outputs) == 1 else out
    if status is None and (outs is None or type(outs) is tuple) and hasattr(adapter, "shortcut"):
        results = adapter.shortcut(operation, arrays, options, outputs, outs)
        if results is not None:
            return results[0] if len(results) == 1 else results

    inputs = _accept_inputs(adapter, arrays)
    _check_shapes(inputs)
    is_scalar = _give_rows(adapter, operation, inputs, options)
    _settle_options(adapter, options, len(next(iter(inputs.values())).shape))

    given = _label_targets(outputs, out, status)
    if status is not None and "offsets" not in inputs:
        raise ValueError("status was given without offsets")
    targets = _accept_targets(adapter, given, options)
    wanted = tuple(name for name in (*outputs, "status") if name in given)
    call = Call(operation, inputs, outputs + wanted if out is None else wanted, Options(**options))
    for name, target in targets.items():
        _check_target_dtype(adapter, call, name, given[name][0], target)
        if name == "status" or (is_scalar and len(target.shape) == 0 and call.shape(name) == [1]):
            targets[name] = adapter.reshape(target, [1])

    made = adapter.run(call, targets)
    if out is not None:
        return out
    results = [made[name] for name in outputs]
    if is_scalar and call.shape(outputs[0]) == [1]:
        results = [adapter.reshape(result, []) for result in results]
    return results[0] if len(results) == 1 else tuple(results)


def _check_framework(adapter: Adapter, x: Any, name: str) -> None:
    if adapter_for(x) is not adapter:
        raise TypeError(f"{name} is a {type(x).__name__}, not of the same framework as the keys")


def _accept_inputs(adapter: Adapter, arrays: dict[str, Any]) -> dict[str, Any]:
    inputs: dict[str, Any] = {}
    for name, x in arrays.items():
        if name == "queries" and type(x) in _PYTHON_DATA and hasattr(adapter, "constant"):
            x = adapter.constant(x, inputs["table"])
        if name in POSITIONS and x is not None and hasattr(adapter, "positions"):
            x = adapter.positions(x, name)
        if x is not None or name not in POSITIONS:
            _check_framework(adapter, x, name)
            inputs[name] = adapter.accept(x, name)
    for name, x in inputs.items():
        if name in POSITIONS and adapter.dtype_name(x.dtype) not in INDEX_TYPES:
            raise TypeError(f"{name} has dtype {x.dtype}, and must be int64 or int32")
    for name, model in (("b", "a"), ("b_values", "a_values"), ("queries", "table")):
        if name in inputs:
            has, wanted = (adapter.dtype_name(inputs[each].dtype) for each in (name, model))
            if has != wanted:
                raise TypeError(f"{name} has dtype {has}, and {model} has {wanted}")
    return inputs


def _check_shapes(inputs: dict[str, Any]) -> None:
    """What must hold before the inputs can be flattened and the outputs' shapes told. The library
    checks the rest."""
    shapes = {name: tuple(x.shape) for name, x in inputs.items()}
    for name, model in (("values", "keys"), ("a_values", "a"), ("b_values", "b")):
        if name in shapes and shapes[name] != shapes[model]:
            raise ValueError(f"{name} has shape {shapes[name]}, and {model} has {shapes[model]}")
    if "starts" in shapes and "lengths" not in shapes:
        raise ValueError("starts was given without lengths")
    if "offsets" in shapes and "lengths" in shapes:
        raise ValueError("offsets and lengths were both given")
    if "offsets" in shapes and (len(shapes["offsets"]) != 1 or shapes["offsets"][0] == 0):
        raise ValueError(f"offsets has shape {shapes['offsets']}, but n segments need n + 1")


def _give_rows(
    adapter: Adapter, operation: str, inputs: dict[str, Any], options: dict[str, Any]
) -> bool:
    """Flattens the inputs for `axis=None`, and makes those of rank 0 rows of one. Returns whether
    an output of one item must lose that axis again."""
    flattens = options.get("axis", -1) is None
    if flattens:
        options["axis"] = -1
    is_scalar = not flattens and "keys" in inputs and len(inputs["keys"].shape) == 0
    if is_scalar and "offsets" in inputs:
        raise ValueError("offsets need keys of rank 1, but keys has rank 0")
    for name, x in inputs.items():
        if name not in _KEEP_THEIR_SHAPE and (flattens or len(x.shape) == 0):
            inputs[name] = adapter.reshape(x, [math.prod(x.shape)])
    ranks = {name: len(x.shape) for name, x in inputs.items()}
    if operation == "merge" and ranks["a"] != ranks["b"]:
        raise ValueError(f"b has rank {ranks['b']}, and a has rank {ranks['a']}")
    if "offsets" in inputs and ranks["keys"] != 1:
        raise ValueError(f"offsets need keys of rank 1, but keys has rank {ranks['keys']}")
    return is_scalar


def as_integer(value: Any, name: str) -> int:
    # A tracer's symbolic integer stays as it is.
    if type(value) is int or type(value).__name__ == "SymInt":
        return value  # type: ignore[no-any-return]
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    try:
        return operator.index(value)
    except TypeError as error:  # every array has __index__
        raise TypeError(f"{name} must be an integer: {error}") from error


def _settle_options(adapter: Adapter, options: dict[str, Any], rank: int) -> None:
    """Gives each option the type that `Options` states."""
    axis = as_integer(options.get("axis", -1), "axis")
    if not -rank <= axis < rank:
        raise ValueError(f"axis {axis} is out of range for keys of rank {rank}")
    options["axis"] = axis - rank if axis >= 0 else axis

    k = options["k"] = as_integer(options.get("k", 0), "k")
    if k < 0:
        raise ValueError(f"k is {k}, which is negative")

    for flag in ("descending", "sorted", "relative_indices"):
        if flag in options:
            options[flag] = bool(options[flag])

    bits = options.get("bits")
    if bits is not None:
        if not isinstance(bits, tuple | list) or len(bits) != 2:
            raise TypeError(f"bits must be a pair (begin, end), not {bits!r}")
        options["bits"] = as_integer(bits[0], "bits[0]"), as_integer(bits[1], "bits[1]")

    dtype = options.get("index_dtype", "int64")
    try:
        options["index_dtype"] = dtype if isinstance(dtype, str) else adapter.dtype_name(dtype)
    except TypeError:  # it is no dtype of this framework
        options["index_dtype"] = None
    if options["index_dtype"] not in INDEX_TYPES:
        raise TypeError(
            "index_dtype must be int64 or int32, by name or as a dtype of the keys' framework, "
            f"not {dtype!r}"
        )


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
    adapter: Adapter, given: dict[str, tuple[str, Any]], options: dict[str, Any]
) -> dict[str, Any]:
    targets = {}
    for name, (label, x) in given.items():
        _check_framework(adapter, x, label)
        targets[name] = adapter.accept_output(x, label)
    if "indices_out" in targets and adapter.dtype_name(targets["indices_out"].dtype) == "int32":
        options["index_dtype"] = "int32"
    if "status" in targets and any(extent != 1 for extent in targets["status"].shape):
        shape = tuple(targets["status"].shape)
        raise ValueError(f"status has shape {shape}, and must have one element")
    return targets


def _check_target_dtype(adapter: Adapter, call: Call, name: str, label: str, target: Any) -> None:
    wanted = call.index_dtype(name) or adapter.dtype_name(call.inputs[call.sources(name)[0]].dtype)
    if adapter.dtype_name(target.dtype) != wanted:
        raise TypeError(f"{label} has dtype {target.dtype}, and must have {wanted}")
