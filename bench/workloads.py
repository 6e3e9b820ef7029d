"""The workloads, and how a command line selects them.

The GPU's are in workloads.csv, beside an H100's floor, best known peer, released time and target
for each, in microseconds. The other groups are generated, here and in the modules imported below.
"""

import csv
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import flat_sweep
import merge_workloads
import ragged_workloads
from workload import CORES, Workload, floor_us

SWEEP_KEYS = 2**23
TOP_K_SWEEP_KEYS = 2**27  # the most at any one point


def _listed() -> Iterator[Workload]:
    with Path(__file__).with_name("workloads.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            is_segmented = row["op"] == "segmented"
            yield Workload(
                id=row["id"],
                group=row["group"],
                shape=tuple(map(int, row["shape"].split("x"))),
                dtype=row["dtype"],
                output=row["output"],
                data=row["data"],
                op=row["op"],
                axis=int(row["axis"]),
                k="" if is_segmented else row["k"],
                segments=row["k"] if is_segmented else "",
                floor_us=float(row["floor_us"]),
                target_us=float(row["target_us"]),
                released_us=float(row["now_us"]) if row["now_us"] else None,
                listed_peer_us=float(row["best_peer_us"]),
                listed_peer=row["best_peer"].replace(";", ","),
            )


def _sweep() -> Iterator[Workload]:
    """Lengths from 2 to 20,000: each power of two, both its neighbours, and halfway to the next."""
    powers = [2**exponent for exponent in range(1, 15)]
    near = {n for power in powers for n in (power - 1, power, power + 1, power * 3 // 2)}
    for suffix, output, bytes_per_key in (("", "keys", 8), ("-idx", "keys+i64", 16)):
        for length in sorted({n for n in near if 2 <= n < 20_000} | {20_000}):
            shape = (SWEEP_KEYS // length, length)
            floor = floor_us(math.prod(shape) * bytes_per_key)
            name = f"sweep-{length}{suffix}"
            yield Workload(name, "sweep", shape, "f32", output, "normal", floor_us=floor)


def _selection(group: str, name: str, op: str, rows: int, length: int, k: int) -> Workload:
    shape = (rows, length)
    return Workload(f"{group}-{name}", group, shape, "f32", "keys+i64", "normal", op, k=str(k))


def _top_k_sweep() -> Iterator[Workload]:
    for rows, length, k in itertools.product(
        (1, 4, 16, 64, 256, 1024, 8192, 65_536),
        (64, 200, 512, 1500, 4096, 12_000, 32_768, 100_000, 300_000, 2**20),
        (1, 8, 32, 100, 256, 1024, 4096),
    ):
        if k <= length and rows * length <= TOP_K_SWEEP_KEYS:
            yield _selection("topk-sweep", f"{rows}x{length}-k{k}", "topk", rows, length, k)


def _regimes(group: str, keys: int) -> Iterator[Workload]:
    """A workload of at most `keys` keys for each kind of problem that needs a path of its own."""
    for name, op, length, most_rows, k in (
        ("short", "topk", 256, keys, 8),
        ("long", "topk", 65_536, keys, 50),
        ("few-rows", "topk", 128_256, 4, 50),
        ("flat", "topk", keys, 1, 1024),
        ("large-k", "topk", 65_536, keys, 2048),
        ("quarter", "topk", 32_768, keys, 8192),
        ("kth", "kth", 4096, keys, 2048),
        ("kth-flat", "kth", keys, 1, keys // 2),
    ):
        yield _selection(group, name, op, min(most_rows, keys // length), length, k)


def _hard(group: str, keys: int) -> Iterator[Workload]:
    for regime in _regimes(group, keys):
        for data in ("equal", "nan", "masked", "sorted", "close", "few"):
            yield replace(regime, id=f"{regime.id}-{data}", data=data)


def _lengths(group: str, keys: int) -> Iterator[Workload]:
    """Windows of a tenth and a hundredth of each row."""
    for name, length, most_rows, k in (
        ("short", 4096, keys, 8),
        ("long", 131_072, keys, 50),
        ("few-rows", keys // 8, 8, 50),
        ("large-k", 262_144, keys, 2048),
    ):
        whole = _selection(group, name, "topk", min(most_rows, keys // length), length, k)
        for parts in (10, 100):
            yield replace(whole, id=f"{whole.id}-{parts}", window=length // parts)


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
    shapes = {"rows": (1024 if quick else 8192, 4096), "flat": (1, 2**20 if quick else 2**27)}
    for job, output in _CPU_JOBS.items():
        for kind, shape in shapes.items():
            name = f"cpu-{job}-{kind}"
            yield Workload(name, "cpu-threads", shape, "f32", output, "normal", threads=CORES)


def _distributed(quick: bool) -> Iterator[Workload]:
    """The whole is the same on any number of ranks."""
    sort = Workload("", "distributed", (2**16 if quick else 2**24,), "f32", "keys+i64", "normal")
    top_k = replace(sort, op="topk", shape=(4 if quick else 256, 128_256), k="50")
    for workload, ranks in itertools.product((sort, top_k), (1, 2, 4, 8)):
        yield replace(workload, id=f"distributed-{workload.op}-{ranks}", threads=ranks)


def _whole_jobs() -> Iterator[Workload]:
    for op, shapes, k, data in (
        ("sampler-top-k", [(1, 128_256), (64, 128_256)], 50, "logits"),
        ("sampler-top-p", [(1, 128_256), (64, 128_256)], 0.9, "logits"),
        ("routing", [(128, 256), (16_384, 256)], 8, "uniform"),
        ("neighbours", [(1024, 2**20)], 100, "normal"),
        ("coo-to-csr", [(2**24,)], "", "normal"),
    ):
        for shape in shapes:
            yield Workload(f"{op}-{shape[0]}", "jobs", shape, "f32", "", data, op, k=str(k))


def _cpu_top_k(quick: bool) -> Iterator[Workload]:
    keys = 2**18 if quick else 2**22
    yield from _regimes("cpu-topk", keys)
    yield from (replace(each, dtype="bf16") for each in _regimes("cpu-topk-half", keys))
    yield from _hard("cpu-topk-hard", keys)
    yield from _lengths("cpu-topk-lengths", keys)


def everything(quick: bool = False) -> list[Workload]:
    """`quick` shrinks the CPU's workloads."""
    cpu = [*_cpu_rows(quick), *_cpu_patterns(quick), *_cpu_threads(quick), *_cpu_top_k(quick)]
    top_k = [*_top_k_sweep(), *_hard("topk-hard", 2**26), *_lengths("topk-lengths", 2**27)]
    sorts = [*_sweep(), *flat_sweep.workloads(), *ragged_workloads.workloads()]
    gpu = [*_listed(), *sorts, *top_k, *merge_workloads.workloads(), *_whole_jobs()]
    return [*gpu, *sorted(cpu, key=lambda workload: workload.group), *_distributed(quick)]


def _matches(name: str, workload: Workload) -> bool:
    """`name` is an id or a group, maybe with wildcards; `cpu`; or `gpu`, all of workloads.csv."""
    if name == "cpu":
        return workload.group.startswith("cpu")
    if name == "gpu":
        return workload.listed_peer_us is not None
    return fnmatchcase(workload.id, name) or fnmatchcase(workload.group, name)


def select(names: Sequence[str], quick: bool = False) -> list[Workload]:
    """In the order of the names."""
    known = everything(quick)
    for name in names:
        if not any(_matches(name, workload) for workload in known):
            groups = ", ".join(dict.fromkeys(workload.group for workload in known))
            raise ValueError(f"no workload or group is called {name}; the groups: {groups}")
    return list(dict.fromkeys(each for name in names for each in known if _matches(name, each)))
