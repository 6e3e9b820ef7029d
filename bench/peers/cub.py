"""The CUB peers of libpeers.so, as contenders.

They get the easier job where they lack ours: the device sorts carry 32-bit indices, and those and
the segments' offsets are made before the clock starts. CUB cannot sort along a strided axis, or
merge more than one pair of rows.
"""

import ctypes
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch import Tensor

from contender import Contender
from jobs.merge import MergeJob
from jobs.ragged import SegmentsJob
from jobs.sort import SortJob

_KEY_TYPES = ["f32", "bf16", "u32", "u64", "i64", "f64"]
_NOT_APPLICABLE = -1


class _Job(ctypes.Structure):
    """The struct of peers/job.h."""

    _fields_ = (
        ("key_type", ctypes.c_int32),
        ("rows", ctypes.c_int32),
        ("length", ctypes.c_int32),
        ("keys", ctypes.c_void_p),
        ("keys_out", ctypes.c_void_p),
        ("values", ctypes.c_void_p),
        ("values_out", ctypes.c_void_p),
        ("indices_out", ctypes.c_void_p),
        ("offsets", ctypes.c_void_p),
        ("workspace", ctypes.c_void_p),
        ("workspace_bytes", ctypes.c_size_t),
        ("stream", ctypes.c_void_p),
        ("count", ctypes.c_int32),
        ("second_length", ctypes.c_int32),
        ("second_keys", ctypes.c_void_p),
        ("second_values", ctypes.c_void_p),
    )


def _contender(name: str, peer: Any, job: SortJob, **fields: Tensor | int) -> Iterator[Contender]:
    """One contender, or none where the peer does not apply. `fields` are those of `_Job`."""
    length, count = job.keys.shape[-1], job.keys.numel()
    tensors = {"keys": job.keys, "keys_out": job.output(job.keys.dtype)}
    tensors |= {field: value for field, value in fields.items() if isinstance(value, Tensor)}
    arguments = _Job(
        key_type=_KEY_TYPES.index(job.workload.dtype),
        count=count,
        stream=torch.cuda.current_stream().cuda_stream,
        **{"rows": count // length, "length": length}
        | fields
        | {field: tensor.data_ptr() for field, tensor in tensors.items()},
    )

    def run() -> int:
        status: int = peer(ctypes.byref(arguments))
        if status not in (0, _NOT_APPLICABLE):
            raise RuntimeError(f"{name} failed on {job.workload.id} with CUDA error {status}")
        return status

    def is_right(_: int) -> bool:  # also keeps `tensors` alive
        indices = tensors.get("values_out", tensors.get("indices_out"))
        return job.is_right(tensors["keys_out"], indices)

    if run() == _NOT_APPLICABLE:
        return
    size = max(1, arguments.workspace_bytes)
    tensors["workspace"] = torch.empty(size, dtype=torch.uint8, device=job.keys.device)
    arguments.workspace = tensors["workspace"].data_ptr()
    yield Contender(name, run, is_right)


def _pairs(job: SortJob) -> dict[str, Tensor]:
    if job.workload.output == "keys":
        return {}
    return {"values": job.positions(), "values_out": job.output(torch.int32)}


def _segments(peers: ctypes.CDLL, job: SortJob, offsets: Tensor) -> Iterator[Contender]:
    name, peer = "CUB DeviceSegmentedSort", peers.device_segmented_sort
    return _contender(name, peer, job, offsets=offsets, rows=len(offsets) - 1, **_pairs(job))


def _rows(peers: ctypes.CDLL, job: SortJob) -> Iterator[Contender]:
    count, length, output = job.keys.numel(), job.keys.shape[-1], job.workload.output
    offsets = torch.arange(0, count + 1, length, dtype=torch.int32, device=job.keys.device)
    yield from _segments(peers, job, offsets)
    if output == "keys+u32":
        return
    for name, peer in (("Radix", peers.block_radix_sort), ("Merge", peers.block_merge_sort)):
        indices = {} if output == "keys" else {"indices_out": job.output(torch.int64)}
        yield from _contender(f"CUB Block{name}Sort", peer, job, **indices)


def _merge(peers: ctypes.CDLL, job: MergeJob) -> Iterator[Contender]:
    a, b = job.split(job.keys)
    fields: dict[str, Tensor | int] = {"keys": a, "length": len(a), **_pairs(job)}
    fields |= {"second_keys": b, "second_length": len(b)}
    if "values" in fields:
        fields["values"], fields["second_values"] = job.split(job.positions())
    return _contender("CUB DeviceMerge", peers.device_merge, job, **fields)


def contenders(peers: ctypes.CDLL, job: SortJob) -> Iterable[Contender]:
    workload, keys = job.workload, job.keys
    if workload.axis not in (-1, keys.ndim - 1) or workload.dtype not in _KEY_TYPES:
        return []
    if isinstance(job, SegmentsJob):
        return _segments(peers, job, job.offsets)
    if isinstance(job, MergeJob):
        return _merge(peers, job) if keys.ndim == 1 else []
    if keys.numel() == keys.shape[-1]:
        return _contender("CUB DeviceRadixSort", peers.device_radix_sort, job, **_pairs(job))
    return _rows(peers, job)
