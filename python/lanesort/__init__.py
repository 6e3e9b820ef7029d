"""Exact, stable sorting and top-k of NumPy arrays and PyTorch tensors, on CPUs and NVIDIA GPUs.

A call gives the same bytes on every device, and its result has the input's framework and device.
Importing this package imports no framework.
"""

from . import _core
from ._devices import device_name, preload
from ._install import get_include
from ._selections import kth, top_k
from ._sorts import argsort, sort, sort_by_key, sort_with_indices
from ._types import KeysValues, ValuesIndices

__all__ = [
    "KeysValues",
    "ValuesIndices",
    "argsort",
    "device_name",
    "get_include",
    "kth",
    "preload",
    "sort",
    "sort_by_key",
    "sort_with_indices",
    "top_k",
]
__version__ = _core.version()
