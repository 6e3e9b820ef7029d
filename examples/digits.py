"""Ranks every handwritten digit's neighbours by distance, with lanesort and with PyTorch.

The pixels of scikit-learn's digits are small integers, so the distances are full of ties, and only
a stable sort gives one answer. It runs on the GPU if there is one.
"""

import sys

import torch
from sklearn.datasets import load_digits

import lanesort
from timing import DEVICE, WHERE, milliseconds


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
    print(f"{len(pixels)} x {len(pixels)} distances on {WHERE}; {ties:.0%} tie with the one before")
    print(f"The nearest neighbour shows the same digit for {same_digit:.1%} of the images.")
    print("Values and indices match torch.sort(stable=True) exactly.")

    ours = milliseconds(lambda: lanesort.sort_with_indices(distances))
    theirs = milliseconds(lambda: torch.sort(distances, stable=True))
    print(f"lanesort    {ours:8.3f} ms\ntorch.sort  {theirs:8.3f} ms  ({theirs / ours:.1f} x)")


if __name__ == "__main__":
    main()
