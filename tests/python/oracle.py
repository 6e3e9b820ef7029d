"""The contract's order, from the keys' numeric values and NumPy's lexsort.

It shares nothing with the library, which works on codes made from the keys' bits.
"""

import numpy as np


def bits(x):
    return x.view(f"u{x.itemsize}")


def is_float(dtype):
    return "float" in dtype.name


def _rank(x):
    """Equal items get equal ranks, so a rank can be negated whatever the type."""
    return np.unique(x, return_inverse=True)[1].reshape(x.shape)


def _criteria(x, descending, nan, keys_alone):
    """What to order by, the most significant first."""
    direction = -1 if descending else 1
    if not is_float(x.dtype):
        return [direction * _rank(x)]
    with np.errstate(invalid="ignore"):
        numbers = x.astype(np.float64)
    is_nan = np.isnan(numbers)
    number = _rank(np.where(is_nan, 0, numbers))
    sign = np.where(bits(x) >> (8 * x.itemsize - 1), -1, 1)
    if nan == "total":
        payload = np.where(is_nan, _rank(bits(x)), 0)
        return [direction * c for c in (sign * is_nan, number, sign, sign * payload)]
    criteria = [is_nan * (1 if nan == "last" else direction), direction * number]
    if keys_alone:  # -0 is below +0, and +NaNs below -NaNs, each in totalOrder
        payload = np.where(is_nan, _rank(bits(x)), 0)
        criteria += [direction * np.where(is_nan, -sign, sign), direction * sign * payload]
    return criteria


def argsort(x, axis=-1, descending=False, nan="largest", keys_alone=False):
    return np.lexsort(_criteria(x, descending, nan, keys_alone)[::-1], axis=axis)


def sort(x, axis=-1, descending=False, nan="largest"):
    """What a sort that returns keys alone gives."""
    return np.take_along_axis(x, argsort(x, axis, descending, nan, keys_alone=True), axis)


def _window(length, row, starts, lengths):
    start = 0 if starts is None else min(length, max(0, int(starts[row])))
    return start, length if lengths is None else start + max(0, int(lengths[row]))


def argsort_windows(x, axis, descending, nan, lengths, starts=None, relative_indices=False):
    rows = np.moveaxis(x, axis, -1)
    indices = np.broadcast_to(np.arange(rows.shape[-1]), rows.shape).copy()
    for row in np.ndindex(rows.shape[:-1]):
        start, end = _window(rows.shape[-1], row, starts, lengths)
        order = argsort(rows[row][start:end], -1, descending, nan)
        indices[row][start:end] = order + (0 if relative_indices else start)
    return np.moveaxis(indices, -1, axis)


def far_end(dtype, descending):
    """The key that pads a short window."""
    if dtype == np.bool_:
        return not descending
    if not is_float(dtype):
        return np.iinfo(dtype).min if descending else np.iinfo(dtype).max
    greatest = 448 if dtype.name == "float8_e4m3fn" else np.inf
    return -greatest if descending else greatest


def select(x, items, axis, descending, nan, starts=None, lengths=None, relative_indices=False):
    """(values, indices) of the `items`, a range, of the sort of each row's window."""
    rows = np.moveaxis(x, axis, -1)
    shape = (*rows.shape[:-1], len(items))
    values, indices = np.full(shape, far_end(x.dtype, descending), x.dtype), np.full(shape, -1)
    for row in np.ndindex(rows.shape[:-1]):
        start, end = _window(rows.shape[-1], row, starts, lengths)
        window = rows[row][start:end]
        order = argsort(window, -1, descending, nan)[items.start : items.stop]
        values[row][: len(order)] = window[order]
        indices[row][: len(order)] = order + (0 if relative_indices else start)
    return np.moveaxis(values, -1, axis), np.moveaxis(indices, -1, axis)


def assert_same(actual, expected):
    """The same dtype, shape and bits."""
    assert actual.dtype == expected.dtype
    assert actual.shape == expected.shape
    width = min(actual.itemsize, 8)
    words = [np.ascontiguousarray(x).reshape(-1).view(f"u{width}") for x in (actual, expected)]
    np.testing.assert_array_equal(*words)
