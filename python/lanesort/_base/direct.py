"""Runs a call on arrays whose memory Python can reach, in the same way for every framework."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from .. import _core
from .elements import INDEX_TYPES, element_type

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._core import Operand
    from .adapter import Adapter
    from .call import Call


def check(adapter: Adapter, call: Call) -> None:
    """Raises what the library would for a call's dtypes, shapes and options. It reads no data, so
    the inputs need only a `shape` and a `dtype`."""
    operands: dict[str, Operand] = {}
    for name, x in call.inputs.items():
        element = element_type(name, adapter.dtype_name(x.dtype), x.dtype.itemsize)
        operands[name] = (None, element, 0, tuple(x.shape), None, -1)
    options = call.options._asdict()
    _core.run(call.operation, operands, options, None)
    # Again with the outputs, now that they have shapes: they have limits of their own.
    for name in call.outputs:
        dtype = call.index_dtype(name)
        element = INDEX_TYPES[dtype] if dtype else operands[call.sources(name)[0]][1]
        operands[name] = (None, element, 0, tuple(call.shape(name)), None, -1)
    _core.run(call.operation, operands, options, None)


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
    def describe(self, x: Any, element: int, /) -> Operand: ...

    @abstractmethod
    def empty(self, like: Any, shape: Sequence[int] | None, dtype: str | None, /) -> Any:
        """A new array on the device of `like`, which supplies what is None. Given a shape it is
        contiguous, and else it may have the axis order of `like`."""

    @abstractmethod
    def resources(self, keys: Any, device: int, size: int, /) -> tuple[int, int, object]:
        """For a GPU call: the stream, the address of a workspace of `size` bytes, and its owner."""

    def run(self, call: Call, targets: dict[str, Any], /) -> dict[str, Any]:
        operands = {name: self._operand(name, x) for name, x in call.inputs.items()}
        if call.options.k and call.options.k > call.first_input().shape[call.options.axis]:
            check(self, call)  # before such a k sizes an output
        made = {}
        for name in call.outputs:
            made[name] = targets[name] if name in targets else self.new_output(call, name)
            operands[name] = self._operand(name, made[name])
        _core.run(call.operation, operands, call.options._asdict(), self.resources)
        return made

    def new_output(self, call: Call, name: str) -> Any:
        sources = call.sources(name)
        like = call.inputs[sources[0]] if sources else call.first_input()
        keeps_order = call.operation == "sort" and name != "status"
        return self.empty(like, None if keeps_order else call.shape(name), call.index_dtype(name))

    def _operand(self, name: str, x: Any) -> Operand:
        return self.describe(x, element_type(name, self.dtype_name(x.dtype), x.dtype.itemsize))
