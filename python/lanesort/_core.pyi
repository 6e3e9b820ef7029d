"""The C extension: checks nothing about an operand's memory, so only the adapters feed it."""

from collections.abc import Callable
from typing import TypeAlias

# (array, type) for an array that exports a buffer, with strides that are whole elements. Otherwise
# (array, type, address, shape, strides in elements, CUDA ordinal or -1 for the CPU).
Operand: TypeAlias = (
    tuple[object, int] | tuple[object, int, int, tuple[int, ...], tuple[int, ...], int]
)

# (descending, nan, algorithm, threads), unchecked.
Options: TypeAlias = tuple[bool, str, str, int | None]

# The same, then (relative_indices, unsorted).
SelectOptions: TypeAlias = tuple[bool, str, str, int | None, bool, bool]

# (CUDA ordinal, workspace bytes) -> (stream, workspace address, the workspace's owner).
Resources: TypeAlias = Callable[[int, int], tuple[int, int, object]]

def sort(
    keys: Operand,
    values: Operand | None,
    keys_out: Operand | None,
    values_out: Operand | None,
    indices_out: Operand | None,
    axis: int,
    options: Options,
    resources: Resources | None,
    /,
) -> None: ...
def select(
    keys: Operand,
    starts: Operand | None,
    lengths: Operand | None,
    keys_out: Operand | None,
    indices_out: Operand | None,
    axis: int,
    options: SelectOptions,
    resources: Resources | None,
    selection: tuple[int, *tuple[str, ...]],  # (k, mode) for top-k, and (k,) for kth; unchecked
    /,
) -> None: ...
def device_name(kind: int, index: int, preloads: bool, /) -> str: ...
def version() -> str: ...
