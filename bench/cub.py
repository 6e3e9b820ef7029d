"""The CUB peers of libpeers.so, as contenders.

They get the easier job where they lack ours: the device sorts carry 32-bit indices, and those and
the segments' offsets are made before the clock starts. CUB cannot sort along a strided axis.
"""

import ctypes
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from contender import Contender
from sort_job import SortJob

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


def _contender(name: str, peer: Any, job: SortJob, **tensors: Tensor) -> Iterator[Contender]:
    """One contender, or none where the peer does not apply. `tensors` are fields of `_Job`."""
    length = job.keys.shape[-1]
    tensors.update(keys=job.keys, keys_out=job.output(job.keys.dtype))
    arguments = _Job(
        key_type=_KEY_TYPES.index(job.workload.dtype),
        rows=job.keys.numel() // length,
        length=length,
        count=job.keys.numel(),
        stream=torch.cuda.current_stream().cuda_stream,
        **{field: tensor.data_ptr() for field, tensor in tensors.items()},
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


def contenders(peers: ctypes.CDLL, job: SortJob) -> Iterator[Contender]:
    workload, length = job.workload, job.keys.shape[-1]
    if workload.axis not in (-1, job.keys.ndim - 1) or workload.dtype not in _KEY_TYPES:
        return
    pairs = {}
    if workload.output != "keys":
        pairs = {"values": job.positions(), "values_out": job.output(torch.int32)}
    if workload.count == length:
        yield from _contender("CUB DeviceRadixSort", peers.device_radix_sort, job, **pairs)
        return

    offsets = torch.arange(0, workload.count + 1, length, dtype=torch.int32, device=job.keys.device)
    segmented = peers.device_segmented_sort
    yield from _contender("CUB DeviceSegmentedSort", segmented, job, offsets=offsets, **pairs)
    if workload.output == "keys+u32":
        return
    for name, peer in (("Radix", peers.block_radix_sort), ("Merge", peers.block_merge_sort)):
        indices = {"indices_out": job.output(torch.int64)} if pairs else {}
        yield from _contender(f"CUB Block{name}Sort", peer, job, **indices)
