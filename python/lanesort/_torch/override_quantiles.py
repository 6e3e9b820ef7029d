"""The override's kernels for quantile and nanquantile, which select where PyTorch would sort.

The ranks and the interpolation are PyTorch's own arithmetic, so that the results are its too. It
builds these operators from others, and so has no derivative for them. These kernels therefore stand
in at the autograd keys as well, and are made of differentiable calls.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from .._ranks import quantile
from .._selections import kth
from . import internals
from .override_failures import attempt

if TYPE_CHECKING:
    from collections.abc import Callable

OPERATORS = ("quantile", "quantile.scalar", "nanquantile", "nanquantile.scalar")

# With fewer keys, or more quantiles, PyTorch's own steps around our sort are as fast.
_LEAST_KEYS = {"cpu": 1 << 14, "cuda": 1 << 24}
_LEAST_LENGTH_PER_QUANTILE = 48
_MOST_QUANTILES = 8

_ROUNDINGS: dict[str, tuple[Callable[[Tensor], Tensor], ...]] = {
    "linear": (torch.floor, torch.ceil),
    "midpoint": (torch.floor, torch.ceil),
    "lower": (torch.floor,),
    "higher": (torch.ceil,),
    "nearest": (torch.round,),
}


@functools.cache
def _has_wide_ranks() -> bool:
    """Whether PyTorch finds the ranks of float32 keys in float64, as 2.16 does and 2.11 does not.
    Only there is 3 x float32(1 / 3) over 1."""
    keys = torch.arange(4, dtype=torch.float32, device="cpu")
    return bool(keys.quantile(1 / 3, interpolation="higher") == 2)


def _is_plain(x: Tensor) -> bool:
    return type(x) in (Tensor, torch.nn.Parameter) and x.layout == torch.strided and not x.is_nested


def _is_served(x: Tensor, q: Tensor | float, dim: int | None) -> bool:
    """False for every call that PyTorch refuses, too."""
    if not _is_plain(x) or internals.is_watched():
        return False
    if x.dtype not in (torch.float32, torch.float64) or x.numel() < _LEAST_KEYS[x.device.type]:
        return False
    if dim is not None and not -x.ndim <= dim < x.ndim:
        return False
    length = x.numel() if dim is None else x.shape[dim]
    count = q.numel() if isinstance(q, Tensor) else 1
    if not 0 < count <= min(_MOST_QUANTILES, length // _LEAST_LENGTH_PER_QUANTILE):
        return False
    if length > 2**24 and not _has_wide_ranks():
        return False
    if not isinstance(q, Tensor):
        return 0 <= q <= 1
    if not _is_plain(q) or (q.dtype, q.device) != (x.dtype, x.device):
        return False
    return q.ndim <= 1 and (q.is_cuda or all(0 <= each <= 1 for each in q.view(-1).tolist()))


def _of_rows(rows: Tensor, q: Tensor, interpolation: str, skips_nan: bool) -> Tensor | None:
    """The quantiles along the last axis, unless the library fails. A `q` of rank 0 may be on the
    CPU."""
    last: Any = rows.shape[-1] - 1
    if skips_nan:
        last = (last - rows.isnan().sum(-1, keepdim=True)).clamp_(min=0)
    wide = torch.float64 if _has_wide_ranks() else rows.dtype
    ranks = q.to(wide) * last
    whole = [torch.atleast_1d(each(ranks.detach())) for each in _ROUNDINGS[interpolation]]
    picks, threads = torch.cat(whole, -1), torch.get_num_threads()
    if skips_nan:
        positions, count = picks.long(), picks.shape[-1]
        if positions.numel() == 1:  # kth would read it on the host, and drop the axis
            positions = positions.expand(*picks.shape[:-1], 2)
        items = attempt(
            lambda: kth(rows, positions, threads=threads).values[..., :count], rows.device
        )
    else:  # as kth, but a NaN spoils its row
        fractions = picks.double() / last
        wanted = fractions if fractions.is_cuda else fractions.tolist()
        items = attempt(
            lambda: quantile(rows, wanted, method="nearest", threads=threads).movedim(0, -1),
            rows.device,
        )
    if items is None:
        return None
    if len(whole) == 1:
        return items.contiguous()
    weights = (ranks - whole[0]).to(rows.dtype)
    if interpolation == "midpoint":
        weights = torch.full_like(weights, 0.5)
    below, above = (each.contiguous() for each in items.chunk(2, -1))
    return below.lerp(above, weights if weights.device == rows.device else weights.item())


def kernel_for(name: str, original: Any) -> Callable[..., Any]:
    skips_nan = name.startswith("nan")

    def kernel(
        keyset: Any,
        x: Tensor,
        q: Tensor | float,
        dim: int | None = None,
        keepdim: bool = False,
        interpolation: str = "linear",
    ) -> Any:
        found = None
        if _is_served(x, q, dim) and interpolation in _ROUNDINGS:
            rows = x.flatten() if dim is None else x.movedim(dim, -1)
            at = q if isinstance(q, Tensor) else torch.scalar_tensor(q, dtype=x.dtype, device="cpu")
            found = _of_rows(rows, at, interpolation, skips_nan)
        if found is None:
            return original.call_boxed(keyset, x, q, dim, keepdim, interpolation=interpolation)
        found = found.movedim(-1, 0)
        if keepdim and dim is not None:
            found = found.unsqueeze(1 + dim % x.ndim)
        elif keepdim:
            found = found.view(-1, *[1] * x.ndim)
        return internals.as_no_view(found if at.ndim else found[0])

    return internals.hidden_from_dynamo(kernel)
