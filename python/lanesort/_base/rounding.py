"""Brings numbers to another dtype, and keeps what a search needs to know of the error.

A query becomes its *nearest*: a value of the table's dtype with no other such value between the
two. An inexact query ties with no key, so its place is on a known side of the keys that equal its
nearest. Where that is not the side that the call asks for, the query *flips*. The flips of some
queries are a bool for each, or one Python bool for all.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from .elements import element_type

if TYPE_CHECKING:
    from .call import Options
    from .elementwise import Elementwise


class Format(NamedTuple):
    least: Any  # the finite values' range
    greatest: Any
    digits: int = 64  # the significant bits that a value may have
    least_exponent: int | None = None  # of a float: its least value above 0 is 2 to this power

    @property
    def is_float(self) -> bool:
        return self.least_exponent is not None

    def holds(self, other: Format) -> bool:
        """Whether it has every value of the other. The wider of two floats has the finer grain."""
        if other.is_float:
            has_digits = self.is_float and self.digits >= other.digits
        else:
            has_digits = other.greatest.bit_length() <= self.digits
        return has_digits and self.least <= other.least and self.greatest >= other.greatest


def _float(digits: int, greatest_exponent: int) -> Format:
    greatest = (2**digits - 1) << (greatest_exponent - digits + 1)
    return Format(-greatest, greatest, digits, 2 - greatest_exponent - digits)


FORMATS = {
    "bool": Format(0, 1),
    **{f"uint{bits}": Format(0, 2**bits - 1) for bits in (8, 16, 32, 64)},
    **{f"int{bits}": Format(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)},
    "float8_e4m3fn": Format(-448, 448, 4, -9),
    "float8_e5m2": _float(3, 15),
    "float16": _float(11, 15),
    "bfloat16": _float(8, 127),
    "float32": _float(24, 127),
    "float64": _float(53, 1023),
    "float128": _float(64, 16383),  # NumPy's longdouble, which may have more digits
}


def _has_infinity(dtype: str) -> bool:
    return FORMATS[dtype].is_float and dtype != "float8_e4m3fn"


def flips_if_above(options: Options) -> bool:
    """Whether the queries that flip are those above their nearest, not those below."""
    return (options.side == "left") != options.descending


def _nan_is_lowest(options: Options) -> bool:
    return options.nan == "last" and options.descending


def _truncate(integer: int, digits: int) -> int:
    """Rounds an integer that is not negative down to so many significant bits."""
    dropped = max(0, integer.bit_length() - digits)
    return integer >> dropped << dropped


def _not_real(what: str, table_dtype: str) -> TypeError:
    return TypeError(f"queries has {what}, and a table of {table_dtype} takes only real numbers")


def is_python_numbers(data: Any) -> bool:
    """Whether it is an int or a float, or nested sequences of them. NumPy's scalars are not."""
    if isinstance(data, (list, tuple, range)):
        return all(is_python_numbers(each) for each in data)
    return type(data) in (bool, int, float)


def as_floats(data: Any) -> Any:
    """Rounds such numbers to Python's floats, the greatest to an infinity."""
    if isinstance(data, (list, tuple, range)):
        return [as_floats(each) for each in data]
    if isinstance(data, int) and abs(data) > FORMATS["float64"].greatest:
        return math.inf if data > 0 else -math.inf
    return float(data)


