"""Measures one workload: picks its contenders, checks each one's output, then times them."""

import functools
import platform
import re
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

import lanesort
from contender import Contender, Entries
from jobs import whole
from jobs.distributed import time_ranks
from jobs.merge import MergeJob
from jobs.ragged import CountedJob, SegmentsJob, SegmentsTopKJob
from jobs.ranks import KeepTopJob, QuantileJob
from jobs.search import SearchJob
from jobs.select import SelectJob
from jobs.sort import SortJob
from jobs.tables import GroupJob, OrderByJob, UniqueJob
from peers import cpu, gpu
from peers.library import Libraries
from results import OURS, OVERRIDE, UNSORTED
from timers import Timing, time_by_wall, time_on_cpu, time_on_gpu
from worker import Reporter, Settings
from workload import CORES, Workload

# By `op`: its job, and the call that the imported lanesort, which may be an older one, must have.
_JOBS: dict[str, tuple[Callable[[Workload, str], Any], str]] = {
    "sort": (SortJob, "sort"),
    "segmented": (SegmentsJob, "sort"),
    "merge": (MergeJob, "merge"),
    "search": (SearchJob, "searchsorted"),
    "topk": (SelectJob, "top_k"),
    "kth": (SelectJob, "kth"),
    "keep_k": (KeepTopJob, "keep_top"),
    "keep_p": (KeepTopJob, "keep_top"),
    "quantile": (QuantileJob, "quantile"),
    "unique": (UniqueJob, "unique_all"),
    "group": (GroupJob, "group"),
    "order_by": (OrderByJob, "order_by"),
    **{op: (job, "sort") for op, job in whole.JOBS.items()},
}
_AGAINST_PYTORCH_ALONE = ("sweep", "topk-sweep")
_LONGEST_KTHVALUE = 2**20  # torch.kthvalue gives a row to one block, and takes ages beyond this


def make_job(workload: Workload, device: str) -> Any:
    if workload.group == "counted":
        return CountedJob(workload, device)
    if workload.op == "topk" and workload.segments:
        return SegmentsTopKJob(workload, device)
    return _JOBS[workload.op][0](workload, device)


def _one(
    make: Callable[..., Contender], *arguments: Any, **options: Any
) -> Callable[[], list[Contender]]:
    return lambda: [make(*arguments, **options)]


def own_entries(workload: Workload, job_of: Callable[[Workload], Any], algorithm: str) -> Entries:
    """lanesort on the workload, and in the other ways that it is timed."""
    job = job_of(workload)
    if baselines := workload.baselines():
        cases = {OURS: workload, **baselines}
        return {name: _one(job_of(case).ours, threads=case.threads) for name, case in cases.items()}
    if isinstance(job, whole.WholeJob):
        return {OURS: job.ours, OVERRIDE: _one(job.overridden)}
    if workload.on_cpu:
        return {OURS: _one(job.ours_allocating)}
    if workload.op in ("sort", "segmented"):
        return {OURS: _one(job.ours, algorithm=algorithm)}
    return {OURS: _one(job.ours)} | (
        {UNSORTED: _one(job.ours_unsorted)} if workload.op == "topk" else {}
    )


def _frameworks_on_gpu(workload: Workload, job: Any) -> Entries:
    if workload.op == "segmented" or workload.group == "flat-sweep":
        return {}
    entries: Entries = {"PyTorch": _one(job.pytorch)}
    if workload.op == "sort":
        entries["PyTorch unstable"] = _one(job.pytorch, stable=False)
        if workload.is_strided:
            entries["JAX"] = _one(job.jax)
    elif workload.op == "topk":
        entries["PyTorch unsorted"] = _one(job.pytorch_unsorted)
    elif workload.op == "kth":
        entries["PyTorch sort"] = _one(job.pytorch_by_sort)
        if workload.shape[workload.axis] > _LONGEST_KTHVALUE:
            del entries["PyTorch"]
    return entries


def _peers_on_cpu(workload: Workload, job: Any, libraries: Libraries) -> Entries:
    if workload.group == "cpu-threads" and workload.shape[0] == 1:
        return {"IPS4o": partial(cpu.ips4o, libraries, job, workload.threads)}
    if workload.group == "cpu-threads":
        return {"NumPy on as many threads": partial(cpu.numpy_threads, job, workload.threads)}
    if workload.group == "cpu-sort":  # PyTorch cannot sort keys alone
        return {"NumPy": _one(job.numpy), "VQSort": partial(cpu.vqsort, libraries, job)}
    if workload.dtype == "bf16":  # which NumPy lacks
        return {"PyTorch": _one(job.pytorch)}
    return {"NumPy": _one(job.numpy), "PyTorch": _one(job.pytorch)}


