"""The snippets of the README and docs/: Python is run, C is compiled, and shell is parsed.

A page's snippets share their names, in order. Those that it leaves to its reader are given here.
"""

import ast
import inspect
import math
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import lanesort

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NEEDS_GPUS = re.compile(r"""\.cuda\b|device="cuda|lanesort\.distributed\.""")

C_GIVEN = """
#include <lanesort.h>
#include <omp.h>
#include <stdio.h>
extern void *data, *key_data, *value_data, *column_data, *row_data, *scores, *indices, *stream;
extern int64_t count, rows, length, nonzeros;
extern int32_t *status_word;
extern lanesort_device device;
void *allocate(size_t bytes);
"""
# Kernels are compiled for the emulator, as in tests/primitives, which lacks these names of CUDA's.
KERNEL_GIVEN = """
#define __global__
#define __shared__ static
extern struct index { unsigned x; } blockIdx, threadIdx;
"""


def snippets(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)


def pages_with(language):
    """Each is marked with the frameworks that its snippets name."""
    for page in PAGES:
        if code := "".join(snippets(page, language)):
            used = [name for name in ("torch", "jax") if re.search(rf"\b{name}\b", code)]
            used += ["override"] * ("override()" in code)
            yield pytest.param(page, id=page.name, marks=[getattr(pytest.mark, n) for n in used])


def python_given():
    x = np.random.default_rng(0).random((2, 60))
    model = SimpleNamespace(generate=lambda _: None)
    return {"x": x, "logits": x, "model": model}


def check_signatures(code):
    """All that can be asked of a snippet that cannot run: that lanesort has the calls it makes."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and re.fullmatch(
            r"lanesort[.\w]+", name := ast.unparse(node.func)
        ):
            keywords = {each.arg: each.value for each in node.keywords}
            inspect.signature(eval(name, {"lanesort": lanesort})).bind(*node.args, **keywords)


def run_snippet(code, names):
    """A statement's comment that starts with a list or a number states its result."""
    lines = code.splitlines()
    for statement in ast.parse(code).body:
        source = ast.unparse(statement)
        stated = re.search(r"  # ([\[\d].*)", lines[statement.end_lineno - 1])
        if not stated:
            exec(source, names)
            continue
        exec(f"_ = {source}", names)
        result = names["_"]
        actual = tuple(x.tolist() for x in result) if isinstance(result, tuple) else result.tolist()
        assert actual == eval(stated[1], {"inf": math.inf}), source


def compiler_errors(source, language):
    flags = ["-std=c11", "-Wpedantic"] if language == "c" else ["-std=c++17"]
    flags += ["-fsyntax-only", "-fopenmp", "-Wall", "-Wno-unused", "-Werror", "-DLS_EMULATOR"]
    flags += [f"-I{ROOT}/include", f"-I{ROOT}/tests/emulator"]
    command = ["gcc", *flags, "-x", language, "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    return result.stderr if result.returncode else ""


def host_program(blocks):
    """Includes and functions stay at file scope. Each block's statements see the earlier ones'."""
    head, body = C_GIVEN, ""
    for block in blocks:
        body += "{\n"
        for paragraph in block.split("\n\n"):
            if paragraph.startswith(("#", "static ")):
                head += paragraph + "\n"
            else:
                body += paragraph + "\n"
    return f"{head}void snippets(void) {body}{'}' * len(blocks)}\n"


@pytest.fixture
def closed_overrides(request):
    """A snippet may turn PyTorch's override on for good."""
    yield
    if request.node.get_closest_marker("torch"):
        for override in list(lanesort.torch._open):
            override.close()


@pytest.mark.parametrize("page", list(pages_with("python")))
def test_python_snippets_run(page, request, closed_overrides):
    if request.node.get_closest_marker("jax"):
        pytest.importorskip("jax_support")
    names = python_given()
    for code in snippets(page, "python"):
        check_signatures(code)
        if not NEEDS_GPUS.search(code):
            run_snippet(code, names)


@pytest.mark.torch
@pytest.mark.cuda
def test_python_snippets_that_need_a_gpu_run(torch, monkeypatch):
    one_rank = {"RANK": 0, "LOCAL_RANK": 0, "WORLD_SIZE": 1, "NCCL_SOCKET_IFNAME": "lo"}
    for name, value in (one_rank | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": 0}).items():
        monkeypatch.setenv(name, str(value))
    for page in PAGES:
        names = {"torch": torch, "lanesort": lanesort, "scores": torch.rand(2, 5000, device="cuda")}
        names["lengths"] = torch.tensor([3000, 4000], device="cuda")
        for code in filter(NEEDS_GPUS.search, snippets(page, "python")):
            run_snippet(code, names)
            if "kept" in names:
                assert (names["kept"].isfinite().sum(-1) <= names["k"]).all()
            else:
                assert (names["values"].diff() <= 0).all()
    torch.distributed.destroy_process_group()


@pytest.mark.parametrize("page", list(pages_with("(?:c|cpp)")))
def test_c_snippets_compile(page):
    kernels = [block for block in snippets(page, "c") if "__global__" in block]
    host = [block for block in snippets(page, "c") if block not in kernels]
    programs = [(host_program(host), "c")] if host else []
    programs += [(KERNEL_GIVEN + block, "c") for block in kernels]
    programs += [(KERNEL_GIVEN + block, "c++") for block in snippets(page, "cpp")]
    for source, language in programs:
        errors = compiler_errors(source, language)
        assert not errors, errors


def test_a_stale_snippet_fails():
    with pytest.raises(TypeError, match="dim"):
        check_signatures("lanesort.sort(x, dim=0)")
    with pytest.raises(AssertionError):
        run_snippet("y = lanesort.sort([2, 1])  # [2, 1]", {"lanesort": lanesort})
    assert "too few" in compiler_errors(host_program(["lanesort_sort_array(data, count);"]), "c")


def shell_errors(code):
    """Commands that install or need a GPU are not run: they must parse, and name what exists."""
    makefiles = [ROOT / "Makefile", *ROOT.glob("tests/**/*.mk")]
    rules = re.findall(r"^([\w-]+):", "\n".join(file.read_text() for file in makefiles), re.M)
    errors = [name for name in re.findall(r"(?<!\S)make ([\w-]+)", code) if name not in rules]
    errors += [name for name in re.findall(r"\S+\.py\b", code) if not (ROOT / name).exists()]
    parsed = subprocess.run(["bash", "-n"], input=code, capture_output=True, text=True)
    return errors + parsed.stderr.splitlines()


def test_shell_snippets():
    found = [code for page in PAGES for code in snippets(page, "sh")]
    assert found and [error for code in found for error in shell_errors(code)] == []


@pytest.mark.parametrize("code", ["make nothing", "python bench/nothing.py", "for x in a; do"])
def test_a_wrong_shell_snippet_is_noticed(code):
    assert shell_errors(code)
