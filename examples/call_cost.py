"""Measures what a call costs the host, on a tensor so small that the GPU is never waited for."""

import argparse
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
    calls: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        "topk": (lambda: torch.topk(x, 4), lambda: lanesort.top_k(x, 4)),
        "topk, unsorted": (
            lambda: torch.topk(x, 4, sorted=False),
            lambda: lanesort.top_k(x, 4, sorted=False),
        ),
        "topk, with a gradient": (
            lambda: torch.topk(tracked, 4),
            lambda: lanesort.top_k(tracked, 4),
        ),
        "topk, unsorted with a gradient": (
            lambda: torch.topk(tracked, 4, sorted=False),
            lambda: lanesort.top_k(tracked, 4, sorted=False),
        ),
        "kthvalue": (lambda: torch.kthvalue(x, 4), lambda: lanesort.kth(x, 3)),
        "sort": (lambda: torch.sort(x), lambda: lanesort.sort_with_indices(x)),
    }
    print(f"Host time of a call on 8 x 64 float32, on {WHERE}; the median of {rounds} rounds")
    print(f"{'':31}{'PyTorch':>10}{'lanesort':>10}{'override':>10}")
    for name, (theirs, ours) in calls.items():
        times = []
        for _ in range(rounds):
            plain = microseconds(theirs), microseconds(ours)
            with lanesort.torch.override():
                times.append((*plain, microseconds(theirs)))
        medians = map(statistics.median, zip(*times, strict=True))
        print(f"{name:31}" + "".join(f"{each:7.1f} us" for each in medians))


if __name__ == "__main__":
    main()
