"""What a framework's adapter provides, and which adapter serves an object.

An adapter is imported when the first array of its framework arrives. Those whose arrays are memory
that Python can reach derive from `_direct.DirectAdapter`.
"""

from __future__ import annotations

import importlib
import sys
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from ._call import Call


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


_by_class: dict[type, Adapter] = {}


def adapter_for(x: object) -> Adapter:
    """The adapter for an argument, or an error that says why there is none."""
    if hasattr(x, "__torch_function__"):
        import torch

        # What is compiled must depend on neither the cache nor sys.modules, which change under it.
        if torch.compiler.is_dynamo_compiling() and isinstance(x, torch.Tensor):
            from . import _torch

            return _torch.adapter
    kind = type(x)
    if kind in _by_class:
        return _by_class[kind]
    adapter = _find(x)
    if not hasattr(adapter, "array_namespace"):  # a wrapper's namespace may depend on what it wraps
        _by_class[kind] = adapter
    return adapter


def _find(x: object) -> Adapter:
    if isinstance(x, _classes("torch", "Tensor")):
        from . import _torch

        return _torch.adapter
    if isinstance(x, _classes("jax", "Array") + _classes("jax.core", "Tracer")):
        adapter: Adapter = importlib.import_module("._jax", __package__).adapter
        return adapter
    if isinstance(x, _classes("cupy", "ndarray")):
        from . import _cupy

        return _cupy.adapter
    if isinstance(x, _classes("numpy.ma", "MaskedArray")):
        raise TypeError("a masked array would lose its mask: pass its filled() or compressed()")
    is_numpy = isinstance(x, _classes("numpy", "ndarray", "generic"))
    if not is_numpy and hasattr(x, "__dlpack__") and hasattr(x, "__array_namespace__"):
        from . import _dlpack

        return _dlpack.adapter_of(x.__array_namespace__())
    from . import _numpy

    _numpy.check_readable(x)
    return _numpy.adapter


def _classes(module: str, *names: str) -> tuple[Any, ...]:
    """Classes of a module. If it was never imported, no object can be of them."""
    loaded = sys.modules.get(module)
    return () if loaded is None else tuple(getattr(loaded, name) for name in names)
