"""Ranks every handwritten digit's neighbours by distance, with lanesort and with PyTorch.

The pixels of scikit-learn's digits are small integers, so the distances are full of ties, and only
a stable sort gives one answer. It runs on the GPU if there is one.
"""

import statistics
import sys
import time
from collections.abc import Callable

import torch
from sklearn.datasets import load_digits

import lanesort

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def milliseconds(call: Callable[[], object]) -> float:
    """The median wall time of a call, until its result is ready."""
    times = []
    for _ in range(25 if DEVICE == "cuda" else 3):
        start = time.perf_counter()
        call()
        if DEVICE == "cuda":
            torch.cuda.synchronize()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def main() -> None:
    digits = load_digits()
    pixels = torch.tensor(digits.data, dtype=torch.float32, device=DEVICE)
    labels = torch.tensor(digits.target, device=DEVICE)
    distances = torch.cdist(pixels, pixels)

    nearest, neighbours = lanesort.sort_with_indices(distances)
    expected = torch.sort(distances, stable=True)
    if not (torch.equal(nearest, expected.values) and torch.equal(neighbours, expected.indices)):
        sys.exit("lanesort and torch.sort disagree")

    ties = (nearest[:, 1:] == nearest[:, :-1]).float().mean()
    same_digit = (labels[neighbours[:, 1]] == labels).float().mean()
    where = torch.cuda.get_device_name() if DEVICE == "cuda" else "the CPU"
    print(f"{len(pixels)} x {len(pixels)} distances on {where}; {ties:.0%} tie with the one before")
    print(f"The nearest neighbour shows the same digit for {same_digit:.1%} of the images.")
    print("Values and indices match torch.sort(stable=True) exactly.")

    ours = milliseconds(lambda: lanesort.sort_with_indices(distances))
    theirs = milliseconds(lambda: torch.sort(distances, stable=True))
    print(f"lanesort    {ours:8.3f} ms\ntorch.sort  {theirs:8.3f} ms  ({theirs / ours:.1f} x)")


if __name__ == "__main__":
    main()
