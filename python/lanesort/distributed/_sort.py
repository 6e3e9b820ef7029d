"""The sort across ranks: sort each shard, agree, share samples, exchange, and sort what came."""

from __future__ import annotations

from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from .._sorts import argsort, sort, sort_by_key, sort_with_indices
from .._torch.elementwise import as_words
from ._ranks import Ranks
from ._routes import find_routes, sample_stride


def globalize(indices: Tensor, sizes: list[int], me: int) -> None:
    """Turns positions in this rank's shard into positions in the whole."""
    if indices.dtype is torch.int32 and sum(sizes) > 2**31:
        raise ValueError(f"int32 indices cannot count the shards' {sum(sizes)} items")
    indices += sum(sizes[:me])


def _sorted_owners(
    samples: Tensor, counts: list[int], alone: bool, order: dict[str, Any]
) -> Tensor:
    owners = torch.arange(len(counts), dtype=torch.int32).repeat_interleave(torch.tensor(counts))
    owners = owners.to(samples.device)
    if not alone:
        return sort_by_key(samples, owners, **order).values
    # Keys alone tie only where their bits do, an order that no call with values has. So sort the
    # samples alone, and find where each went by its bits.
    places = argsort(as_words(sort(samples, **order)))
    owners[places] = sort_by_key(as_words(samples), owners).values
    return owners


def sort_shards(
    name: str,
    group: dist.ProcessGroup | None,
    keys: Tensor,
    payload: Any,
    order: dict[str, Any],
) -> list[Tensor]:
    """Runs the public sort `name`, and returns this rank's keys and then its indices or values.

    `payload` is the values or the index dtype, and `order` holds the options of every local sort.
    """
    ranks = Ranks(group, keys)
    with ranks.sharing_errors():
        label = "keys" if name == "sort_by_key" else "x"
        ranks.check(keys, label)
        if keys.ndim != 1:
            raise ValueError(f"{label} must have one axis, and has the shape {tuple(keys.shape)}")
        if name == "sort":
            columns = [sort(keys, **order)]
        elif name == "sort_by_key":
            ranks.check(payload, "values")
            columns = list(sort_by_key(keys, payload, **order))
        else:
            columns = list(sort_with_indices(keys, index_dtype=payload, **order))
        call = (
            f"{name}({', '.join(str(x.dtype) for x in columns)} on {keys.device.type}, "
            f"descending={bool(order['descending'])}, nan={order['nan']!r})"
        )
    sizes = ranks.agree(call, len(keys))
    if name in ("argsort", "sort_with_indices"):
        globalize(columns[1], sizes, ranks.me)

    stride = sample_stride(sizes)
    counts = [size // stride for size in sizes]
    (samples,) = ranks.concatenate([as_words(columns[0])[stride - 1 :: stride]], counts)
    owners = _sorted_owners(samples.view(keys.dtype), counts, name == "sort", order)
    routes = find_routes(owners.cpu().numpy(), sizes, stride, ranks.me)

    for i in range(len(columns)):  # each one that is sent is freed before the next
        columns[i] = ranks.exchange(columns[i], routes.sent, routes.received)
    if name == "sort":
        sort(columns[0], out=columns[0], **order)
    else:
        sort_by_key(columns[0], columns[1], out=(columns[0], columns[1]), **order)
    return [x[routes.kept].clone() for x in columns]
