"""The adapter for PyTorch: picks the cheapest way to run a call that PyTorch allows.

A plain call goes straight to C. One that a compiler, tracer, transform or subclass must see goes
through its operator. The rest, such as those on awkward memory, run from Python.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch._C import (
    _are_functorch_transforms_active,
    _is_tracing,
    _len_torch_dispatch_stack,
    _len_torch_function_stack,
)
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from .. import _core
from .._base.direct import check
from .._base.elements import unfit_queries
from .autograd import differentiated_outputs, is_differentiated, run_differentiably
from .memory import TensorMemory
from .operators import dispatch

if TYPE_CHECKING:
    from .._base.call import Call


def _is_watched() -> bool:
    """Whether something is at work that would not see the library write to memory."""
    if is_dynamo_compiling() or _is_tracing() or _are_functorch_transforms_active():
        return True
    if _len_torch_dispatch_stack():
        return True
    # A tracer may have only a function mode, but so has torch.set_default_device.
    return _len_torch_function_stack() > 0 and torch._C._dispatch_tls_is_dispatch_key_included(
        torch._C.DispatchKey.PreDispatch
    )


def _has_memory(x: Tensor) -> bool:
    return type(x) in (Tensor, torch.nn.Parameter) and not x.is_meta


class TorchAdapter(TensorMemory):
    def shortcut(
        self,
        operation: str,
        arrays: dict[str, Any],
        options: dict[str, Any],
        outputs: tuple[str, ...],
        targets: Any,
    ) -> tuple[Tensor, ...] | None:
        if _is_watched() or forward_ad._current_level >= 0:
            return None
        needs_gradient = False
        for x in arrays.values() if targets is None else (*arrays.values(), *targets):
            if x is not None:
                if type(x) is not Tensor or x.is_neg():
                    return None
                needs_gradient |= x.requires_grad
        if needs_gradient and torch.is_grad_enabled():
            is_simple = targets is None and sum(x is not None for x in arrays.values()) == 1
            return (
                self._shortcut_with_gradient(operation, arrays, options, outputs)
                if is_simple
                else None
            )
        made = _core.shortcut(self.framework, operation, arrays, options, outputs, targets)
        if made and targets:
            torch._C._increment_version([x for x in targets if x is not None])
        return made

    def _shortcut_with_gradient(
        self,
        operation: str,
        arrays: dict[str, Any],
        options: dict[str, Any],
        outputs: tuple[str, ...],
    ) -> tuple[Tensor, ...] | None:
        """What `run_differentiably` does for whole rows of keys alone, as in a model's router."""
        if operation not in ("sort", "top_k"):
            return None
        made = _core.shortcut(self.framework, operation, arrays, options, ("indices_out",), None)
        if made is None or "keys_out" not in outputs:
            return made
        values = torch.gather(arrays["keys"], options["axis"], made[0].long())
        return (values, *made)[: len(outputs)]

    def constant(self, data: Any, like: Tensor) -> Any:
        """Takes only a number, which a float dtype rounds, as in `torch.searchsorted`."""
        if not isinstance(data, int | float):
            return data
        if like.is_floating_point() or like.is_complex():
            try:
                number = float(data)
            except OverflowError:
                raise unfit_queries(self.dtype_name(like.dtype)) from None
            # new_full would refuse a number that rounds to an infinity.
            return like.new_full((), number, dtype=torch.float64).to(like.dtype)
        limits = None if like.dtype == torch.bool else torch.iinfo(like.dtype)
        least, most = (limits.min, limits.max) if limits else (0, 1)
        if not least <= data <= most or data != int(data):
            raise unfit_queries(self.dtype_name(like.dtype))
        return like.new_full((), int(data))

    def accept_output(self, out: Tensor, name: str) -> Tensor:
        if is_differentiated(self.accept(out, name)):
            raise ValueError(f"{name} requires grad, and a write to it cannot be differentiated")
        return out

    def run(self, call: Call, targets: dict[str, Tensor]) -> dict[str, Tensor]:
        if targets and any(name in targets for name in differentiated_outputs(call)):
            raise ValueError(
                "out cannot be differentiated, and its input requires grad: "
                "leave out `out`, or detach the input"
            )
        if _is_watched() or not all(map(_has_memory, [*call.inputs.values(), *targets.values()])):
            return self._run_operator(call, targets)

        def run_here(part: Call) -> dict[str, Tensor]:
            written = {name: x for name, x in targets.items() if name in part.outputs}
            return TensorMemory.run(self, part, written)

        made = run_differentiably(call, run_here)
        torch.autograd.graph.increment_version(list(targets.values()))
        return made

    def _run_operator(self, call: Call, targets: dict[str, Tensor]) -> dict[str, Tensor]:
        first = call.first_input()
        for name, x in (call.inputs | targets).items():
            if x.device != first.device:
                raise ValueError(
                    f"{name} is on device {x.device}, but the keys are on {first.device}"
                )
        for name, target in targets.items():
            call.check_shape(name, target)
        if first.is_meta and not is_dynamo_compiling():
            check(self, call)  # the library will never run it
        made = dispatch(call) if call.outputs else {}
        for name, target in targets.items():
            target.copy_(made[name])
        return made


adapter = TorchAdapter()
