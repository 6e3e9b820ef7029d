"""The C library as a user's project meets it: by find_package, pkg-config and FetchContent."""

import re
import shlex
import shutil

import pytest
from user import BUILD, HAS_KERNELS, PROGRAM, REUSE, ROOT, SORTED, attempt, cached, files, run

FIND, FETCH = re.findall(r"```cmake\n(.*?)```", (ROOT / "docs/install.md").read_text(), re.S)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that was moved afterwards, so no file in it can rely on its own path."""
    folder = tmp_path_factory.mktemp("library")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(PROGRAM, tmp_path / "project")


def configure(source, build, *options):
    return "cmake", "-G", "Ninja", "-S", source, "-B", build, *options


def build_and_run(project, snippet, *options):
    (project / "get_lanesort.cmake").write_text(snippet)
    build = project / "build"
    run(*configure(project, build, *options))
    run("cmake", "--build", build, NVCC_RECORD=build / "nvcc")
    for program in ("shared", "static", "headers"):
        assert run(build / program) == SORTED
        assert ("liblanesort.so" in run("ldd", build / program)) == (program == "shared")


def test_every_header_is_installed(prefix):
    assert files(prefix / "include") == files(ROOT / "include")


def test_the_library_exports_only_its_api_and_needs_only_libc(prefix):
    (library,) = prefix.rglob("liblanesort.so")
    symbols = run("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    header = run("cc", "-E", ROOT / "include/lanesort.h")
    assert symbols and [name for name in symbols if f"{name}(" not in header] == []
    needs = [
        line.split()[-1] for line in run("objdump", "-p", library).splitlines() if "NEEDED" in line
    ]
    assert all(name.startswith(("libc.", "libdl.", "libpthread.", "ld-linux")) for name in needs)


def test_find_package(prefix, project):
    build_and_run(project, FIND, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_find_package_refuses_a_later_version(prefix, project):
    (project / "get_lanesort.cmake").write_text(FIND.replace("0.1", "99"))
    result = attempt(*configure(project, project / "build", f"-DCMAKE_PREFIX_PATH={prefix}"))
    assert result.returncode and "lanesortConfig.cmake, version: " in result.stdout


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(prefix, project, static):
    (found,) = prefix.rglob("lanesort.pc")
    query = ["pkg-config", "--cflags", "--libs", "lanesort", *["--static"] * static]
    flags = shlex.split(run(*query, PKG_CONFIG_PATH=found.parent))
    if static:
        flags[flags.index("-llanesort")] = "-l:liblanesort.a"
    run("cc", "main.c", *flags, cwd=project)
    assert run(project / "a.out", LD_LIBRARY_PATH="" if static else found.parents[1]) == SORTED


def test_fetch_content(project):
    launchers = (f"-DCMAKE_{language}_COMPILER_LAUNCHER={REUSE}" for language in ("C", "CUDA"))
    checkout = f"-DFETCHCONTENT_SOURCE_DIR_LANESORT={ROOT}"  # in place of a clone
    build_and_run(project, FETCH, checkout, f"-DLANESORT_CUDA={HAS_KERNELS}", *launchers)
    run("cmake", "--install", project / "build", "--prefix", project / "prefix")
    assert not (project / "prefix").exists()


@pytest.mark.skipif(not HAS_KERNELS, reason="there is no nvcc")
def test_architectures_are_ordered_or_refused(tmp_path):
    def choose(architectures):
        options = f"-DLANESORT_ARCHITECTURES={architectures}"
        return attempt(*configure(ROOT, tmp_path, options), CUDACXX=cached("LANESORT_NVCC"))

    assert "kernels for 75;80;90;90-virtual;100;120 by" in choose("all").stdout
    assert "kernels for 80;100 by" in choose("100;80;80").stdout
    rules = (tmp_path / "build.ninja").read_text()
    assert "code=compute_100" in rules and "code=compute_80" not in rules
    for bad in ("70", "8.0"):
        result = choose(bad)
        assert result.returncode and f"LANESORT_ARCHITECTURES holds {bad}," in result.stdout


def test_an_old_nvcc_is_passed_over_unless_it_was_asked_for(tmp_path):
    nvcc = tmp_path / "bin/nvcc"
    nvcc.parent.mkdir()
    nvcc.write_text("#!/bin/sh\necho 'Cuda compilation tools, release 11.8, V11.8.89'\n")
    nvcc.chmod(0o755)
    found = run(*configure(ROOT, tmp_path / "a", f"-DCUDAToolkit_ROOT={tmp_path}"), CUDACXX="")
    assert "for the CPU only" in found and "CUDA 11.8" in found
    named = attempt(*configure(ROOT, tmp_path / "b"), CUDACXX=nvcc)
    assert named.returncode and "CUDA 11.8" in " ".join(named.stdout.split())
