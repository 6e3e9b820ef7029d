"""Times lanesort beside its peers, and checks every result.

Name workloads by id or group, with wildcards if you like. With no name it runs `gpu` where there
is a GPU, and else `cpu`.

    gpu             all of workloads.csv: the groups rows, long, flat, segments, topk, ranks, tables
    sweep           sorts of lengths from 2 to 20,000 on the GPU, against PyTorch
    flat-sweep      2^14 to 2^30 keys of four types and eight kinds, against CUB; prints the worst
    segments-sweep  mean lengths from 2 to 2^24, against CUB
    counted         in-place sorts whose count is on the device, against a plain array of that count
    merge           against the floor, CUB, and PyTorch's sort
    search          against torch.searchsorted
    topk-sweep      a grid of rows, length and k against torch.topk; prints the worst points
    topk-hard       ties, NaNs, masks, rising rows and narrow ranges, against random keys
    topk-lengths    `lengths` of a tenth and a hundredth of the capacity, against full rows and
                    against dense rows of that length
    topk-offsets    segments, against dense rows of their mean length
    cpu             on one thread: cpu-sort, cpu-argsort, cpu-half, cpu-topk and cpu-topk-half,
                    against their peers; cpu-patterns and cpu-topk-hard, against random keys;
                    cpu-topk-lengths. And cpu-threads, one thread against two and against all

A type's share of a CPU group has a name such as 'cpu-argsort-f32-*'.

The CUB peers are in the library that LANESORT_PEERS names. VQSort is in libvqsort.so beside it, and
is left out if that was not built. Targets, floors and listed peers are an H100's. To compare on
AVX2 where there is AVX-512, limit every contender (VQSort follows lanesort):

    LANESORT_ISA=avx2 ATEN_CPU_CAPABILITY=avx2
    NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR"
"""

import argparse
import ctypes
import itertools
import os
import sys
import time
from pathlib import Path

import torch

import report
from measure import Settings, has_cub_peers, is_offered, machine, measure
from peers.vqsort import VQSort
from results import Result, save
from workload import Workload
from workloads import select

_PEERS = Path(os.environ.get("LANESORT_PEERS") or "build/bench/libpeers.so").resolve()


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", help="ids or groups")
    parser.add_argument("--list", action="store_true", help="print the ids, and run nothing")
    parser.add_argument("--no-peers", action="store_true", help="time only lanesort")
    parser.add_argument("--quick", action="store_true", help="shrink the CPU's workloads")
    parser.add_argument("--runs", type=int, help="runs to take the median of (else up to 5; CPU 3)")
    parser.add_argument("--algorithm", choices=["auto", "merge_path", "radix"], default="auto")
    parser.add_argument("--json", type=Path, help="save the results, for table.py")
    arguments = parser.parse_args()
    if arguments.runs is not None and arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def _choose(names: list[str], quick: bool) -> list[Workload]:
    try:
        return select(names or ["gpu" if torch.cuda.is_available() else "cpu"], quick)
    except ValueError as error:
        sys.exit(f"run.py: {error}")


def _load_cub(workloads: list[Workload]) -> ctypes.CDLL | None:
    if not any(map(has_cub_peers, workloads)):
        return None
    if not _PEERS.is_file():
        sys.exit("run.py: set LANESORT_PEERS to the path of libpeers.so, or pass --no-peers")
    return ctypes.CDLL(str(_PEERS))


def _load_vqsort(workloads: list[Workload]) -> VQSort | None:
    if not any(workload.group == "cpu-sort" for workload in workloads):
        return None
    path = _PEERS.with_name("libvqsort.so")
    if not path.is_file():
        print(f"Leaving out VQSort: there is no {path}; bench/CMakeLists.txt says what it needs.")
        return None
    return VQSort(path)


def _print(result: Result, with_headings: bool) -> None:
    row = report.cells(result)
    if with_headings:
        print(report.line(row, row))
    verdict = f"  WRONG: {', '.join(result.wrong)}" if result.wrong else ""
    print(report.line(row, row.values()) + verdict, flush=True)


def _run(workloads: list[Workload], settings: Settings, json: Path | None) -> list[Result]:
    results: list[Result] = []
    saved_at = time.monotonic()
    for name, group in itertools.groupby(workloads, lambda workload: workload.group):
        first, members = len(results), list(group)
        print(f"\n{name}: {machine(members[0], settings)}", flush=True)
        for i, workload in enumerate(members):
            results.append(measure(workload, settings))
            if name not in report.ABRIDGED:
                _print(results[-1], i == 0)
            # Often, so that an interrupted run keeps what it has.
            if json and (workload is members[-1] or time.monotonic() - saved_at > 1):
                save(results, json)
                saved_at = time.monotonic()
        if name in report.ABRIDGED:
            for i, result in enumerate(report.shown(results[first:])):
                _print(result, i == 0)
        print(*report.summary(results[first:]), sep="\n")
    return results


def main() -> None:
    arguments = _parse()
    workloads = _choose(arguments.names, arguments.quick)
    if lacking := [workload.id for workload in workloads if not is_offered(workload)]:
        print(f"Leaving out what this lanesort has no call for: {' '.join(lacking)}")
        workloads = list(filter(is_offered, workloads))
    if arguments.list:
        print(*(f"{workload.group} {workload.id}" for workload in workloads), sep="\n")
        return
    if not torch.cuda.is_available() and not all(workload.on_cpu for workload in workloads):
        sys.exit("run.py: these workloads need a GPU, and PyTorch finds none; try `cpu`")
    peers = not arguments.no_peers
    cub_peers = _load_cub(workloads) if peers else None
    vqsort = _load_vqsort(workloads) if peers else None
    settings = Settings(arguments.runs, arguments.algorithm, peers, cub_peers, vqsort)
    results = _run(workloads, settings, arguments.json)
    if wrong := [result.workload.id for result in results if result.wrong]:
        sys.exit(f"run.py: wrong output on {', '.join(wrong)}")


if __name__ == "__main__":
    main()
