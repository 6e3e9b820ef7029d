"""The adapter for any other library that has DLPack and the array API standard's namespace.

The library's own `empty` makes outputs and workspace, and DLPack tells where they lie.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import _core
from .._base import search
from .._base.direct import DirectAdapter
from .._base.elements import NAMES
from .._base.elementwise import Elementwise

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._base.call import Call
    from .._core import Operand

_CUDA = (2, 13)  # DLPack's device and managed memory
_LEGACY_STREAM = 1  # DLPack forbids 0, and the CUDA driver knows this handle too
_VERSION = (1, 3)  # as in core/dlpack.h; a producer may hold back what is newer, such as float8


class _Dtype(NamedTuple):
    name: str
    itemsize: int

    def __str__(self) -> str:
        return self.name


class _StreamProbe:
    """The standard has no way to ask for the current stream, but `from_dlpack` must name it.

    For `__dlpack__`, None and 1 are the legacy stream and 2 the thread's own, as for the driver.
    With -1 a consumer names none, and the legacy stream is used.
    """

    def __init__(self, array: Any) -> None:
        self.array = array
        self.stream = _LEGACY_STREAM

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()

    def __dlpack__(self, **request: Any) -> Any:
        self.stream = max(request.get("stream") or 0, _LEGACY_STREAM)
        return self.array.__dlpack__(**request)


class _Export:
    """An array, and its memory as DLPack describes it, ready for work on `stream`."""

    def __init__(self, array: Any, stream: int | None) -> None:
        self.array, self.stream = array, stream
        try:
            self.capsule = array.__dlpack__(stream=stream, max_version=_VERSION)
        except TypeError:  # a producer from before DLPack 1.0
            self.capsule = array.__dlpack__(stream=stream)
        element, width, self.address, self.shape, self.strides, self.device, self.is_writable = (
            _core.read_capsule(self.capsule)
        )
        self.dtype = _Dtype(NAMES[element], width)


class _StandardElementwise(Elementwise):
    """Where the array API standard differs from NumPy."""

    def from_host(self, data: Any, dtype: str | None, like: Any) -> Any:
        return self.xp.asarray(data, dtype=dtype and getattr(self.xp, dtype), device=like.device)

    def cast(self, x: Any, dtype: str) -> Any:
        return self.xp.astype(x, getattr(self.xp, dtype))

    def copy(self, x: Any) -> Any:
        return self.xp.asarray(x, copy=True)


class DLPackAdapter(DirectAdapter):
    """What it accepts becomes an `_Export`, and what it returns is the library's own array."""

    def __init__(self, namespace: Any) -> None:
        self.array_namespace, self.math = namespace, _StandardElementwise(namespace)

    def accept(self, x: Any, name: str) -> _Export:
        if x.__dlpack_device__()[0] not in _CUDA:
            return _Export(x, None)
        probe = _StreamProbe(x)
        self.array_namespace.from_dlpack(probe)
        return _Export(x, probe.stream)

    def accept_output(self, out: Any, name: str) -> _Export:
        export = self.accept(out, name)
        if not export.is_writable:
            raise ValueError(f"{name} is read-only, or its library exports only a copy of it")
        return export

    def unwrap(self, accepted: _Export) -> Any:
        return accepted.array

    def dtype_name(self, dtype: Any) -> str:
        if isinstance(dtype, _Dtype):
            return dtype.name
        return next(
            (n for n in ("int64", "int32") if dtype == getattr(self.array_namespace, n)), str(dtype)
        )

    def reshape(self, x: Any, shape: list[int]) -> Any:
        if isinstance(x, _Export):
            return _Export(self.reshape(x.array, shape), x.stream)
        return self.array_namespace.reshape(x, tuple(shape))

    def describe(self, x: _Export, element: int) -> Operand:
        return x, element, x.address, x.shape, x.strides, x.device

    def empty(self, like: _Export, shape: Sequence[int] | None, dtype: str | None) -> _Export:
        array = self.array_namespace.empty(
            like.shape if shape is None else tuple(shape),
            dtype=getattr(self.array_namespace, dtype) if dtype else like.array.dtype,
            device=like.array.device,
        )
        export = _Export(array, like.stream)
        if not export.is_writable:
            raise TypeError(f"a new {type(array).__name__} is read-only, so it cannot be an output")
        return export

    def resources(self, keys: _Export, device: int, size: int) -> tuple[int, int, object]:
        # DLPack does not promise that a library frees in stream order, so it lends no workspace.
        return keys.stream or _LEGACY_STREAM, 0, None

    def run(self, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
        return search.by_value(self, self._run_unwrapped, call, targets)

    def _run_unwrapped(self, call: Call, targets: dict[str, Any]) -> dict[str, Any]:
        return {name: export.array for name, export in super().run(call, targets).items()}


@functools.cache
def adapter_of(namespace: Any) -> DLPackAdapter:
    return DLPackAdapter(namespace)
