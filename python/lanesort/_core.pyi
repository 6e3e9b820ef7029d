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

# (DLPack's C exchange API or a function from an array to its capsule, `DirectAdapter.empty`, and
# the resources).
Framework: TypeAlias = tuple[object, Callable[[Any, Any, Any], Any], Resources]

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

def read_capsule(
    capsule: object, /
) -> tuple[int, int, int, tuple[int, ...], tuple[int, ...], int, bool]:
    """(type, its width, address, shape, strides, CUDA ordinal or -1, whether it may be written) of
    a DLPack capsule. It is not consumed, and owns the memory."""

def device_name(kind: int, index: int, preloads: bool, /) -> str: ...
def version() -> str: ...
