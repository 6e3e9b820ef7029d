"""Turns a `Call` into XLA's custom call of the handler in python/xla, and registers that."""

from __future__ import annotations

import ctypes
import itertools
from typing import TYPE_CHECKING, Any

import jax
import numpy as np
from jax.extend.mlir import ir

from .. import _core
from .._base.call import OPERATIONS
from .._base.elements import element_type
from .._base.options import WORDS

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._base.call import Call

_TARGET = "lanesort"

# In the order of the enum of python/core/operate.h.
_PLACES = (
    ("keys", "a", "table", "indices", "column0"),
    ("values", "a_values"),
    ("b", "queries"),
    ("b_values",),
    ("starts",),
    ("lengths",),
    ("offsets",),
    ("sorter",),
    ("ranks", "row_k"),
    ("q", "row_p"),
    ("keys_out", "floats_out"),
    ("values_out",),
    ("indices_out",),
    ("upper_out",),
    ("inverse_out",),
    ("counts_out", "offsets_out"),
    ("total_out",),
    ("weights_out",),
    ("status",),
)


def _register() -> None:
    handler = jax.ffi.pycapsule(ctypes.CDLL(_core.__file__).lanesort_xla_handler)
    for platform in ("cpu", "CUDA"):
        jax.ffi.register_ffi_target(_TARGET, handler, platform=platform)
    jax.ffi.register_ffi_target_as_batch_partitionable(_TARGET)


_register()


def lower(context: Any, operands: Sequence[Any], call: Call, on_gpu: bool) -> Any:
    """The inputs of `call` are the operands' abstract values."""
    buffers = call.inputs | dict(zip(call.outputs, context.avals_out, strict=True))
    rule = jax.ffi.ffi_lowering(_TARGET, extra_attributes=_partitioning(call, buffers))
    return rule(context, *operands, call=np.array(_words(call, buffers, on_gpu), np.int64))


def _words(call: Call, buffers: dict[str, Any], on_gpu: bool) -> list[int]:
    """An `ls_xla_words`, and what follows it."""
    options = call.options
    lists = options.ranks, options.terms, None if options.q is None else _bits(options.q)
    listed = next((each for each in lists if each is not None), None)
    words = [
        on_gpu,
        OPERATIONS.index(call.operation),
        options.axis,
        options.k,
        options.descending,
        WORDS["nan"].index(options.nan),
        WORDS["side"].index(options.side),
        not options.sorted,
        options.relative_indices,
        options.bits is not None,
        *(options.bits or (0, 0)),
        WORDS["algorithm"].index(options.algorithm),
        options.threads or 0,
        WORDS["method"].index(options.method),
        options.skip_nan,
        not options.pads_tail,
        *_bits((options.p, options.fill)),
        -1 if listed is None else len(listed),
    ]
    described = {
        name: [number, _element_type(name, x.dtype), x.dtype.itemsize]
        for number, (name, x) in enumerate(buffers.items())
    }
    for names in _PLACES:
        words += next((described[name] for name in names if name in described), [-1, 0, 0])
    words += listed or ()
    for term in range(len(options.terms or ())):
        words += described[f"column{term}"][1:]
    return words


def _bits(numbers: tuple[float, ...]) -> tuple[int, ...]:
    return tuple(np.array(numbers, np.float64).view(np.int64).tolist())


def _element_type(name: str, dtype: Any) -> int:
    """Weights are float64, whatever the dtype that holds them for JAX."""
    return element_type(name, "float64" if name == "weights_out" else dtype.name, dtype.itemsize)


def _partitioning(call: Call, buffers: dict[str, Any]) -> dict[str, Any]:
    """Lets XLA split a call among devices, along the first axes that all operands have in full."""
    shapes = [x.shape for x in buffers.values()]
    leading, shared = len(shapes[0]) + call.options.axis, 0
    while shared < leading and len({shape[shared] for shape in shapes}) == 1:
        shared += 1
    count = ir.DictAttr.get({"num_batch_dims": ir.StringAttr.get(str(shared))})
    attributes: dict[str, Any] = {"mhlo.frontend_attributes": count}
    # A rule's extents are parsed as int32. Without one, shardings just do not spread past the call.
    fits = call.has_known_shapes() and all(extent < 2**31 for extent in itertools.chain(*shapes))
    if fits and jax.config.values["jax_use_shardy_partitioner"]:
        rule = _shardy_rule(shapes, len(call.inputs), shared)
        attributes["sdy.sharding_rule"] = ir.Attribute.parse(rule)
    return attributes


def _shardy_rule(shapes: list[tuple[int, ...]], inputs: int, shared: int) -> str:
    """Shardy spreads shardings through a program, and splits the axes of one name alike."""
    names = itertools.chain("ijklmnopqrstuvwxyz", (f"z_{i}" for i in itertools.count(1)))
    common = list(itertools.islice(names, shared))
    axes = [common + list(itertools.islice(names, len(shape) - shared)) for shape in shapes]
    extents = dict(zip(itertools.chain(*axes), itertools.chain(*shapes), strict=True))
    lists = [f"[{', '.join(each)}]" for each in axes]
    mapping = f"({', '.join(lists[:inputs])})->({', '.join(lists[inputs:])})"
    sizes = ", ".join(f"{name}={extent}" for name, extent in extents.items())
    return f"#sdy.op_sharding_rule<{mapping} {{{sizes}}}, custom>"
