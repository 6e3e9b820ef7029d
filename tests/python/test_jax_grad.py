"""Derivatives. A call moves items, so it is linear while they keep their order: its derivative
moves a tangent as a call on NumPy arrays moves labels."""

import numpy as np
import pytest

import lanesort
from jax_support import assert_same, counts, jax, jnp, looped, put, tied

pytestmark = pytest.mark.jax

KEYS, ROW = tied((3, 8, 2)), tied(20, seed=1)
WINDOW = {"axis": 1, "starts": counts(-1, 5, (3, 2)), "lengths": counts(0, 6, (3, 2), seed=1)}
OFFSETS = {"offsets": np.int32([2, 2, 4, 11, 18])}


def on_device(options):
    return {name: put(x) if isinstance(x, np.ndarray) else x for name, x in options.items()}


def check_derivatives(function, arrays, labels):
    """`labels` says of each item of the result which of the inputs' it is, or -1 for none."""
    sizes = [x.size for x in arrays]
    jacobian = (labels[..., None] == np.arange(sum(sizes))).astype("f4")

    def flat(items):
        parts = jnp.split(items, np.cumsum(sizes)[:-1])
        return function(*(part.reshape(x.shape) for part, x in zip(parts, arrays, strict=True)))

    both = jax.jit(
        lambda items: (jax.jacfwd(flat)(items), jax.jacrev(flat)(items)),
        compiler_options={"xla_backend_optimization_level": 0},  # compiles sooner
    )
    for found in both(put(np.concatenate([x.ravel() for x in arrays]))):
        np.testing.assert_array_equal(found, jacobian)


def labels_of(x, first=0):
    return first + np.arange(x.size).reshape(x.shape)


def labels_at(x, indices, axis, is_kth):
    if x.ndim == 1:
        return indices
    spread = np.expand_dims(indices, axis) if is_kth else indices
    labels = np.take_along_axis(labels_of(x), spread, axis).reshape(indices.shape)
    return np.where(indices < 0, -1, labels)


@pytest.mark.parametrize(
    ("keys", "options"),
    [(KEYS, {"axis": 1}), (KEYS, WINDOW), (ROW, OFFSETS)],
    ids=["dense", "windows", "offsets"],
)
@pytest.mark.parametrize(
    ("function", "k"),
    [(lanesort.sort_with_indices, ()), (lanesort.top_k, (3,)), (lanesort.kth, (2,))],
    ids=["sort", "top_k", "kth"],
)
def test_items_are_differentiated_and_padding_is_not(function, k, keys, options):
    indices = function(keys, *k, **options).indices
    check_derivatives(
        lambda x: function(x, *k, relative_indices=True, **on_device(options)).values,
        [keys],
        labels_at(keys, indices, 1, function is lanesort.kth),
    )


def test_keys_and_values_are_differentiated():
    labels = lanesort.sort_by_key(KEYS, labels_of(KEYS), axis=1).values
    check_derivatives(
        lambda k, v: jnp.stack(lanesort.sort_by_key(k, v, axis=1)),
        [KEYS, KEYS + 1],
        np.stack([labels, labels + KEYS.size]),
    )
    integers = put(KEYS.astype("i4"))
    check_derivatives(lambda v: lanesort.sort_by_key(integers, v, axis=1).values, [KEYS], labels)


def test_merges_are_differentiated():
    a, b = np.sort(tied((2, 5))), np.sort(tied((2, 4), seed=1))
    labels = lanesort.merge_by_key(a, labels_of(a), b, labels_of(b, a.size)).values
    check_derivatives(lanesort.merge, [a, b], labels)
    check_derivatives(
        lambda v: lanesort.merge_by_key(put(a), put(a), put(b), v).values,
        [b],
        np.maximum(labels - a.size, -1),
    )


def test_derivatives_go_through_vmap():
    offsets = np.sort(counts(0, 21, (3, 4)))

    def select(x, offsets):
        return lanesort.top_k(x, 3, offsets=offsets)

    check_derivatives(
        lambda x: jax.vmap(select, (None, 0))(x, put(offsets)).values,
        [ROW],
        looped(select, (None, 0))(ROW, offsets).indices,
    )
    rows = KEYS[..., 0]
    gradients = jax.vmap(jax.grad(lambda x: lanesort.kth(x, 2).values))(put(rows))
    np.testing.assert_array_equal(gradients, np.eye(8)[lanesort.kth(rows, 2).indices])


def test_a_differentiated_sort_breaks_ties_by_position():
    zeros = np.float32([0.0, -0.0, 0.0, -0.0])
    assert_same(lanesort.sort(put(zeros)), zeros[[1, 3, 0, 2]])
    assert_same(jax.jvp(lanesort.sort, put((zeros,)), put((ROW[:4],))), (zeros, ROW[:4]))
    assert_same(jax.vjp(lanesort.sort, put(zeros))[0], zeros)


def test_an_infinite_cotangent_of_padding_reaches_nothing():
    def loss(x):
        return (lanesort.top_k(x, 3, lengths=jnp.int32(1)).values ** 2).sum()

    gradient = jax.jit(jax.grad(loss))
    np.testing.assert_array_equal(gradient(put(np.float32([3, 5]))), [6, 0])
    assert gradient(put(tied(0))).shape == (0,)


def test_second_derivatives_and_rematerialization():
    cubes = jax.checkpoint(lambda x: (lanesort.top_k(x, 2).values ** 3).sum())
    hessian = jax.jit(jax.hessian(cubes))(put(np.float32([1, 3, 2])))
    np.testing.assert_array_equal(hessian, np.diag([0, 18, 12]))


def test_positions_have_no_derivative():
    def loss(x):
        return (x * (lanesort.argsort(x) + lanesort.searchsorted(lanesort.sort(x), x))).sum()

    np.testing.assert_array_equal(jax.jit(jax.grad(loss))(put(np.float32([5, 1, 3]))), [3, 2, 1])
