"""The one path from a public function to a framework's adapter: arguments in, a `Call` across."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _records
from ._adapters import adapter_for
from ._arguments import accept, accept_inputs, accept_positions, give_rows, with_targets
from ._base import search
from ._base.call import Call
from ._base.options import as_integer, has_axes, read_options

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._base.adapter import Adapter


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
        if results is None and operation == "kth" and type(options["k"]) in (list, tuple):
            listed = {**options, "k": 0, "ranks": options["k"]}
            results = adapter.shortcut("kth_many", arrays, listed, outputs, outs)
        if results is not None:
            return results[0] if len(results) == 1 else results
    if hasattr(adapter, "record"):
        proxy = adapter.record(function, arrays, {**options, "out": out, "status": status})
        if proxy is not None:
            return proxy if len(outputs) == 1 else (proxy[0], proxy[1])

    if "values" in arrays and _records.are_several(arrays["keys"], arrays["values"]):
        return _records.sort_several(adapter, arrays, options, out, status)
    adapter.check_meanings(arrays, outputs)
    inputs = accept_inputs(adapter, arrays)
    if "values" in inputs and not _records.fit_the_sort(inputs["keys"], inputs["values"]):
        return _records.sort_one(adapter, inputs, options, out, status)
    is_several = operation == "kth" and _is_several(options["k"])
    is_scalar = give_rows(adapter, inputs, flattens=options.get("axis", -1) is None)
    ranks = None
    if is_several:
        operation, ranks = "kth_many", _accept_ranks(adapter, options.pop("k"), inputs)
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
                    operation, {**inputs, "queries": queries}, options, outputs, None
                )
                if results is not None:
                    return results[0]
        inputs["queries"] = accept(adapter, queries, "queries")

    if operation == "kth_many":
        settled, is_scalar = settled.changed(ranks=ranks), False
    call = Call(operation, inputs, outputs, settled)
    call, targets = with_targets(adapter, call, out, status, is_scalar)
    made = search.with_flips(adapter, adapter.run, call, targets, flips)
    if out is not None:
        return out
    results = tuple(made[name] for name in outputs)
    if is_scalar and call.shape(outputs[0]) == [1]:
        results = tuple(adapter.reshape(result, []) for result in results)
    return results[0] if len(results) == 1 else results


def _is_several(k: Any) -> bool:
    """PyTorch takes a tensor of one element for an integer, whatever its shape. So does `kth`."""
    if isinstance(k, int) or not has_axes(k):
        return False
    return not hasattr(k, "numel") or bool(k.numel() != 1)


def _accept_ranks(adapter: Adapter, k: Any, inputs: dict[str, Any]) -> tuple[int, ...] | None:
    """Returns ranks that are listed on the host. An array of them joins the inputs."""
    keys = inputs["keys"]
    if isinstance(k, range) and len(inputs) == 1 and all(type(n) is int for n in keys.shape):
        k = k[: max(keys.shape) + 1]  # any longer one is refused for a rank among these
    if not isinstance(k, (list, tuple, range)) and adapter_for(k) is not adapter:
        k = k.tolist() if type(k).__module__ == "numpy" else k
    if isinstance(k, (list, tuple, range)) and not any(has_axes(each) for each in k):
        return tuple(as_integer(each, "each k") for each in k)
    inputs["ranks"] = accept_positions(adapter, k, "k", keys)
    rank = 2 if "offsets" in inputs else len(keys.shape)
    if len(inputs["ranks"].shape) not in (1, rank):
        shape = tuple(inputs["ranks"].shape)
        raise ValueError(f"k has shape {shape}, and must have one axis or the result's {rank}")
    return None
