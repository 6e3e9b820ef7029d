"""Finds the adapter that serves an object. Each is imported when its first array arrives."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._base.adapter import Adapter

_by_class: dict[type, Adapter] = {}


def adapter_for(x: object) -> Adapter:
    """The adapter for an argument. NumPy's gets all that no other claims, and may refuse it."""
    # PyTorch 2.7's compiler finds a tensor's properties, but not its methods.
    if hasattr(x, "__torch_function__") or hasattr(x, "is_quantized"):
        import torch

        # What is compiled must depend on neither the cache nor sys.modules, which change under it.
        if torch.compiler.is_dynamo_compiling() and isinstance(x, torch.Tensor):
            from ._torch.adapter import adapter

            return adapter
    kind = type(x)
    if kind in _by_class:
        return _by_class[kind]
    found = _find(x)
    if not hasattr(found, "array_namespace"):  # a wrapper's namespace may depend on what it wraps
        _by_class[kind] = found
    return found


def _find(x: object) -> Adapter:
    if isinstance(x, _classes("torch", "Tensor") + _classes("torch.fx", "Proxy")):
        from ._torch.adapter import adapter as for_torch

        return for_torch
    if isinstance(x, _classes("jax", "Array") + _classes("jax.core", "Tracer")):
        from ._jax.adapter import adapter as for_jax

        return for_jax
    if isinstance(x, _classes("cupy", "ndarray")):
        from ._cupy.adapter import adapter as for_cupy

        return for_cupy
    is_numpy = isinstance(x, _classes("numpy", "ndarray", "generic"))
    if not is_numpy and hasattr(x, "__dlpack__") and hasattr(x, "__array_namespace__"):
        from ._dlpack.adapter import adapter_of

        return adapter_of(x.__array_namespace__())
    from ._numpy.adapter import adapter as for_numpy

    return for_numpy


def _classes(module: str, *names: str) -> tuple[Any, ...]:
    """Classes of a module. If it was never imported, no object can be of them."""
    loaded = sys.modules.get(module)
    return () if loaded is None else tuple(getattr(loaded, name) for name in names)
