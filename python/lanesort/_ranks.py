"""The public quantiles and the sampler's filter: their signatures, manual and arguments."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from ._adapters import adapter_for
from ._arguments import accept, accept_inputs, accept_positions, copy_out, give_rows, recorded, run
from ._base.call import Call
from ._base.options import as_integer, as_real, has_axes, read_options
from ._types import Array, Listed, Method, NanRule

if TYPE_CHECKING:
    from ._base.adapter import Adapter

_KEYS_OUT = ("keys_out",)
_LISTS = (list, tuple, range)


@recorded()
def quantile(
    x: Array | Listed,
    q: float | Array | Listed,
    /,
    *,
    axis: int | None = -1,
    method: Method = "linear",
    skip_nan: bool = False,
    offsets: Array | Listed | None = None,
    starts: Array | Listed | None = None,
    lengths: Array | Listed | None = None,
    status: Array | None = None,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Returns the quantiles of `x` along an axis, as `numpy.quantile` defines them.

    The result has the axes of `q`, and then those of `x` less the axis. Float keys keep their
    dtype. Integers keep theirs, but give float64 under "linear" and "midpoint". It is
    differentiable in `x`.

    Args:
        x: The keys: numbers of any kind that `sort` takes.
        q: A number from 0 to 1, or a list or NumPy array of them. It may also be a float array on
            the device of `x`, in which any other number gives what an empty row does.
        axis: The axis to reduce. None takes the flattened input.
        method: What a quantile between two keys is: "linear", "lower", "higher", "nearest" or
            "midpoint".
        skip_nan: Whether NaNs are left out. Otherwise one makes its row's results NaN. A row with
            no keys left gives NaN, or the greatest integer in a result of integers.
        offsets: For a 1-D `x`, n + 1 positions that part it into n groups, each with its result.
        out: An array to write and return, which overlaps no input.

    The other arguments and the errors are those of `top_k`.
    """
    arrays = {"keys": x, "offsets": offsets, "starts": starts, "lengths": lengths}
    options = {"axis": axis, "method": method, "skip_nan": skip_nan, "threads": threads}
    result: Array = _quantile(arrays, q, options, out, status)
    return result


