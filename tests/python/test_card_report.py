"""`python -m lanesort --report`, and the examples that compile kernels at run time."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from lanesort import _card_report

EXAMPLES = Path(__file__).parents[2] / "examples/primitives"
TIMED = re.compile(r" \d+\.\d +\d+\.\d\d$", re.M)
WORKLOADS = 25


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def report_on_host(monkeypatch, download):
    monkeypatch.setattr(_card_report, "_TIMED_SECONDS", 1e-9)
    return _card_report.print_report(_card_report.Card("host", np.copy, download, int), 4096)


def test_a_sound_card_gets_a_time_for_each_workload(monkeypatch, capsys):
    assert report_on_host(monkeypatch, np.asarray)
    assert len(TIMED.findall(capsys.readouterr().out)) == WORKLOADS


def test_one_wrong_index_fails_its_workload_and_no_other(monkeypatch, capsys):
    def download(x):
        if x.dtype == np.int64 and x.shape[-1] == 50:
            x[-1, -1] += 1
        return x

    assert not report_on_host(monkeypatch, download)
    output = capsys.readouterr().out
    assert re.search(r"^top 50.*FAILED: the result differs", output, re.M)
    assert len(TIMED.findall(output)) == WORKLOADS - 1 and output.endswith("\n1 FAILED\n")


def test_a_card_that_cannot_be_used_ends_the_report_with_the_reason():
    result = python("-m", "lanesort", "--report", "999")
    assert result.returncode == 1 and re.match(r"No report: .*CUDA driver", result.stderr)


@pytest.mark.cupy
def test_the_command_reports_on_the_gpu():
    result = python("-m", "lanesort", "--report")
    assert result.returncode == 0 and len(TIMED.findall(result.stdout)) == WORKLOADS, result


@pytest.mark.torch
@pytest.mark.cuda
def test_pytorch_serves_the_report_too():
    assert _card_report.print_report(_card_report._through_torch(0), 1 << 18)


@pytest.mark.cupy
@pytest.mark.parametrize("library", ["cupy", "numba"])
def test_the_headers_serve_a_kernel_of(library):
    pytest.importorskip({"cupy": "cupy", "numba": "numba_cuda"}[library])
    result = python(EXAMPLES / f"with_{library}.py")
    if "no attribute 'row_stack'" in result.stderr:
        pytest.skip("this numba-cuda needs a NumPy before 2.5")
    assert "match NumPy's" in result.stdout, result.stderr
