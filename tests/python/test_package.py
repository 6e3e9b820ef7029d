"""The package as a whole: what it imports, the GIL, and the programs that use it."""

import pickle
import re
import runpy
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import lanesort

ROOT = Path(__file__).parents[2]


def python(*arguments):
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def example(monkeypatch, capsys):
    """Runs an example in this process, which has PyTorch and the like imported already."""

    def run(name, *arguments):
        monkeypatch.syspath_prepend(ROOT / "examples")
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_a_framework_is_imported_only_for_its_arrays():
    loaded = "print(sorted({'numpy', 'torch'} & set(sys.modules)))"
    output = python("-c", f"import sys, lanesort; {loaded}; lanesort.sort([2, 1]); {loaded}")
    assert output.splitlines() == ["[]", "['numpy']"]


def test_a_pickled_result_names_nothing_private():
    for result in (lanesort.top_k([1], 1), lanesort.sort_by_key([1], [2])):
        pickled = pickle.dumps(result)
        assert b"lanesort._" not in pickled
        assert type(pickle.loads(pickled)) is type(result)


def test_the_version_is_the_headers():
    header = (ROOT / "include/lanesort.h").read_text()
    assert lanesort.__version__ == ".".join(
        re.findall(r"#define LANESORT_VERSION_\w+ (\d+)", header)
    )


def test_devices_are_named_or_refused_with_the_reason():
    assert lanesort.device_name("cpu") in ("avx512", "avx2", "neon", "portable")
    lanesort.preload("cpu")
    assert lanesort.device_name("cpu:0") == lanesort.device_name("cpu")
    for ask in (lanesort.device_name, lanesort.preload):
        with pytest.raises(RuntimeError, match="CUDA driver"):
            ask("cuda:999")
        with pytest.raises(ValueError, match="'tpu'"):
            ask("tpu")


@pytest.mark.cuda
@pytest.mark.torch
def test_the_gpu_is_named_and_preloaded():
    import torch

    lanesort.preload(torch.device("cuda", 0))
    assert lanesort.device_name("cuda") == torch.cuda.get_device_name(0)


def test_other_threads_run_during_a_sort():
    """With no forced switches, another thread runs only when this one lets go of the GIL."""
    keys, stop, turns = np.random.default_rng(0).random(100_000), threading.Event(), []
    out = np.empty(keys.shape, np.int64)

    def take_turns():
        while not stop.wait(0.0001):
            turns.append(None)

    other, interval = threading.Thread(target=take_turns), sys.getswitchinterval()
    lanesort.argsort(keys, out=out)  # its imports let go too
    sys.setswitchinterval(1000)
    try:
        other.start()
        before = len(turns)
        calls = (lanesort.argsort(keys, out=out, threads=1) for _ in range(10_000))
        assert any(len(turns) > before for _ in calls)
    finally:
        stop.set()
        sys.setswitchinterval(interval)
        other.join()


def test_the_sparse_matrix_example():
    assert "match SciPy's sort_indices exactly" in python(ROOT / "examples/sparse_rows.py")


@pytest.mark.torch
@pytest.mark.override
def test_the_call_cost_example(example):
    assert len(re.findall(r"\d us", example("call_cost.py", "--rounds=1"))) == 18


@pytest.mark.torch
def test_the_digits_example(example):
    output = example("digits.py")
    assert "match torch.sort(stable=True) exactly" in output
    assert len(re.findall(r"\d ms", output)) == 2


@pytest.mark.torch
@pytest.mark.download
def test_the_logits_example(example, tmp_path):
    saved = tmp_path / "logits.pt"
    outputs = example("logits.py", "--save", saved), example("logits.py", "--load", saved)
    for output in outputs:
        assert "% ' science'" in output.splitlines()[1]
        assert "match torch.sort(stable=True), exactly" in output


@pytest.mark.torch
@pytest.mark.download
def test_the_sampling_example(example):
    output = example("sampling.py", "--tokens=8")
    assert "All 8 steps drew the same tokens" in output
    assert len(re.findall(r"\d ms", output)) == 2


def test_the_flights_example(example):
    assert "match Polars exactly" in example("flights.py")


@pytest.mark.torch
def test_the_experts_example(example):
    assert "matches PyTorch's exactly" in example("experts.py")


def test_the_comparison_with_the_cpus_peers_checks_and_times_each_call():
    pytest.importorskip("duckdb")
    output = python(ROOT / "bench/cpu_calls.py", "--items=5000", "--runs=1")
    assert len(re.findall(r"\d x \|$", output, re.M)) == 13
