"""The description of a call, to which every public function reduces. It knows no framework.

Operands have the names that lanesort.h gives them:

| operation      | inputs                                 | outputs, any of which may be left out |
|----------------|----------------------------------------|---------------------------------------|
| `sort`         | keys, [values], [a window]             | keys_out, values_out, indices_out     |
| `top_k`, `kth` | keys, [a window]                       | keys_out, indices_out                 |
| `merge`        | a, b, [a_values, b_values]             | keys_out, values_out, indices_out     |
| `searchsorted` | table, queries, [sorter]               | indices_out                           |
| `kth_many`     | keys, [a window], [ranks]              | keys_out, indices_out                 |
| `quantile`     | keys, [a window], [q]                  | keys_out or floats_out; sources       |
| `keep_top`     | keys, [row_k], [row_p]                 | keys_out                              |
| `order_by`     | column0, [validity0], column1, ...     | indices_out                           |
| `gather`       | indices, values                        | values_out                            |
| `unique`       | keys                                   | keys_out, indices_out, inverse_out,   |
|                |                                        | counts_out, total_out                 |
| `group`        | keys                                   | indices_out, offsets_out, inverse_out |

A window is `offsets`, or `lengths` and maybe `starts`. With `offsets` there may be one more output,
`status`. Quantiles between integer keys are `floats_out`. The sources of a quantile are the lower
key's `indices_out`, the upper one's `upper_out`, and `weights_out`.
"""

from __future__ import annotations

from typing import Any, NamedTuple

KEYS = ("keys", "a", "b", "table", "queries")
VALUES = ("values", "a_values", "b_values")
POSITIONS = ("starts", "lengths", "offsets", "sorter", "ranks", "row_k")

SORTING = ("sort", "top_k", "kth", "merge", "searchsorted")
RANKS = ("kth_many", "quantile", "keep_top")
TABLES = ("order_by", "unique", "group")  # a call takes one table, where the others take many rows
OPERATIONS = (*SORTING, *RANKS, "order_by", "gather", "unique", "group")  # as in core/operate.h

DESCENDING, NULLS_FIRST = 1, 2  # the bits of a term of `order_by`
MAX_COLUMNS = 32

_FIXED_DTYPES = {"status": "int32", "floats_out": "float64", "weights_out": "float64"}


class Options(NamedTuple):
    """All of a call that is not an array. Saved PyTorch programs hold it in this order."""

    axis: int = -1  # negative, so that it survives new leading axes
    k: int = 0  # also the size of `unique`, and the count of `group`
    descending: bool = False  # for top-k, whether it takes the largest
    nan: str = "largest"
    side: str = "left"
    sorted: bool = True
    relative_indices: bool = False
    bits: tuple[int, int] | None = None
    index_dtype: str = "int64"
    algorithm: str = "auto"
    threads: int | None = None
    # The operations of `SORTING` use none of the rest.
    ranks: tuple[int, ...] | None = None
    q: tuple[float, ...] | None = None
    p: float = 1.0  # also the quantile of a call with no `q`, whose outputs lack the axis
    fill: float = 0.0
    method: str = "linear"
    skip_nan: bool = False
    pads_tail: bool = True  # whether `unique` writes its entries past the last distinct key
    terms: tuple[int, ...] | None = None

    def changed(self, **changes: Any) -> Options:
        """As `_replace`, which PyTorch 2.7's compiler cannot trace. Nor can it `|` on dicts."""
        return Options(**{**{name: self[i] for i, name in enumerate(_OPTION_NAMES)}, **changes})


_OPTION_NAMES = Options._fields


class Call(NamedTuple):
    """A pure function of `inputs`, which are one framework's arrays. The first input has at least
    one axis, and is the first that the table above names."""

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

    def own_dtype(self, output: str) -> str | None:
        """The name of the dtype of an output that has no sources, and else None."""
        if output in ("keys_out", "values_out"):
            return None
        return _FIXED_DTYPES.get(output, self.options.index_dtype)

    def picks(self) -> int | None:
        """How many items a selection takes from each row, or None for one that drops the axis."""
        options, given = self.options, self.inputs.get("ranks", self.inputs.get("q"))
        if given is not None:
            return given.shape[0 if len(given.shape) == 1 else options.axis]  # type: ignore[no-any-return]
        if (listed := options.q if options.ranks is None else options.ranks) is not None:
            return len(listed)
        return options.k if self.operation == "top_k" else None

    def shape(self, output: str) -> list[int]:
        inputs, axis, k = self.inputs, self.options.axis, self.options.k
        if output == "status":
            return [1]
        if self.operation == "searchsorted":
            return list(inputs["queries"].shape)
        shape = list(self.first_input().shape)
        if self.operation == "merge":
            shape[axis] += inputs["b"].shape[axis]
        elif self.operation == "gather":
            shape += inputs["values"].shape[len(shape) :]
        elif self.operation == "unique":
            others = {"keys_out": [k, *shape[1:]], "inverse_out": shape[:1], "total_out": []}
            return others.get(output, [k])
        elif output == "offsets_out":
            return [k + 1]
        elif self.operation in ("top_k", "kth", "kth_many", "quantile"):
            if "offsets" in inputs:
                shape = [inputs["offsets"].shape[0] - 1, 0]
            if (picks := self.picks()) is None:
                del shape[axis]
            else:
                shape[axis] = picks
        return shape

    def with_operands(self, inputs: dict[str, Any], outputs: tuple[str, ...]) -> Call:
        return Call(self.operation, inputs, outputs, self.options)

    def with_options(self, **changes: Any) -> Call:
        return Call(self.operation, self.inputs, self.outputs, self.options.changed(**changes))

    def check_shape(self, output: str, x: Any) -> None:
        """For an array that gets a copy of an output, and so is not seen by the library."""
        if list(x.shape) != self.shape(output):
            wanted = tuple(self.shape(output))
            raise ValueError(f"{output} has shape {tuple(x.shape)}, and must have {wanted}")
