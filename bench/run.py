"""Times lanesort beside its peers, and checks every result.

Name workloads by id or group, with wildcards if you like. They run in the order named.

    gpu             all of workloads.csv: rows, long, flat, segments, topk, ranks and tables
    jobs            whole jobs by the wall clock: stock PyTorch, the override, and direct calls
    merge, search   against CUB and PyTorch
    sweep           rows of lengths from 2 to 20,000, against PyTorch
    flat-sweep      2^14 to 2^30 keys of four types and ten kinds, also with indices, against CUB
    segments-sweep  mean lengths from 2 to 2^24, against CUB
    topk-sweep      a grid of rows, length and k, against PyTorch
    counted         in-place sorts whose count is on the device, against a plain array of that count
    topk-hard       ties, NaNs, masks, rising rows and narrow ranges, against random keys
    topk-lengths    `lengths` of 10% and 1% of the capacity, against full and dense rows
    topk-offsets    segments, against dense rows of their mean length
    cpu             on one thread: cpu-sort, cpu-argsort, cpu-half, cpu-topk and cpu-topk-half,
                    against their peers; cpu-patterns and cpu-topk-hard, against random keys;
                    cpu-topk-lengths. And cpu-threads, on every core, against IPS4o and NumPy
    distributed     1 to 8 Gloo ranks, against one process

Targets and listed peers are an H100's. To compare on AVX2 where there is AVX-512, limit every
contender (VQSort follows lanesort):

    LANESORT_ISA=avx2 ATEN_CPU_CAPABILITY=avx2
    NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR"
"""

import argparse
import datetime
import itertools
import math
import queue
import shutil
import sys
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import report
import results
from results import Result, Run, is_ours
from worker import Measurement, Settings, SetupError, Worker
from workload import Workload
from workloads import select

_LISTED_ON = "H100 80GB HBM3"


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", help="ids or groups; by default gpu where there is one, else cpu")
    add("--list", action="store_true", help="print the ids, and run nothing")
    add("--json", type=Path, help="a file of results to make or update as the run goes")
    add("--no-peers", action="store_true", help="time only lanesort; peers' times in --json stay")
    add("--peers", type=Path, default=Path("build/bench"), help="the folder of their libraries")
    add("--revision", default="", help="of lanesort, to record with the results")
    add("--budget", type=float, default=math.inf, help="start no workload after so many seconds")
    add("--processes", type=_positive, default=1, help="one-thread CPU workloads to run at once")
    add("--quick", action="store_true", help="shrink the CPU's workloads")
    add("--runs", type=_positive, help="runs to take the median of (else up to 5; CPU 3)")
    add("--algorithm", choices=["auto", "merge_path", "radix"], default="auto")
    return parser.parse_args()


def _measure_all(
    workloads: Sequence[Workload], settings: Settings, processes: int, budget_s: float
) -> Generator[tuple[Workload, Measurement | SetupError], None, None]:
    """In order. Only workloads for one core overlap."""
    deadline = time.monotonic() + budget_s
    workers = [Worker(settings) for _ in range(processes)]
    idle: queue.LifoQueue[Worker] = queue.LifoQueue()
    for worker in workers:
        idle.put(worker)

    def measure(workload: Workload) -> tuple[Workload, Measurement | SetupError]:
        if time.monotonic() > deadline:
            return workload, Measurement(left_out="the time ran out")
        worker = idle.get()
        try:
            return workload, worker.measure(workload)
        except SetupError as error:
            return workload, error
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(processes) as pool:
        try:
            for overlap, some in itertools.groupby(workloads, lambda each: each.on_one_core):
                yield from (pool.map if overlap else map)(measure, some)
        finally:
            pool.shutdown(cancel_futures=True)
            for worker in workers:
                worker.close()


class _Record:
    """The results so far, over those that the file held."""

    def __init__(self, path: Path | None, revision: str, with_peers: bool) -> None:
        self._path, self._revision, self._with_peers = path, revision, with_peers
        self._results = results.load(path) if path else {}
        self._runs: dict[str, Run] = {}
        self._saved_at = -math.inf
        self.save()  # so that a path that cannot be written is refused at once

    def add(self, workload: Workload, found: Measurement) -> Result:
        lanesort = f"{found.lanesort} {self._revision}".strip()
        new = Run(str(datetime.date.today()), found.machine, lanesort, [])
        run = self._runs.setdefault(found.machine, new)
        run.peers = sorted({*run.peers, *found.versions})
        times = {name: round(us, 2) for name, us in found.times_us.items() if us}
        listed_us = workload.listed_peer_us if _LISTED_ON in found.machine else None
        result = Result(
            workload.without_expectations(),
            run,
            {name: us for name, us in times.items() if is_ours(name, workload)},
            {name: us for name, us in times.items() if not is_ours(name, workload)},
            {workload.listed_peer: listed_us} if listed_us else {},
            found.failures,
        )
        if not self._with_peers and workload.id in self._results:
            result = result.with_peers_of(self._results[workload.id])
        self._results[workload.id] = result
        if time.monotonic() - self._saved_at > 1:
            self.save()
        return result

    def save(self) -> None:
        if self._path:
            results.save(self._results.values(), self._path)
        self._saved_at = time.monotonic()


def _run(
    measured: Iterator[tuple[Workload, Measurement | SetupError]], record: _Record
) -> list[str]:
    """Returns the ids on which lanesort, or the making of the input, failed."""
    failed = []
    for name, members in itertools.groupby(measured, lambda pair: pair[0].group):
        print(f"\n{name}\n{report.HEADINGS}", flush=True)
        group, left_out = [], []
        for workload, found in members:
            if isinstance(found, SetupError):
                failed.append(workload.id)
                print(f"{workload.id:34}  FAILED: {found}", flush=True)
            elif found.left_out:
                left_out.append(found.left_out)
            else:
                result = record.add(workload, found)
                group.append((workload, result))
                failed += [workload.id] if result.own_failures else []
                print(report.line(workload, result), flush=True)
        for sentence in report.summary(group):
            print(sentence)
        for reason in dict.fromkeys(left_out):
            print(f"{left_out.count(reason)} left out: {reason}.")
    return failed


def main() -> None:
    arguments = _parse()
    with_peers = not arguments.no_peers
    try:
        names = arguments.names or ["gpu" if shutil.which("nvidia-smi") else "cpu"]
        workloads = select(names, arguments.quick)
        if arguments.list:
            return print(*(f"{workload.group} {workload.id}" for workload in workloads), sep="\n")
        record = _Record(arguments.json, arguments.revision, with_peers)
    except (OSError, ValueError) as error:
        sys.exit(f"run.py: {error}")
    settings = Settings(arguments.peers, with_peers, arguments.runs, arguments.algorithm)
    measured = _measure_all(workloads, settings, arguments.processes, arguments.budget)
    try:
        failed = _run(measured, record)
    finally:
        measured.close()
        record.save()
    if failed:
        sys.exit(f"run.py: failed on {', '.join(failed)}")


if __name__ == "__main__":
    main()
