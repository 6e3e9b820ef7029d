"""Brings times to the unit of a table, as `rounding` brings numbers to its dtype.

NumPy's own change of unit wraps round in silence, as when the year 3000 becomes nanoseconds.
"""

from __future__ import annotations

import datetime
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base.rounding import flips_if_above

if TYPE_CHECKING:
    from .._base.call import Options

_NAT, _MOST_TICKS = -(2**63), 2**63 - 1
_SECOND = 10**18
_DAY = 86400 * _SECOND
_ATTOSECONDS = {"W": 7 * _DAY, "D": _DAY, "h": 3600 * _SECOND, "m": 60 * _SECOND}
_ATTOSECONDS |= {unit: 1000**i for i, unit in enumerate(["as", "fs", "ps", "ns", "us", "ms", "s"])}
_MONTHS = {"Y": 12, "M": 1}
_ERA_MONTHS, _ERA_DAYS = 4800, 146097  # the calendar repeats after 400 years


def _mismatch(what: Any, table: np.dtype[Any]) -> TypeError:
    return TypeError(f"queries has {what}, which cannot be compared with a table of {table}")


def _as_numpy(x: Any, table: np.dtype[Any]) -> list[Any]:
    """One of Python's or pandas' times, as NumPy's times that add up to it."""
    if x != x and not isinstance(x, float):
        return [table.type("NaT")]
    if isinstance(x, (np.datetime64, np.timedelta64)):
        return [x]
    if isinstance(x, (datetime.date, datetime.timedelta)) and hasattr(x, "to_numpy"):
        return [x.to_numpy()]
    if isinstance(x, datetime.timedelta):
        within_day = x.seconds * 10**6 + x.microseconds
        return [np.timedelta64(x.days, "D"), np.timedelta64(within_day, "us")]
    if isinstance(x, datetime.datetime) and (offset := x.utcoffset()):
        return [np.datetime64(x.replace(tzinfo=None)) - np.timedelta64(offset)]
    if isinstance(x, datetime.date):
        return [np.datetime64(x.replace(tzinfo=None) if isinstance(x, datetime.datetime) else x)]
    raise _mismatch(f"a {type(x).__name__}", table)


def _product(ticks: NDArray[Any], factor: int, margin: int) -> Any:
    """In Python's integers, unless int64 holds it with a margin to spare."""
    fits = (int(np.abs(ticks).max(initial=0)) + 1) * factor + margin < 2**63
    return (ticks if fits else ticks.astype(object)) * factor


def _recount(counts: Any, unit: str, other: str, period: int, other_period: int) -> Any:
    """Turns months since 1970 into days, or days into whole months, at any magnitude."""
    rest = (counts % period).astype(np.int64).astype(f"M8[{unit}]").astype(f"M8[{other}]")
    return _product(counts // period, other_period, other_period) + rest.astype(np.int64)


def _measure(times: NDArray[Any], table: np.dtype[Any]) -> tuple[NDArray[Any], int]:
    """Times as ticks, with NaT as 0, and a tick's length: in months for a table of durations in
    months or years, and else in attoseconds."""
    if times.dtype.kind != table.kind:
        raise _mismatch(f"dtype {times.dtype}", table)
    ticks = np.where(np.isnat(times), 0, times.astype(np.int64))
    (unit, count), (table_unit, table_count) = map(np.datetime_data, (times.dtype, table))
    if "generic" in (unit, table_unit):  # a count with no unit takes the other's
        unit, count = table_unit, table_count
    if table.kind == "m" and (unit in _MONTHS) != (table_unit in _MONTHS):
        raise _mismatch(f"dtype {times.dtype}", table)
    if table.kind == "M" and unit in _MONTHS:
        months = _product(ticks, count * _MONTHS[unit], 0)
        return _recount(months, "M", "D", _ERA_MONTHS, _ERA_DAYS), _DAY
    return ticks, count * (_MONTHS | _ATTOSECONDS).get(unit, 1)


def _divide(ticks: NDArray[Any], length: int, new_length: int) -> tuple[Any, Any]:
    """Whole ticks of another length, rounded down, and whether any time is left over."""
    common = math.gcd(length, new_length)
    scaled, divisor = _product(ticks, length // common, new_length // common), new_length // common
    return scaled // divisor, scaled % divisor != 0


def round_times(queries: NDArray[Any], table: np.dtype[Any], options: Options) -> tuple[Any, Any]:
    """The nearests and flips of an array of times, which may be Python's objects."""
    flat = queries.reshape(-1)
    if flat.dtype.hasobject or not flat.size:
        terms = [_as_numpy(each, table) for each in flat]
        measures = [[_measure(np.array([term]), table) for term in each] for each in terms]
        totals = [sum(int(ticks[0]) * length for ticks, length in each) for each in measures]
        ticks, length = np.array(totals, object), 1
        is_nat = np.array([np.isnat(each[0]) for each in terms], bool)
    else:
        (ticks, length), is_nat = _measure(flat, table), np.isnat(flat)

    unit, count = np.datetime_data(table)
    if table.kind == "M" and unit in _MONTHS:
        days, is_above = _divide(ticks, length, _DAY)
        months = _recount(days, "D", "M", _ERA_DAYS, _ERA_MONTHS)
        is_above |= _recount(months, "M", "D", _ERA_MONTHS, _ERA_DAYS) != days
        ticks, has_rest = _divide(months, 1, count * _MONTHS[unit])
        is_above |= has_rest
    else:
        ticks, is_above = _divide(ticks, length, count * (_MONTHS | _ATTOSECONDS).get(unit, 1))
    is_below = ticks < -_MOST_TICKS
    flips = (is_above | (ticks > _MOST_TICKS)) & ~is_below if flips_if_above(options) else is_below
    nearest = np.where(is_nat, _NAT, np.clip(ticks, -_MOST_TICKS, _MOST_TICKS).astype(np.int64))
    return nearest.view(table).reshape(queries.shape), flips.reshape(queries.shape)
