"""Calls a warp sort from a Numba kernel, to find the median of each short row."""

from pathlib import Path
from typing import Any

import numpy as np
from numba import config, cuda

import lanesort

ROWS, LENGTH, LANES = 500, 25, 32

config.CUDA_NVRTC_EXTRA_SEARCH_PATHS = lanesort.get_include()
source = str(Path(__file__).with_name("sort_lanes.cu"))
sort_lanes = cuda.declare_device("sort_lanes", "float32(float32, int32)", link=source)


def find_medians(rows: Any, medians: Any) -> None:
    row, lane, length = cuda.blockIdx.x, cuda.threadIdx.x, rows.shape[1]
    key = sort_lanes(rows[row, min(lane, length - 1)], np.int32(length))
    if lane == length // 2:
        medians[row] = key


if __name__ == "__main__":
    keys = np.random.default_rng(0).standard_normal((ROWS, LENGTH), "float32")
    medians = cuda.device_array(ROWS, "float32")
    cuda.jit(find_medians)[ROWS, LANES](cuda.to_device(keys), medians)

    np.testing.assert_array_equal(medians.copy_to_host(), np.median(keys, axis=1))
    print(f"The medians of {ROWS} rows match NumPy's.")
