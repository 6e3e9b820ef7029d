"""The description of one thing to measure."""

import math
import os
from dataclasses import dataclass, replace

CORES = len(os.sched_getaffinity(0))
POWER_LAW_MEAN = 32  # roughly, of the lengths that data.py draws
_COPY_BYTES_PER_US = 3.03e6  # an H100's measured rate
_EMPTY_KERNEL_US = 3.4


def floor_us(traffic_bytes: float) -> float:
    """The least time in which an H100 can read and write so much."""
    return max(_EMPTY_KERNEL_US, traffic_bytes / _COPY_BYTES_PER_US)


@dataclass(frozen=True)
class Workload:
    id: str
    group: str
    shape: tuple[int, ...]
    dtype: str
    output: str  # keys, i64 (indices alone), keys+i64, or keys+u32 (values)
    data: str  # a distribution of data.py
    op: str = "sort"  # or segmented, topk, kth, merge or search
    axis: int = -1
    k: str = ""
    threads: int = 1
    floor_us: float | None = None
    target_us: float | None = None
    released_us: float | None = None  # lanesort's time at its last release
    listed_peer_us: float | None = None
    listed_peer: str = ""
    window: int | None = None  # what `lengths` holds for every row
    segments: str = ""  # for `offsets`, the segments' mean length, or powerlaw
    second: tuple[int, ...] = ()  # the shape of a merge's second input, or of a search's queries
    sorter: bool = False  # whether a search's table comes unsorted, with its argsort
    target_ratio: float | None = None  # to the time of the first baseline

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def on_cpu(self) -> bool:
        return self.group.startswith("cpu")

    def baselines(self) -> dict[str, "Workload"]:
        """Where lanesort is compared with itself and not with peers, the inputs to compare with."""
        if self.group.endswith(("-hard", "-patterns")):
            return {"random keys": replace(self, data="normal")}
        if self.group == "cpu-threads":
            return {f"{n} threads": replace(self, threads=n) for n in sorted({2, max(2, CORES)})}
        if self.segments and self.op == "topk":
            length = POWER_LAW_MEAN if self.segments == "powerlaw" else int(self.segments)
            return {"dense rows": replace(self, shape=(self.count // length, length), segments="")}
        if self.window is None:
            return {}
        *rows, capacity = self.shape
        exact = replace(self, shape=(*rows, self.window), window=None)
        if self.op == "sort":
            return {"a plain array": exact}
        return {"full rows": replace(self, window=capacity), "dense rows": exact}
