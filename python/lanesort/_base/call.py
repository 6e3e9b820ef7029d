"""The description of a call, to which every public function reduces. It knows no framework.

Operands have the names that lanesort.h gives them:

| operation      | inputs                                 | outputs, any of which may be left out |
|----------------|----------------------------------------|---------------------------------------|
| `sort`         | keys, [values], [a window]             | keys_out, values_out, indices_out     |
| `top_k`, `kth` | keys, [a window]                       | keys_out, indices_out                 |
| `merge`        | a, b, [a_values, b_values]             | keys_out, values_out, indices_out     |
| `searchsorted` | table, queries, [sorter]               | indices_out                           |

A window is `offsets`, or `lengths` and maybe `starts`. With `offsets` there may be one more output,
`status`.
"""

from __future__ import annotations

from typing import Any, NamedTuple

KEYS = ("keys", "a", "b", "table", "queries")
VALUES = ("values", "a_values", "b_values")
POSITIONS = ("starts", "lengths", "offsets", "sorter")


class Options(NamedTuple):
    """All of a call that is not an array. Saved PyTorch programs hold it in this order."""

    axis: int = -1  # negative, so that it survives new leading axes
    k: int = 0
    descending: bool = False  # for top-k, whether it takes the largest
    nan: str = "largest"
    side: str = "left"
    sorted: bool = True
    relative_indices: bool = False
    bits: tuple[int, int] | None = None
    index_dtype: str = "int64"
    algorithm: str = "auto"
    threads: int | None = None


class Call(NamedTuple):
    """A pure function of `inputs`, which are one framework's arrays. The first input has at least
    one axis, and is the keys, `a` or the table."""

    operation: str
    inputs: dict[str, Any]
    outputs: tuple[str, ...]
    options: Options

    def first_input(self) -> Any:
        return next(iter(self.inputs.values()))

    def has_known_shapes(self) -> bool:
        """Whether no extent is a tracer's symbol."""
        return all(isinstance(extent, int) for x in self.inputs.values() for extent in x.shape)

    def is_ragged(self) -> bool:
        return "lengths" in self.inputs or "offsets" in self.inputs

    def pads(self) -> bool:
        """Whether a short row's items are followed by padding, at index -1."""
        return self.is_ragged() and self.operation != "sort"

    def sources(self, output: str) -> list[str]:
        """The inputs whose items an output gets, and whose dtype it has. Indices count along them
        laid end to end. Indices and the status have none."""
        kinds = {"keys_out": KEYS, "values_out": VALUES}.get(output, ())
        return [name for name in kinds if name in self.inputs]

    def index_dtype(self, output: str) -> str | None:
        """The name of the dtype of an output that has no sources, and else None."""
        return {"indices_out": self.options.index_dtype, "status": "int32"}.get(output)

    def shape(self, output: str) -> list[int]:
        inputs, axis = self.inputs, self.options.axis
        if output == "status":
            return [1]
        if self.operation == "searchsorted":
            return list(inputs["queries"].shape)
        shape = list(self.first_input().shape)
        if self.operation == "merge":
            shape[axis] += inputs["b"].shape[axis]
        elif self.operation != "sort":
            if "offsets" in inputs:
                shape = [inputs["offsets"].shape[0] - 1, 0]
            shape[axis] = self.options.k
            if self.operation == "kth":
                del shape[axis]
        return shape

    def with_operands(self, inputs: dict[str, Any], outputs: tuple[str, ...]) -> Call:
        return Call(self.operation, inputs, outputs, self.options)

    def with_options(self, **changes: Any) -> Call:
        return Call(self.operation, self.inputs, self.outputs, self.options._replace(**changes))

    def check_shape(self, output: str, x: Any) -> None:
        """For an array that gets a copy of an output, and so is not seen by the library."""
        if list(x.shape) != self.shape(output):
            wanted = tuple(self.shape(output))
            raise ValueError(f"{output} has shape {tuple(x.shape)}, and must have {wanted}")
