"""Each operation as an operator, `torch.ops.lanesort.*`, for PyTorch's tracers and transforms.

A schema is a `Call` spelled out. Saved programs hold it, so it may only gain
arguments at its end, with defaults. Derivatives are taken at the dispatcher's autograd key, the
only place where a tensor under `vmap` or `torch.compile` shows that it needs one.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from .. import _core
from .._base.call import OPERATIONS, SORTING, TABLES, Call, Options
from .._types import RESULTS
from . import internals
from .autograd import run_differentiably
from .memory import TensorMemory

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

# PyTorch 2.7 can promise only their order, which is all that an output takes from them.
_KEEPS_STRIDES = getattr(torch.Tag, "needs_exact_strides", torch.Tag.needs_fixed_stride_order)
_SCHEMA = (
    "(Tensor[] inputs, str names, str outputs, int axis, SymInt k, bool descending, str nan, "
    "str side, bool sorted, bool relative_indices, int[]? bits, str index_dtype, str algorithm, "
    "int? threads, bool keeps_axis_order=False{}) -> Tensor[]"
)
# The options after `threads`, with their defaults. Operators of `SORTING` do without them.
_LATER_OPTIONS = (
    ", SymInt[]? ranks=None, float[]? q=None, float p=1., float fill=0., str method='linear', "
    "bool skip_nan=False, bool pads_tail=True, int[]? terms=None"
)
_EARLIER = Options._fields.index("ranks")


def arguments_of(call: Call, keeps_axis_order: bool = True) -> tuple[Any, ...]:
    names = " ".join(call.inputs), " ".join(call.outputs)
    options = tuple(call.options)
    later = () if call.operation in SORTING else options[_EARLIER:]
    return list(call.inputs.values()), *names, *options[:_EARLIER], keeps_axis_order, *later


def dispatch(call: Call, keeps_axis_order: bool = True) -> dict[str, Tensor]:
    """Runs a call through its operator. A sort's outputs have the axis order of its input, as those
    of an eager call do, or else are contiguous."""
    operator = getattr(torch.ops.lanesort, call.operation).default
    return dict(zip(call.outputs, operator(*arguments_of(call, keeps_axis_order)), strict=True))


class _ContiguousMemory(TensorMemory):
    def empty(self, like: Tensor, shape: Sequence[int] | None, dtype: str | None) -> Tensor:
        return super().empty(like, like.shape if shape is None else shape, dtype)


_memories = {False: _ContiguousMemory(), True: TensorMemory()}


def _with_k(call: Call) -> Call:
    """A trace by `torch.jit` passes k as one more input."""
    if "k" not in call.inputs:
        return call
    inputs = {name: x for name, x in call.inputs.items() if name != "k"}
    return call.with_operands(inputs, call.outputs).with_options(k=call.inputs["k"].item())


def _run(call: Call, keeps_axis_order: bool) -> dict[str, Tensor]:
    call, memory = _with_k(call), _memories[keeps_axis_order]
    if keeps_axis_order and not any(map(internals.is_copy_on_write, call.inputs.values())):
        options = call.options._asdict()
        made = _core.shortcut(None, call.operation, call.inputs, options, call.outputs, None)
        if made is not None:
            return dict(zip(call.outputs, made, strict=True))
    return memory.run(call, {})


def _run_fake(call: Call, keeps_axis_order: bool) -> dict[str, Tensor]:
    call, memory = _with_k(call), _memories[keeps_axis_order]
    return {name: memory.new_output(call, name) for name in call.outputs}


def _run_with_autograd(call: Call, keeps_axis_order: bool) -> dict[str, Tensor]:
    def run(part: Call) -> dict[str, Tensor]:
        with internals.below_autograd():
            return dispatch(part, keeps_axis_order)

    return run_differentiably(call, run)


def _stack(parts: list[Tensor]) -> Tensor:
    if not parts[0].is_floating_point() or parts[0].element_size() > 2:
        return torch.stack(parts)
    whole = parts[0].new_empty((len(parts), *parts[0].shape))
    for i, part in enumerate(parts):  # autocast refuses to stack narrow floats that are not its own
        whole[i] = part
    return whole


def _run_batch(
    call: Call, keeps_axis_order: bool, axes: dict[str, int | None], size: int
) -> dict[str, Tensor]:
    """The outputs of a call whose inputs have a batch at `axes`, with it as their first axis."""
    inputs = {
        name: x.expand(size, *x.shape) if (axis := axes[name]) is None else x.movedim(axis, 0)
        for name, x in call.inputs.items()
    }
    if "offsets" in inputs or call.operation in TABLES:  # each member of the batch is a call
        members = [{name: x[i] for name, x in inputs.items()} for i in range(size)]
        members = members or [{name: x.new_zeros(x.shape[1:]) for name, x in inputs.items()}]
        made = [dispatch(call.with_operands(member, call.outputs)) for member in members]
        return {name: _stack([each[name] for each in made])[:size] for name in call.outputs}
    for name in inputs.keys() & {"ranks", "q"}:
        if (given := inputs[name]).ndim == 2:  # all the rows of a member share them
            shape, axis = list(inputs["keys"].shape), call.options.axis
            shape[axis] = given.shape[1]
            shared = given.reshape(size, *[1] * (len(shape) - 2), shape[axis])
            inputs[name] = shared.movedim(-1, axis).expand(shape)
    if call.operation == "searchsorted" and inputs["table"].ndim == 2:
        queries = inputs["queries"]
        inputs["queries"] = queries.unsqueeze(-1).flatten(1)
        places = dispatch(call.with_operands(inputs, call.outputs))["indices_out"]
        return {"indices_out": places.reshape(queries.shape)}
    return dispatch(call.with_operands(inputs, call.outputs), keeps_axis_order)


def _parse(
    operation: str, inputs: list[Tensor], names: str, outputs: str, *rest: Any
) -> tuple[Call, bool]:
    """The call and `keeps_axis_order`, which the dispatcher leaves out if it is the default."""
    # The dispatcher makes lists of tuples.
    fields: list[Any] = [tuple(x) if isinstance(x, list) else x for x in rest]
    options = Options(*fields[:_EARLIER], *fields[_EARLIER + 1 :])
    named = dict(zip(names.split(), inputs, strict=True))
    return Call(operation, named, tuple(outputs.split()), options), any(rest[_EARLIER:][:1])


def _kernel(run: Callable[[Call, bool], dict[str, Tensor]], operation: str) -> Callable[..., Any]:
    def kernel(*arguments: Any) -> list[Tensor]:
        call, keeps_axis_order = _parse(operation, *arguments)
        made = run(call, keeps_axis_order)
        return [made[name] for name in call.outputs]

    return internals.hidden_from_dynamo(kernel)


def _batch_rule(operation: str, batch: Any, axes: tuple[Any, ...], *arguments: Any) -> Any:
    call, keeps_axis_order = _parse(operation, *arguments)
    named_axes = dict(zip(call.inputs, axes[0], strict=True))
    made = _run_batch(call, keeps_axis_order, named_axes, batch.batch_size)
    return [made[name] for name in call.outputs], [0] * len(call.outputs)


def _register(library: torch.library.Library, operation: str) -> None:
    name = f"lanesort::{operation}"
    tags = torch.Tag.pt2_compliant_tag, _KEEPS_STRIDES
    later = "" if operation in SORTING else _LATER_OPTIONS
    library.define(operation + _SCHEMA.format(later), tags=tags)
    library.impl(operation, _kernel(_run, operation), "CPU")
    library.impl(operation, _kernel(_run, operation), "CUDA")
    library.impl(operation, _kernel(_run_with_autograd, operation), "Autograd")
    torch.library.register_fake(name, _kernel(_run_fake, operation), lib=library)
    torch.library.register_vmap(name, functools.partial(_batch_rule, operation), lib=library)


_library = torch.library.Library("lanesort", "DEF")
for _operation in OPERATIONS:
    _register(_library, _operation)
for _result in RESULTS:
    internals.make_savable(_result)
