"""Reads a column of `order_by` on the CPU, as arrays of numbers that order its rows alike.

A column of pandas, Polars or Arrow comes by Arrow's C data interface, through nanoarrow. Unlike a
NumPy array, that tells of nulls and of the order of categories, and loses no integer to a float.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import columns, reading

# By the start of Arrow's format: numbers, and then dates, times of day, instants and durations.
_DTYPES = {"c": "i1", "s": "i2", "i": "i4", "l": "i8", "e": "f2", "f": "f4", "g": "f8"}
_DTYPES |= {"C": "u1", "S": "u2", "I": "u4", "L": "u8"}
_DTYPES |= dict.fromkeys(["tdD", "tts", "ttm"], "i4")
_DTYPES |= dict.fromkeys(["tdm", "ttu", "ttn", "ts", "tD"], "i8")
_STRINGS = ("u", "U", "vu", "z", "Z", "vz")
_ORDERED = 1  # ARROW_FLAG_DICTIONARY_ORDERED
_ORDERED_AS_STORED = ("pandas.period", "arrow.bool8")  # extension types


class _Rows(NamedTuple):
    words: list[NDArray[Any]]  # the most significant first; only a wide decimal has several
    valid: NDArray[np.bool_] | None

    def take(self, positions: Any, valid: NDArray[np.bool_] | None = None) -> _Rows:
        """The rows at some positions, of which only the valid ones need be in range."""
        if not len(self.words[0]):
            return _Rows([np.zeros(len(positions), x.dtype) for x in self.words], valid)
        if self.valid is not None:
            taken = self.valid.take(positions, mode="clip")
            valid = taken if valid is None else taken & valid
        return _Rows([x.take(positions, mode="clip") for x in self.words], valid)


def read(x: Any, name: str, nat_is_least: bool) -> list[tuple[Any, Any]]:
    """As `Adapter.accept_column`."""
    x = reading.unwrapped(x)
    is_pandas = columns.library_of(x) == "pandas"
    if is_pandas and _is_numpys(x):
        keys, nulls = _read_array(reading.read(x, name), name, nat_is_least), np.asarray(x.isna())
        return [(keys, np.packbits(~nulls, bitorder="little") if nulls.any() else None)]
    if is_pandas and not hasattr(x, "__arrow_c_stream__") and getattr(x, "ndim", 0) == 1:
        import pandas

        x = pandas.Series(x, copy=False)  # from an index or an extension array
    if not hasattr(x, "__arrow_c_stream__") and not hasattr(x, "__arrow_c_array__"):
        return [(_read_array(reading.read(x, name), name, nat_is_least), None)]
    if is_pandas and hasattr(type(x), "cat") and x.dtype == "category":
        x = x.cat.as_ordered()  # pandas sorts any categories in the order that it lists them
    words, valid = _read_stream(x, name)
    bitmap = None if valid is None else np.packbits(valid, bitorder="little")
    return [(word, bitmap) for word in words]


def _is_numpys(column: Any) -> bool:
    """Whether a column of pandas holds NumPy's numbers or times, densely or not. Arrow has no form
    for sparse or byte-swapped ones."""
    if getattr(column, "ndim", 0) != 1:
        return False
    dtype = column.dtype.subtype if type(column.dtype).__name__ == "SparseDtype" else column.dtype
    return isinstance(dtype, np.dtype) and not dtype.hasobject


def _refuse_strings(name: str) -> TypeError:
    return TypeError(
        f"{name} holds strings, which lanesort does not compare: encode them as ordered categories"
    )


def _read_array(array: NDArray[Any], name: str, nat_is_least: bool) -> NDArray[Any]:
    kind = array.dtype.kind
    if kind in "SUT" or (kind == "O" and any(isinstance(x, (str, bytes)) for x in array.flat)):
        raise _refuse_strings(name)
    if kind == "O":
        raise TypeError(
            f"{name} holds Python's objects: make it an array of one dtype, or for nulls a column "
            "of pandas, Polars or Arrow"
        )
    # NaT is the least int64. One less than each key, wrapping round, makes it the greatest.
    return array.astype(np.int64) - int(not nat_is_least) if kind in "mM" else array


def _read_stream(x: Any, name: str) -> _Rows:
    import nanoarrow

    with nanoarrow.c_array_stream(x) as stream:
        schema = stream.get_schema()
        _check_type(schema, name)
        if schema.format == "n":  # nothing but nulls, which tie
            return _Rows([np.zeros(sum(map(len, stream)), bool)], None)
        chunks = [chunk for chunk in stream if len(chunk)] or [nanoarrow.c_array([], schema)]
    if schema.dictionary is not None and not _decodes(schema):
        parts = _rank_categories(chunks, bool(schema.flags & _ORDERED), name)
    else:
        parts = [_read_chunk(chunk) for chunk in chunks]
    if len(parts) == 1:
        return parts[0]
    words = [np.concatenate(each) for each in zip(*(part.words for part in parts), strict=True)]
    if all(part.valid is None for part in parts):
        return _Rows(words, None)
    flags = [np.ones(len(x[0]), bool) if valid is None else valid for x, valid in parts]
    return _Rows(words, np.concatenate(flags))


def _decodes(schema: Any) -> bool:
    """Whether a dictionary only compresses numbers, and says nothing of their order."""
    return not schema.flags & _ORDERED and schema.dictionary.format not in _STRINGS


def _dtype_of(form: str) -> str | None:
    return _DTYPES.get(form) or (_DTYPES.get(form[:2]) if form[0] == "t" else None)


def _check_type(schema: Any, name: str) -> None:
    form = schema.format
    extension = dict(schema.metadata.items() if schema.metadata else ()).get(
        b"ARROW:extension:name"
    )
    if extension and extension.decode() not in _ORDERED_AS_STORED:
        raise TypeError(f"{name} has the type {extension.decode()}, whose order is not known")
    if schema.dictionary is not None:
        if _decodes(schema):
            _check_type(schema.dictionary, name)
    elif form == "+r":
        _check_type(schema.child(1), name)
        if schema.child(1).dictionary is not None:
            raise TypeError(f"{name} has runs of categories: decode the runs")
    elif form in _STRINGS:
        raise _refuse_strings(name)
    elif form == "+s":
        raise TypeError(f"{name} is a table or a struct: pass its columns one by one")
    elif form not in ("n", "b") and not form.startswith("d:") and not _dtype_of(form):
        raise TypeError(f"{name} has Arrow's format {form!r}, which is no number or time: cast it")


def _read_bits(chunk: Any, buffer: Any) -> NDArray[np.bool_]:
    start, end = chunk.offset, chunk.offset + len(chunk)
    octets = np.frombuffer(buffer, np.uint8)[start // 8 : (end + 7) // 8]
    return np.unpackbits(octets, bitorder="little")[start % 8 :][: len(chunk)].view(bool)


def _read_stored(chunk: Any) -> _Rows:
    """A chunk's own two buffers, which for a dictionary hold its codes."""
    view, form, count = chunk.view(), chunk.schema.format, len(chunk)
    if form == "n":
        return _Rows([np.zeros(count, bool)], np.zeros(count, bool))
    valid = _read_bits(chunk, view.buffer(0)) if view.null_count else None
    if form == "b":
        return _Rows([_read_bits(chunk, view.buffer(1))], valid)
    if not form.startswith("d:"):
        return _Rows(
            [np.frombuffer(view.buffer(1), _dtype_of(form))[chunk.offset :][:count]], valid
        )
    # A decimal is one integer in two's complement: "d:precision,scale[,bits]".
    width = int([*form.split(","), 128][2]) // 8
    word = min(width, 8)
    items = np.frombuffer(view.buffer(1), f"u{word}").reshape(-1, width // word)
    top, *lower = items[chunk.offset :][:count].T[::-1]
    return _Rows([top.view(f"i{word}"), *lower], valid)


def _read_chunk(chunk: Any) -> _Rows:
    if chunk.schema.format == "+r":
        ends = _read_stored(chunk.child(0)).words[0].astype(np.int64)
        lengths = np.diff((ends - chunk.offset).clip(0, len(chunk)), prepend=0)
        return _read_chunk(chunk.child(1)).take(np.repeat(np.arange(len(ends)), lengths))
    rows = _read_stored(chunk)
    if chunk.dictionary is not None:
        return _read_chunk(chunk.dictionary).take(rows.words[0], rows.valid)
    if chunk.schema.metadata and b"arrow.bool8" in chunk.schema.metadata.values():
        return _Rows([rows.words[0] != 0], rows.valid)
    return rows


def _list_categories(array: Any) -> list[Any]:
    """Items that are equal just where the categories are, with None for a null. Numbers and times
    give their bits, since Python's times lose nanoseconds and its NaN equals nothing."""
    import nanoarrow

    form = array.schema.format
    if form == "+s":
        view = array.view()
        valid = _read_bits(array, view.buffer(0)) if view.null_count else None
        fields = [_list_categories(x)[array.offset :][: len(array)] for x in array.children]
    elif array.dictionary is None and (form.startswith("d:") or _dtype_of(form)):
        words, valid = _read_stored(array)
        fields = [x.view(f"u{x.itemsize}").tolist() for x in words]
    else:
        return list(nanoarrow.Array(array).to_pylist())
    items = list(zip(*fields, strict=True)) or [()] * len(array)
    return items if valid is None else [x if valid[i] else None for i, x in enumerate(items)]


def _rank_categories(chunks: list[Any], is_ordered: bool, name: str) -> list[_Rows]:
    """Ordered categories rank by their positions, and other strings as their bytes do."""
    parts = [_read_stored(chunk) for chunk in chunks]
    if is_ordered and len(chunks) == 1 and not chunks[0].dictionary.view().null_count:
        return parts
    lists = [_list_categories(chunk.dictionary) for chunk in chunks]
    if is_ordered:
        longest = max(lists, key=len)
        if any(each != longest[: len(each)] for each in lists):
            raise TypeError(f"{name} has chunks that list their ordered categories differently")
        ranks = [np.arange(len(each), dtype=np.int32) for each in lists]
    else:
        order = sorted({x for each in lists for x in each if x is not None})
        rank_of = {category: rank for rank, category in enumerate(order)}
        ranks = [np.array([rank_of.get(x, 0) for x in each], np.int32) for each in lists]
    tables = [
        _Rows([own], np.array([x is not None for x in each]) if None in each else None)
        for own, each in zip(ranks, lists, strict=True)
    ]
    return [table.take(x[0], valid) for table, (x, valid) in zip(tables, parts, strict=True)]