def round_numbers(data: Any, dtype: str, options: Options) -> tuple[Any, Any]:
    """The nearests and flips of a Python number, or of nested sequences of them."""
    if hasattr(data, "tolist"):
        if getattr(getattr(data, "dtype", None), "kind", "") in ("m", "M"):
            raise _not_real("a time", dtype)
        data = data.tolist()
    if isinstance(data, (list, tuple, range)):
        pairs = [round_numbers(each, dtype, options) for each in data]
        nearest = [pair[0] for pair in pairs]
        if all(pair[1] is False for pair in pairs):
            return nearest, False
        return nearest, [_spread(pair[1], pair[0]) for pair in pairs]
    element_type("table", dtype, 0)
    wanted = FORMATS[dtype]
    if not isinstance(data, (int, float)) and not hasattr(data, "as_integer_ratio"):
        raise _not_real(f"a {type(data).__name__}", dtype)
    if data != data:
        if wanted.is_float:
            return float(data), False
        is_low = math.copysign(1, data) < 0 if options.nan == "total" else _nan_is_lowest(options)
        data = -math.inf if is_low else math.inf
    if data in (math.inf, -math.inf) and _has_infinity(dtype):
        return float(data), False

    clipped = min(max(data, wanted.least), wanted.greatest)
    near: float
    if wanted.least_exponent is None:
        near = bool(clipped) if dtype == "bool" else int(clipped)
    else:
        grain = max(math.frexp(clipped)[1] - wanted.digits, wanted.least_exponent)
        near = math.copysign(math.ldexp(int(math.ldexp(clipped, -grain)), grain), clipped)
    return near, bool(data > near if flips_if_above(options) else data < near)


def _spread(flips: Any, nearest: Any) -> Any:
    """Gives flips the nesting of their nearests."""
    if flips is False and isinstance(nearest, list):
        return [_spread(False, each) for each in nearest]
    return flips


def round_array(
    xp: Elementwise, x: Any, source: str, target: str, options: Options
) -> tuple[Any, Any]:
    """The nearests and flips of an array, from the dtype `source` to `target`."""
    element_type("table", target, 0)
    if source not in FORMATS and not source.startswith(("float", "int", "uint")):
        raise _not_real(f"dtype {source}", target)
    if source == "bool" or source not in FORMATS:  # the others are narrower than 16 bits
        source = "uint8" if source == "bool" else "float32"
        x = xp.cast(x, source)
    if not FORMATS[source].is_float:
        return _round(xp, x, source, target, options)

    negative = xp.sign_bit(x) if options.nan == "total" else None  # a cast may drop a NaN's sign
    is_exact = FORMATS[target].holds(FORMATS[source])
    wide = "float64" if target == "float64" else "float32"
    if FORMATS[wide].holds(FORMATS[source]) and wide != source:
        x, source = xp.cast(x, wide), wide

    def replace_nans(y: Any, dtype: str, number: float) -> Any:
        stand_in = xp.scalar(number, dtype, x)
        if negative is not None:
            stand_in = xp.where(negative, xp.scalar(-number, dtype, x), stand_in)
        return xp.where(xp.is_nan(x), stand_in, y)

    if not FORMATS[target].is_float:
        x = replace_nans(x, source, -math.inf if _nan_is_lowest(options) else math.inf)
        return _round(xp, x, source, target, options)
    nearest, flips = _round(xp, x, source, target, options)
    if negative is not None:
        nearest = replace_nans(nearest, target, math.nan)
    return nearest, False if is_exact else flips


def _round(xp: Elementwise, x: Any, source: str, target: str, options: Options) -> tuple[Any, Any]:
    """A float `source` has every value of a float `target`, and no NaNs for any other."""
    has, wanted = FORMATS[source], FORMATS[target]
    if wanted.holds(has):
        return (x if source == target else xp.cast(x, target)), False

    # Between these two values, which both dtypes have, no cast there or back overflows.
    digits = min(has.digits, wanted.digits)
    low = -_truncate(-max(has.least, wanted.least), digits)
    high = _truncate(min(has.greatest, wanted.greatest), digits)
    clipped, is_over = x, None
    if not (has.is_float and _has_infinity(target)):
        kind = float if has.is_float and has.digits <= 53 else int
        bottom, top = xp.scalar(kind(low), source, x), xp.scalar(kind(high), source, x)
        is_over = xp.less(top, x)
        clipped = xp.where(is_over, top, xp.where(xp.less(x, bottom), bottom, x))
    nearest = xp.cast(clipped, target)
    back = xp.cast(nearest, source)
    if has.is_float and not wanted.is_float and high < wanted.greatest:
        nearest = xp.where(is_over, xp.scalar(wanted.greatest, target, x), nearest)
    return nearest, xp.less(back, x) if flips_if_above(options) else xp.less(x, back)