@recorded()
def median(
    x: Array | Listed,
    /,
    *,
    axis: int | None = -1,
    method: Method = "linear",
    skip_nan: bool = False,
    offsets: Array | Listed | None = None,
    starts: Array | Listed | None = None,
    lengths: Array | Listed | None = None,
    status: Array | None = None,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Returns `quantile(x, 0.5)`. With `method="lower"` that is the value of `torch.median`."""
    arrays = {"keys": x, "offsets": offsets, "starts": starts, "lengths": lengths}
    options = {"axis": axis, "method": method, "skip_nan": skip_nan, "threads": threads}
    result: Array = _quantile(arrays, 0.5, options, out, status)
    return result


@recorded()
def keep_top(
    logits: Array | Listed,
    /,
    *,
    k: int | Array | Listed | None = None,
    p: float | Array | Listed | None = None,
    fill: float = -math.inf,
    nan: NanRule = "largest",
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Returns `logits` after a sampler's top-k and top-p filter, along the last axis.

    Of each row's descending stable sort it keeps the first `k`, and of those the shortest prefix
    whose share of their softmax mass reaches `p`, but at least one. Those stay where they are, and
    are differentiable. All others become `fill`.

    Args:
        logits: An array of float16, bfloat16, float32 or float64.
        k: An integer, or an integer array on the device of `logits` with an entry for each row.
            None, or one that is not positive or is past the row, cuts nothing.
        p: A number from 0 up, or likewise an array of floats. None, or 1 or more, cuts nothing.
            In an array, a negative entry keeps one logit and a NaN cuts nothing.
        fill: What the other logits become, once it is rounded to their dtype.
        nan: Where NaNs stand in the sort, as in `top_k`.
        out: An array to write and return. It may be `logits` itself.

    The other arguments and the errors are those of `top_k`.
    """
    adapter = adapter_for(logits)
    arrays: dict[str, Any] = {"keys": logits}
    numbers: dict[str, Any] = {"fill": fill}
    for name, given in (("k", k), ("p", p)):
        if given is not None:
            is_number = type(given) in (int, float) or not _is_array(adapter, given)
            if is_number and not isinstance(given, _LISTS):
                numbers[name] = given
            else:
                arrays[f"row_{name}"] = given
    options = {"nan": nan, "threads": threads}
    targets = None if out is None else (out,)
    if made := adapter.shortcut("keep_top", arrays, {**options, **numbers}, _KEYS_OUT, targets):
        return made[0]  # type: ignore[no-any-return]

    adapter.check_meanings({"keys": logits}, _KEYS_OUT)
    inputs = {"keys": accept(adapter, logits, "keys")}
    if not inputs["keys"].shape:
        raise ValueError("logits must have an axis")
    if "row_k" in arrays:
        row_k = accept_positions(adapter, k, "k", inputs["keys"])
        inputs["row_k"] = _for_each_row(adapter, row_k, "k", inputs["keys"])
    if "row_p" in arrays:
        if isinstance(p, _LISTS):
            _read_fractions(p, "p", math.inf)
        row_p = _accept_fractions(adapter, p, "p", inputs["keys"])
        inputs["row_p"] = _for_each_row(adapter, row_p, "p", inputs["keys"])
    settled = read_options(options, 1, adapter.dtype_name).changed(
        k=as_integer(numbers.get("k", 0), "k"),
        p=as_real(numbers.get("p", 1.0), "p"),
        fill=as_real(fill, "fill"),
    )
    results = run(adapter, Call("keep_top", inputs, _KEYS_OUT, settled), out)
    return results["keys_out"] if out is None else out


def _is_array(adapter: Adapter, x: Any) -> bool:
    """Whether it has axes, or else lies where the keys do, so that reading it might wait."""
    if not hasattr(x, "ndim"):
        return not isinstance(x, _LISTS) and has_axes(x)
    return x.ndim > 0 or (type(x).__module__ != "numpy" and adapter_for(x) is adapter)


def _accept_fractions(adapter: Adapter, x: Any, name: str, keys: Any) -> Any:
    """Floats of any dtype, as an array of one that the library reads."""
    if isinstance(x, _LISTS) or (type(x).__module__ == "numpy" and adapter_for(x) is not adapter):
        numbers = x if isinstance(x, _LISTS) else x.tolist()
        x = adapter.math.from_host(numbers, "float64", adapter.unwrap(keys))
    array = accept(adapter, x, name)
    dtype = adapter.dtype_name(array.dtype)
    if dtype in ("float32", "float64"):
        return array
    if "float" not in dtype:
        raise TypeError(f"{name} has dtype {array.dtype}, and must hold floats")
    with adapter.math.on_device(x):
        return adapter.accept(adapter.math.cast(adapter.unwrap(array), "float32"), name)


def _for_each_row(adapter: Adapter, x: Any, name: str, logits: Any) -> Any:
    rows, shape = tuple(logits.shape)[:-1], tuple(x.shape)
    if shape == rows:
        return x
    if shape == (*rows, 1):
        return adapter.reshape(x, list(rows))
    if shape:
        raise ValueError(f"{name} has shape {shape}, and must have an entry for each row: {rows}")
    return adapter.accept(adapter.math.broadcast(adapter.unwrap(x), rows), name)


def _read_fractions(x: Any, name: str, most: float) -> tuple[list[float], list[int]]:
    """Checks numbers that are given on the host, and returns them with their shape."""
    if type(x).__module__ == "numpy" and x.ndim:
        return _read_fractions(x.ravel().tolist(), name, most)[0], list(x.shape)
    if isinstance(x, _LISTS):
        parts = [_read_fractions(each, name, most) for each in x]
        if any(shape != parts[0][1] for _, shape in parts):
            raise ValueError(f"{name} has lists of different lengths")
        return [y for flat, _ in parts for y in flat], [len(x), *(parts[0][1] if parts else ())]
    number = as_real(x, name)
    if not 0 <= number <= most:
        raise ValueError(f"{name} must be from 0 to {most}, not {x}")
    return [number], []


def _quantile(
    arrays: dict[str, Any], q: Any, options: dict[str, Any], out: Any, status: Any
) -> Any:
    adapter = adapter_for(arrays["keys"])
    if options["axis"] is None and getattr(arrays["keys"], "ndim", 0) == 1:
        options["axis"] = -1
    if type(q).__module__ == "numpy" and q.ndim < 2:
        q = q.tolist()
    if status is None and type(q) is float:
        targets = None if out is None else (out,)
        if made := adapter.shortcut("quantile", arrays, {**options, "p": q}, _KEYS_OUT, targets):
            return made[0]
    elif status is None and out is None and type(q) in (list, tuple):
        made = adapter.shortcut("quantile", arrays, {**options, "q": q}, _KEYS_OUT, None)
        if made:
            axis = options["axis"] if arrays["offsets"] is None else -1
            return made[0] if made[0].ndim == 1 else adapter.math.move_axis(made[0], axis, 0)

    adapter.check_meanings(arrays, _KEYS_OUT)
    inputs = accept_inputs(adapter, arrays)
    give_rows(adapter, inputs, flattens=options["axis"] is None)
    keys = inputs["keys"]
    settled = read_options(options, len(keys.shape), adapter.dtype_name)
    if type(q).__module__ != "numpy" and _is_array(adapter, q):
        given = _accept_fractions(adapter, q, "q", keys)
        shape = list(given.shape)
        inputs["q"] = given if len(shape) == 1 else adapter.reshape(given, [math.prod(shape)])
    else:
        listed, shape = _read_fractions(q, "q", 1)
        settled = settled.changed(q=tuple(listed)) if shape else settled.changed(p=listed[0])
    interpolates = settled.method in ("linear", "midpoint")
    is_integer = adapter.dtype_name(keys.dtype).startswith(("int", "uint", "bool"))
    output = "floats_out" if interpolates and is_integer else "keys_out"
    call = Call("quantile", inputs, (output,), settled)
    if call.picks() is None:
        result = run(adapter, call, out, status)[output]
        return result if out is None else out

    result = adapter.math.move_axis(run(adapter, call, None, status)[output], settled.axis, 0)
    if len(shape) != 1:
        result = adapter.reshape(result, [*shape, *result.shape[1:]])
    if out is None:
        return result
    copy_out(adapter, {"out": (out, result)})
    return out
