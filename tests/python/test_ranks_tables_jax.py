"""The calls on ranks and on tables in JAX, against the same calls on NumPy arrays."""

import numpy as np
import pytest

import lanesort
from jax_support import assert_same, counts, jax, jnp, looped, put, tied, x64

pytestmark = pytest.mark.jax


def calls(x, ids, q):
    """Takes keys of shape (4, 30), four ids below 5, and four fractions."""
    return (
        lanesort.kth(x, [7, 0, 7]),
        lanesort.kth(x, ids, axis=0),
        lanesort.quantile(x, [0.1, 0.5], lengths=ids + 1),
        lanesort.quantile(x, q, axis=0, method="nearest"),
        lanesort.median(x[0], offsets=ids.cumsum(dtype="int32"), method="lower"),
        lanesort.keep_top(x, k=ids, p=q),
        lanesort.keep_top(x, k=9, p=0.5, fill=-7),
        lanesort.order_by(ids % 2, q, x[:, 0], descending=[True, False, True]),
        lanesort.sort_by_key(ids, (x, q)),
        lanesort.unique_all(x, size=12),
        lanesort.unique_inverse(x[:2], axis=1, size=30),
        lanesort.group(ids, 4),
    )


def arguments(*batch):
    return tied((*batch, 4, 30)), counts(0, 5, (*batch, 4)), (tied((*batch, 4), 1) + 4) / 8


def test_under_jit():
    assert_same(jax.jit(calls)(*put(arguments())), calls(*arguments()))


def test_under_vmap():
    axes, inputs = (0, None, 0), (arguments(3)[0], arguments()[1], arguments(3)[2])
    assert_same(jax.jit(jax.vmap(calls, axes))(*put(inputs)), looped(calls, axes)(*inputs))


def test_unique_needs_a_size_only_when_it_is_traced():
    x = tied(30)
    assert_same(lanesort.unique_counts(put(x)), lanesort.unique_counts(x))
    with pytest.raises(TypeError, match="give it a size"):
        jax.jit(lanesort.unique_values)(x)


def test_integers_give_the_widest_float_that_jax_allows():
    x = np.int32([1, 2, 3, 4])
    assert_same(lanesort.median(put(x)), np.float32(2.5))
    with x64():
        assert_same(lanesort.median(put(x)), np.float64(2.5))


def test_derivatives_agree_with_those_of_jax():
    x = np.random.default_rng(0).permutation(60).reshape(6, 10).astype("f4")
    q = [0, 0.3, 0.77]

    def ours(x):
        return (
            lanesort.kth(x, [2, 2, 0], axis=0).values,
            lanesort.quantile(x, q),
            lanesort.keep_top(x, k=3, fill=0),
            lanesort.sort_by_key(x[:, 0], x).values,
            lanesort.unique_values(x, size=61),
        )

    def theirs(x):
        return (
            jnp.sort(x, 0)[np.array([2, 2, 0])],
            jnp.quantile(x, np.array(q), -1),
            jnp.where(x >= jnp.sort(x)[:, -3:-2], x, 0),
            x[x[:, 0].argsort()],
            jnp.sort(x.ravel())[np.arange(61) % 60],
        )

    def both_modes(function):
        gradient = jax.grad(lambda x: sum((y**2).sum() for y in function(x)))
        return jax.jit(lambda x: (gradient(x), *jax.jvp(function, (x,), (x % 7,))[1]))(x)

    for a, b in zip(both_modes(ours), both_modes(theirs), strict=True):
        np.testing.assert_allclose(a, b, rtol=1e-5, atol=1e-5)
    with x64():
        gradient = jax.grad(lambda y: lanesort.quantile(y, 0.1))(jnp.array([5.0, 1.0]))
        np.testing.assert_allclose(gradient, [0.1, 0.9], rtol=1e-15)
    with pytest.raises(ValueError, match="stop its gradient"):
        jax.grad(lambda q: lanesort.quantile(put(x[0]), q))(0.5)


def test_rows_stay_on_their_devices():
    def rows(x, k):
        return lanesort.keep_top(x, k=k), lanesort.median(x), lanesort.kth(x, [0, 3]).values

    mesh = jax.sharding.Mesh(jax.devices("cpu"), "rows")
    x, k = arguments()[:2]
    sharded = jax.device_put((x, k), jax.NamedSharding(mesh, jax.sharding.PartitionSpec("rows")))
    compiled = jax.jit(rows).lower(*sharded).compile()
    assert "all-gather" not in compiled.as_text()
    assert_same(compiled(*sharded), rows(x, k))


def test_fills_that_differ_only_in_sign_are_kept_apart():
    def filled(x):
        return [lanesort.keep_top(x, k=1, fill=fill) for fill in (0.0, -0.0, np.nan, -np.nan)]

    x = np.float32([[1, 3, 2]])
    expected = np.array(filled(x))
    for function in (filled, jax.jit(filled), jax.vmap(filled)):
        assert np.array(function(put(x))).tobytes() == expected.tobytes()
