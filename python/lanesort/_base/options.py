"""Checks the keywords of a call by their types, and turns them into `Options`."""

from __future__ import annotations

import operator
from numbers import Real
from typing import TYPE_CHECKING, Any, get_args

from .._types import Algorithm, Method, Mode, NanRule, Nulls, Side
from .call import Options
from .elements import INDEX_TYPES

if TYPE_CHECKING:
    from collections.abc import Callable

WORDS = {
    "nan": get_args(NanRule),
    "side": get_args(Side),
    "mode": get_args(Mode),
    "algorithm": get_args(Algorithm),
    "method": get_args(Method),
    "nulls": get_args(Nulls),
}


def _is(value: Any, kind: type, symbol: str) -> bool:
    return type(value) is kind or type(value).__name__ == symbol


def _item(value: Any) -> Any:
    """The Python number in a framework's scalar, which under a tracer may be a symbol."""
    return value.item() if hasattr(value, "item") and getattr(value, "ndim", 1) == 0 else value


def has_axes(x: Any) -> bool:
    """Whether it is several numbers. The columns of Polars and Arrow have no `ndim`."""
    if isinstance(x, (list, tuple, range)):
        return True
    if hasattr(x, "ndim"):
        return bool(x.ndim > 0)
    return hasattr(x, "__arrow_c_stream__") or hasattr(x, "__arrow_c_array__")


def as_integer(value: Any, name: str) -> int:
    """A tracer's symbolic integer stays symbolic."""
    if _is(value, int, "SymInt"):
        return value  # type: ignore[no-any-return]
    try:
        is_tensor = hasattr(value, "numel")
        number = _item(value)
        if is_tensor and _is(number, bool, "SymBool"):  # PyTorch takes it for an integer
            return 1 if number else 0
        if _is(number, int, "SymInt"):
            return number  # type: ignore[no-any-return]
        if hasattr(number, "numel") and number.numel() == 1:  # PyTorch takes any such shape
            return as_integer(number.reshape(()), name)
        if not _is(number, bool, "SymBool") and hasattr(number, "__index__"):
            return operator.index(number)
    except TypeError as error:  # every array has __index__
        raise TypeError(f"{name} must be an integer: {error}") from error
    raise TypeError(f"{name} must be an integer, not {value!r}")


def as_real(value: Any, name: str) -> float:
    """A tracer's symbolic number stays symbolic."""
    number = value if type(value) is float else _item(value)
    if _is(number, float, "SymFloat"):
        return number
    if isinstance(number, bool) or not isinstance(number, (int, Real)):
        raise TypeError(f"{name} must be a number, not {value!r}")
    try:
        return float(number)
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None


def as_flag(value: Any, name: str) -> bool:
    flag = value if type(value) is bool else _item(value)
    if _is(flag, bool, "SymBool") or (isinstance(flag, int) and flag in (0, 1)):
        return True if flag else False  # noqa: SIM210 (PyTorch 2.7 cannot trace bool() of a symbol)
    raise TypeError(f"{name} must be True or False, not {value!r}")


def _as_truth(value: Any, name: str) -> bool:
    """Python's truth, for the flags to which released programs may pass any object. What says no
    and yet is true, as "False" and [False] are, is refused."""
    flag = value if type(value) is bool else _item(value)
    spells_no = isinstance(flag, str) and flag.lower() in ("false", "no", "0")
    if spells_no or (isinstance(flag, (list, tuple)) and not all(flag)):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return True if flag else False  # noqa: SIM210 (as in `as_flag`)


def as_word(value: Any, name: str) -> str:
    if isinstance(value, str) and value in WORDS[name]:
        return value if type(value) is str else "".join(value)
    *others, last = map(repr, WORDS[name])
    raise ValueError(f"{name} must be {', '.join(others)} or {last}, not {value!r}")


def _as_bits(value: Any) -> tuple[int, int]:
    if not isinstance(value, (tuple, list)) or len(value) != 2:
        raise TypeError(f"bits must be a pair (begin, end), not {value!r}")
    return as_integer(value[0], "bits[0]"), as_integer(value[1], "bits[1]")


def _as_threads(value: Any) -> int:
    threads = as_integer(value, "threads")
    if threads < 1:
        raise ValueError(f"threads must be at least 1, or None, not {value!r}")
    return threads


def _as_index_dtype(value: Any, dtype_name: Callable[[Any], str]) -> str:
    try:
        name = value if isinstance(value, str) else dtype_name(value)
    except (TypeError, ValueError):  # it is no dtype of this framework
        name = ""
    for known in INDEX_TYPES:
        if name == known:
            return known
    raise TypeError(
        "index_dtype must be int64 or int32, by name or as a dtype of the keys' framework, "
        f"not {value!r}"
    )


def read_options(given: dict[str, Any], rank: int, dtype_name: Callable[[Any], str]) -> Options:
    """`given` has the public functions' keywords, and `rank` is that of the keys."""
    fields: dict[str, Any] = {}
    for name, value in given.items():
        if name in WORDS:
            fields[name] = as_word(value, name)
        elif name in ("descending", "sorted", "relative_indices"):
            fields[name] = _as_truth(value, name)
        elif name == "skip_nan":
            fields[name] = as_flag(value, name)
        elif name == "index_dtype":
            fields[name] = _as_index_dtype(value, dtype_name)
        elif name == "k":
            fields[name] = as_integer(value, name)
        elif value is None or name == "stable":
            continue
        elif name == "axis":
            axis = as_integer(value, name)
            if not -rank <= axis < rank:
                raise ValueError(f"axis {axis} is out of range for keys of rank {rank}")
            fields[name] = axis - rank if axis >= 0 else axis
        else:
            fields[name] = _as_bits(value) if name == "bits" else _as_threads(value)
    if "mode" in fields:
        fields["descending"] = fields.pop("mode") == "largest"
    return Options(**fields)
