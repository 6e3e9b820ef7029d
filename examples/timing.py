"""What the Python examples share: the device that they run on, and a clock."""

import statistics
import time
from collections.abc import Callable

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WHERE = torch.cuda.get_device_name() if DEVICE == "cuda" else "the CPU"


def milliseconds(call: Callable[[], object]) -> float:
    """The median wall time of a call, until its result is ready."""
    times = []
    for _ in range(25 if DEVICE == "cuda" else 3):
        start = time.perf_counter()
        call()
        if DEVICE == "cuda":
            torch.cuda.synchronize()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)
