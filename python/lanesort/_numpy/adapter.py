"""The adapter for NumPy arrays, and for all else that NumPy can view: Python data, buffers, and
CPU arrays of libraries that do not follow the array API standard."""

from __future__ import annotations

import functools
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.call import KEYS, VALUES
from .._base.elements import unfit_queries
from .._base.staging import StagingAdapter

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._base.call import Call
    from .._core import Operand

_DLPACK_CPU = (1, 3)  # ordinary and pinned memory
_MAY_GIVE_SCALARS = ("kth", "searchsorted")


def _view(x: Any) -> NDArray[Any] | None:
    """The object's own memory, if it offers that."""
    if isinstance(x, np.ndarray) or hasattr(x, "__array_interface__"):
        return np.asarray(x)
    has_dlpack = hasattr(x, "__dlpack__")
    if hasattr(x, "__cuda_array_interface__") or (
        has_dlpack and x.__dlpack_device__()[0] not in _DLPACK_CPU
    ):
        raise TypeError(
            f"a {type(x).__name__} on a GPU has no __array_namespace__ to make its outputs: "
            "view it as a PyTorch tensor or a CuPy array"
        )
    if has_dlpack and not hasattr(x, "__array__"):
        return np.from_dlpack(x)
    try:
        return np.asarray(memoryview(x))
    except TypeError:
        return None


def check_readable(x: object) -> None:
    """Refuses what NumPy would only wrap, as one Python object."""
    if isinstance(x, list | tuple | range | int | float) or hasattr(x, "__array__"):
        return
    if _view(x) is None:
        name = f"{type(x).__module__}.{type(x).__qualname__}"
        raise TypeError(f"expected an array, a buffer or a list, not {name}")


def _from_python(data: Any) -> NDArray[Any]:
    """NumPy makes floats of integers that stand beside floats, or that no one integer dtype holds.
    Where that would round any, this keeps them as Python's objects."""
    array = np.asarray(data)
    if not isinstance(data, list | tuple | range) or array.dtype != np.float64:
        return array
    large = np.isfinite(array) & (np.abs(array) >= 2**53)
    if not large.any():
        return array
    objects = np.asarray(data, object)
    pairs = zip(objects[large], array[large], strict=True)
    return array if all(int(a) == int(b) for a, b in pairs) else objects


def _unwrap(x: NDArray[Any]) -> Any:
    """A result with no axes is a scalar, as NumPy's own are."""
    return x if x.ndim else x[()]


def _native(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.isnative else dtype.newbyteorder("=")


@functools.cache
def _dtype_name(dtype: Any) -> str:
    return str(_native(np.dtype(dtype)))


class NumPyAdapter(StagingAdapter):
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
        for x in (*arrays.values(), *(targets or ())):
            if x is not None and type(x) is not np.ndarray:
                return None
        made = _core.shortcut(self._framework, operation, arrays, options, outputs, targets)
        if made and targets is None and operation in _MAY_GIVE_SCALARS:
            return tuple(map(_unwrap, made))
        return made

    def accept(self, x: Any, name: str) -> NDArray[Any]:
        array = _view(x)
        if array is None:
            array = _from_python(x)
            if array.dtype.hasobject and all(isinstance(each, Real) for each in array.flat):
                raise TypeError(
                    f"NumPy finds no dtype that holds all the numbers in {name}: "
                    "make an array of the dtype that you want"
                )
        if name in VALUES and array.dtype.hasobject:
            raise TypeError(
                f"{name} of dtype {array.dtype} hold references, which cannot move as bytes"
            )
        return array

    def accept_output(self, out: Any, name: str) -> NDArray[Any]:
        array = None if isinstance(out, np.generic) else _view(out)
        if array is None:
            raise TypeError(f"{name} must be a NumPy array or a buffer, not {type(out).__name__}")
        if not array.flags.writeable:
            raise ValueError(f"{name} is read-only")
        return array

    def constant(self, data: Any, like: Any, may_round: bool = False) -> NDArray[Any]:
        """NumPy would compare in a wider dtype, so a rounded number could get another place."""
        given = _from_python(data)
        if given.dtype.hasobject:  # whose NumPy scalars would compare as floats
            items = [x.item() if isinstance(x, np.generic) else x for x in given.flat]
            given = np.fromiter(items, object, len(items)).reshape(given.shape)
        if given.dtype.kind not in "biuf" and not all(
            isinstance(x, int | float) for x in given.flat
        ):
            return given
        try:
            with np.errstate(invalid="ignore", over="ignore"):
                cast = given.astype(_native(like.dtype))
        except (OverflowError, TypeError, ValueError):  # integers of over 64 bits
            raise unfit_queries(_dtype_name(like.dtype)) from None
        # Python compares integers with floats exactly, and NumPy does not.
        pairs = zip(given.ravel().tolist(), cast.ravel().tolist(), strict=True)
        if may_round or all(a == b or (a != a and b != b) for a, b in pairs):
            return cast
        raise unfit_queries(_dtype_name(like.dtype))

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

    def copy(self, source: NDArray[Any], target: NDArray[Any]) -> None:
        np.copyto(target, source)

    def element_strides(self, x: NDArray[Any]) -> list[float]:
        return [stride / x.itemsize for stride in x.strides]

    def shares_memory(self, a: NDArray[Any], b: NDArray[Any]) -> bool:
        return bool(np.shares_memory(a, b))

    def run(self, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
        is_time = call.first_input().dtype.kind in "mM"
        made = self._run_on_times(call, targets) if is_time else super().run(call, targets)
        return {name: _unwrap(x) for name, x in made.items()}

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
            self.copy(made["keys_out"], targets["keys_out"])
        return made | targets


adapter = NumPyAdapter()
