"""What a framework's adapter provides."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from .call import Call


class Adapter(Protocol):
    """Arrays are the framework's own. Shared code reads only their `shape` and `dtype`.

    Three more methods are optional. `shortcut` is as `_core.shortcut` less the framework, and gets
    each call first, unchecked. `constant(data, like)` makes an array with the dtype of `like` from
    Python numbers. `positions(x, name)` converts a list or NumPy array given as one of `POSITIONS`.
    """

    def accept(self, x: Any, name: str, /) -> Any:
        """The argument `name` as a dense array, or an error that says why it is none."""

    def accept_output(self, out: Any, name: str, /) -> Any:
        """Likewise for `out` or `status`: an array that may be written."""

    def dtype_name(self, dtype: Any, /) -> str:
        """A dtype's name, as in NumPy. Dtypes share one only if they differ just in byte order."""

    def reshape(self, x: Any, shape: list[int], /) -> Any:
        """As in NumPy: a view where there can be one."""

    def run(self, call: Call, targets: dict[str, Any], /) -> dict[str, Any]:
        """Computes each of `call.outputs`, and returns them by name.

        Those in `targets` are written there, and the rest are new arrays, of `call.shape` and of
        the dtype of `call.sources` or `call.index_dtype`. An adapter that only traces the call
        gets the library's verdict on it from `_direct.check`, and derivatives from `_derivatives`.
        """
