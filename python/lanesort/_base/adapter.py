"""What a framework's adapter provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from numbers import Number
from typing import TYPE_CHECKING, Any

from .rounding import round_numbers

if TYPE_CHECKING:
    from .call import Call, Options
    from .elementwise import Elementwise


class Adapter(ABC):
    """Arrays are the framework's own. Shared code reads only their `shape` and `dtype`.

    PyTorch's adapter has more methods, `record`, `record_whole` and `trace_k`, for its tracers.
    """

    math: Elementwise
    widest_index = "int64"

    def shortcut(
        self,
        operation: str,
        arrays: dict[str, Any],
        options: dict[str, Any],
        outputs: tuple[str, ...],
        targets: Any,
    ) -> tuple[Any, ...] | None:
        """Gets each call first, unchecked, and is as `_core.shortcut` less the framework."""
        return None

    def check_meanings(self, arrays: dict[str, Any], outputs: tuple[str, ...], /) -> None:
        """Refuses arguments whose units or time zones the call would lose or mix up."""
        return None

    @abstractmethod
    def accept(self, x: Any, name: str, /) -> Any:
        """The argument `name` as a dense array, or an error that says why it is none."""

    def accept_output(self, out: Any, name: str, /) -> Any:
        """Likewise for `out` or `status`: an array that may be written."""
        return self.accept(out, name)

    def accept_column(self, x: Any, name: str, nat_is_least: bool, /) -> list[tuple[Any, Any]]:
        """A column of `order_by`, as one or more arrays of keys that order its rows alike. With
        each comes Arrow's validity bitmap, or None."""
        return [(self.accept(x, name), None)]

    def converts(self, x: Any, name: str, /) -> bool:
        """Whether queries or positions go through `convert_queries` or `convert_positions`."""
        if isinstance(x, (int, float, list, tuple, range)):
            return True
        of_numpy = type(x).__module__ == "numpy"
        if name == "queries":
            return isinstance(x, Number) or (of_numpy and not x.ndim)
        return of_numpy and x.dtype.kind in "iu"

    def convert_queries(self, x: Any, table: Any, options: Options, /) -> tuple[Any, Any]:
        """An array of the queries, and their flips, as `rounding` defines those."""
        dtype = self.dtype_name(table.dtype)
        nearest, flips = round_numbers(x, dtype, options)
        like = self.unwrap(table)
        if not isinstance(flips, bool):
            flips = self.math.from_host(flips, "bool", like)
        return self.math.from_host(nearest, dtype, like), flips

    def convert_positions(self, x: Any, name: str, like: Any, /) -> Any:
        """An array on the device of `like`, with the dtype that its numbers suggest."""
        data = x if isinstance(x, (int, float, list, tuple, range)) else x.tolist()
        return self.math.from_host(data, None, self.unwrap(like))

    def unwrap(self, accepted: Any, /) -> Any:
        """The framework's array behind what `accept` returned."""
        return accepted

    @abstractmethod
    def dtype_name(self, dtype: Any, /) -> str:
        """A dtype's name, as in NumPy. Dtypes share one only if they differ just in byte order."""

    def reshape(self, x: Any, shape: list[int], /) -> Any:
        """As in NumPy: a view where there can be one."""
        return x.reshape(shape)

    def copy_out(self, pairs: dict[str, tuple[Any, Any]], /) -> None:
        """Writes results into the caller's arrays, or refuses before it writes any. Each pair is an
        array from `accept_output` and a result of its shape and dtype, under its name in errors."""
        for target, result in pairs.values():
            with self.math.on_device(self.unwrap(target)):
                self.math.assign(self.unwrap(target), result)

    @abstractmethod
    def run(self, call: Call, targets: dict[str, Any], /) -> dict[str, Any]:
        """Computes each of `call.outputs`, and returns them by name.

        Those in `targets` are written there, and the rest are new arrays, of `call.shape` and of
        the dtype of `call.sources` or `call.own_dtype`. Queries may differ from their table in
        dtype, which `search.by_value` settles. An adapter that only traces the call gets the
        library's verdict on it from `direct.check`.
        """
