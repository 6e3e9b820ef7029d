"""`sort_by_key` of values that the sort cannot carry itself: several arrays, trailing axes, or
items of an odd width. The sort finds the positions, and a gather moves each array by them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from ._arguments import accept, accept_inputs, copy_out, give_rows, label_items, run
from ._base.call import Call, Options
from ._base.elements import VALUE_TYPES
from ._base.options import read_options

if TYPE_CHECKING:
    from ._base.adapter import Adapter


def _rank(x: Any) -> int:
    if isinstance(x, (list, tuple, range)):
        return 1 + (_rank(x[0]) if x else 0)
    if hasattr(x, "shape"):
        return len(x.shape)
    return int(hasattr(x, "__len__") and not isinstance(x, (str, bytes)))


def are_several(keys: Any, values: Any) -> bool:
    """A tuple is also Python's data for one array, but then its items have fewer axes than keys."""
    return isinstance(values, tuple) and len(values) > 0 and _rank(values[0]) >= _rank(keys)


def fit_the_sort(keys: Any, values: Any) -> bool:
    return tuple(values.shape) == tuple(keys.shape) and values.dtype.itemsize in VALUE_TYPES


def sort_one(
    adapter: Adapter, inputs: dict[str, Any], options: dict[str, Any], out: Any, status: Any
) -> Any:
    """`inputs` have been accepted."""
    targets = None if out is None else label_items(out, 2)
    values = {"values": inputs.pop("values")}
    keys, (moved,) = _sort(adapter, inputs, values, options, targets, status)
    return (keys, moved) if out is None else out


def sort_several(
    adapter: Adapter, arrays: dict[str, Any], options: dict[str, Any], out: Any, status: Any
) -> Any:
    """`arrays` are as the user gave them."""
    given, targets = arrays.pop("values"), None
    if out is not None:
        keys_out, values_out = label_items(out, 2).values()
        values_out = (None,) * len(given) if values_out is None else values_out
        targets = {"out[0]": keys_out, **label_items(values_out, len(given), "out[1]")}
    for x in given:
        adapter.check_meanings({"keys": arrays["keys"], "values": x}, ("keys_out", "values_out"))
    inputs = accept_inputs(adapter, arrays)
    values = {f"values[{i}]": accept(adapter, x, "values") for i, x in enumerate(given)}
    keys, moved = _sort(adapter, inputs, values, options, targets, status)
    return (keys, tuple(moved)) if out is None else out


def _sort(
    adapter: Adapter,
    inputs: dict[str, Any],
    values: dict[str, Any],
    options: dict[str, Any],
    targets: dict[str, Any] | None,
    status: Any,
) -> tuple[Any, list[Any]]:
    """`targets` has an array or None for the keys, and then for each of the values. They get copies
    at the end, so any of them may be any of the inputs."""
    shape = tuple(inputs["keys"].shape)
    for name, x in values.items():
        if tuple(x.shape)[: len(shape)] != shape:
            raise ValueError(f"{name} has shape {tuple(x.shape)}, and keys has {shape}")
    is_scalar = give_rows(adapter, inputs, flattens=options["axis"] is None)
    rows = list(inputs["keys"].shape)
    settled = read_options(options, len(rows), adapter.dtype_name)
    length = math.prod(rows)
    if isinstance(length, int) and length < 2**31:
        settled = settled.changed(index_dtype="int32")
    made = run(adapter, Call("sort", inputs, ("keys_out", "indices_out"), settled), None, status)

    indices = adapter.accept(made["indices_out"], "indices")
    along = Options(axis=settled.axis, threads=settled.threads)
    results = [made["keys_out"]]
    for x in values.values():
        if tuple(rows) != shape:
            x = adapter.reshape(x, [*rows, *x.shape[len(shape) :]])
        gather = Call("gather", {"indices": indices, "values": x}, ("values_out",), along)
        results.append(adapter.run(gather, {})["values_out"])
    if is_scalar:
        results = [adapter.reshape(x, list(x.shape[1:])) for x in results]
    if targets is not None:
        copy_out(adapter, {name: (x, results[i]) for i, (name, x) in enumerate(targets.items())})
    return results[0], results[1:]
