"""Runs a call on arrays whose memory Python can reach, in the same way for every framework."""

from __future__ import annotations

import re
from abc import abstractmethod
from typing import TYPE_CHECKING, Any

from .. import _core
from .adapter import Adapter
from .elements import KEY_TYPES, element_type

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._core import Operand, Resources
    from .call import Call


def _run_library(call: Call, operands: dict[str, Operand], resources: Resources | None) -> None:
    try:
        _core.run(call.operation, operands, call.options._asdict(), resources)
    except ValueError as error:  # Python's callers know nothing of C's struct of options
        message = re.sub(r"is set, but (\S+) is NULL", r"was given without \1", str(error))
        raise ValueError(message.replace("options.", "")) from None


def check(adapter: Adapter, call: Call) -> None:
    """Raises what the library would for a call's dtypes, shapes and options. It reads no data, so
    the inputs need only a `shape` and a `dtype`."""
    operands: dict[str, Operand] = {}
    for name, x in call.inputs.items():
        element = element_type(name, adapter.dtype_name(x.dtype), x.dtype.itemsize)
        operands[name] = (None, element, 0, tuple(x.shape), None, -1)
    if call.operation not in ("keep_top", "order_by", "gather"):  # these need their output
        _run_library(call, operands, None)
    # Again with the outputs, now that they have shapes: they have limits of their own.
    for name in call.outputs:
        dtype = call.own_dtype(name)
        element = KEY_TYPES[dtype] if dtype else operands[call.sources(name)[0]][1]
        operands[name] = (None, element, 0, tuple(call.shape(name)), None, -1)
    _run_library(call, operands, None)


class DirectAdapter(Adapter):
    """An `element` is a `lanesort_type`."""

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
        made = {}
        for name in call.outputs:
            made[name] = targets[name] if name in targets else self.new_output(call, name)
            operands[name] = self._operand(name, made[name])
        _run_library(call, operands, self.resources)
        return made

    def new_output(self, call: Call, name: str) -> Any:
        sources = call.sources(name)
        like = call.inputs[sources[0]] if sources else call.first_input()
        keeps_order = call.operation == "sort" and name != "status"
        try:
            shape = None if keeps_order else call.shape(name)
            return self.empty(like, shape, call.own_dtype(name))
        except Exception:
            check(self, call)  # the cause may be a bad k or shape, which the library names
            raise

    def _operand(self, name: str, x: Any) -> Operand:
        return self.describe(x, element_type(name, self.dtype_name(x.dtype), x.dtype.itemsize))
