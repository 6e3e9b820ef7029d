"""The one path from the four public sorts to the library: into new arrays, or the caller's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _core
from ._adapters import adapter_for
from ._elements import INDEX_TYPES
from ._operands import Outputs, check_framework, index_dtype_name, read

if TYPE_CHECKING:
    from ._core import Operand, Options

NO_INDICES = object()


class SortCall:
    """The checked inputs of a sort."""

    __slots__ = ("adapter", "axis", "key_type", "keys", "options", "value_type", "values")

    def __init__(self, keys: Any, axis: int | None, options: Options, *values: Any) -> None:
        """`values` is empty, or the one array of `sort_by_key`."""
        self.adapter = adapter_for(keys)
        self.keys = self.adapter.accept(keys, "keys" if values else "x")
        self.key_type = self.adapter.key_type(self.keys.dtype)
        self.values = self._accept_values(*values) if values else None
        if axis is None:
            self.keys = self.keys.reshape(-1)
            self.values = None if self.values is None else self.values.reshape(-1)
        self.axis = 0 if axis is None else axis
        self.options = options

    def _accept_values(self, values: Any) -> Any:
        check_framework(self.adapter, values, "values")
        values = self.adapter.accept(values, "values")
        self.value_type = self.adapter.value_type(values.dtype)
        if values.shape != self.keys.shape:
            raise ValueError(
                f"values has shape {tuple(values.shape)}, and keys has {tuple(self.keys.shape)}"
            )
        return values

    def into_new(self, want_keys: bool, index_dtype: Any) -> tuple[Any, Any, Any]:
        """(keys, values, indices) in new arrays. `index_dtype` may be NO_INDICES.

        The library moves no input that is being differentiated. It sorts the positions, and the
        framework gathers by them.
        """
        adapter, keys, values = self.adapter, self.keys, self.values
        gather_keys = want_keys and adapter.is_differentiated(keys)
        gather_values = values is not None and adapter.is_differentiated(values)
        if index_dtype is NO_INDICES and (gather_keys or gather_values):
            index_dtype = "int64"

        keys_out = values_out = indices_out = None
        keys_operand = values_operand = indices_operand = None
        if want_keys and not gather_keys:
            keys_out = adapter.empty_like(keys)
            keys_operand = adapter.describe(keys_out, self.key_type)
        if values is not None and not gather_values:
            values_out = adapter.empty_like(values)
            values_operand = adapter.describe(values_out, self.value_type)
        if index_dtype is not NO_INDICES:
            name = index_dtype_name(adapter, index_dtype)
            indices_out = adapter.empty_like(keys, name)
            indices_operand = adapter.describe(indices_out, INDEX_TYPES[name])
        self._run(keys_operand, values_operand, indices_operand)

        if gather_keys:
            keys_out = adapter.gather(keys, self.axis, indices_out)
        if gather_values:
            values_out = adapter.gather(values, self.axis, indices_out)
        return keys_out, values_out, indices_out

    def into(
        self, names: tuple[str, str], keys_out: Any, other_out: Any, index_dtype: Any = "int64"
    ) -> None:
        """Writes the caller's arrays. `other_out` is for the values if there are any, else for the
        indices; `names` are what errors call the two."""
        outputs = Outputs(self.adapter)
        keys = outputs.items(keys_out, names[0], self.keys, self.key_type)
        if self.values is None:
            name = index_dtype_name(self.adapter, index_dtype)
            self._run(keys, None, outputs.indices(other_out, names[1], name))
        else:
            self._run(keys, outputs.items(other_out, names[1], self.values, self.value_type), None)
        outputs.finish()

    def _run(
        self, keys_out: Operand | None, values_out: Operand | None, indices_out: Operand | None
    ) -> None:
        adapter = self.adapter
        _core.sort(
            read(adapter, self.keys, self.key_type),
            None if self.values is None else read(adapter, self.values, self.value_type),
            keys_out,
            values_out,
            indices_out,
            self.axis,
            self.options,
            adapter.resources,
        )
