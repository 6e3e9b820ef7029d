"""What the override's kernels do when the library cannot run a call: they leave it to PyTorch."""

from __future__ import annotations

import inspect
import os
import warnings
from itertools import takewhile
from traceback import walk_stack
from typing import TYPE_CHECKING, TypeVar

import torch

if TYPE_CHECKING:
    from collections.abc import Callable

_Result = TypeVar("_Result")
_warned: set[torch.device] = set()


def attempt(run: Callable[[], _Result], device: torch.device) -> _Result | None:
    """None if the library refuses, lacks memory or cannot use the device. The last is warned of
    once, at the program's own line."""
    try:
        return run()
    except (TypeError, ValueError, MemoryError, torch.OutOfMemoryError):
        return None
    except RuntimeError as error:
        if device not in _warned:
            _warned.add(device)
            message = f"lanesort cannot use {device}, and leaves its calls to PyTorch: {error}"
            files = [frame.f_code.co_filename for frame, _ in walk_stack(inspect.currentframe())]
            ours = takewhile(lambda file: file.startswith(os.path.dirname(__file__)), files)
            warnings.warn(message, RuntimeWarning, stacklevel=1 + len(list(ours)))
        return None
