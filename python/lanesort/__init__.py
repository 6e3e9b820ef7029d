"""Exact, stable sorting of NumPy arrays and PyTorch tensors, on the CPU and on NVIDIA GPUs.

A call gives the same bytes on every device, and its result has the input's framework and device.
Importing this package imports no framework.
"""

from . import _core
from ._sorts import argsort, sort, sort_by_key, sort_with_indices
from ._types import KeysValues, ValuesIndices

__all__ = ["KeysValues", "ValuesIndices", "argsort", "sort", "sort_by_key", "sort_with_indices"]
__version__ = _core.version()
