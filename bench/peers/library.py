"""Loads the peers' libraries, and calls those of the GPU through the struct of job.h."""

import ctypes
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor

from contender import Contender

_KEY_TYPES = [
    torch.float32,
    torch.bfloat16,
    torch.uint32,
    torch.uint64,
    torch.int64,
    torch.float64,
    torch.int32,
]
_NOT_APPLICABLE = -1

Fields = dict[str, Tensor | float]


class Job(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int32) for name in ("key_type", "setting", "rows", "length", "count")),
        ("end_bit", ctypes.c_int32),
        ("k", ctypes.c_int32),
        ("p", ctypes.c_float),
        *(
            (name, ctypes.c_int32)
            for name in ("value_bytes", "out_stride", "second_length", "earlier_runs")
        ),
        *(
            (name, ctypes.c_void_p)
            for name in ("keys", "keys_out", "values", "values_out", "indices_out")
        ),
        *((name, ctypes.c_void_p) for name in ("offsets", "host_offsets", "per_row")),
        *((name, ctypes.c_void_p) for name in ("second_keys", "second_values", "workspace")),
        ("workspace_bytes", ctypes.c_size_t),
    )


class Libraries:
    """Those in one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._loaded: list[ctypes.CDLL] = []

    def versions(self) -> set[str]:
        """Of each that has been loaded."""
        return {library.peer_version().decode() for library in self._loaded}

    def load(self, name: str) -> ctypes.CDLL:
        path = self._folder / f"lib{name}.so"
        if not path.is_file():
            raise FileNotFoundError(f"{path.name} was not built")
        library = ctypes.CDLL(str(path))
        library.peer_version.restype = ctypes.c_char_p
        self._loaded.append(library)
        return library

    def contenders(
        self,
        function: str,
        inputs: Fields,
        make_outputs: Callable[[], dict[str, Tensor]],
        is_right: Callable[..., bool],
    ) -> Iterator[Contender]:
        """One for each setting of `function`, which is named as `library.symbol`. Inputs and
        outputs are fields of `Job`, and `is_right` takes the outputs in their order."""
        library, symbol = function.split(".")
        peer, keys = getattr(self.load(library), symbol), inputs["keys"]
        assert isinstance(keys, Tensor)
        if keys.dtype not in _KEY_TYPES:
            return
        length, count = keys.shape[-1], keys.numel()
        defaults: Fields = {"rows": count // length, "length": length, "count": count}
        defaults |= {"key_type": _KEY_TYPES.index(keys.dtype), "end_bit": 8 * keys.itemsize}
        for setting in itertools.count():
            outputs = make_outputs()
            call = _Call(peer, defaults | inputs | outputs | {"setting": setting})
            if not call.applies(keys.device):
                return
            yield Contender(call.run, lambda _, made=outputs: is_right(*made.values()))  # type: ignore[misc]


class _Call:
    """Keeps alive the tensors that its struct points to."""

    def __init__(self, peer: Callable[[object], int], fields: Fields) -> None:
        self._peer, self._fields = peer, fields
        self._job = Job(
            **{name: x.data_ptr() if isinstance(x, Tensor) else x for name, x in fields.items()}
        )

    def _call(self) -> bool:
        status = self._peer(ctypes.byref(self._job))
        if status not in (0, _NOT_APPLICABLE):
            raise RuntimeError(f"CUDA error {status}")
        return status == 0

    def applies(self, device: torch.device) -> bool:
        """Also makes the workspace."""
        if not self._call():
            return False
        size = max(1, self._job.workspace_bytes)
        self._workspace = torch.zeros(size, dtype=torch.uint8, device=device)
        self._job.workspace = self._workspace.data_ptr()
        return True

    def run(self) -> None:
        self._call()
        self._job.earlier_runs += 1
