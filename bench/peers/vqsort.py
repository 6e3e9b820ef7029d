"""Highway's VQSort, from libvqsort.so, as a contender."""

import ctypes
from pathlib import Path

import numpy as np
import torch

import lanesort
from contender import Contender
from jobs.sort import SortJob


class VQSort:
    def __init__(self, path: Path) -> None:
        self._library = ctypes.CDLL(str(path))
        if "avx2" in lanesort.device_name("cpu"):
            self._library.vqsort_limit_to_avx2()
        self._library.vqsort_description.restype = ctypes.c_char_p
        self.description: str = self._library.vqsort_description().decode()

    def contender(self, job: SortJob) -> Contender:
        """Into a new array, as NumPy's sort is."""
        keys = job.keys.numpy()
        sort = getattr(self._library, f"vqsort_{job.workload.dtype}")
        sort.argtypes = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)

        def run() -> torch.Tensor:
            out = np.empty_like(keys)
            sort(keys.ctypes.data, out.ctypes.data, *keys.shape)
            return torch.from_numpy(out)

        return Contender("VQSort", run, lambda out: job.is_right(out, None))
