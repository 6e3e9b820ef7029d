"""Runs a call on arrays whose memory Python can reach, in the same way for every framework.

The library reads and writes arrays where they are. Only one that is misaligned, byte-swapped or
lazily negated goes through a copy.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from . import _core
from ._elements import element_type

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._adapters import Adapter
    from ._call import Call
    from ._core import Operand


def check(adapter: Adapter, call: Call) -> None:
    """Raises what the library would for a call's dtypes, shapes and options. It reads no data, so
    the inputs need only a `shape` and a `dtype`."""
    operands: dict[str, Operand] = {}
    for name, x in call.inputs.items():
        element = element_type(name, adapter.dtype_name(x.dtype), x.dtype.itemsize)
        operands[name] = (None, element, 0, tuple(x.shape), None, -1)
    _core.run(call.operation, operands, call.options._asdict(), None)


class DirectAdapter(ABC):
    """An `_adapters.Adapter`, given the methods below. An `element` is a `lanesort_type`."""

    @abstractmethod
    def accept(self, x: Any, name: str, /) -> Any: ...

    @abstractmethod
    def accept_output(self, out: Any, name: str, /) -> Any: ...

    @abstractmethod
    def dtype_name(self, dtype: Any, /) -> str: ...

    def reshape(self, x: Any, shape: list[int], /) -> Any:
        return x.reshape(shape)

    @abstractmethod
    def describe(self, x: Any, element: int, /) -> Operand | None:
        """The array for `_core`, or None if its memory does not plainly hold its elements."""

    @abstractmethod
    def empty(self, like: Any, shape: list[int] | None, dtype: str | None, /) -> Any:
        """A new array that `describe` takes, on the device of `like`, which supplies what is None.
        Given a shape it is contiguous, and else it has the axis order of `like`."""

    @abstractmethod
    def copy(self, source: Any, target: Any, /) -> None: ...

    @abstractmethod
    def element_strides(self, x: Any, /) -> Sequence[float]: ...

    @abstractmethod
    def shares_memory(self, a: Any, b: Any, /) -> bool:
        """True if they do, and maybe if they lie in one allocation."""

    def resources(self, keys: Any, device: int, size: int, /) -> tuple[int, int, object]:
        """For a GPU call: the stream, the address of a workspace of `size` bytes, and its owner."""
        raise NotImplementedError

    def run(self, call: Call, targets: dict[str, Any], /) -> dict[str, Any]:
        operands = {name: self._operand(name, x, copies=True) for name, x in call.inputs.items()}
        if call.options.k and call.options.k > call.first_input().shape[call.options.axis]:
            check(self, call)  # before such a k sizes an output
        for name in call.outputs:
            array = targets[name] if name in targets else self.new_output(call, name)
            operands[name] = self._operand(name, array, copies=False)
        staged = {name: x for name, x in targets.items() if operands[name][0] is not x}
        if staged:
            self.check_targets(call, targets)
        _core.run(call.operation, operands, call.options._asdict(), self.resources)
        for name, target in staged.items():
            self.copy(operands[name][0], target)
        return {name: operands[name][0] for name in call.outputs} | targets

    def new_output(self, call: Call, name: str) -> Any:
        sources = call.sources(name)
        like = call.inputs[sources[0]] if sources else call.first_input()
        keeps_order = call.operation == "sort" and name != "status"
        return self.empty(like, None if keeps_order else call.shape(name), call.index_dtype(name))

    def check_targets(self, call: Call, targets: dict[str, Any]) -> None:
        """The library's checks of the caller's arrays, for those that it does not write itself."""
        earlier: list[Any] = []
        for name, x in targets.items():
            if list(x.shape) != call.shape(name):
                wanted = tuple(call.shape(name))
                raise ValueError(f"{name} has shape {tuple(x.shape)}, and must have {wanted}")
            if 0 in x.shape:
                continue
            strides = map(abs, self.element_strides(x))
            reach = 1.0
            for stride, extent in sorted(zip(strides, x.shape, strict=True)):
                if extent > 1 and stride < reach:
                    raise ValueError(f"{name} may overlap itself: its strides are too small")
                reach += stride * (extent - 1)
            if any(self.shares_memory(x, other) for other in earlier):
                raise ValueError(f"{name} may overlap another output")
            earlier.append(x)

    def _operand(self, name: str, x: Any, copies: bool) -> Operand:
        element = element_type(name, self.dtype_name(x.dtype), x.dtype.itemsize)
        while (operand := self.describe(x, element)) is None:
            awkward, x = x, self.empty(x, None, None)
            if copies:
                self.copy(awkward, x)
        return operand
