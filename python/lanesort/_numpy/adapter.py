"""The adapter for NumPy arrays, and for all that `reading` turns into one."""

from __future__ import annotations

import datetime
import functools
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.call import KEYS, VALUES
from .._base.direct import check
from .._base.elements import VALUE_TYPES
from .._base.elementwise import Elementwise
from .._base.rounding import round_array
from .._base.staging import StagingAdapter
from . import probing, reading, terms, times

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._base.call import Call, Options
    from .._core import Operand

_MAY_GIVE_SCALARS = ("kth", "searchsorted", "quantile")
_NUMBERS = (int, float, np.float64)
_INDEX_TYPES = {"int64": np.int64, "int32": np.int32}


def _unwrap(x: NDArray[Any]) -> Any:
    """A result with no axes is a scalar, as NumPy's own are."""
    return x if x.ndim else x[()]


def _native(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.isnative else dtype.newbyteorder("=")


@functools.cache
def _dtype_name(dtype: Any) -> str:
    return str(_native(np.dtype(dtype)))


class _NumPyElementwise(Elementwise):
    def where(self, condition: Any, a: Any, b: Any) -> Any:
        return _unwrap(np.where(condition, a, b))

    def may_have_true(self, flags: Any) -> bool:
        return bool(flags.any())

    def assign(self, target: Any, source: Any) -> None:
        np.copyto(target, source)


class NumPyAdapter(StagingAdapter):
    math = _NumPyElementwise(np)

    def __init__(self) -> None:
        self._framework = np.ndarray.__dlpack__, self.empty, self.resources

    def shortcut(
        self,
        operation: str,
        arrays: dict[str, Any],
        options: dict[str, Any],
        outputs: tuple[str, ...],
        targets: Any,
    ) -> tuple[Any, ...] | None:
        if type(arrays.get("queries")) in _NUMBERS and type(arrays["table"]) is np.ndarray:
            if targets is not None or arrays.get("sorter") is not None:
                return None
            place = _core.search_number(operation, arrays["table"], arrays["queries"], options)
            return None if place is None else (_INDEX_TYPES[options["index_dtype"]](place),)
        for x in (*arrays.values(), *(targets or ())):
            if x is not None and type(x) is not np.ndarray:
                return None
        made = _core.shortcut(self._framework, operation, arrays, options, outputs, targets)
        if made and targets is None and operation in _MAY_GIVE_SCALARS:
            return tuple(map(_unwrap, made))
        return made

    def check_meanings(self, arrays: dict[str, Any], outputs: tuple[str, ...]) -> None:
        reading.check_meanings(arrays, outputs)

    def accept(self, x: Any, name: str) -> NDArray[Any]:
        array = reading.read(x, name)
        if array.dtype.hasobject:
            if (
                array is not x
                and array.dtype == object
                and all(isinstance(each, Real) for each in array.flat)
            ):
                raise TypeError(
                    f"NumPy finds no dtype that holds all the numbers in {name}: "
                    "make an array of the dtype that you want"
                )
            if name in VALUES:
                raise TypeError(
                    f"{name} of dtype {array.dtype} hold references, which cannot move as bytes"
                )
        return array

    def accept_output(self, out: Any, name: str) -> NDArray[Any]:
        is_array = not isinstance(out, np.generic) and reading.unit_of(out) is None
        array = reading.view(out, name) if is_array else None
        if array is None:
            raise TypeError(f"{name} must be a NumPy array or a buffer, not {type(out).__name__}")
        if not array.flags.writeable:
            raise ValueError(f"{name} is read-only")
        return array

    def converts(self, x: Any, name: str) -> bool:
        if name == "queries":  # all but the arrays of other frameworks
            return isinstance(x, (np.ndarray, np.generic)) or not (
                hasattr(x, "__torch_function__") or hasattr(x, "__array_namespace__")
            )
        return isinstance(x, (list, tuple, range))

    def convert_queries(self, x: Any, table: NDArray[Any], options: Options) -> tuple[Any, Any]:
        is_time, dtype = table.dtype.kind in "mM", _dtype_name(table.dtype)
        if isinstance(x, np.generic) and x.dtype == table.dtype:
            return np.asarray(x), False
        if type(x) in (int, float) and not is_time:
            return super().convert_queries(x, table, options)
        is_object = isinstance(x, (datetime.date, datetime.timedelta)) or (
            hasattr(x, "as_integer_ratio") and not isinstance(x, np.generic)
        )
        queries = np.array(x, object) if is_object else reading.read(x, "queries")
        if _dtype_name(queries.dtype) == dtype:
            return queries, False
        if is_time:
            return times.round_times(queries, _native(table.dtype), options)
        if queries.dtype == object:
            return super().convert_queries(queries, table, options)
        with np.errstate(all="ignore"):
            return round_array(self.math, queries, _dtype_name(queries.dtype), dtype, options)

    def accept_column(self, x: Any, name: str, nat_is_least: bool) -> list[tuple[Any, Any]]:
        return terms.read(x, name, nat_is_least)

    def convert_positions(self, x: Any, name: str, like: Any) -> Any:
        return x

    def dtype_name(self, dtype: Any) -> str:
        return _dtype_name(dtype)

    def is_plain(self, x: NDArray[Any]) -> bool:
        width = x.itemsize
        if x.dtype.alignment == width or not width:
            return x.dtype.isnative and x.flags.aligned
        # NumPy asks less of complex numbers, strings and records than the library does.
        whole_strides = not any(stride % width for stride in x.strides)
        return x.dtype.isnative and whole_strides and x.ctypes.data % min(width, 8) == 0

    def describe(self, x: NDArray[Any], element: int) -> Operand:
        return x, element

    def empty(self, like: NDArray[Any], shape: Sequence[int] | None, dtype: str | None) -> Any:
        if shape is None:
            return np.empty_like(like, dtype or _native(like.dtype))
        return np.empty(shape, dtype or _native(like.dtype))

    def resources(self, keys: Any, device: int, size: int) -> tuple[int, int, object]:
        raise AssertionError("a NumPy array is never on a GPU")

    def element_strides(self, x: NDArray[Any]) -> list[float]:
        return [stride / x.itemsize for stride in x.strides]

    def shares_memory(self, a: NDArray[Any], b: NDArray[Any]) -> bool:
        return bool(np.shares_memory(a, b))

    def run(self, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
        is_time = call.first_input().dtype.kind in "mM"
        run = self._run_on_times if is_time else super().run
        if is_time and call.operation in ("quantile", "keep_top", "group"):
            dtype = call.first_input().dtype
            raise TypeError(f"{call.operation} takes numbers, not {dtype}: view the times as int64")
        if is_time and call.operation == "unique":
            run = self._find_unique_times
        if call.operation == "gather" and call.inputs["values"].itemsize not in VALUE_TYPES:
            run = self._gather_bytes
        if call.operation == "searchsorted" and probing.is_cheaper_than_copying(call):
            searched = [x for name, x in call.inputs.items() if name != "queries"]
            if is_time or not all(map(self.is_plain, searched)):
                run = functools.partial(self._run_by_probing, run)
        return {name: targets.get(name, _unwrap(x)) for name, x in run(call, targets).items()}

    def _run_by_probing(self, run: Any, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
        ticks = {name: x.view(np.int64) for name, x in call.inputs.items() if x.dtype.kind in "mM"}
        check(self, call.with_operands(call.inputs | ticks, call.outputs))
        self.check_targets(call, targets)
        places = probing.search(call, run)
        for target in targets.values():
            np.copyto(target, places)
        return {"indices_out": places}

    def _gather_bytes(self, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
        """An item of a width that the library has no type for is a last axis of bytes."""
        values = call.inputs["values"]
        values = values.astype(_native(values.dtype), copy=False)
        moved = np.empty(call.shape("values_out"), values.dtype)
        if values.itemsize:
            inputs = call.inputs | {"values": values[..., None].view(np.uint8)}
            written = {"values_out": moved[..., None].view(np.uint8)}
            super().run(call.with_operands(inputs, call.outputs), written)
        return {"values_out": moved}

    def _find_unique_times(self, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
        """Each NaT is distinct, as each NaN is: a last column numbers the rows that hold one."""
        keys = call.inputs["keys"]
        rows = keys if keys.ndim == 2 else keys[:, None]
        has_nat = np.isnat(rows).any(1)
        if not has_nat.any():
            return self._run_on_times(call, targets)
        self.check_targets(call, targets)
        numbers = (np.arange(len(rows)) * has_nat).astype(_native(keys.dtype))
        numbered = call.with_operands({"keys": np.column_stack([rows, numbers])}, call.outputs)
        made = self._run_on_times(numbered, {})
        if "keys_out" in made:
            made["keys_out"] = made["keys_out"][:, :-1].reshape(call.shape("keys_out")).copy()
        for name, target in targets.items():
            np.copyto(target, made[name])
        return made

    def _run_on_times(self, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
        """NaT is the least int64. One less than each key, wrapping round, makes it the greatest."""
        dtype, options = _native(call.first_input().dtype), call.options
        if options.bits is not None:
            raise TypeError(f"bits needs integer keys, and these have dtype {dtype}")
        self.check_targets(call, targets)
        shift = 0 if options.descending and options.nan == "last" else 1
        inputs = dict(call.inputs)
        for name in inputs.keys() & KEYS:
            inputs[name] = inputs[name].astype(np.int64)
            inputs[name] -= shift
        others = {name: x for name, x in targets.items() if name != "keys_out"}
        made = super().run(call.with_operands(inputs, call.outputs), others)
        if "keys_out" in made:
            made["keys_out"] += shift
            made["keys_out"] = made["keys_out"].view(dtype)
        if "keys_out" in targets:
            np.copyto(targets["keys_out"], made["keys_out"])
        return made


adapter = NumPyAdapter()
