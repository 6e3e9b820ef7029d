"""Sends tokens to the experts of a mixture-of-experts layer and back, with lanesort and PyTorch.

The tokens are scikit-learn's handwritten digits. Each goes to the two experts whose digit's mean
image is nearest. It runs on the GPU if there is one.
"""

import itertools
import sys

import torch
from sklearn.datasets import load_digits
from torch import Tensor

import lanesort
from timing import DEVICE, WHERE, milliseconds

EXPERTS, CHOICES = 10, 2


def group_by_pytorch(ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    ranked, order = ids.flatten().sort(stable=True)
    offsets = torch.searchsorted(ranked, torch.arange(EXPERTS + 1, device=DEVICE))
    inverse = torch.empty_like(order).scatter_(0, order, torch.arange(len(order), device=DEVICE))
    return order, offsets, inverse


def main() -> None:
    digits = load_digits()
    tokens = torch.tensor(digits.data / 16, device=DEVICE)
    labels = torch.tensor(digits.target, device=DEVICE)
    means = torch.stack([tokens[labels == digit].mean(0) for digit in range(EXPERTS)])
    weights = torch.randn(EXPERTS, 64, 64, dtype=tokens.dtype, device=DEVICE)

    scores, ids = lanesort.top_k(-torch.cdist(tokens, means), CHOICES)
    order, offsets, inverse = groups = lanesort.group(ids, EXPERTS)
    if not all(map(torch.equal, groups, group_by_pytorch(ids))):
        sys.exit("lanesort and PyTorch disagree on the permutation")

    # Each expert's tokens lie together, so it takes one matrix product.
    routed, bounds = tokens[order // CHOICES], itertools.pairwise(offsets.tolist())
    computed = torch.cat([routed[a:b] @ w for (a, b), w in zip(bounds, weights, strict=True)])
    gates = scores.softmax(-1)[..., None]
    result = (gates * computed[inverse].view(len(tokens), CHOICES, -1)).sum(1)

    every_expert = torch.einsum("ti,eio->teo", tokens, weights)
    expected = (gates * every_expert.take_along_dim(ids[..., None], 1)).sum(1)
    if not torch.allclose(result, expected):
        sys.exit("the routed layer and the dense one disagree")
    print(f"{len(tokens)} tokens on {WHERE}; the experts get {offsets.diff().tolist()}")
    print("The permutation matches PyTorch's exactly, and the layer matches the dense one.")

    ours = milliseconds(lambda: lanesort.group(ids, EXPERTS))
    theirs = milliseconds(lambda: group_by_pytorch(ids))
    print(f"lanesort  {ours:8.3f} ms\nPyTorch   {theirs:8.3f} ms  ({theirs / ours:.1f} x)")


if __name__ == "__main__":
    main()
