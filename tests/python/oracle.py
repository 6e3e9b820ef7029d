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


def assert_same(actual, expected):
    """The same dtype, shape and bits."""
    assert actual.dtype == expected.dtype
    assert actual.shape == expected.shape
    width = min(actual.itemsize, 8)
    words = [np.ascontiguousarray(x).reshape(-1).view(f"u{width}") for x in (actual, expected)]
    np.testing.assert_array_equal(*words)
