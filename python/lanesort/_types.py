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
Method: TypeAlias = Literal["linear", "lower", "higher", "nearest", "midpoint"]
Nulls: TypeAlias = Literal["last", "first"]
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


class UniqueAll(NamedTuple, Generic[Array]):
    """The distinct values, where each first occurs, each item's place among them, and how often
    each occurs."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple, Generic[Array]):
    """The distinct values, and how often each occurs."""

    values: Array
    counts: Array


class UniqueInverse(NamedTuple, Generic[Array]):
    """The distinct values, and each item's place among them."""

    values: Array
    inverse_indices: Array


class Groups(NamedTuple, Generic[Array]):
    """Group g has the positions `order[offsets[g] : offsets[g + 1]]`; `inverse` undoes `order`."""

    order: Array
    offsets: Array
    inverse: Array


RESULTS = (ValuesIndices, KeysValues, UniqueAll, UniqueCounts, UniqueInverse, Groups)
for _result in RESULTS:
    _result.__module__ = "lanesort"  # pickles hold this name, so it must be the public one
