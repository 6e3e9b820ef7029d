"""Generates text with `keep_top` as a logits processor, and with the top-k and top-p of the package
`transformers`, which it needs. From one seed, both draw the same tokens.

It runs on the GPU if there is one.
"""

import argparse
import sys
from typing import Any

import torch
from torch import Tensor

import lanesort
from timing import DEVICE, WHERE, milliseconds


class KeepTop:
    """A logits processor, which `generate` calls with each step's scores."""

    def __init__(self, k: int, p: float) -> None:
        self.k, self.p = k, p

    def __call__(self, tokens: Tensor, scores: Tensor) -> Tensor:
        return lanesort.keep_top(scores, k=self.k, p=self.p)


def run(arguments: argparse.Namespace) -> None:
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    model = transformers.AutoModelForCausalLM.from_pretrained(arguments.model).to(DEVICE)
    prompt = tokenizer([arguments.text] * arguments.rows, return_tensors="pt").to(DEVICE)
    k, p = arguments.k, arguments.p

    def generate(**sampler: Any) -> Any:
        torch.manual_seed(arguments.seed)
        return model.generate(
            **prompt,
            do_sample=True,
            max_new_tokens=arguments.tokens,
            pad_token_id=tokenizer.eos_token_id,
            return_dict_in_generate=True,
            output_logits=True,
            **sampler,
        )

    keep_top = KeepTop(k, p)
    ours = generate(top_k=0, top_p=1.0, logits_processor=[keep_top])
    theirs = generate(top_k=k, top_p=p)
    for text in tokenizer.batch_decode(ours.sequences, skip_special_tokens=True):
        print(repr(text))
    if not torch.equal(ours.sequences, theirs.sequences):
        sys.exit("The tokens differ: logits tie at a cut, or its mass is within rounding of p.")
    print(f"\nAll {len(ours.logits)} steps drew the same tokens as transformers' top-k and top-p.")

    warpers = transformers.LogitsProcessorList([transformers.TopKLogitsWarper(k)] if k else [])
    warpers.append(transformers.TopPLogitsWarper(p))
    our_time, their_time = (
        milliseconds(lambda f=processor: [f(ours.sequences, x) for x in ours.logits])  # type: ignore[misc]
        / len(ours.logits)
        for processor in (keep_top, warpers)
    )
    rows, length = ours.logits[0].shape
    print(f"Filtering a step's {rows} x {length} logits on {WHERE}:")
    print(f"lanesort      {our_time:8.3f} ms")
    print(f"transformers  {their_time:8.3f} ms  ({their_time / our_time:.1f} x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a hub name or a folder")
    parser.add_argument("--text", default="The oldest problem in computing is", help="the prompt")
    parser.add_argument("-k", type=int, default=50, help="the most tokens to keep; 0 for all")
    parser.add_argument("-p", type=float, default=0.9, help="the share of their mass to keep")
    parser.add_argument("--rows", type=int, default=2, help="texts to generate at once")
    parser.add_argument("--tokens", type=int, default=24, help="tokens to add to each")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not arguments.text or arguments.rows < 1 or arguments.tokens < 1:
        parser.error("--text must not be empty, and --rows and --tokens must be positive")
    try:
        run(arguments)
    except (ImportError, OSError, ValueError) as error:
        sys.exit(f"sampling.py: {error}")


if __name__ == "__main__":
    main()
