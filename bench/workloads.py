"""The workloads, and how a command line selects them.

The GPU's are in workloads.csv, beside an H100's floor, target and best known peer for each, in
microseconds. The sweep of lengths and the CPU's set are generated here.
"""

import csv
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

COPY_BYTES_PER_US = 3.03e6  # an H100's measured rate, from which the floors are computed
EMPTY_KERNEL_US = 3.4
SWEEP_KEYS = 2**23


@dataclass(frozen=True)
class Workload:
    id: str
    group: str
    shape: tuple[int, ...]
    dtype: str
    output: str  # keys, i64 (indices alone), keys+i64, or keys+u32 (values)
    data: str  # a distribution of data.py
    op: str = "sort"
    axis: int = -1
    k: str = ""
    threads: int = 1
    floor_us: float | None = None
    target_us: float | None = None
    listed_peer_us: float | None = None

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def on_cpu(self) -> bool:
        return self.group.startswith("cpu")


def _listed() -> Iterator[Workload]:
    with Path(__file__).with_name("workloads.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            yield Workload(
                id=row["id"],
                group=row["group"],
                shape=tuple(map(int, row["shape"].split("x"))),
                dtype=row["dtype"],
                output=row["output"],
                data=row["data"],
                op=row["op"],
                axis=int(row["axis"]),
                k=row["k"],
                floor_us=float(row["floor_us"]),
                target_us=float(row["target_us"]),
                listed_peer_us=float(row["best_peer_us"]),
            )


def _sweep() -> Iterator[Workload]:
    """Lengths from 2 to 20,000: each power of two, both its neighbours, and halfway to the next."""
    powers = [2**exponent for exponent in range(1, 15)]
    near = {n for power in powers for n in (power - 1, power, power + 1, power * 3 // 2)}
    for suffix, output, bytes_per_key in (("", "keys", 8), ("-idx", "keys+i64", 16)):
        for length in sorted({n for n in near if 2 <= n < 20_000} | {20_000}):
            shape = (SWEEP_KEYS // length, length)
            floor = max(EMPTY_KERNEL_US, math.prod(shape) * bytes_per_key / COPY_BYTES_PER_US)
            name = f"sweep-{length}{suffix}"
            yield Workload(name, "sweep", shape, "f32", output, "normal", floor_us=floor)


_CPU_JOBS = {"sort": "keys", "argsort": "i64"}


def _cpu_rows(quick: bool) -> Iterator[Workload]:
    keys, longest = (2**18, 2**20) if quick else (2**22, 2**24)
    for job, output in _CPU_JOBS.items():
        for dtype in ("f32", "i32", "f64", "i64", "f16", "bf16"):
            group = "cpu-half" if dtype.endswith("16") else f"cpu-{job}"
            data = "uniform" if dtype.startswith("i") else "normal"
            for length in (16, 256, 4096, 131_072, longest):
                shape = (max(1, keys // length), length)
                yield Workload(f"cpu-{job}-{dtype}-{length}", group, shape, dtype, output, data)


def _cpu_patterns(quick: bool) -> Iterator[Workload]:
    keys = 2**18 if quick else 2**22
    for job, output in _CPU_JOBS.items():
        for length in (4096, keys):
            for data in ("sorted", "reversed", "organ-pipe", "equal", "few"):
                name, shape = f"cpu-{job}-{data}-{length}", (keys // length, length)
                yield Workload(name, "cpu-patterns", shape, "f32", output, data)


def _cpu_threads(quick: bool) -> Iterator[Workload]:
    cores = len(os.sched_getaffinity(0))
    shapes = {"rows": (1024 if quick else 8192, 4096), "flat": (1, 2**22 if quick else 2**27)}
    for job, output in _CPU_JOBS.items():
        for kind, shape in shapes.items():
            for threads in sorted({2, cores} - {1}):
                name = f"cpu-{job}-{kind}-x{threads}"
                yield Workload(name, "cpu-threads", shape, "f32", output, "normal", threads=threads)


def everything(quick: bool = False) -> list[Workload]:
    """`quick` shrinks the CPU's workloads."""
    cpu = [*_cpu_rows(quick), *_cpu_patterns(quick), *_cpu_threads(quick)]
    return [*_listed(), *_sweep(), *sorted(cpu, key=lambda workload: workload.group)]


def matches(name: str, workload: Workload) -> bool:
    """`name` is an id or a group, maybe with wildcards; `cpu`; or `gpu`, all of workloads.csv."""
    if name == "cpu":
        return workload.on_cpu
    if name == "gpu":
        return workload.target_us is not None
    return fnmatchcase(workload.id, name) or fnmatchcase(workload.group, name)


def select(names: Sequence[str], quick: bool = False) -> list[Workload]:
    known = everything(quick)
    for name in names:
        if not any(matches(name, workload) for workload in known):
            groups = ", ".join(dict.fromkeys(workload.group for workload in known))
            raise ValueError(f"no workload or group is called {name}; the groups: {groups}")
    return [workload for workload in known if any(matches(name, workload) for name in names)]
