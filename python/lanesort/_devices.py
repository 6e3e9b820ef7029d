"""Questions about devices. One is named as in PyTorch: "cpu", "cuda" or "cuda:1"."""

import re

from . import _core


def _parse(device: object) -> tuple[int, int]:
    match = re.fullmatch(r"cpu(?::0)?|(cuda)(?::(\d{1,9}))?", str(device))
    if not match:
        raise ValueError(f"device must be 'cpu', 'cuda' or 'cuda:N', not {device!r}")
    return int(bool(match[1])), int(match[2] or 0)


def device_name(device: object, /) -> str:
    """The name of a GPU, or of the CPU's instruction set. "cuda" is "cuda:0".

    Raises:
        RuntimeError: lanesort cannot use the device; the message says why.
    """
    return _core.device_name(*_parse(device), False)


def preload(device: object, /) -> None:
    """Loads a GPU's kernels now, so that no later call waits for one. "cuda" is "cuda:0"."""
    _core.device_name(*_parse(device), True)
