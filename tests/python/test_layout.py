"""The package's structure: imports point one way, and PyTorch's private names are in one file."""

import ast
import graphlib
from pathlib import Path

import pytest

PYTHON = Path(__file__).parents[2] / "python"
SOURCES = {
    ".".join(path.relative_to(PYTHON).with_suffix("").parts): path.read_text()
    for path in (PYTHON / "lanesort").rglob("*.py*")
    if path.suffix in (".py", ".pyi")
}


def imports_of(module, sources):
    """The package's modules that one imports anywhere: in functions and for type checkers too."""
    for node in ast.walk(ast.parse(sources[module])):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = module.split(".")[: -node.level] if node.level else []
            base = ".".join(filter(None, [*parents, node.module]))
            names = [f"{base}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            parent = name.rpartition(".")[0]
            choices = name, f"{name}.__init__", parent, f"{parent}.__init__"
            yield from [each for each in choices if each in sources][:1]


def check_no_circle(sources):
    graphlib.TopologicalSorter({name: set(imports_of(name, sources)) for name in sources}).prepare()


def test_no_imports_run_in_a_circle():
    check_no_circle(SOURCES)
    late_import = "def f():\n    from .._adapters import adapter_for\n"
    with pytest.raises(graphlib.CycleError):
        check_no_circle(SOURCES | {"lanesort._base.call": late_import})


def test_the_shared_code_imports_no_adapter():
    shared = [name for name in SOURCES if name.startswith("lanesort._base.")]
    imported = {each for name in shared for each in imports_of(name, SOURCES)}
    assert imported - set(shared) == {"lanesort._core", "lanesort._types"}


def private_names(source):
    """The names with one leading underscore that code takes from an object or another package."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self":
            names.add(node.attr)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names |= {*node.module.split("."), *(alias.name for alias in node.names)}
        elif isinstance(node, ast.Import):
            names |= {part for alias in node.names for part in alias.name.split(".")}
    return {name for name in names if name.startswith("_") and not name.endswith("__")}


def test_one_file_has_all_that_is_private_to_pytorch():
    of_named_tuples = {"_asdict", "_fields", "_replace"}
    users = [name for name, source in SOURCES.items() if private_names(source) - of_named_tuples]
    assert users == ["lanesort._torch.internals"]
