"""A PyTorch program that a release saved opens in every later one. saved/make.py made these."""

from pathlib import Path

import pytest

import lanesort
import programs

pytestmark = [pytest.mark.torch, pytest.mark.filterwarnings("ignore:.*torch.jit")]

SAVED = Path(__file__).with_name("saved")
SCHEMAS = [line for file in SAVED.glob("*.schemas") for line in file.read_text().splitlines()]


def only_gains_defaults(old, new):
    """Whether a schema differs from an older one only by arguments at its end, with defaults."""
    old_arguments, _, old_results = old.partition(") -> ")
    new_arguments, _, new_results = new.partition(") -> ")
    kept, added = new_arguments[: len(old_arguments)], new_arguments[len(old_arguments) :]
    first, *gained = added.split(", ")
    return (kept, first, new_results) == (old_arguments, "", old_results) and all(
        "=" in each for each in gained
    )


def test_operators_only_gain_arguments_at_the_end_with_defaults(torch):
    assert lanesort.torch and len(SCHEMAS) >= 5
    for old in SCHEMAS:
        operator = getattr(torch.ops.lanesort, old[len("lanesort::") : old.index("(")])
        assert only_gains_defaults(old, str(operator.default._schema))


def test_any_other_change_of_a_schema_is_noticed():
    old = "f(int a, str b) -> Tensor[]"
    assert only_gains_defaults(old, "f(int a, str b, bool c=False) -> Tensor[]")
    for arguments in ("int a", "int a, str b, bool c", "int a, str bc", "int c=0, int a, str b"):
        assert not only_gains_defaults(old, f"f({arguments}) -> Tensor[]")
    assert not only_gains_defaults(old, "f(int a, str b) -> Tensor")


def test_saved_programs_run_in_a_new_process():
    programs.run(__file__)


if __name__ == "__main__":
    import torch

    import lanesort.torch

    x, n = torch.tensor([[3.0, 1, 4], [0, 5, 9]], requires_grad=True), torch.tensor([3, 1])
    saved = [torch.jit.load(file) for file in SAVED.glob("*.pt") if hasattr(torch.jit, "load")]
    if torch.__version__ >= "2.9":  # earlier releases have another format of archive
        saved += [torch.export.load(file).module() for file in SAVED.glob("*.pt2")]
    assert saved
    for program in saved:
        results = program(x, n)
        assert [each.tolist() for each in results] == [
            [3, 0, 5, 1, 9, 4], [[0, 1], [1, 0], [1, 0]],
            [3, 1], [3, 0],
            [[1, 3], [0, torch.inf]], [[1, 0], [0, -1]],
            [torch.inf], [-1],
            [1, 1, 3, 3, 4, 4], [0, 3, 5, 1, 9, 4],
            [[2, 1, 3], [0, 3, 3]],
        ]  # fmt: skip
        assert results[1].is_contiguous()
        assert torch.autograd.grad(results[0][2], x)[0].tolist() == [[0, 0, 0], [0, 1, 0]]
