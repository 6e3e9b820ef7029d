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
    output: str  # keys, i64 (indices alone), keys+i64, or with values keys+u32 or keys+c128
    data: str  # a distribution of data.py
    op: str = "sort"  # which job: see measure.py
    axis: int = -1
    k: str = ""
    threads: int = 1  # or, for `distributed`, ranks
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
    def is_strided(self) -> bool:
        return self.axis not in (-1, len(self.shape) - 1)

    @property
    def on_cpu(self) -> bool:
        return self.group.startswith("cpu") or self.group == "distributed"

    @property
    def on_one_core(self) -> bool:
        return self.on_cpu and self.group not in ("cpu-threads", "distributed")

    def without_expectations(self) -> "Workload":
        """What is measured, and nothing of what it was expected to take."""
        return replace(
            self,
            target_us=None,
            target_ratio=None,
            released_us=None,
            listed_peer_us=None,
            listed_peer="",
        )

    def baselines(self) -> dict[str, "Workload"]:
        """The other inputs or settings on which lanesort is timed, to compare it with itself."""
        if self.group.endswith(("-hard", "-patterns")):
            return {"random keys": replace(self, data="normal")}
        if self.group == "cpu-threads":
            return {"one thread": replace(self, threads=1)}
        if self.group == "distributed":
            return {"one thread": replace(self, threads=1), "as many threads": self}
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
