"""`make wheel`, which goes by way of the sdist, and the wheel in an environment of its own."""

import os
import re
import sys
import venv
from pathlib import Path

import pytest
from user import HAS_KERNELS, PROGRAM, REUSE, ROOT, SORTED, cached, files, run

JOB = """
import numpy as np, lanesort
x = np.random.default_rng(0).integers(100, size=(50, 3000)).astype("float32")
order = np.argsort(-x, stable=True)
values, indices = lanesort.sort_with_indices(x, descending=True)
assert (indices == order).all() and (values == np.take_along_axis(x, order, -1)).all()
assert (lanesort.top_k(x, 7).indices == order[:, :7]).all()
print(lanesort.__file__)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(
        *("make", "wheel", f"DIST={folder}", f"VENV={os.environ['LANESORT_VENV']}"),
        cwd=ROOT,
        LANESORT_CUDA=HAS_KERNELS,
        LANESORT_ARCHITECTURES=cached("LANESORT_ARCHITECTURES"),
        CMAKE_ARGS=f"-DCMAKE_C_COMPILER_LAUNCHER={REUSE} -DCMAKE_CUDA_COMPILER_LAUNCHER={REUSE}",
        CUDACXX="",
        NVCC_RECORD=folder / "nvcc",
    )
    return folder


@pytest.fixture(scope="module")
def python(folder):
    venv.create(folder / "venv")
    program = folder / "venv/bin/python"
    wheels = folder.glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", program, "install", "--no-compile", *wheels)
    return lambda *arguments: run(program, "-I", *arguments, cwd=folder)


def test_one_wheel_serves_every_later_python_and_glibc(folder):
    (wheel,) = folder.glob("*.whl")
    assert re.match(r"lanesort-[\d.]+-cp311-abi3-manylinux_2_28_", wheel.name)


@pytest.mark.skipif(not HAS_KERNELS, reason="there is no nvcc")
def test_the_compiler_came_from_pypi(folder, python):
    assert "/site-packages/nvidia" in (folder / "nvcc").read_text()
    assert "CPU only" not in python("-m", "lanesort")


def test_the_installed_wheel_sorts(folder, python):
    assert Path(python("-c", JOB).strip()).is_relative_to(folder)
    assert "cpu: works" in python("-m", "lanesort")


def test_the_wheel_has_the_sources_the_headers_and_the_licence(folder, python):
    include = Path(python("-c", "import lanesort; print(lanesort.get_include())").strip())
    assert include.is_relative_to(folder) and files(include) == files(ROOT / "include")
    sources = {path for path in files(ROOT / "python/lanesort") if path.suffix != ".pyc"}
    assert sources <= files(include.parent)
    assert any(include.parents[1].glob("lanesort-*.dist-info/licenses/LICENSE"))
    run("cc", f"-I{include}", PROGRAM / "headers.c", cwd=folder)
    assert run(folder / "a.out") == SORTED
