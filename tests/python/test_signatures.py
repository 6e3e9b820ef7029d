"""The public Python names and their signatures, against the list in signatures.txt.

After a change that breaks no caller, run this file as a program to store the new list.
"""

import importlib
import inspect
from pathlib import Path

import pytest

STORED = Path(__file__).with_name("signatures.txt")
MODULES = ("lanesort", "lanesort.torch", "lanesort.distributed")


def call_shape(function):
    """Names, kinds and defaults. Annotations print differently from one Python to the next."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def describe(name, thing):
    if not inspect.isclass(thing):
        yield f"{name}{call_shape(thing)}"
    elif issubclass(thing, tuple):
        yield f"{name} = ({', '.join(thing._fields)})"
    else:
        for method, function in inspect.getmembers(thing, inspect.isfunction):
            if not method.startswith("_") or method.endswith("__"):
                yield f"{name}.{method}{call_shape(function)}"


def signatures(module_name):
    module = importlib.import_module(module_name)
    names = sorted(module.__all__)
    return [line for n in names for line in describe(f"{module_name}:{n}", getattr(module, n))]


@pytest.mark.parametrize(
    "module", [MODULES[0], *(pytest.param(name, marks=pytest.mark.torch) for name in MODULES[1:])]
)
def test_signatures_are_the_stored_ones(module):
    stored = [line for line in STORED.read_text().splitlines() if line.startswith(f"{module}:")]
    assert signatures(module) == stored


def test_a_description_shows_each_change_that_can_break_a_caller():
    variants = [
        lambda x, /, *, axis=-1: None,
        lambda x, /, *, axis=0: None,
        lambda x, /, *, dim=-1: None,
        lambda x, /, *, axis: None,
        lambda x, /, axis=-1: None,
        lambda x, *, axis=-1: None,
    ]
    assert len({next(describe("f", variant)) for variant in variants}) == len(variants)


if __name__ == "__main__":
    STORED.write_text("".join(f"{line}\n" for name in MODULES for line in signatures(name)))
