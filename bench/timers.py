"""The clocks. Each takes calls that have been warmed up, interleaves their runs, and gives each
call's median time in microseconds."""

import statistics
import time
from collections.abc import Callable, Sequence

import torch

Call = Callable[[], object]

_FLUSH_BYTES = 256 << 20
_SPIN_CYCLES = 2_000_000  # about a millisecond


def time_on_gpu(calls: Sequence[Call], runs: int) -> list[float]:
    """Between CUDA events. Before each run a large read empties the L2 cache, and a spinning kernel
    lets the host queue the whole call, so only the GPU's time counts."""
    flush = torch.zeros(_FLUSH_BYTES // 4, device="cuda")
    start = torch.cuda.Event(enable_timing=True)
    end = torch.cuda.Event(enable_timing=True)

    def once(call: Call) -> float:
        flush.sum()
        torch.cuda._sleep(_SPIN_CYCLES)
        start.record()
        call()
        end.record()
        end.synchronize()
        return 1e3 * float(start.elapsed_time(end))

    return _medians(once, calls, runs)


def time_on_cpu(calls: Sequence[Call], runs: int) -> list[float]:
    def once(call: Call) -> float:
        start = time.perf_counter()
        call()
        return 1e6 * (time.perf_counter() - start)

    return _medians(once, calls, runs)


def _medians(once: Callable[[Call], float], calls: Sequence[Call], runs: int) -> list[float]:
    rounds = [[once(call) for call in calls] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]
