"""Measures one workload: picks its contenders, checks each one's output, then times them."""

import ctypes
import functools
import platform
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

import lanesort
from contender import Contender
from jobs.merge import MergeJob
from jobs.ragged import CountedJob, SegmentsJob, SegmentsTopKJob
from jobs.ranks import KeepTopJob, QuantileJob
from jobs.search import SearchJob
from jobs.select import SelectJob
from jobs.sort import SortJob
from jobs.tables import GroupJob, OrderByJob, UniqueJob
from peers import cub
from peers.vqsort import VQSort
from results import Result
from timers import time_on_cpu, time_on_gpu
from workload import CORES, Workload

Job = (
    SortJob
    | SelectJob
    | SearchJob
    | SegmentsTopKJob
    | KeepTopJob
    | QuantileJob
    | UniqueJob
    | GroupJob
    | OrderByJob
)
_NEWER_CALLS = {
    "keep_k": "keep_top",
    "keep_p": "keep_top",
    "quantile": "quantile",
    "unique": "unique_all",
    "group": "group",
    "order_by": "order_by",
}


def is_offered(workload: Workload) -> bool:
    """Whether the lanesort that is imported, which may be an older one, has the workload's call."""
    return hasattr(lanesort, _NEWER_CALLS.get(workload.op, "sort"))


@dataclass(frozen=True)
class Settings:
    runs: int | None  # None leaves it to the clock
    algorithm: str
    peers: bool
    cub_peers: ctypes.CDLL | None
    vqsort: VQSort | None


def has_cub_peers(workload: Workload) -> bool:
    is_sort = workload.op in ("sort", "segmented", "merge")
    return is_sort and not workload.on_cpu and workload.group not in ("sweep", "counted")


def make_job(workload: Workload, device: str) -> Job:
    if workload.group == "counted":
        return CountedJob(workload, device)
    match workload.op:
        case "sort":
            return SortJob(workload, device)
        case "segmented":
            return SegmentsJob(workload, device)
        case "merge":
            return MergeJob(workload, device)
        case "search":
            return SearchJob(workload, device)
        case "keep_k" | "keep_p":
            return KeepTopJob(workload, device)
        case "quantile":
            return QuantileJob(workload, device)
        case "unique":
            return UniqueJob(workload, device)
        case "group":
            return GroupJob(workload, device)
        case "order_by":
            return OrderByJob(workload, device)
    return (SegmentsTopKJob if workload.segments else SelectJob)(workload, device)


def _job(workload: Workload) -> Job:
    return make_job(workload, "cpu" if workload.on_cpu else "cuda")


def _own_contenders(workload: Workload) -> list[Contender]:
    """lanesort on the workload, and on each of its baselines."""
    cases = {"lanesort": workload, **workload.baselines()}
    job = functools.cache(_job)  # cases that differ only in their threads share their keys
    jobs: list[Any] = [job(replace(case, threads=1)) for case in cases.values()]
    return [
        each.ours(name, threads=case.threads)
        for each, (name, case) in zip(jobs, cases.items(), strict=True)
    ]


def _gpu_contenders(workload: Workload, settings: Settings) -> list[Contender]:
    job = _job(workload)
    if not isinstance(job, SortJob):
        assert not isinstance(job, SegmentsTopKJob)
        return [job.ours(), job.pytorch()] if settings.peers else [job.ours()]
    contenders = [job.ours() if workload.op == "merge" else job.ours(algorithm=settings.algorithm)]
    if settings.peers and not workload.segments and workload.group != "flat-sweep":
        contenders.append(job.pytorch())
        if workload.op == "sort":
            contenders.append(job.pytorch(stable=False))
    if settings.cub_peers and has_cub_peers(workload):
        contenders += cub.contenders(settings.cub_peers, job)
    return contenders


def _cpu_contenders(workload: Workload, settings: Settings) -> list[Contender]:
    job = _job(workload)
    assert isinstance(job, SortJob | SelectJob)
    ours = job.ours_allocating()
    if not settings.peers:
        return [ours]
    if isinstance(job, SortJob) and workload.group == "cpu-sort":  # PyTorch cannot sort keys alone
        return [ours, job.numpy(), *([settings.vqsort.contender(job)] if settings.vqsort else [])]
    if workload.group.endswith("-half"):  # NumPy has no bf16
        return [ours, job.pytorch()]
    return [ours, job.numpy(), job.pytorch()]


def _contenders(workload: Workload, settings: Settings) -> list[Contender]:
    if workload.baselines():
        return _own_contenders(workload)
    return (_cpu_contenders if workload.on_cpu else _gpu_contenders)(workload, settings)


@functools.cache
def _cpu() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = model[1] if model else platform.machine()
    simd = np.show_config("dicts")["SIMD Extensions"]
    return (
        f"{name} ({lanesort.device_name('cpu')}, {CORES} cores), "
        f"NumPy {np.__version__} ({(simd.get('found') or ['baseline'])[-1]}), "
        f"PyTorch {torch.__version__} ({torch.backends.cpu.get_cpu_capability()})"
    )


def machine(workload: Workload, settings: Settings) -> str:
    """The processor, and the peers' versions and instruction sets."""
    if not workload.on_cpu:
        return f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}"
    if settings.vqsort and workload.group == "cpu-sort":
        return f"{_cpu()}, {settings.vqsort.description}"
    return _cpu()


def measure(workload: Workload, settings: Settings) -> Result:
    if workload.on_cpu:  # in cpu-threads PyTorch is no peer, and only checks
        torch.set_num_threads(CORES if workload.group == "cpu-threads" else 1)
    contenders = _contenders(workload, settings)
    clock = time_on_cpu if workload.on_cpu else time_on_gpu
    timings = dict(zip((c.name for c in contenders), clock(contenders, settings.runs), strict=True))
    wrong = [name for name, timing in timings.items() if not timing.right]
    times = {name: timing.median_us for name, timing in timings.items()}
    return Result(workload, machine(workload, settings), times.pop("lanesort"), times, wrong)
