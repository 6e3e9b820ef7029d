"""The adapter for PyTorch: picks the cheapest way to run a call that PyTorch allows.

A plain call goes straight to C. One that a compiler, tracer, transform or subclass must see goes
through its operator. The rest, such as those on awkward memory, run from Python.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling
from torch.fx import Proxy

from .. import _core
from .._base.call import POSITIONS, SORTING
from .._base.direct import check
from .._base.rounding import as_floats, is_python_numbers
from .autograd import Moved, differentiated_outputs, is_differentiated, run_differentiably
from .internals import (
    increment_versions,
    is_copy_on_write,
    is_in_dual_level,
    is_jit_tracing,
    is_watched,
    untraced_item,
)
from .memory import TensorMemory
from .operators import dispatch

if TYPE_CHECKING:
    from collections.abc import Callable

    from .._base.call import Call, Options

_PLAIN = (Tensor, torch.nn.Parameter)
_KEYS_AND_INDICES = ("keys_out", "indices_out")
_LOST_GRADIENT = (
    "out cannot be differentiated, and its input requires grad: "
    "leave out `out`, or detach the input"
)


class TorchAdapter(TensorMemory):
    def shortcut(
        self,
        operation: str,
        arrays: dict[str, Any],
        options: dict[str, Any],
        outputs: tuple[str, ...],
        targets: Any,
    ) -> tuple[Tensor, ...] | None:
        if is_watched() or is_in_dual_level():
            return None
        needs_gradient, count = False, 0
        try:
            for x in arrays.values() if targets is None else (*arrays.values(), *targets):
                if x is not None:
                    if type(x) not in _PLAIN or x.is_neg() or x.is_nested or is_copy_on_write(x):
                        return None
                    needs_gradient |= x.requires_grad
                    count += 1
        except RuntimeError:  # it has no storage, as when it is sparse
            return None
        if needs_gradient and torch.is_grad_enabled():
            if targets is not None or count > 1:
                return None
            if "keys_out" in outputs:
                if operation not in SORTING:
                    return None
                # What `run_differentiably` does for whole rows of keys alone, as in a router.
                made = _core.shortcut(None, operation, arrays, options, _KEYS_AND_INDICES, None)
                if made is None:
                    return None
                values = Moved.apply((*made, options["axis"], False), arrays["keys"])
                return (values, made[1])[: len(outputs)]
        made = _core.shortcut(None, operation, arrays, options, outputs, targets)
        if made and targets:
            increment_versions([x for x in targets if x is not None])
        return made

    def record(
        self, function: Callable[..., Any], arrays: dict[str, Any], keywords: dict[str, Any]
    ) -> Any:
        """Under `torch.fx.symbolic_trace`, the proxy of a node that calls the public function."""
        proxies = [x for x in (*arrays.values(), *keywords.values()) if isinstance(x, Proxy)]
        if not proxies:
            return None
        leading = [x for name, x in arrays.items() if name not in POSITIONS]
        named = {name: x for name, x in arrays.items() if name in POSITIONS} | keywords
        leading += [named.pop("k")] if "k" in named else []
        named = {name: x for name, x in named.items() if x is not None or name == "axis"}
        return proxies[0].tracer.create_proxy("call_function", function, tuple(leading), named)

    def record_whole(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        """As `record`, from the user's own arguments, of which the first is a proxy."""
        return arguments[0].tracer.create_proxy("call_function", function, arguments, keywords)

    def trace_k(self, k: Any, inputs: dict[str, Any]) -> Any:
        """Returns k in a form that a tracer can read. `torch.jit.trace` gives a size as a tensor,
        and follows it only while it stays one, so that joins the inputs too."""
        if is_dynamo_compiling():
            k = torch.as_tensor(k) if isinstance(k, (np.ndarray, np.generic)) else k
            return k.item() if isinstance(k, Tensor) and k.numel() == 1 else k
        if isinstance(k, Tensor) and is_jit_tracing():
            inputs["k"] = k
            return untraced_item(k)
        return k

    def converts(self, x: Any, name: str) -> bool:
        if isinstance(x, Tensor):
            return False
        return isinstance(x, (torch.SymInt, torch.SymFloat)) or super().converts(x, name)

    def convert_positions(self, x: Any, name: str, like: Tensor) -> Any:
        if isinstance(x, torch.SymInt):
            return torch.full((), x, dtype=torch.int64, device=like.device)
        return super().convert_positions(x, name, like)

    def convert_queries(self, x: Any, table: Tensor, options: Options) -> tuple[Any, Any]:
        is_symbol = isinstance(x, (torch.SymInt, torch.SymFloat))
        if table.is_floating_point() and (is_symbol or is_python_numbers(x)):
            # As torch.searchsorted rounds a number. A fill would refuse one that becomes infinite.
            numbers = x if is_symbol else as_floats(x)
            if isinstance(numbers, list):
                return self.math.from_host(numbers, "float64", table).to(table.dtype), False
            wide = torch.full((), numbers, dtype=torch.float64, device=table.device)
            return wide.to(table.dtype), False
        # A trace keeps the number as it is, so that it may vary. The operator rounds it.
        if is_symbol or (is_watched() and type(x) in (int, float) and -(2**63) <= x < 2**63):
            dtype = torch.int64 if isinstance(x, (int, torch.SymInt)) else torch.float64
            return torch.full((), x, dtype=dtype, device=table.device), False
        return super().convert_queries(x, table, options)

    def accept_output(self, out: Tensor, name: str) -> Tensor:
        if is_differentiated(self.accept(out, name)):
            raise ValueError(f"{name} requires grad, and a write to it cannot be differentiated")
        return out

    def reshape(self, x: Tensor, shape: list[int]) -> Tensor:
        if hasattr(x, "device_mesh"):
            from .dtensor import replicated

            x = replicated(x)  # a DTensor cannot flatten shards of unequal sizes
        return x.reshape(shape)

    def copy_out(self, pairs: dict[str, tuple[Tensor, Tensor]]) -> None:
        for name, (target, result) in pairs.items():
            if is_differentiated(result):
                raise ValueError(_LOST_GRADIENT)
            if target.device != result.device:
                raise ValueError(
                    f"{name} is on device {target.device}, but the keys are on {result.device}"
                )
        if not is_watched() and all(type(x) in _PLAIN and not x.is_meta for x, _ in pairs.values()):
            self.check_apart({name: target for name, (target, _) in pairs.items()})
        for target, result in pairs.values():
            target.copy_(result)

    def run(self, call: Call, targets: dict[str, Tensor]) -> dict[str, Tensor]:
        if targets and any(name in targets for name in differentiated_outputs(call)):
            raise ValueError(_LOST_GRADIENT)
        tensors = [*call.inputs.values(), *targets.values()]
        if is_watched() or not all(type(x) in _PLAIN and not x.is_meta for x in tensors):
            return self._run_operator(call, targets)

        def run_here(part: Call) -> dict[str, Tensor]:
            written = {name: x for name, x in targets.items() if name in part.outputs}
            return TensorMemory.run(self, part, written)

        made = run_differentiably(call, run_here)
        increment_versions(list(targets.values()))
        return made

    def _run_operator(self, call: Call, targets: dict[str, Tensor]) -> dict[str, Tensor]:
        first = call.first_input()
        for name, x in {**call.inputs, **targets}.items():
            if x.device != first.device and name != "k":
                raise ValueError(
                    f"{name} is on device {x.device}, but the keys are on {first.device}"
                )
        for name, target in targets.items():
            call.check_shape(name, target)
        if first.is_meta and not is_dynamo_compiling():  # the library will never run it
            same = {n: x.to(first.dtype) for n, x in call.inputs.items() if n == "queries"}
            check(self, call.with_operands({**call.inputs, **same}, call.outputs))
        if not call.outputs:
            return {}
        if any(hasattr(x, "device_mesh") for x in call.inputs.values()):
            from .dtensor import run_on_shards  # whose imports take a second

            made = run_on_shards(call, dispatch)
            plain = [name for name, x in targets.items() if not hasattr(x, "device_mesh")]
            made |= {name: made[name].full_tensor() for name in plain}  # type: ignore[attr-defined]
        else:
            made = dispatch(call)
        for name, target in targets.items():
            target.copy_(made[name])
        return {**made, **targets}


adapter = TorchAdapter()
