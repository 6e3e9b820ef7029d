"""Measures one workload: picks its contenders, checks each one's output, then times them."""

import ctypes
import functools
import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

import cub
from contender import Contender
from results import Result
from select_job import SelectJob
from sort_job import SortJob
from timers import time_on_cpu, time_on_gpu
from workloads import Workload

OPS = {"sort", "topk", "kth"}  # the ops of workloads.csv that the library has


@dataclass(frozen=True)
class Settings:
    runs: int | None  # None for 5 on a GPU and 3 on a CPU
    algorithm: str
    peers: bool
    cub_peers: ctypes.CDLL | None


def has_cub_peers(workload: Workload) -> bool:
    return workload.op == "sort" and not workload.on_cpu and workload.group != "sweep"


def _job(workload: Workload) -> SortJob | SelectJob:
    kind = SortJob if workload.op == "sort" else SelectJob
    return kind(workload, "cpu" if workload.on_cpu else "cuda")


def _own_contenders(workload: Workload) -> list[Contender]:
    """lanesort on the workload, and on each of its baselines."""
    cases = {"lanesort": workload, **workload.baselines()}
    return [_job(case).ours(name, threads=case.threads) for name, case in cases.items()]


def _gpu_contenders(workload: Workload, settings: Settings) -> list[Contender]:
    job = _job(workload)
    if isinstance(job, SelectJob):
        return [job.ours(), job.pytorch()] if settings.peers else [job.ours()]
    contenders = [job.ours(algorithm=settings.algorithm)]
    if settings.peers:
        contenders += [job.pytorch(), job.pytorch(stable=False)]
    if settings.cub_peers and has_cub_peers(workload):
        contenders += cub.contenders(settings.cub_peers, job)
    return contenders


def _cpu_contenders(workload: Workload, settings: Settings) -> list[Contender]:
    job = _job(workload)
    if workload.group == "cpu-threads":
        return [job.ours(threads=workload.threads), job.ours("one thread", threads=1)]
    ours = job.ours_allocating()
    if not settings.peers:
        return [ours]
    if workload.group == "cpu-sort":  # PyTorch cannot sort keys alone
        return [ours, job.numpy()]
    if workload.group.endswith("-half"):  # NumPy has no bf16
        return [ours, job.pytorch()]
    return [ours, job.numpy(), job.pytorch()]


def _contenders(workload: Workload, settings: Settings) -> list[Contender]:
    if workload.baselines():
        return _own_contenders(workload)
    return (_cpu_contenders if workload.on_cpu else _gpu_contenders)(workload, settings)


@functools.cache
def machine(on_cpu: bool) -> str:
    pytorch = f"PyTorch {torch.__version__}"
    if not on_cpu:
        return f"{torch.cuda.get_device_name()}, {pytorch}"
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = model[1] if model else platform.machine()
    isa = os.environ.get("LANESORT_ISA") or torch.backends.cpu.get_cpu_capability()
    cores = len(os.sched_getaffinity(0))
    return f"{name} ({isa}, {cores} cores), NumPy {np.__version__}, {pytorch}"


def measure(workload: Workload, settings: Settings) -> Result:
    if workload.on_cpu:
        torch.set_num_threads(1)
    contenders = _contenders(workload, settings)
    clock, runs = (time_on_cpu, 3) if workload.on_cpu else (time_on_gpu, 5)
    wrong = [each.name for each in contenders if not each.is_right(each.run())]
    ours, *others = clock([each.run for each in contenders], settings.runs or runs)
    peers = {each.name: time for each, time in zip(contenders[1:], others, strict=True)}
    return Result(workload, machine(workload.on_cpu), ours, peers, wrong)
