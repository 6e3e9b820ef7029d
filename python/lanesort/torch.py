"""Makes PyTorch's own sorts, selections and searches run on lanesort.

The switch replaces kernels in PyTorch's dispatcher. All that lies above them is still PyTorch's:
signatures, return types, autograd, vmap and torch.compile. Importing this module also registers the
operators that an exported program needs.
"""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, NoReturn

from ._torch import operators  # noqa: F401
from ._torch.override import install, remove

if TYPE_CHECKING:
    import torch

__all__ = ["Override", "override"]

_lock = threading.Lock()
_open: dict[Override, torch.library.Library] = {}  # all share one library


class Override:
    """What `override` returns. PyTorch has its own kernels back once every one is closed."""

    def close(self) -> None:
        with _lock:
            library = _open.pop(self, None)
            if library is not None and not _open:
                remove(library)

    def __enter__(self) -> Override:
        if self not in _open:
            raise RuntimeError("this override is closed: call override() again")
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Opened(Override):
    """Undoes `@override()`. Type checkers see only the base, and so refuse that too."""

    def __call__(self, function: object) -> NoReturn:
        self.close()
        raise TypeError("override() is not a decorator: put `with override():` in the function")


def override() -> Override:
    """Routes `torch.sort`, `argsort`, `msort`, `topk`, `kthvalue` and their methods to lanesort.

    So it does `median`, `nanmedian`, `quantile`, `nanquantile`, `searchsorted`, `bucketize` and
    `unique`, within the limits in the manual. It needs PyTorch 2.9 or later.

    It holds from this call on, in every thread, until the result is closed or its `with` block
    ends. Do not switch while another thread is inside one of those functions. Calls that lanesort
    does not support, or that are in error, go on to PyTorch. So do those on a GPU that lanesort
    cannot use, after one RuntimeWarning that says why. Ties keep their order on every route.
    """
    handle = _Opened()
    with _lock:
        _open[handle] = next(iter(_open.values())) if _open else install()
    return handle
