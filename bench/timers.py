"""The clocks. Each checks every contender's first run, interleaves their further runs, and gives
each one's median time in microseconds.

Long calls vary little, so unless the number of runs is given, a contender drops out once its runs
add up to a budget.
"""

import math
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from contender import Contender

_GPU_RUNS, _GPU_BUDGET_US = 5, 30_000
_CPU_RUNS, _CPU_BUDGET_US = 3, 400_000
_WALL_RUNS, _WALL_BUDGET_US, _WALL_CALLS = 25, 40_000, 8
_FLUSH_BYTES = 256 << 20
_SPIN_CYCLES = 2_000_000  # about a millisecond


@dataclass
class Timing:
    right: bool
    runs_us: list[float]

    @property
    def median_us(self) -> float:
        return statistics.median(self.runs_us)


def time_on_gpu(contenders: Sequence[Contender], runs: int | None) -> list[Timing]:
    """Between CUDA events. Before each run a large read empties the L2 cache, and a spinning kernel
    lets the host queue the whole call, so only the GPU's time counts."""
    flush = torch.zeros(_FLUSH_BYTES // 4, device="cuda")
    start = torch.cuda.Event(enable_timing=True)
    end = torch.cuda.Event(enable_timing=True)

    def once(contender: Contender) -> float:
        contender.reset()
        flush.sum()
        torch.cuda._sleep(_SPIN_CYCLES)
        if contender.own_stream:
            torch.cuda.synchronize()
        start.record()
        contender.run()
        end.record()
        end.synchronize()
        return 1e3 * float(start.elapsed_time(end))

    def first(contender: Contender) -> Timing:
        contender.reset()
        return Timing(contender.is_right(contender.run()), [])

    timings = [first(each) for each in contenders]
    _repeat(once, contenders, timings, runs or _GPU_RUNS, math.inf if runs else _GPU_BUDGET_US)
    return timings


def time_on_cpu(contenders: Sequence[Contender], runs: int | None) -> list[Timing]:
    """The first run is a warm-up, unless it alone uses up the budget."""
    budget_us = math.inf if runs else _CPU_BUDGET_US

    def timed(contender: Contender) -> tuple[float, Any]:
        contender.reset()
        start = time.perf_counter()
        result = contender.run()
        return 1e6 * (time.perf_counter() - start), result

    def first(contender: Contender) -> Timing:
        us, result = timed(contender)
        return Timing(contender.is_right(result), [us] if us >= budget_us else [])

    timings = [first(each) for each in contenders]
    _repeat(lambda each: timed(each)[0], contenders, timings, runs or _CPU_RUNS, budget_us)
    return timings


def time_by_wall(contenders: Sequence[Contender], runs: int | None) -> list[Timing]:
    """As a program sees it: the mean of a few calls in a row, with one wait for the GPU after them.
    The host's time counts, and caches are warm."""

    def wait() -> None:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()

    def once(contender: Contender) -> float:
        contender.reset()
        with contender.scope():
            wait()
            start = time.perf_counter()
            for _ in range(_WALL_CALLS):
                contender.run()
            wait()
            return 1e6 * (time.perf_counter() - start) / _WALL_CALLS

    def first(contender: Contender) -> Timing:
        contender.reset()
        with contender.scope():
            result = contender.run()
        return Timing(contender.is_right(result), [])

    timings = [first(each) for each in contenders]
    _repeat(once, contenders, timings, runs or _WALL_RUNS, math.inf if runs else _WALL_BUDGET_US)
    return timings


def _repeat(
    once: Callable[[Contender], float],
    contenders: Sequence[Contender],
    timings: Sequence[Timing],
    runs: int,
    budget_us: float,
) -> None:
    for _ in range(runs):
        for contender, timing in zip(contenders, timings, strict=True):
            if sum(timing.runs_us) < budget_us:
                timing.runs_us.append(once(contender))
