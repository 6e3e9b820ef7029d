"""Highway's VQSort, and the peers that use many threads, as contenders."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

import lanesort
from contender import Contender
from data import bits
from jobs.sort import SortJob
from peers.library import Libraries


def vqsort(libraries: Libraries, job: SortJob) -> list[Contender]:
    """Into a new array, as NumPy's sort is, and on the instruction set that lanesort uses."""
    library, keys = libraries.load("vqsort"), job.keys.numpy()
    if "avx2" in lanesort.device_name("cpu"):
        library.vqsort_limit_to_avx2()
    sort = getattr(library, f"vqsort_{job.workload.dtype}")
    sort.argtypes = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)

    def run() -> torch.Tensor:
        out = np.empty_like(keys)
        sort(keys.ctypes.data, out.ctypes.data, *keys.shape)
        return torch.from_numpy(out)

    return [Contender(run, lambda out: job.is_right(out, None))]


def ips4o(libraries: Libraries, job: SortJob, threads: int) -> list[Contender]:
    """One row of f32, in place. For an argsort, each key's bits are packed above its position.
    Copying and packing are off the clock."""
    library, items = libraries.load("ips4o"), job.keys
    is_argsort = job.workload.output != "keys"
    if is_argsort:
        signed = bits(items).long()
        items = torch.where(signed < 0, signed ^ (2**31 - 1), signed) << 32 | job.positions()
    sort = library.ips4o_i64 if is_argsort else library.ips4o_f32
    sort.argtypes = (ctypes.c_void_p, ctypes.c_int64, ctypes.c_int)
    out = torch.empty_like(items)
    return [
        Contender(
            lambda: sort(out.data_ptr(), out.numel(), threads),
            lambda _: (
                job.is_right(None, out & (2**32 - 1)) if is_argsort else job.is_right(out, None)
            ),
            lambda: out.copy_(items),
        )
    ]


def numpy_threads(job: SortJob, threads: int) -> list[Contender]:
    """Each thread takes a share of the rows. Keys alone are sorted in place, in a copy that is made
    off the clock; the argsort is unstable."""
    keys, is_argsort = job.keys.clone(), job.workload.output != "keys"
    shares, pool = np.array_split(keys.numpy(), threads), ThreadPoolExecutor(threads)
    sort: Any = np.argsort if is_argsort else np.ndarray.sort

    def is_right(orders: list[Any]) -> bool:
        ranked = keys.gather(1, torch.from_numpy(np.concatenate(orders))) if is_argsort else keys
        return job.is_right(ranked, None)

    return [Contender(lambda: list(pool.map(sort, shares)), is_right, lambda: keys.copy_(job.keys))]
