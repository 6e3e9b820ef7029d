"""Sharded arrays, on four CPU devices."""

import numpy as np
import pytest

import lanesort
from jax_support import assert_same, by_offsets, by_windows, counts, jax, looped, tied

pytestmark = pytest.mark.jax

P = jax.sharding.PartitionSpec
needs_meshes = pytest.mark.skipif(not hasattr(jax, "set_mesh"), reason="this JAX is too old")
KEYS, STARTS, LENGTHS = tied((8, 16)), counts(0, 4, 8), counts(0, 16, 8, seed=1)


@pytest.fixture(params=["Auto", "Explicit"])
def mesh(request):
    kind = getattr(jax.sharding.AxisType, request.param)
    return jax.make_mesh((4,), ("x",), axis_types=(kind,), devices=jax.devices("cpu"))


def shard(mesh, tree, *spec):
    return jax.device_put(tree, jax.NamedSharding(mesh, P(*spec)))


def run_apart(function, *arrays):
    """The result of a function that must leave each row on its device."""
    compiled = jax.jit(function).lower(*arrays).compile()
    assert "all-" not in compiled.as_text()
    result = compiled(*arrays)
    assert all(len(x.addressable_shards[0].data) == 2 for x in jax.tree.leaves(result))
    return result


def test_sharded_rows_stay_where_they_are(mesh):
    arrays = KEYS, KEYS, STARTS, LENGTHS
    assert_same(run_apart(by_windows, *shard(mesh, arrays, "x")), by_windows(*arrays))
    arrays = KEYS, KEYS, np.sort(counts(0, 17, (8, 3)))
    made = run_apart(jax.vmap(by_offsets), *shard(mesh, arrays, "x"))
    assert_same(made, looped(by_offsets, (0, 0, 0))(*arrays))


@needs_meshes
def test_gradients_stay_with_their_rows(mesh):
    gradient = jax.grad(lambda x: lanesort.kth(x, 3).values.sum())
    with jax.set_mesh(mesh):
        made = run_apart(gradient, shard(mesh, KEYS, "x"))
    np.testing.assert_array_equal(made, np.eye(16)[lanesort.kth(KEYS, 3).indices])


@needs_meshes
def test_gradients_come_from_any_other_sharding(mesh):
    def loss(by_rows, by_columns, row, lengths):
        shared = jax.vmap(lambda n: lanesort.kth(row, 0, lengths=n).values)(lengths + 1)
        parts = [lanesort.top_k(x, 2, axis=0).values for x in (by_rows, by_columns)]
        return shared.sum() + sum(part.sum() for part in parts)

    gradient = jax.jit(jax.grad(loss, (0, 1, 2)))
    expected = jax.device_get(gradient(KEYS, KEYS, KEYS[0], LENGTHS))
    specs = ("x",), (None, "x"), (), ("x",)
    arrays = [
        shard(mesh, x, *s) for x, s in zip((KEYS, KEYS, KEYS[0], LENGTHS), specs, strict=True)
    ]
    with jax.set_mesh(mesh):
        assert_same(gradient(*arrays), expected)


def test_any_other_sharding_gives_the_same_result(mesh):
    table = np.sort(KEYS[0])

    def calls(by_rows, by_columns, table):
        return (
            lanesort.sort_with_indices(by_columns),
            lanesort.top_k(by_columns, 2, axis=0),
            lanesort.searchsorted(table, by_rows),
        )

    sharded = shard(mesh, KEYS, "x"), shard(mesh, KEYS, None, "x"), shard(mesh, table)
    assert_same(calls(*sharded), calls(KEYS, KEYS, table))

    def select(row, length):
        return lanesort.top_k(row, 2, lengths=length)

    made = jax.vmap(select, (None, 0))(sharded[2], shard(mesh, LENGTHS, "x"))
    assert_same(made, looped(select, (None, 0))(table, LENGTHS))


@needs_meshes
def test_shard_map_knows_where_results_vary(mesh):
    table = np.sort(KEYS[0])
    arrays = shard(mesh, table), shard(mesh, KEYS, "x")

    def search(out):
        return jax.shard_map(
            lanesort.searchsorted, mesh=mesh, in_specs=(P(), P("x")), out_specs=out
        )

    assert_same(run_apart(search(P("x")), *arrays), lanesort.searchsorted(table, KEYS))
    with pytest.raises(ValueError, match="replicat"):
        jax.eval_shape(search(P()), *arrays)
