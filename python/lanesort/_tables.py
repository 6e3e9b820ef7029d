"""The public order_by, unique and group: their signatures, manual and arguments."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from ._adapters import adapter_for
from ._arguments import accept, check_framework, copy_out, label_items, recorded, run
from ._base.call import DESCENDING, MAX_COLUMNS, NULLS_FIRST, Call
from ._base.options import as_flag, as_integer, as_word, has_axes, read_options
from ._types import (
    Array,
    Groups,
    IndexDtype,
    Listed,
    NanRule,
    Nulls,
    UniqueAll,
    UniqueCounts,
    UniqueInverse,
)

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._base.adapter import Adapter

_GROUPS = ("indices_out", "offsets_out", "inverse_out")


@recorded()
def order_by(
    *columns: Any,
    descending: bool | Sequence[bool] = False,
    nulls: Nulls | Sequence[Nulls] = "last",
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    out: Any = None,
    threads: int | None = None,
) -> Any:
    """Returns the positions that put the rows of a table in order, stably, as SQL's ORDER BY does.

    Args:
        columns: From 1 to 32 columns of one length, the most significant first. They are 1-D keys
            of one framework, of any dtypes. Beside NumPy's arrays, they may be columns of pandas,
            Polars or Arrow, with nulls, chunks, time zones or categories, but not strings.
        descending: Whether the largest key comes first: one flag, or one for each column.
        nulls: "last" or "first", in either direction: one word, or one for each column. A NaN is
            no null, except in pandas.

    The other arguments and the errors are those of `argsort`.
    """
    if not columns:
        raise TypeError("order_by needs at least one column")
    adapter = adapter_for(columns[0])
    options = {"nan": nan, "index_dtype": index_dtype, "threads": threads}
    settled = read_options(options, 1, adapter.dtype_name)
    directions = _for_each_column(descending, "descending", len(columns))
    places = _for_each_column(nulls, "nulls", len(columns))
    inputs: dict[str, Any] = {}
    terms: list[int] = []
    for i, column in enumerate(columns):
        name, descends = f"column {i}", as_flag(directions[i], "descending")
        term = DESCENDING * descends + NULLS_FIRST * (as_word(places[i], "nulls") == "first")
        check_framework(adapter, column, name)
        nat_is_least = descends and settled.nan == "last"
        for keys, validity in adapter.accept_column(column, name, nat_is_least):
            if len(keys.shape) != 1:
                raise ValueError(f"{name} has shape {tuple(keys.shape)}, and must have one axis")
            if keys.shape[0] != (rows := inputs.get("column0", keys).shape[0]):
                raise ValueError(f"{name} has {keys.shape[0]} rows, and column 0 has {rows}")
            inputs[f"column{len(terms)}"] = keys
            if validity is not None:
                inputs[f"validity{len(terms)}"] = validity
            terms.append(term)
    if len(terms) > MAX_COLUMNS:
        raise ValueError(f"order_by takes at most {MAX_COLUMNS} columns, not {len(terms)}")
    call = Call("order_by", inputs, ("indices_out",), settled.changed(terms=tuple(terms)))
    made = run(adapter, call, out)
    return made["indices_out"] if out is None else out


def _for_each_column(given: Any, name: str, count: int) -> list[Any]:
    if not has_axes(given):
        return [given] * count
    if len(given) != count:
        raise ValueError(f"{name} has {len(given)} items, and there are {count} columns")
    return list(given)


@recorded(UniqueAll)
def unique_all(
    x: Array | Listed,
    /,
    *,
    size: int | None = None,
    axis: int | None = None,
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    out: tuple[Array | None, Array | None, Array | None, Array | None] | None = None,
    threads: int | None = None,
) -> UniqueAll[Array]:
    """Returns `(values, indices, inverse_indices, counts)`, as the array API standard defines them.

    `values` has the first occurrence of each distinct key, ascending, and `indices` its position in
    the flattened `x`. The two zeros are one key, and each NaN is distinct. `inverse_indices` has
    the shape of `x`, and each key's place in `values`.

    Args:
        x: The keys, of any kind that `sort` takes.
        size: The length of `values`, `indices` and `counts`. With it the call never waits for a
            GPU, and can be traced. Past the last distinct key come the first one and its index,
            with a count of 0. If there are more keys than that, the smallest are kept, and the
            places of the others in `inverse_indices` are `size` or more.
        axis: 0 finds the distinct rows of a matrix, and 1 its distinct columns.
        nan: With "total", keys are equal exactly when their bits are.
        out: With `size`, a tuple of arrays to write and return. A None in it skips that output.

    The other arguments and the errors are those of `argsort`.
    """
    outputs = ("keys_out", "indices_out", "inverse_out", "counts_out")
    options = {"nan": nan, "index_dtype": index_dtype, "threads": threads}
    return UniqueAll(*_unique(x, outputs, size, axis, options, out))


@recorded(UniqueCounts)
def unique_counts(
    x: Array | Listed,
    /,
    *,
    size: int | None = None,
    axis: int | None = None,
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    out: tuple[Array | None, Array | None] | None = None,
    threads: int | None = None,
) -> UniqueCounts[Array]:
    """Returns `(values, counts)`, as in `unique_all`."""
    options = {"nan": nan, "index_dtype": index_dtype, "threads": threads}
    return UniqueCounts(*_unique(x, ("keys_out", "counts_out"), size, axis, options, out))


@recorded(UniqueInverse)
def unique_inverse(
    x: Array | Listed,
    /,
    *,
    size: int | None = None,
    axis: int | None = None,
    nan: NanRule = "largest",
    index_dtype: IndexDtype = "int64",
    out: tuple[Array | None, Array | None] | None = None,
    threads: int | None = None,
) -> UniqueInverse[Array]:
    """Returns `(values, inverse_indices)`, as in `unique_all`."""
    options = {"nan": nan, "index_dtype": index_dtype, "threads": threads}
    return UniqueInverse(*_unique(x, ("keys_out", "inverse_out"), size, axis, options, out))


@recorded()
def unique_values(
    x: Array | Listed,
    /,
    *,
    size: int | None = None,
    axis: int | None = None,
    nan: NanRule = "largest",
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Returns the distinct keys, ascending: the `values` of `unique_all`."""
    options = {"nan": nan, "threads": threads}
    result: Array = _unique(x, ("keys_out",), size, axis, options, out)[0]
    return result


