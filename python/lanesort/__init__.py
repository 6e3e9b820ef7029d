"""Exact, stable sorting and top-k of NumPy, PyTorch, JAX and CuPy arrays, on CPUs and NVIDIA GPUs.

A call gives the same bytes on every device, and its result has the input's framework and device.
Importing this package imports no framework.
"""

import importlib as _importlib
from typing import Any as _Any

from . import _core
from ._devices import device_name, preload
from ._install import get_include
from ._ranks import keep_top, median, quantile
from ._selections import kth, top_k
from ._sorted_inputs import merge, merge_by_key, searchsorted
from ._sorts import argsort, sort, sort_by_key, sort_with_indices
from ._tables import group, order_by, unique_all, unique_counts, unique_inverse, unique_values
from ._types import Groups, KeysValues, UniqueAll, UniqueCounts, UniqueInverse, ValuesIndices

__all__ = [
    "Groups",
    "KeysValues",
    "UniqueAll",
    "UniqueCounts",
    "UniqueInverse",
    "ValuesIndices",
    "argsort",
    "device_name",
    "get_include",
    "group",
    "keep_top",
    "kth",
    "median",
    "merge",
    "merge_by_key",
    "order_by",
    "preload",
    "quantile",
    "searchsorted",
    "sort",
    "sort_by_key",
    "sort_with_indices",
    "top_k",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]
__version__ = _core.version()


def __getattr__(name: str) -> _Any:
    """Imports a submodule that needs PyTorch when it is first used."""
    if name in ("torch", "distributed"):
        return _importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
