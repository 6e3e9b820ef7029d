"""Measures what a call costs the host, on a tensor so small that the GPU is never waited for."""

import argparse
import contextlib
import statistics
import time
from collections.abc import Callable

import torch

import lanesort.torch
from timing import DEVICE, WHERE

CALLS = 200  # fewer than fill the GPU's queue


def microseconds(call: Callable[[], object]) -> float:
    call()
    if DEVICE == "cuda":
        torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    return 1e6 * (time.perf_counter() - start) / CALLS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=51)
    rounds = parser.parse_args().rounds

    x = torch.randn(8, 64, device=DEVICE)
    tracked = x.clone().requires_grad_()
    calls: dict[str, Callable[[], object]] = {
        "torch.topk": lambda: torch.topk(x, 4),
        "lanesort.top_k": lambda: lanesort.top_k(x, 4),
        "torch.topk, overridden": lambda: torch.topk(x, 4),
        "torch.topk, sorted=False": lambda: torch.topk(x, 4, sorted=False),
        "lanesort.top_k, sorted=False": lambda: lanesort.top_k(x, 4, sorted=False),
        "torch.topk, requires_grad": lambda: torch.topk(tracked, 4),
        "lanesort.top_k, requires_grad": lambda: lanesort.top_k(tracked, 4),
        "torch.sort": lambda: torch.sort(x),
        "lanesort.sort_with_indices": lambda: lanesort.sort_with_indices(x),
        "lanesort.sort": lambda: lanesort.sort(x),
        "torch.sort, overridden": lambda: torch.sort(x),
    }
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            with lanesort.torch.override() if "overridden" in name else contextlib.nullcontext():
                times[name].append(microseconds(call))

    print(f"Host time of a call on 8 x 64 float32, on {WHERE}; the median of {rounds} rounds")
    for name, each in times.items():
        print(f"{name:30}{statistics.median(each):7.1f} us")


if __name__ == "__main__":
    main()
