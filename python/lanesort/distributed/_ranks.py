"""All communication: the ranks' agreement on a call, and collectives that carry any dtype.

Tensors travel as bytes, since no backend takes every dtype.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Sequence

import torch
import torch.distributed as dist
from torch import Tensor

from .._torch.elementwise import WORDS

_NOTE_BYTES = 1024
_ERRORS = {error.__name__: error for error in (TypeError, ValueError, MemoryError, RuntimeError)}


def _as_bytes(x: Tensor) -> Tensor:
    # A contiguous tensor of one item or none may have any stride, which view() refuses.
    return x.contiguous().as_strided([x.numel()], [1]).view(torch.uint8)


class Ranks:
    """A process group, for the length of one call. Each method that communicates is one round."""

    def __init__(self, group: dist.ProcessGroup | None, x: object) -> None:
        self.group = group
        self.me: int = dist.get_rank(group)
        if self.me < 0:
            raise ValueError("this process is not a member of the group")
        self.count: int = dist.get_world_size(group)
        self.backends = dist.get_backend_config(group)  # such as "cpu:gloo,cuda:nccl"
        # Notes must travel even when x is at fault.
        gpu = x.device if isinstance(x, Tensor) and x.is_cuda else torch.device("cuda")
        self.note_device = torch.device("cpu") if "cpu:" in self.backends else gpu

    def check(self, x: object, name: str) -> None:
        """Refuses what a call on one process would take, but the group cannot."""
        if not isinstance(x, Tensor):
            raise TypeError(f"{name} must be a torch.Tensor, not {type(x).__name__}")
        if f"{x.device.type}:" not in self.backends:
            raise ValueError(f"{name} is on {x.device}, and the group has only {self.backends}")
        if x.requires_grad and torch.is_grad_enabled():
            raise ValueError(f"{name} requires grad, and a distributed call has no gradient")

    def _swap_notes(self, head: object, body: object) -> list[list[str]]:
        text = f"{head}\n{body}".encode(errors="replace")[:_NOTE_BYTES].ljust(_NOTE_BYTES)
        note = torch.frombuffer(bytearray(text), dtype=torch.uint8).to(self.note_device)
        notes = self._all_gather(note).cpu().numpy()
        return [row.tobytes().decode(errors="replace").rstrip().split("\n", 1) for row in notes]

    @contextlib.contextmanager
    def sharing_errors(self) -> Iterator[None]:
        """Wraps the work before `agree`. An error in it meets the others' `agree`, which raises."""
        try:
            yield
        except Exception as error:
            kinds = (name for name, kind in _ERRORS.items() if isinstance(error, kind))
            self._swap_notes(next(kinds, "RuntimeError"), str(error).strip() or repr(error))
            raise

    def agree(self, call: str, size: int) -> list[int]:
        """Returns each rank's `size`, if none has failed and all describe their call alike."""
        notes = self._swap_notes(size, call)
        for rank, (head, body) in enumerate(notes):
            if head in _ERRORS:
                raise _ERRORS[head](f"on rank {rank}: {body}")
        for rank, (_, body) in enumerate(notes):
            if body != notes[0][1]:
                raise ValueError(f"rank 0 calls {notes[0][1]}, but rank {rank} calls {body}")
        return [int(head) for head, _ in notes]

    def _all_gather(self, message: Tensor) -> Tensor:
        messages = message.new_empty(self.count, len(message))
        dist.all_gather(list(messages), message, group=self.group)
        return messages

    def concatenate(self, tensors: Sequence[Tensor], sizes: list[int]) -> list[Tensor]:
        """Joins tensors of one shape with those of all ranks, whose last axes have `sizes`."""
        outer = tensors[0].shape[:-1]
        rows = math.prod(outer)
        # Each tensor has room for the longest shard, rounded up so that the next is aligned.
        rooms = [rows * max(sizes) * x.element_size() // 8 * 8 + 8 for x in tensors]
        message = tensors[0].new_empty(sum(rooms), dtype=torch.uint8)
        for x, room in zip(tensors, message.split(rooms), strict=True):
            room[: x.nbytes] = _as_bytes(x)

        joined = []
        for x, room in zip(tensors, self._all_gather(message).split(rooms, 1), strict=True):
            shards = zip(room.view(WORDS[x.element_size()]), sizes, strict=True)
            pieces = [words[: rows * size].view(*outer, size) for words, size in shards]
            joined.append(torch.cat(pieces, -1).view(x.dtype))
        return joined

    def exchange(self, x: Tensor, sent: list[range], received: list[range]) -> Tensor:
        """Sends each rank its range of `x`, and returns those received, in order of rank."""
        width, source = x.element_size(), _as_bytes(x)
        message = torch.cat([source[span.start * width : span.stop * width] for span in sent])
        result = x.new_empty(sum(map(len, received)))
        coming, going = ([len(span) * width for span in spans] for spans in (received, sent))
        dist.all_to_all_single(_as_bytes(result), message, coming, going, group=self.group)
        return result