def _unique(
    x: Any, outputs: tuple[str, ...], size: Any, axis: Any, options: dict[str, Any], out: Any
) -> Sequence[Any]:
    adapter = adapter_for(x)
    if size is None and out is not None:
        raise ValueError("out needs a size, since the number of distinct keys is not yet known")
    adapter.check_meanings({"keys": x}, outputs)
    keys = accept(adapter, x, "keys")
    shape = list(keys.shape)
    keys, by_columns = _as_rows(adapter, keys, axis)
    inputs = {"keys": keys}
    if hasattr(adapter, "trace_k"):
        size = adapter.trace_k(size, inputs)
    if size is not None and (size := as_integer(size, "size")) < 0:
        raise ValueError(f"size must not be negative, and is {size}")
    is_flattened = axis is None and len(shape) != 1
    is_direct = out is not None and not by_columns and not is_flattened
    if size is None:
        wanted, fields = (*outputs, "total_out"), {"k": keys.shape[0], "pads_tail": False}
    else:
        wanted, fields = outputs, {"k": size}

    made = None
    if out is None:
        made = adapter.shortcut("unique", {"keys": keys}, {**options, **fields}, wanted, None)
    if made is None:
        settled = read_options(options, 1, adapter.dtype_name)
        settled = settled.changed(axis=-len(keys.shape), **fields)
        call = Call("unique", inputs, wanted, settled)
        named = run(adapter, call, out if is_direct else None)
        if is_direct:
            return (out,) if len(outputs) == 1 else out
        made = tuple(named[name] for name in wanted)

    results = list(made)
    total = None if size is not None else _read_total(results.pop())
    for i, name in enumerate(outputs):
        if name == "inverse_out" and is_flattened:
            results[i] = adapter.reshape(results[i], shape)
        elif name != "inverse_out" and total is not None:
            results[i] = adapter.math.head(results[i], total)
    if by_columns:
        results[0] = adapter.math.move_axis(results[0], 0, 1)
    if out is None:
        return results
    targets = {"out": out} if len(outputs) == 1 else label_items(out, len(outputs))
    copy_out(adapter, {name: (y, results[i]) for i, (name, y) in enumerate(targets.items())})
    return list(targets.values())


