"""The one path from top-k and kth to the library: into new arrays, or the caller's."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from . import _core
from ._adapters import adapter_for
from ._elements import INDEX_TYPES
from ._operands import Outputs, accept_counts, index_dtype_name, read, read_counts, split_pair
from ._types import ValuesIndices

if TYPE_CHECKING:
    from ._core import Operand, SelectOptions


class SelectCall:
    """The checked inputs of a selection."""

    __slots__ = ("adapter", "axis", "k", "key_type", "keys", "lengths", "mode", "options", "starts")

    def __init__(
        self,
        keys: Any,
        axis: int | None,
        starts: Any,
        lengths: Any,
        options: SelectOptions,
        k: int,
        *mode: str,
    ) -> None:
        """`mode` is top-k's one mode, or empty for kth."""
        self.adapter = adapter_for(keys)
        self.keys = self.adapter.accept(keys, "x")
        self.key_type = self.adapter.key_type(self.keys.dtype)
        if starts is not None and lengths is None:
            raise ValueError("starts was given without lengths")
        self.starts = accept_counts(self.adapter, starts, "starts")
        self.lengths = accept_counts(self.adapter, lengths, "lengths")
        if axis is None:
            self.keys = self.keys.reshape(-1)
        self.axis = 0 if axis is None else axis
        self.options, self.k, self.mode = options, k, mode

    def into_new(self, index_dtype: Any) -> ValuesIndices[Any]:
        """The library selects the positions in an input that is being differentiated, and the
        framework gathers by them."""
        adapter, keys, shape = self.adapter, self.keys, self._output_shape()
        name = index_dtype_name(adapter, index_dtype)
        differentiated = adapter.is_differentiated(keys)
        values = values_operand = None
        if not differentiated or self.lengths is not None:
            values = adapter.empty(keys, shape)
            values_operand = adapter.describe(values, self.key_type)
        indices = adapter.empty(keys, shape, name)
        self._run(values_operand, adapter.describe(indices, INDEX_TYPES[name]))
        return ValuesIndices(self._gather(indices, values) if differentiated else values, indices)

    def into(self, out: Any, index_dtype: Any) -> ValuesIndices[Any]:
        """Writes the caller's pair of arrays."""
        values, indices = split_pair(out)
        outputs = Outputs(self.adapter)
        self._run(
            outputs.items(values, "out[0]", self.keys, self.key_type),
            outputs.indices(indices, "out[1]", index_dtype_name(self.adapter, index_dtype)),
        )
        outputs.finish()
        return ValuesIndices(values, indices)

    def _output_shape(self) -> list[int]:
        shape, axis, k = list(self.keys.shape) or [1], self.axis, self.k
        plain = type(axis) is type(k) is int and -len(shape) <= axis < len(shape)
        if not (plain and 0 <= k <= shape[axis]):
            self._run(None, None)  # the library names what is wrong, before anything is allocated
        if not self.mode or (k == 1 and not self.keys.ndim):
            del shape[axis]
        else:
            shape[axis] = operator.index(k)
        return shape

    def _gather(self, indices: Any, padded: Any) -> Any:
        """The keys at `indices`, differentiably. `padded` is None, or supplies the padding."""
        adapter, axis = self.adapter, operator.index(self.axis)
        keys = self.keys if self.keys.ndim else self.keys.reshape(1)

        def with_axis(per_row: Any, extent: int) -> Any:
            shape = list(keys.shape)
            shape[axis] = extent
            return per_row.reshape(shape)

        positions = with_axis(indices, operator.index(self.k) if self.mode else 1)
        if padded is None:
            return adapter.gather(keys, axis, positions).reshape(indices.shape)

        found = positions >= 0
        *_, relative_indices, _ = self.options
        if relative_indices and self.starts is not None:
            positions = positions + with_axis(self.starts, 1).clip(0)
        if not keys.shape[axis]:  # padding reads position 0, so there must be one
            keys = keys.sum(axis, keepdims=True)
        items = adapter.gather(keys, axis, positions * found).reshape(indices.shape)
        return adapter.where(found.reshape(indices.shape), items, padded)

    def _run(self, keys_out: Operand | None, indices_out: Operand | None) -> None:
        adapter = self.adapter
        _core.select(
            read(adapter, self.keys, self.key_type),
            read_counts(adapter, self.starts),
            read_counts(adapter, self.lengths),
            keys_out,
            indices_out,
            self.axis,
            self.options,
            adapter.resources,
            (self.k, *self.mode),
        )
