"""Stands in for `nvcc -fatbin`, with NVRTC. PyPI has no nvcc of CUDA 12, but it has this."""

import argparse
import ctypes
import re
import sys
from pathlib import Path


def c_strings(texts: list[str]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * len(texts))(*(text.encode() for text in texts))


def call(library: ctypes.CDLL, name: str, *arguments: object) -> None:
    if status := library[name](*arguments):
        sys.exit(f"{name} failed with status {status}")


def fetch(library: ctypes.CDLL, handle: ctypes.c_void_p, size_of: str, read: str) -> bytes:
    size = ctypes.c_size_t()
    call(library, size_of, handle, ctypes.byref(size))
    buffer = ctypes.create_string_buffer(size.value)
    call(library, read, handle, buffer)
    return buffer.raw


def compile_source(folder: Path, source: Path, options: list[str]) -> tuple[bytes, bytes]:
    """The PTX, and the machine code, which is empty for a virtual architecture."""
    nvrtc = ctypes.CDLL(folder / "cuda_nvrtc/lib/libnvrtc.so.12")
    program = ctypes.c_void_p()
    text = source.read_bytes()
    call(nvrtc, "nvrtcCreateProgram", ctypes.byref(program), text, bytes(source), 0, None, None)
    failed = nvrtc.nvrtcCompileProgram(program, len(options), c_strings(options))
    if log := fetch(nvrtc, program, "nvrtcGetProgramLogSize", "nvrtcGetProgramLog").rstrip(b"\0"):
        sys.stderr.write(f"With {options[0]}:\n{log.decode()}")
    if failed:
        sys.exit(f"NVRTC cannot compile {source}")
    return (
        fetch(nvrtc, program, "nvrtcGetPTXSize", "nvrtcGetPTX"),
        fetch(nvrtc, program, "nvrtcGetCUBINSize", "nvrtcGetCUBIN"),
    )


def for_every_driver(ptx: bytes, architecture: int) -> bytes:
    """A driver refuses PTX of a later version than its own, whatever the instructions.

    Those of the kernels are all in version 8.0, that of CUDA 12.0, which knows cards up to sm_90.
    Only a hint about partly used loads is later.
    """
    if architecture > 90:
        return ptx
    ptx = re.sub(rb'\.pragma "used_bytes_mask[^"]*";', b"", ptx)
    return re.sub(rb"(?m)^\.version .*", b".version 8.0", ptx)


def included_by(source: Path, folders: list[Path]) -> set[Path]:
    """The source and every header that it may reach, since NVRTC does not tell."""
    found, waiting = set(), [source]
    while waiting:
        path = waiting.pop()
        found.add(path)
        for name in re.findall(r'(?m)^#include ["<](.*?)[">]', path.read_text()):
            places = [(folder / name).resolve() for folder in (path.parent, *folders)]
            waiting += [place for place in places if place.is_file() and place not in found][:1]
    return found


def write_rule(rule: Path, target: Path, sources: set[Path]) -> None:
    words = [str(path).replace(" ", r"\ ") for path in (target, *sorted(sources))]
    rule.write_text(f"{words[0]}: {' '.join(words[1:])}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path, help="the folder `nvidia` of the PyPI packages")
    parser.add_argument("-gencode", action="append", required=True, help="as for nvcc")
    parser.add_argument("-MF", dest="rule", type=Path, required=True, help="as for nvcc")
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("source", type=Path)
    arguments, options = parser.parse_known_args()
    codes = [each.rpartition("=")[2] for each in arguments.gencode]

    packer = ctypes.CDLL(arguments.folder / "nvfatbin/lib/libnvfatbin.so.12")
    fatbin = ctypes.c_void_p()
    packing = c_strings(["-compress-all", "-compress-mode=speed"])  # the others need driver 550
    call(packer, "nvFatbinCreate", ctypes.byref(fatbin), packing, ctypes.c_size_t(len(packing)))
    for number in sorted({int(code.partition("_")[2]) for code in codes}):
        real, virtual = f"sm_{number}", f"compute_{number}"
        target = f"-arch={real if real in codes else virtual}"
        ptx, cubin = compile_source(arguments.folder, arguments.source, [target, *options])
        labels = str(number).encode(), arguments.source.name.encode()
        if real in codes:
            call(packer, "nvFatbinAddCubin", fatbin, cubin, ctypes.c_size_t(len(cubin)), *labels)
        if virtual in codes:
            ptx = for_every_driver(ptx, number)
            for_tests = arguments.output.with_suffix(f".{number}.ptx")
            for_tests.write_bytes(ptx.rstrip(b"\0"))
            call(packer, "nvFatbinAddPTX", fatbin, ptx, ctypes.c_size_t(len(ptx)), *labels, b"")
    arguments.output.write_bytes(fetch(packer, fatbin, "nvFatbinSize", "nvFatbinGet"))
    folders = [Path(option[2:]) for option in options if option.startswith("-I")]
    sources = included_by(arguments.source, folders) | {Path(__file__)}
    write_rule(arguments.rule, arguments.output, sources)


if __name__ == "__main__":
    main()
