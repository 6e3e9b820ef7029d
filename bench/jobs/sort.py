"""A sort workload made concrete: its input, the check of an output, and the competing calls."""

import functools
from typing import Any

import numpy as np
import torch
from torch import Tensor

import checks
import lanesort
from contender import Contender, junk
from data import comparable, make_keys
from workload import Workload


class SortJob:
    def __init__(self, workload: Workload, device: str) -> None:
        self.workload = workload
        self.keys = make_keys(workload, device)

    def positions(self) -> Tensor:
        """Each key's position in its row. As values, they sort into the answer's indices."""
        keys = self._rows(self.keys)
        row = torch.arange(keys.shape[-1], dtype=torch.int32, device=keys.device)
        return row.expand(keys.shape).movedim(-1, self.workload.axis).contiguous()

    def output(self, dtype: torch.dtype) -> Tensor:
        return junk(self.keys.shape, dtype, self.keys.device)

    def _rows(self, tensor: Tensor) -> Tensor:
        return tensor.movedim(self.workload.axis, -1)

    @functools.cached_property
    def _fingerprint(self) -> Tensor:
        return checks.fingerprint(self._rows(self.keys))

    def is_right(self, keys: Tensor | None, indices: Tensor | None) -> bool:
        rows = None if keys is None else self._rows(keys)
        if indices is not None:
            return checks.is_order(self._rows(self.keys), self._rows(indices), rows)
        assert rows is not None
        return checks.ascends(rows) and torch.equal(checks.fingerprint(rows), self._fingerprint)

    def ours(self, name: str = "lanesort", **options: Any) -> Contender:
        keys, wanted = self.keys, self.workload.output.split("+")
        keys_out = self.output(keys.dtype) if "keys" in wanted else None
        if "c128" in wanted:
            return self._ours_with_wide_values(name, **options)
        if "u32" in wanted:
            call: Any = lanesort.sort_by_key
            inputs, other_out = [keys, self.positions()], self.output(torch.int32)
            out: tuple[Tensor | None, Tensor | None] = (keys_out, other_out)
        else:
            call, inputs = lanesort.sort_with_indices, [keys]
            out = (keys_out, self.output(torch.int64) if "i64" in wanted else None)
        return Contender(
            name,
            lambda: call(*inputs, axis=self.workload.axis, out=out, **options),
            lambda _: self.is_right(*out),
        )

    def wide_values(self) -> Tensor:
        """Of 16 bytes, both halves of which tell the key's position."""
        positions = self.positions().double()
        return torch.complex(positions, -positions)

    def is_right_with_wide_values(self, keys: Tensor, values: Tensor) -> bool:
        return torch.equal(values.real, -values.imag) and self.is_right(keys, values.real.long())

    def _ours_with_wide_values(self, name: str, **options: Any) -> Contender:
        values, axis = self.wide_values(), self.workload.axis
        out = self.output(self.keys.dtype), self.output(values.dtype)
        return Contender(
            name,
            lambda: lanesort.sort_by_key(self.keys, values, axis=axis, out=out, **options),
            lambda _: self.is_right_with_wide_values(*out),
        )

    def ours_allocating(self) -> Contender:
        """On one CPU thread and into a new array, so that it pays for page faults as peers do."""
        keys: Any = self.keys if self.keys.itemsize == 2 else self.keys.numpy()
        axis = self.workload.axis
        if self.workload.output == "keys":
            return Contender(
                "lanesort",
                lambda: lanesort.sort(keys, axis=axis, threads=1),
                lambda result: self.is_right(torch.as_tensor(result), None),
            )
        return Contender(
            "lanesort",
            lambda: lanesort.argsort(keys, axis=axis, threads=1),
            lambda result: self.is_right(None, torch.as_tensor(result)),
        )

    def pytorch(self, stable: bool = True) -> Contender:
        """It always makes indices, and they stand in for values."""
        keys, axis = comparable(self.keys), self.workload.axis

        def is_right(result: Any) -> bool:
            values = comparable(result.values.view(self.keys.dtype)).view(self.keys.dtype)
            return self.is_right(values, result.indices if stable else None)

        name = "PyTorch" if stable else "PyTorch unstable"
        return Contender(name, lambda: torch.sort(keys, dim=axis, stable=stable), is_right)

    def numpy(self) -> Contender:
        """NumPy's default sort or argsort, which is not stable."""
        keys, axis = self.keys.numpy(), self.workload.axis
        if self.workload.output == "keys":
            return Contender(
                "NumPy",
                lambda: np.sort(keys, axis),
                lambda result: self.is_right(torch.from_numpy(result), None),
            )
        return Contender(
            "NumPy",
            lambda: np.argsort(keys, axis),
            lambda result: self.is_right(self.keys.gather(axis, torch.from_numpy(result)), None),
        )
