"""Takes the top-k of a language model's logits, with lanesort and with PyTorch.

In bfloat16, as a model is usually served, many logits tie, and only a stable top-k gives one
answer. It runs on the GPU if there is one. Running the model needs the package `transformers`;
`--save` and `--load` carry its logits to a machine that lacks the package or a network.
"""

import argparse
import pickle
import sys
from pathlib import Path
from typing import TypedDict

import torch
from torch import Tensor

import lanesort
from timing import DEVICE, WHERE, milliseconds

TEXT = (
    "A sorting algorithm is stable if it keeps equal items in their original order. "
    "It is one of the oldest problems in the field of computer"
)


class Prediction(TypedDict):
    model: str
    text: str
    logits: Tensor  # a row for each token of the text
    vocabulary: list[str]  # the text of each column


def predict(name: str, text: str) -> Prediction:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name).to(DEVICE)
    with torch.no_grad():
        logits = model(**tokenizer(text, return_tensors="pt").to(DEVICE)).logits[0].float().cpu()
    vocabulary = tokenizer.batch_decode([[token] for token in range(logits.shape[1])])
    return Prediction(model=name, text=text, logits=logits, vocabulary=vocabulary)


def load(path: Path) -> Prediction:
    try:
        prediction: Prediction = torch.load(path, weights_only=True)
        if set(prediction) == set(Prediction.__annotations__):
            return prediction
    except (pickle.UnpicklingError, EOFError, LookupError, RuntimeError, TypeError):
        pass
    raise ValueError(f"{path} was not written by --save")


def compare(logits: Tensor, k: int) -> None:
    """Checks lanesort against PyTorch, and prints a line of the table."""
    values, indices = lanesort.top_k(logits, k)
    expected = torch.sort(logits, descending=True, stable=True)
    theirs = torch.topk(logits, k)
    if not (torch.equal(indices, expected.indices[:, :k]) and torch.equal(values, theirs.values)):
        sys.exit(f"lanesort and PyTorch disagree on {logits.dtype}")

    other_tokens = int((theirs.indices.sort().values != indices.sort().values).any(1).sum())
    our_time = milliseconds(lambda: lanesort.top_k(logits, k))
    their_time = milliseconds(lambda: torch.topk(logits, k))
    print(
        f"{logits.dtype!s:15} lanesort {our_time:.3f} ms, torch.topk {their_time:.3f} ms "
        f"({their_time / our_time:.1f} x), whose ties pick other tokens in {other_tokens} rows"
    )


def run(arguments: argparse.Namespace) -> None:
    prediction = (
        load(arguments.load) if arguments.load else predict(arguments.model, arguments.text)
    )
    if arguments.save:
        with arguments.save.open("wb") as file:
            torch.save(prediction, file)
    logits, k = prediction["logits"].to(DEVICE), arguments.k

    chances, tokens = lanesort.top_k(logits[-1].softmax(0), k)
    print(f"{prediction['model']} continues {prediction['text']!r} with:")
    for chance, token in zip(chances[:5].tolist(), tokens[:5].tolist(), strict=True):
        print(f"{chance:8.1%} {prediction['vocabulary'][token]!r}")

    print(f"\nThe top {k} of {logits.shape[0]} x {logits.shape[1]} logits on {WHERE}:")
    for dtype in (torch.float32, torch.bfloat16):
        compare(logits.to(dtype), k)
    print("Values match torch.topk, and indices match torch.sort(stable=True), exactly.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a hub name or a folder")
    parser.add_argument("--text", default=TEXT, help="what the model reads")
    parser.add_argument("-k", type=int, default=50, help="tokens to take from each row")
    parser.add_argument("--save", type=Path, help="write the logits to this file")
    parser.add_argument("--load", type=Path, help="read saved logits, and run no model")
    arguments = parser.parse_args()
    if not arguments.text:
        parser.error("--text must not be empty")
    try:
        run(arguments)
    except (ImportError, OSError, ValueError) as error:
        sys.exit(f"logits.py: {error}")


if __name__ == "__main__":
    main()
