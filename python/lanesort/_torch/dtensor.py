"""Runs a call on DTensors. Each rank does its own rows, and any other axis is gathered first."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from torch import Tensor, contiguous_format
from torch.distributed.tensor import DTensor, Replicate, Shard

from .._base.call import TABLES

if TYPE_CHECKING:
    from collections.abc import Callable

    from .._base.call import Call


def on_mesh(x: Tensor, mesh: Any) -> DTensor:
    """A plain tensor is taken to be the same on every rank."""
    return x if isinstance(x, DTensor) else DTensor.from_local(x, mesh, [Replicate()] * mesh.ndim)


def replicated(x: Any) -> Any:
    """Gathering uneven shards can leave gaps, over which PyTorch 2.11 cannot reshape."""
    whole = x.redistribute(placements=[Replicate()] * x.device_mesh.ndim)
    return whole.clone(memory_format=contiguous_format)


def run_on_shards(call: Call, run: Callable[[Call], dict[str, Tensor]]) -> dict[str, Tensor]:
    mesh = next(x.device_mesh for x in call.inputs.values() if isinstance(x, DTensor))
    inputs = {name: on_mesh(x, mesh) for name, x in call.inputs.items()}
    # The result is sharded as the leader is, on each axis that only numbers the rows.
    has_one_table = "table" in inputs and inputs["table"].ndim == 1
    leader = inputs["queries" if has_one_table else next(iter(inputs))]
    axis = leader.ndim if has_one_table else leader.ndim + call.options.axis
    kept = [p.dim if type(p) is Shard and p.dim != axis else None for p in leader.placements]
    if call.operation in TABLES:
        kept = [None] * mesh.ndim
    drops_axis = call.operation in ("kth", "quantile") and call.picks() is None

    def placements(name: str) -> list[Any]:
        is_shared = name in ("ranks", "q") and inputs[name].ndim == 1
        if is_shared or (has_one_table and name in ("table", "sorter")):
            return [Replicate()] * mesh.ndim
        lacks_axis = name in ("starts", "lengths") or (drops_axis and name != "keys")
        return [
            Replicate() if dim is None else Shard(dim - int(lacks_axis and dim > axis))
            for dim in kept
        ]

    shards = {name: x.redistribute(mesh, placements(name)).to_local() for name, x in inputs.items()}
    made: dict[str, Tensor] = {}
    for name, shard in run(call.with_operands(shards, call.outputs)).items():
        shape = tuple(call.shape(name))
        strides = tuple([math.prod(shape[i + 1 :]) for i in range(len(shape))])
        made[name] = DTensor.from_local(
            shard.contiguous(),
            mesh,
            placements(name),
            shape=shape,  # type: ignore[arg-type]
            stride=strides,
        )
    return made
