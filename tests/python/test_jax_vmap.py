"""vmap, against a loop over NumPy arrays."""

import itertools

import numpy as np
import pytest

import lanesort
from cases import random_bits
from jax_support import (
    assert_same,
    by_offsets,
    by_windows,
    counts,
    jax,
    jnp,
    looped,
    merges,
    put,
    sorts,
    tied,
)

pytestmark = pytest.mark.jax


def searches(table, queries):
    return lanesort.searchsorted(table, queries, side="right")


def searches_unsorted(table, queries, sorter):
    return lanesort.searchsorted(table, queries, sorter=sorter)


def permutations(shape):
    return lanesort.argsort(tied(shape, seed=3), index_dtype="int32")


def operands(name, lead):
    """A function, and its arguments with the axes `lead` in front."""
    keys, values = tied((*lead, 2, 12)), counts(0, 99, (*lead, 2, 12))
    table = lanesort.sort(tied((*lead, 2, 7), seed=1))
    offsets = np.sort(counts(0, 13, (*lead, 4)))
    window = counts(-1, 6, (*lead, 2)), counts(0, 12, (*lead, 2), seed=1)
    row, one_table = keys[..., 0, :], table[..., 0, :]
    zeros = np.zeros_like(one_table)  # sorted in any order
    return {
        "sorts": (lambda k, v: sorts(k, v, axis=0), keys, values),
        "windows": (by_windows, keys, values, *window),
        "offsets": (by_offsets, row, values[..., 0, :], offsets),
        "merges": (merges, lanesort.sort(keys), values, table, counts(0, 99, table.shape)),
        "tables": (searches, table, keys),
        "one table": (searches, one_table, keys),
        "one query": (searches, one_table, keys[..., 0, 0]),
        "sorter": (searches_unsorted, zeros, keys, permutations(zeros.shape)),
    }[name]


NAMES = ["sorts", "windows", "offsets", "merges", "tables", "one table", "one query", "sorter"]


def subsets(count):
    """Every operand mapped, and each one alone."""
    return [(0,) * count] + [
        tuple(0 if i == j else None for i in range(count)) for j in range(count)
    ]


def check_mappings(function, arrays, mappings):
    """Each mapping has the axes of some vmaps, outermost first, and each array has one for each."""
    traced, expected = [], []
    for levels in mappings:
        given = [
            np.asarray(x[tuple(0 if axes[i] is None else slice(None) for axes in levels)])
            for i, x in enumerate(arrays)
        ]
        mapped = reference = function
        for axes in reversed(levels):
            mapped, reference = jax.vmap(mapped, axes), looped(reference, axes)
        traced.append((mapped, given))
        expected.append(reference(*given))
    run = jax.jit(lambda all: [f(*given) for (f, _), given in zip(traced, all, strict=True)])
    assert_same(run(put([given for _, given in traced])), expected)


@pytest.mark.parametrize("name", NAMES)
def test_any_operands_may_be_mapped(name):
    function, *arrays = operands(name, (3,))
    check_mappings(function, arrays, [[axes] for axes in subsets(len(arrays))])


@pytest.mark.parametrize("name", NAMES)
def test_maps_nest(name):
    function, *arrays = operands(name, (3, 2))
    every, first, *_, last = subsets(len(arrays))
    check_mappings(function, arrays, [(every, every), *itertools.permutations([first, last])])


def test_any_axis_may_be_mapped_and_eagerly():
    keys, table = tied((4, 3, 10)), np.float32([-2, 0, 0, 3])
    rows = jax.vmap(lambda x: lanesort.argsort(x, axis=0), 1, 1)(put(keys))
    assert_same(rows, lanesort.argsort(keys, axis=0))
    found = jax.vmap(lanesort.searchsorted, (None, 2), 2)(put(table), put(keys))
    assert_same(found, lanesort.searchsorted(table, keys))


def test_a_map_may_be_empty():
    keys, offsets = put((tied((0, 6)), np.int32([1, 4, 6])))
    values, _ = jax.vmap(lambda x: lanesort.top_k(x, 3, offsets=offsets))(keys)
    assert values.shape == (0, 2, 3)


def test_an_unmapped_operand_is_not_copied():
    keys, lengths = put((tied(10_000), counts(0, 10_000, 500)))
    mapped = jax.jit(jax.vmap(lambda x, n: lanesort.top_k(x, 2, lengths=n), (None, 0)))
    memory = mapped.lower(keys, lengths).compile().memory_analysis()
    assert memory.temp_size_in_bytes < 4 * keys.nbytes


def test_too_many_axes_are_an_error():
    with pytest.raises(Exception, match="too many axes"):
        jax.vmap(lanesort.sort)(put(tied((2,) + (1,) * 32))).block_until_ready()


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e5m2"])
def test_rows_with_offsets_can_be_joined(dtype):
    """What vmap does with offsets on a GPU, wherever this runs."""
    from lanesort._base.call import Call, Options
    from lanesort._jax import primitive, segments

    keys = random_bits(np.random.default_rng(0), (3, 2, 200), jnp.dtype(dtype))
    offsets = np.sort(counts(0, 201, (3, 1, 4)))
    bad = offsets.copy()
    bad[1, 0, -1], bad[2, 0, 1] = 201, -1
    emptied = offsets * np.int32([1, 0, 0])[:, None, None]

    def run(how, keys, offsets):
        inputs, outputs = {"keys": keys, "offsets": offsets}, ("keys_out", "indices_out")
        return [
            how(
                Call(
                    operation,
                    inputs,
                    outputs,
                    Options(k=2, relative_indices=relative, index_dtype="int32"),
                )
            )
            for operation in ("sort", "top_k", "kth")
            for relative in (False, True)
        ]

    joined = jax.jit(lambda *x: run(lambda c: segments.run_joined(c, primitive.bind), *x))
    apart = jax.jit(lambda *x: run(lambda c: list(primitive.bind(c).values()), *x))
    for given, meant in ((offsets, offsets), (bad, emptied)):
        reference = apart(*jax.device_put((keys, meant), jax.devices("cpu")[0]))
        assert_same(joined(*put((keys, given))), jax.device_get(reference))
