"""Times `lanesort.distributed` on Gloo ranks of this machine, each a process with one thread."""

import multiprocessing
import os
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import torch
from torch.multiprocessing.spawn import start_processes

import lanesort.distributed
from data import make_keys
from jobs.select import SelectJob
from jobs.sort import SortJob
from timers import Timing
from workload import Workload

_RUNS, _PATIENCE = 3, timedelta(minutes=2)


def _rank(rank: int, workload: Workload, runs: int, folder: Path) -> None:
    """Leaves its result and its times in `folder`. A run lasts until every rank has finished.

    The group ends with the process. PyTorch 2.7 can hang in destroying one: it holds the GIL and
    waits for a thread of Gloo's, which needs the GIL to free a tensor.
    """
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.set_num_threads(1)
    ranks = workload.threads
    torch.distributed.init_process_group(
        "gloo", f"file://{folder}/store", rank=rank, world_size=ranks, timeout=_PATIENCE
    )
    shard = make_keys(workload, "cpu").tensor_split(ranks, -1)[rank].contiguous()
    times_us = []
    for _ in range(1 + runs):
        torch.distributed.barrier()
        start = time.perf_counter()
        if workload.op == "topk":
            result = lanesort.distributed.top_k(shard, int(workload.k), threads=1)
        else:
            result = lanesort.distributed.sort_with_indices(shard, threads=1)
        torch.distributed.barrier()
        times_us.append(1e6 * (time.perf_counter() - start))
    torch.save((tuple(result), times_us[1:]), folder / f"{rank}.pt")


def time_ranks(job: SortJob | SelectJob, workload: Workload, runs: int | None) -> Timing:
    """`job` checks what the ranks made of its keys."""
    ranks = workload.threads
    multiprocessing.set_forkserver_preload(["lanesort.distributed"])  # PyTorch is imported once
    with tempfile.TemporaryDirectory() as name:
        arguments = workload, runs or _RUNS, Path(name)
        start_processes(_rank, arguments, ranks, start_method="forkserver")
        results, times_us = zip(
            *(torch.load(f"{name}/{rank}.pt") for rank in range(ranks)), strict=True
        )
    if isinstance(job, SelectJob):
        return Timing(all(map(job.is_exact, results)), times_us[0])
    keys, indices = (torch.cat(shards) for shards in zip(*results, strict=True))
    return Timing(job.is_right(keys, indices), times_us[0])
