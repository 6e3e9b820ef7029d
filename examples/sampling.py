"""Times a sampling loop written in plain PyTorch, with and without lanesort.torch.override().

Each step filters random logits by top-k and top-p, as a language model's decoder does, and draws a
token. It runs on the GPU if there is one.
"""

import argparse
import functools
import sys

import torch
from torch import Tensor

import lanesort.torch
from timing import DEVICE, WHERE, milliseconds

STEPS = 8


def sample(logits: Tensor, top_k: int = 50, top_p: float = 0.9) -> Tensor:
    """A token for each row. Nothing here knows of lanesort."""
    least = torch.topk(logits, top_k).values[:, -1:]
    ordered, tokens = torch.sort(logits.masked_fill(logits < least, -torch.inf), descending=True)
    chances = ordered.softmax(-1)
    chances = chances.masked_fill(chances.cumsum(-1) - chances > top_p, 0)
    drawn = (chances / torch.empty_like(chances).exponential_()).argmax(-1, keepdim=True)
    return tokens.gather(-1, drawn)


def decode(steps: Tensor) -> Tensor:
    return torch.cat([sample(logits) for logits in steps], -1)


def measure(steps: Tensor) -> tuple[Tensor, float]:
    torch.manual_seed(1)
    return decode(steps), milliseconds(functools.partial(decode, steps)) / len(steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vocabulary", type=int, default=128_256)
    parser.add_argument(
        "--batches", type=int, nargs="+", default=[1, 8, 64, 256] if DEVICE == "cuda" else [1, 8]
    )
    arguments = parser.parse_args()

    print(f"A step over {arguments.vocabulary} float32 logits a row, on {WHERE}")
    for batch in arguments.batches:
        torch.manual_seed(0)
        steps = 3 * torch.randn(STEPS, batch, arguments.vocabulary, device=DEVICE)
        expected, theirs = measure(steps)
        with lanesort.torch.override():
            tokens, ours = measure(steps)
        if not torch.equal(tokens, expected):
            sys.exit("the override changed the tokens")
        times = f"PyTorch {theirs:8.3f} ms  override {ours:8.3f} ms"
        print(f"batch {batch:4}  {times}  ({theirs / ours:.2f} x)")
    print("Both drew the same tokens.")


if __name__ == "__main__":
    main()
