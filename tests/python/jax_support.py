"""What the JAX tests share. They run on JAX's default device, which is a GPU if it has one.

Their reference is the same call on NumPy arrays, which the other tests hold against the oracle.
"""

import numpy as np
import pytest

import lanesort
import oracle

jax = pytest.importorskip("jax")
jnp = jax.numpy
jax.config.update("jax_num_cpu_devices", 4)


def x64():
    return (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(True)


def put(tree):
    return jax.tree.map(jax.device_put, tree)


def assert_same(actual, expected):
    """The same bits, in JAX's form of each NumPy array's dtype."""
    assert jax.tree.structure(actual) == jax.tree.structure(expected)
    for has, wanted in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        assert isinstance(has, jax.Array)
        oracle.assert_same(
            np.asarray(has), wanted.astype(jax.dtypes.canonicalize_dtype(wanted.dtype))
        )


def tied(shape, seed=0):
    """Floats with many ties, and none that is subnormal or not finite."""
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(np.float32)


def counts(low, high, shape, seed=0):
    return np.random.default_rng(seed).integers(low, high, shape, np.int32)


def looped(function, axes):
    """`jax.vmap` for NumPy, over the first axis."""

    def mapped(*arrays):
        count = next(len(x) for x, axis in zip(arrays, axes, strict=True) if axis is not None)
        results = [
            function(*(x if a is None else x[i, ...] for x, a in zip(arrays, axes, strict=True)))
            for i in range(count)
        ]
        return jax.tree.map(lambda *rows: np.stack(rows), *results)

    return mapped


def sorts(keys, values, **options):
    return (
        lanesort.sort(keys, **options),
        lanesort.argsort(keys, **options),
        lanesort.sort_with_indices(keys, relative_indices=True, **options),
        lanesort.sort_by_key(keys, values, **options),
    )


def selections(keys, k, **options):
    return (
        lanesort.top_k(keys, k, **options),
        lanesort.top_k(keys, k, mode="smallest", relative_indices=True, **options),
        lanesort.kth(keys, k - 1, descending=True, **options),
    )


def by_offsets(keys, values, offsets):
    return sorts(keys, values, offsets=offsets), selections(keys, 3, offsets=offsets)


def by_windows(keys, values, starts, lengths, axis=-1):
    window = {"starts": starts, "lengths": lengths, "axis": axis}
    return sorts(keys, values, **window), selections(keys, 3, **window)


def merges(a, a_values, b, b_values, **options):
    return lanesort.merge(a, b, **options), lanesort.merge_by_key(
        a, a_values, b, b_values, **options
    )
