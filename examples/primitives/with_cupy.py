"""Calls a block sort from a CuPy `RawKernel`, which needs only lanesort's folder of headers."""

from pathlib import Path

import cupy
import numpy as np

import lanesort

ROWS, LENGTH, THREADS = 500, 1000, 128

source = Path(__file__).with_name("sort_rows.cu").read_text()
sort_rows = cupy.RawKernel(source, "sort_rows", options=(f"-I{lanesort.get_include()}",))

keys = np.random.default_rng(0).integers(300, size=(ROWS, LENGTH)).astype("float32")
positions = cupy.empty(keys.shape, "int32")
sort_rows((ROWS,), (THREADS,), (cupy.asarray(keys), positions, np.int32(LENGTH)))

np.testing.assert_array_equal(positions.get(), np.argsort(-keys, kind="stable"))
print(f"The positions in {ROWS} rows match NumPy's stable argsort.")