def peer_entries(workload: Workload, job: Any, libraries: Libraries) -> Entries:
    if workload.baselines() and workload.group != "cpu-threads":
        return {}
    if workload.on_cpu:
        return _peers_on_cpu(workload, job, libraries)
    others = {} if workload.group in _AGAINST_PYTORCH_ALONE else gpu.entries(libraries, job)
    return _frameworks_on_gpu(workload, job) | others


@functools.cache
def _cpu() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = model[1] if model else platform.machine()
    return f"{name} ({lanesort.device_name('cpu')}, {CORES} cores)"


def _versions(workload: Workload) -> set[str]:
    versions = {f"PyTorch {torch.__version__}"}
    if workload.on_cpu:
        simd = np.show_config("dicts")["SIMD Extensions"].get("found") or ["baseline"]
        versions.add(f"NumPy {np.__version__} ({simd[-1]})")
    elif jax := sys.modules.get("jax"):
        versions.add(f"JAX {jax.__version__}")
    return versions


def _report(reporter: Reporter, name: str, timings: Sequence[Timing]) -> None:
    if not all(timing.right for timing in timings):
        reporter.failed(name, "wrong output")
    else:
        reporter.timed(name, min((timing.median_us for timing in timings), default=None))


def _time_in_turn(entries: Entries, runs: int | None, reporter: Reporter) -> None:
    """A contender is done with before the next is made. That bounds the memory, and an error that
    the GPU reports late is still laid to the right one."""
    for name, make in entries.items():
        reporter.starting(name)
        _report(reporter, name, [time_on_gpu([contender], runs)[0] for contender in make()])


def _time_together(
    entries: Entries,
    clock: Callable[[Sequence[Contender], int | None], list[Timing]],
    runs: int | None,
    reporter: Reporter,
) -> None:
    """Runs are interleaved, since the host's speed drifts."""

    def announced(name: str, contender: Contender) -> Contender:
        def reset() -> None:
            reporter.starting(name)
            contender.reset()

        return replace(contender, reset=reset)

    named = []
    for name, make in entries.items():
        reporter.starting(name)
        named += [(name, announced(name, contender)) for contender in make()]
    timings = clock([contender for _, contender in named], runs)
    for name in entries:
        _report(
            reporter,
            name,
            [t for (owner, _), t in zip(named, timings, strict=True) if owner == name],
        )


def measure(
    workload: Workload, settings: Settings, done: Collection[str], reporter: Reporter
) -> None:
    """Reports on every contender but those that are `done`."""
    call = _JOBS[workload.op][1]
    if not workload.on_cpu and not torch.cuda.is_available():
        raise RuntimeError("PyTorch finds no GPU; try the group `cpu`")
    if not hasattr(lanesort, call):
        return reporter.left_out(f"this lanesort has no {call}")
    torch.set_num_threads(1 if workload.on_one_core else CORES)
    machine = _cpu() if workload.on_cpu else torch.cuda.get_device_name()
    reporter.ran_on(machine, lanesort.__version__, set())

    @functools.cache
    def job_on_one_thread(case: Workload) -> Any:
        return make_job(case, "cpu" if case.on_cpu else "cuda")

    def job_of(case: Workload) -> Any:
        """Cases that differ only in their threads share their keys."""
        return job_on_one_thread(replace(case, threads=1))

    libraries = Libraries(settings.peers_folder)
    entries = own_entries(workload, job_of, settings.algorithm)
    if settings.with_peers:
        entries |= peer_entries(workload, job_of(workload), libraries)
    entries = {name: make for name, make in entries.items() if name not in done}
    if workload.group == "distributed" and OURS in entries:
        del entries[OURS]
        reporter.starting(OURS)
        _report(reporter, OURS, [time_ranks(job_of(workload), workload, settings.runs)])
    try:
        if workload.on_cpu or workload.group == "jobs":
            clock = time_on_cpu if workload.on_cpu else time_by_wall
            _time_together(entries, clock, settings.runs, reporter)
        else:
            _time_in_turn(entries, settings.runs, reporter)
    finally:
        versions = _versions(workload) | libraries.versions() if settings.with_peers else set()
        reporter.ran_on(machine, lanesort.__version__, versions)


def check_device() -> None:
    """Raises if an earlier error has left the GPU unusable to this process."""
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
