"""Each operation as an operator, `torch.ops.lanesort.*`, for PyTorch's tracers and transforms.

All have one schema, which is a `Call` spelled out. Derivatives are taken at the dispatcher's
autograd key, the only place where a tensor under `vmap` or `torch.compile` shows that it needs one.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch._C._dynamo import eval_frame

from .. import _core
from .._base.call import Call, Options
from .autograd import run_differentiably
from .memory import TensorMemory

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_SCHEMA = (
    "(Tensor[] inputs, str names, str outputs, int axis, SymInt k, bool descending, str nan, "
    "str side, bool sorted, bool relative_indices, int[]? bits, str index_dtype, str algorithm, "
    "int? threads) -> Tensor[]"
)


def hidden_from_dynamo(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """Code that torch.compile leaves eager still offers it each Python frame, a kernel's too. The
    public `torch.compiler.disable` would import the compiler, which takes seconds."""
    skip = eval_frame._FrameAction.SKIP
    eval_frame.set_code_exec_strategy(kernel.__code__, eval_frame._FrameExecStrategy(skip, skip))
    return kernel


def arguments_of(call: Call) -> tuple[Any, ...]:
    return list(call.inputs.values()), " ".join(call.inputs), " ".join(call.outputs), *call.options


def dispatch(call: Call) -> dict[str, Tensor]:
    """Runs a call through its operator."""
    results = getattr(torch.ops.lanesort, call.operation).default(*arguments_of(call))
    return dict(zip(call.outputs, results, strict=True))


class _ContiguousMemory(TensorMemory):
    """A compiler must know an output's strides ahead, whatever layout it gives the input."""

    def empty(self, like: Tensor, shape: Sequence[int] | None, dtype: str | None) -> Tensor:
        return super().empty(like, like.shape if shape is None else shape, dtype)


_memory = _ContiguousMemory()


def _run(call: Call) -> dict[str, Tensor]:
    made = _core.shortcut(
        _memory.framework, call.operation, call.inputs, call.options._asdict(), call.outputs, None
    )
    return _memory.run(call, {}) if made is None else dict(zip(call.outputs, made, strict=True))


def _run_fake(call: Call) -> dict[str, Tensor]:
    return {name: _memory.new_output(call, name) for name in call.outputs}


def _dispatch_below_autograd(call: Call) -> dict[str, Tensor]:
    with torch._C._AutoDispatchBelowAutograd():
        return dispatch(call)


def _run_with_autograd(call: Call) -> dict[str, Tensor]:
    return run_differentiably(call, _dispatch_below_autograd)


def _run_batch(call: Call, axes: dict[str, int | None], size: int) -> dict[str, Tensor]:
    """The outputs of a call whose inputs have a batch at `axes`, with it as their first axis."""
    inputs = {
        name: x.expand(size, *x.shape) if (axis := axes[name]) is None else x.movedim(axis, 0)
        for name, x in call.inputs.items()
    }
    if "offsets" in inputs:  # these part one row, so each member of the batch is a call
        members = [{name: x[i] for name, x in inputs.items()} for i in range(size)]
        members = members or [{name: x.new_zeros(x.shape[1:]) for name, x in inputs.items()}]
        made = [dispatch(call.with_operands(member, call.outputs)) for member in members]
        return {name: torch.stack([each[name] for each in made])[:size] for name in call.outputs}
    if call.operation == "searchsorted" and inputs["table"].ndim == 2:
        queries = inputs["queries"]
        inputs["queries"] = queries.unsqueeze(-1).flatten(1)
        places = dispatch(call.with_operands(inputs, call.outputs))["indices_out"]
        return {"indices_out": places.reshape(queries.shape)}
    return dispatch(call.with_operands(inputs, call.outputs))


def _call_of(operation: str, inputs: list[Tensor], names: str, outputs: str, *fields: Any) -> Call:
    options = Options(*fields)
    if options.bits is not None:  # the dispatcher makes it a list
        options = options._replace(bits=(options.bits[0], options.bits[1]))
    return Call(
        operation, dict(zip(names.split(), inputs, strict=True)), tuple(outputs.split()), options
    )


def _kernel(run: Callable[[Call], dict[str, Tensor]], operation: str) -> Callable[..., Any]:
    def kernel(*arguments: Any) -> list[Tensor]:
        call = _call_of(operation, *arguments)
        made = run(call)
        return [made[name] for name in call.outputs]

    return hidden_from_dynamo(kernel)


def _batch_rule(operation: str, batch: Any, axes: tuple[Any, ...], *arguments: Any) -> Any:
    call = _call_of(operation, *arguments)
    made = _run_batch(call, dict(zip(call.inputs, axes[0], strict=True)), batch.batch_size)
    return [made[name] for name in call.outputs], [0] * len(call.outputs)


def _register(library: torch.library.Library, operation: str) -> None:
    name = f"lanesort::{operation}"
    library.define(operation + _SCHEMA, tags=(torch.Tag.pt2_compliant_tag,))
    library.impl(operation, _kernel(_run, operation), "CPU")
    library.impl(operation, _kernel(_run, operation), "CUDA")
    library.impl(operation, _kernel(_run_with_autograd, operation), "Autograd")
    torch.library.register_fake(name, _kernel(_run_fake, operation), lib=library)
    torch.library.register_vmap(name, functools.partial(_batch_rule, operation), lib=library)


_library = torch.library.Library("lanesort", "DEF")
for _operation in ("sort", "top_k", "kth", "merge", "searchsorted"):
    _register(_library, _operation)
