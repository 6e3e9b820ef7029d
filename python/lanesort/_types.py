"""The types that appear in the public signatures. Frameworks are named only for type checkers."""

from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar

if TYPE_CHECKING:
    import jax
    import numpy
    import torch
    from numpy.typing import NDArray

Array = TypeVar("Array", "NDArray[Any]", "torch.Tensor", "jax.Array")
Listed: TypeAlias = list[Any] | tuple[Any, ...] | range
"""Python data, which is sorted as a NumPy array."""

NanRule: TypeAlias = Literal["largest", "last", "total"]
Mode: TypeAlias = Literal["largest", "smallest"]
Side: TypeAlias = Literal["left", "right"]
Algorithm: TypeAlias = Literal["auto", "merge_path", "radix"]
IndexDtype: TypeAlias = (
    "Literal['int64', 'int32'] | numpy.dtype[Any] | type[numpy.signedinteger[Any]] | torch.dtype"
)


class ValuesIndices(NamedTuple, Generic[Array]):
    """Items of the input, and their positions along the axis. A skipped output is None."""

    values: Array
    indices: Array


class KeysValues(NamedTuple, Generic[Array]):
    """Sorted keys, and the values that moved with them. A skipped output is None."""

    keys: Array
    values: Array


# Pickles hold this name, so it must be the public one.
ValuesIndices.__module__ = KeysValues.__module__ = "lanesort"
