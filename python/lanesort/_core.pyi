"""The C extension: checks nothing about an operand's memory, so only the adapters feed it."""

from collections.abc import Callable
from typing import Any, TypeAlias

# (array, type) for an array that exports a buffer, with strides that are whole elements. Otherwise
# (array, type, address, shape, strides in elements or None, CUDA ordinal or -1 for the CPU).
Operand: TypeAlias = (
    tuple[Any, int] | tuple[Any, int, int, tuple[int, ...], tuple[int, ...] | None, int]
)

# (the keys, CUDA ordinal, workspace bytes) -> (stream, workspace address, the workspace's owner).
Resources: TypeAlias = Callable[[Any, int, int], tuple[int, int, object]]

# (a function from an array to its DLPack capsule, `DirectAdapter.empty`, the resources), or None
# for PyTorch after `bind_torch`.
Framework: TypeAlias = tuple[object, Callable[[Any, Any, Any], Any], Resources] | None

def run(
    operation: str,
    operands: dict[str, Operand],  # the inputs and outputs of a `Call`, by name
    options: dict[str, Any],  # any of the fields of `Options`
    resources: Resources | None,  # None only checks the call, and reads no address
    /,
) -> None: ...
def shortcut(
    framework: Framework,
    operation: str,
    arrays: dict[str, Any],  # the inputs, all of the framework's one plain type; some may be None
    options: dict[str, Any],
    outputs: tuple[str, ...],
    targets: tuple[Any, ...] | None,  # an array or None for each output; None makes new ones
    /,
) -> tuple[Any, ...] | None:
    """Runs a call and returns its outputs, or None if anything is unusual or fails. It raises only
    if a GPU may have begun to write `targets`."""

def search_number(
    operation: str, table: Any, number: float, options: dict[str, Any], /
) -> int | None:
    """The place of a number in a buffer of one axis, or None if anything is unusual or fails."""

def bind_torch(path: bytes, /) -> None:
    """Finds PyTorch's C functions by way of a loaded library. If one that it needs is missing,
    `shortcut` declines every call on tensors."""

def list_torch_kernels() -> list[str]:
    """The operators that have kernels in C: none, if PyTorch lacks a function that those need."""

def set_torch_kernels(fallback: Callable[..., tuple[Any, ...]], devices: int, /) -> None:
    """Registers the override's kernels for none, the first or both of the CPU and CUDA. A call that
    one declines goes to `fallback(operator's name, *arguments)`."""

def count_torch_calls() -> int:
    """How many calls have run by way of PyTorch's C functions."""

def read_capsule(
    capsule: object, /
) -> tuple[int, int, int, tuple[int, ...], tuple[int, ...], int, bool]:
    """(type, its width, address, shape, strides, CUDA ordinal or -1, whether it may be written) of
    a DLPack capsule. It is not consumed, and owns the memory."""

def device_name(kind: int, index: int, preloads: bool, /) -> str: ...
def version() -> str: ...