def _as_rows(adapter: Adapter, keys: Any, axis: Any) -> tuple[Any, bool]:
    """The keys with one axis or as a matrix of rows, and whether those were its columns."""
    rank = len(keys.shape)
    if axis is None:
        return keys if rank == 1 else adapter.reshape(keys, [math.prod(keys.shape)]), False
    axis = read_options({"axis": axis}, rank, adapter.dtype_name).axis
    if rank > 2:
        raise ValueError(f"with an axis, keys must have rank 1 or 2, not {rank}: reshape them")
    if rank + axis == 0:
        return keys, False
    return adapter.accept(adapter.math.move_axis(adapter.unwrap(keys), 1, 0), "keys"), True


def _read_total(total: Any) -> int:
    """This is the one wait for a GPU."""
    try:
        return as_integer(total, "the number of distinct keys")
    except TypeError as error:
        raise TypeError("a traced call cannot count the distinct keys: give it a size") from error


@recorded(Groups)
def group(
    ids: Array | Listed,
    count: int,
    /,
    *,
    index_dtype: IndexDtype = "int64",
    out: tuple[Array | None, Array | None, Array | None] | None = None,
    threads: int | None = None,
) -> Groups[Array]:
    """Returns `(order, offsets, inverse)`, which group positions by their id.

    `order` is the stable argsort of `ids`, and `inverse[order[i]]` is i. Group g has the positions
    `order[offsets[g] : offsets[g + 1]]`, so `offsets` fits the ragged calls. Ids that are negative,
    or `count` or more, come after the last offset, in order of position.

    Args:
        ids: Integers, such as each token's experts. They are flattened.
        count: The number of groups.
        out: A tuple of three arrays to write and return. A None in it skips that output.

    The other arguments and the errors are those of `argsort`.
    """
    adapter = adapter_for(ids)
    options = {"index_dtype": index_dtype, "threads": threads}
    keys = accept(adapter, ids, "ids")
    if isinstance(ids, (list, tuple)) and 0 in keys.shape:  # NumPy takes an empty list for floats
        keys = keys.astype("int64")
    keys = _as_rows(adapter, keys, None)[0]
    if out is None or type(out) is tuple:
        made = adapter.shortcut("group", {"keys": keys}, {**options, "k": count}, _GROUPS, out)
        if made:
            return Groups(*made)

    inputs = {"keys": keys}
    if hasattr(adapter, "trace_k"):
        count = adapter.trace_k(count, inputs)
    count = as_integer(count, "count")
    if not adapter.dtype_name(keys.dtype).startswith(("int", "uint", "bool")):
        raise TypeError(f"ids has dtype {keys.dtype}, and must hold integers")
    if not 0 <= count < 2**31:
        raise ValueError(f"count must be from 0 to 2**31 - 1, not {count}")
    settled = read_options(options, 1, adapter.dtype_name).changed(k=count)
    results = run(adapter, Call("group", inputs, _GROUPS, settled), out)
    return Groups(*([results[name] for name in _GROUPS] if out is None else out))
