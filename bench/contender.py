"""What the jobs share: the calls that compete, and the arrays that those calls write."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

JUNK_BYTE = 0xA5


@dataclass(frozen=True)
class Contender:
    run: Callable[[], Any]
    is_right: Callable[[Any], bool]  # takes what `run` returned
    reset: Callable[[], object] = lambda: None  # restores, off the clock, what `run` overwrites
    scope: Callable[[], AbstractContextManager[object]] = nullcontext  # entered off the clock
    own_stream: bool = False  # whether `run` works on another stream than PyTorch's, and waits


# By name, what makes a library's contenders: one for each of its settings that applies. The best
# of their times is the library's.
Entries = dict[str, Callable[[], Iterable[Contender]]]


def junk(shape: Sequence[int], dtype: torch.dtype, device: torch.device) -> Tensor:
    """An output that is filled, since the allocator may hand back a block holding the answer."""
    out = torch.empty(shape, dtype=dtype, device=device)
    out.view(-1).view(torch.uint8).fill_(JUNK_BYTE)
    return out
