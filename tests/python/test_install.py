"""`python -m lanesort` and `get_include`. tests/install tries them from an installed wheel."""

import subprocess
import sys
from pathlib import Path

import pytest

import lanesort
from lanesort import __main__ as command


def test_the_headers_are_found():
    for header in ("lanesort.h", "lanesort/block.h", "lanesort/detail/simt.h"):
        assert Path(lanesort.get_include(), header).is_file()


def test_the_report_agrees_with_the_library():
    output = subprocess.check_output([sys.executable, "-m", "lanesort"], text=True)
    assert f"lanesort {lanesort.__version__}\n" in output
    assert f"cpu: works ({lanesort.device_name('cpu')})\n" in output
    try:
        expected = f"cuda:0: works ({lanesort.device_name('cuda')})\n"
    except RuntimeError as error:
        expected = f"does not work: {error}\n"
    assert expected in output


@pytest.mark.parametrize("cards", [0, 3])
def test_the_report_goes_on_past_a_card_that_fails(cards, monkeypatch, capsys):
    def device_name(device):
        index = int(device.partition(":")[2] or -1)
        if index >= cards:
            raise RuntimeError(f"no device {device}: the CUDA driver sees {cards}")
        if index == 1:
            raise RuntimeError("no kernels")
        return "name"

    monkeypatch.setattr(command, "device_name", device_name)
    monkeypatch.setattr(sys, "argv", ["lanesort"])
    command.main()
    expected = {
        0: ["cuda:0: does not work: no device cuda:0: the CUDA driver sees 0"],
        3: ["cuda:0: works (name)", "cuda:1: does not work: no kernels", "cuda:2: works (name)"],
    }
    assert capsys.readouterr().out.splitlines()[3:] == expected[cards]
