"""A sort workload made concrete: its input, the check of an output, and the competing calls."""

import functools
import os
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.dlpack import from_dlpack

import checks
import lanesort
from contender import Contender, junk
from data import bits, comparable, make_keys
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

    def ours(self, **options: Any) -> Contender:
        keys, wanted = self.keys, self.workload.output.split("+")
        keys_out = self.output(keys.dtype) if "keys" in wanted else None
        if "c128" in wanted:
            return self._ours_with_wide_values(**options)
        if "u32" in wanted:
            call: Any = lanesort.sort_by_key
            inputs, other_out = [keys, self.positions()], self.output(torch.int32)
            out: tuple[Tensor | None, Tensor | None] = (keys_out, other_out)
        else:
            call, inputs = lanesort.sort_with_indices, [keys]
            out = (keys_out, self.output(torch.int64) if "i64" in wanted else None)
        return Contender(
            lambda: call(*inputs, axis=self.workload.axis, out=out, **options),
            lambda _: self.is_right(*out),
        )

    def wide_values(self) -> Tensor:
        """Of 16 bytes, both halves of which tell the key's position."""
        positions = self.positions().double()
        return torch.complex(positions, -positions)

    def is_right_with_wide_values(self, keys: Tensor, values: Tensor) -> bool:
        return torch.equal(values.real, -values.imag) and self.is_right(keys, values.real.long())

    def _ours_with_wide_values(self, **options: Any) -> Contender:
        values, axis = self.wide_values(), self.workload.axis
        out = self.output(self.keys.dtype), self.output(values.dtype)
        return Contender(
            lambda: lanesort.sort_by_key(self.keys, values, axis=axis, out=out, **options),
            lambda _: self.is_right_with_wide_values(*out),
        )

    def ours_allocating(self) -> Contender:
        """On one CPU thread and into a new array, so that it pays for page faults as peers do."""
        keys: Any = self.keys if self.keys.itemsize == 2 else self.keys.numpy()
        axis = self.workload.axis
        if self.workload.output == "keys":
            return Contender(
                lambda: lanesort.sort(keys, axis=axis, threads=1),
                lambda result: self.is_right(torch.as_tensor(result), None),
            )
        return Contender(
            lambda: lanesort.argsort(keys, axis=axis, threads=1),
            lambda result: self.is_right(None, torch.as_tensor(result)),
        )

    def pytorch(self, stable: bool = True) -> Contender:
        """It always makes indices, and they stand in for values of 4 bytes."""
        keys, axis = comparable(self.keys), self.workload.axis

        def is_right(result: Any) -> bool:
            values = comparable(result.values.view(self.keys.dtype)).view(self.keys.dtype)
            return self.is_right(values, result.indices if stable else None)

        if self.workload.output == "keys+c128":
            return self._pytorch_with_wide_values(stable)
        return Contender(lambda: torch.sort(keys, dim=axis, stable=stable), is_right)

    def _pytorch_with_wide_values(self, stable: bool) -> Contender:
        keys, values = comparable(self.keys), self.wide_values()

        def is_right(out: Tensor) -> bool:
            ranked = bits(self.keys)[out.real.long()].view(self.keys.dtype)
            return (
                self.is_right_with_wide_values(ranked, out)
                if stable
                else self.is_right(ranked, None)
            )

        return Contender(lambda: values[keys.sort(stable=stable).indices], is_right)

    def jax(self) -> Contender:
        """A stable sort with 32-bit indices. XLA has a sort of its own for a strided axis."""
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        import jax

        def sort(keys: Any) -> Any:
            axis = self.workload.axis % keys.ndim
            return jax.lax.sort_key_val(
                keys, jax.lax.broadcasted_iota("int32", keys.shape, axis), axis
            )

        keys, compiled = jax.numpy.from_dlpack(self.keys), jax.jit(sort)
        return Contender(
            lambda: jax.block_until_ready(compiled(keys)),
            lambda result: self.is_right(*map(from_dlpack, result)),
            own_stream=True,
        )

    def numpy(self) -> Contender:
        """NumPy's default sort or argsort, which is not stable."""
        keys, axis = self.keys.numpy(), self.workload.axis
        if self.workload.output == "keys":
            return Contender(
                lambda: np.sort(keys, axis),
                lambda result: self.is_right(torch.from_numpy(result), None),
            )
        return Contender(
            lambda: np.argsort(keys, axis),
            lambda result: self.is_right(self.keys.gather(axis, torch.from_numpy(result)), None),
        )
