"""What the tests of installing share. `make test-install` sets the variables that they read."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ["LANESORT_BUILD"])
PROGRAM = ROOT / "tests/install/program"
REUSE = ROOT / "tests/install/reuse"
SORTED = "-1 0 2 3\n"


def attempt(*command, cwd=None, **variables):
    """Runs a command with more variables in its environment, and with its errors in its output."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=cwd, env=environment, text=True, **streams)


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def cached(name):
    """A variable of the build that the tests reuse."""
    lines = (BUILD / "CMakeCache.txt").read_text().splitlines()
    return next((line.partition("=")[2] for line in lines if line.startswith(f"{name}:")), "")


HAS_KERNELS = any(BUILD.glob("kernels/*.fatbin"))
