"""Every function on JAX arrays, eagerly and under jit: results, types and errors."""

import numpy as np
import pytest

import lanesort
import oracle
from cases import random_bits, random_keys
from frameworks import KEY_DTYPES
from jax_support import (
    assert_same,
    by_offsets,
    by_windows,
    counts,
    jax,
    jnp,
    merges,
    put,
    selections,
    sorts,
    tied,
    x64,
)

pytestmark = pytest.mark.jax


def check_jitted(function, *arrays):
    assert_same(jax.jit(function)(*put(arrays)), function(*arrays))


@pytest.mark.parametrize("dtype", KEY_DTYPES, ids=str)
def test_every_function_takes_every_key_type(dtype):
    rng = np.random.default_rng(0)
    keys = random_keys(rng, (3, 70), dtype, 0.3)
    a, b = lanesort.sort(keys[:, :30]), lanesort.sort(keys[:, 30:])

    def everything(keys, a, b):
        searches = lanesort.searchsorted(a, keys), lanesort.searchsorted(b, keys, side="right")
        return sorts(keys, keys), selections(keys, 5), merges(a, a, b, b), searches

    with x64():
        check_jitted(everything, keys, a, b)


@pytest.mark.parametrize("nan", ["largest", "last", "total"])
@pytest.mark.parametrize(("axis", "descending"), [(0, True), (1, False), (-1, True)])
def test_eager_calls_follow_the_contract(axis, descending, nan):
    keys = random_keys(np.random.default_rng(1), (9, 40, 5), np.dtype("f4"), 0.5)
    order = oracle.argsort(keys, axis, descending, nan)
    made = lanesort.sort_with_indices(put(keys), axis=axis, descending=descending, nan=nan)
    assert_same(tuple(made), (np.take_along_axis(keys, order, axis), order))


@pytest.mark.parametrize("dtype", ["float8_e4m3fnuz", "float16", "complex64", "complex128"])
def test_values_travel_by_width(dtype):
    values = random_bits(np.random.default_rng(2), (2, 50), jnp.dtype(dtype))
    with x64():
        check_jitted(lanesort.sort_by_key, tied((2, 50)), values)


def test_options_reach_the_library():
    keys = counts(-1000, 1000, (3, 5000))
    table = lanesort.sort(keys[0], descending=True)

    def calls(keys, table, sorter):
        return (
            sorts(keys, keys, bits=(2, 7), descending=True),
            sorts(keys, keys, bits=(0, 0)),
            sorts(keys, keys, axis=None, algorithm="radix", threads=2),
            selections(keys, 2, axis=0),
            lanesort.sort(lanesort.top_k(keys, 300, sorted=False).indices),
            merges(table, table, table, table, descending=True),
            lanesort.searchsorted(table, keys, descending=True),
            lanesort.searchsorted(keys, keys, sorter=sorter),
        )

    check_jitted(calls, keys, table, lanesort.argsort(keys, index_dtype="int32"))


def test_ragged_calls():
    keys, values = tied((4, 30, 3)), counts(0, 99, (4, 30, 3))
    window = counts(-2, 20, (4, 3)), counts(-2, 35, (4, 3), seed=1)
    check_jitted(lambda *arrays: by_windows(*arrays, axis=1), keys, values, *window)
    check_jitted(by_offsets, keys.ravel(), values.ravel(), np.int32([4, 4, 6, 90, 300]))


@pytest.mark.parametrize("host", [list, np.int64, np.int32, lambda x: np.array(x, ">i8")])
def test_positions_may_be_lists_or_numpy_arrays(host):
    def calls(x):
        return (
            lanesort.top_k(x, 2, starts=host([1, 0]), lengths=host([3, 1])),
            lanesort.sort(x[0], offsets=host([0, 2, 5])),
            lanesort.searchsorted(x[0], x[1], sorter=host([4, 3, 2, 1, 0])),
        )

    check_jitted(calls, np.float32([[5, 4, 3, 2, 1], [0, 3, 9, 2, 4]]))


def test_a_python_query_is_rounded_as_jax_does():
    table = jnp.float32([0.7])
    for side in ("left", "right"):
        expected = jnp.searchsorted(table, 0.7, side=side)
        assert lanesort.searchsorted(table, 0.7, side=side) == expected


def test_empty_arrays_and_scalars():
    def calls(no_rows, no_items, scalar, row, offsets):
        return (
            [sorts(x, x) for x in (no_rows, no_items, scalar)],
            lanesort.top_k(row, 0),
            lanesort.kth(row, 2),
            lanesort.top_k(no_rows, 2),
            merges(no_items[0], no_items[0], row, row),
            lanesort.searchsorted(no_items[0], row),
            lanesort.searchsorted(row, scalar),
            lanesort.searchsorted(row, [0, 2.5]),
            by_offsets(no_items[0], no_items[0], offsets),
            by_offsets(row, row, offsets[:1]),
        )

    row = np.float32([1, 2, 3])
    check_jitted(calls, tied((0, 4)), tied((4, 0)), np.array(2, "f4"), row, np.int32([0, 0]))


def test_indices_are_as_wide_as_jax_allows():
    x = put(tied(5))
    assert lanesort.argsort(x).dtype == "int32"
    with x64():
        assert lanesort.argsort(x).dtype == "int64"
        assert lanesort.argsort(x, index_dtype=jnp.int32).dtype == "int32"
    assert lanesort.argsort(x, index_dtype="int64").dtype == "int32"
    with pytest.raises(ValueError, match="do not fit"):
        jax.eval_shape(lanesort.argsort, jax.ShapeDtypeStruct((2**31 + 1,), "int8"))


@pytest.mark.parametrize("shape", [(2**31 - 1,), (2**31,), (2**31, 2), (2, 2**33)])
def test_huge_shapes_compile(shape):
    with x64():
        for call in (lanesort.sort, lambda x: lanesort.top_k(x, 2)):
            compiled = jax.jit(call).lower(jax.ShapeDtypeStruct(shape, "int8")).compile()
            assert "lanesort" in compiled.as_text()


def test_items_keep_a_weak_type():
    values, indices = lanesort.sort_with_indices(jnp.full(3, 1.0))
    assert values.weak_type
    assert not indices.weak_type


def test_a_repeated_eager_call_is_neither_traced_nor_compiled(caplog):
    first, second = put((tied((7, 13)), tied((7, 13), seed=1)))

    def logs_of(x):
        caplog.clear()
        with jax.log_compiles():
            lanesort.top_k(x, 3)
            lanesort.sort(x, axis=None)
        return caplog.text

    assert "lanesort_top_k" in logs_of(first)
    assert not logs_of(second)


def test_calls_work_in_control_flow_and_with_jit_off():
    keys = tied((3, 20))
    assert_same(jax.lax.map(lanesort.argsort, put(keys)), lanesort.argsort(keys))
    with jax.disable_jit():
        assert_same(lanesort.argsort(put(keys)), lanesort.argsort(keys))


def test_an_export_with_symbolic_shapes_serves_any_shape():
    def calls(x, offsets):
        table = lanesort.sort(x)
        return (
            *lanesort.top_k(x, 2),
            lanesort.merge(table, table),
            lanesort.searchsorted(table, x.astype("int32")),
            lanesort.argsort(x, axis=None, offsets=offsets),
        )

    rows, length, count = jax.export.symbolic_shape("rows, length, count")
    shapes = (
        jax.ShapeDtypeStruct((rows, length), "float32"),
        jax.ShapeDtypeStruct((count,), "int32"),
    )
    allowed = [jax.export.DisabledSafetyCheck.custom_call("lanesort")]
    exported = jax.export.export(jax.jit(calls), disabled_checks=allowed)(*shapes)
    for arguments in [(tied((3, 5)), np.int32([0, 9])), (tied((1, 40)), np.int32([2, 9, 30]))]:
        assert_same(exported.call(*arguments), calls(*arguments))
    slope = jax.jit(jax.grad(lambda x: lanesort.top_k(x, 1).values.sum()))
    exported = jax.export.export(slope, disabled_checks=allowed)(shapes[0])
    assert exported.call(np.float32([[1, 3, 2]])).tolist() == [[0, 1, 0]]


def test_a_donated_input_is_sorted():
    keys = tied((3, 2000))
    donating = jax.jit(lanesort.sort, donate_argnums=0)
    assert_same(donating(jnp.array(keys)), lanesort.sort(keys))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: lanesort.sort(x, out=x), TypeError, "out cannot be written"),
        (lambda x: lanesort.top_k(x, 1, out=(x, None)), TypeError, r"out\[0\] cannot be written"),
        (lambda x: lanesort.sort(x, offsets=x, status=x), TypeError, "status cannot be written"),
        (lambda x: lanesort.top_k(x, 5), ValueError, "k is 5"),
        (lambda x: lanesort.sort(x, nan="first"), ValueError, "nan must be"),
        (lambda x: lanesort.sort(x, nan=["last"]), ValueError, "nan must be"),
        (lambda x: lanesort.sort(x, threads=0), ValueError, "threads"),
        (lambda x: lanesort.sort(x, bits=(0, 33)), ValueError, "bits"),
        (lambda x: lanesort.searchsorted(x, [1j]), TypeError, "only real numbers"),
        (lambda x: lanesort.sort(x, offsets=[0, 2**32]), ValueError, "do not fit int32"),
        (lambda x: lanesort.sort(x, offsets=[0.5]), TypeError, "offsets has dtype float64"),
        (lambda x: lanesort.sort(x * 1j), TypeError, "complex64"),
        (lambda x: lanesort.sort_by_key(x, x.astype("int4")), TypeError, "values has dtype int4"),
        (lambda x: lanesort.sort(jax.random.key(0)), TypeError, "keys has dtype key"),
        (lambda x: lanesort.sort(x.reshape(2, 2), lengths=x[:1]), ValueError, "lengths"),
        (lambda x: lanesort.merge(x.reshape(2, 2), x[None]), ValueError, "b: shape"),
        (lambda x: lanesort.searchsorted(x[None], x.reshape(2, 2)), ValueError, "table|queries"),
    ],
)
def test_bad_arguments_are_refused_while_tracing(call, error, message):
    with pytest.raises(error, match=message):
        jax.eval_shape(call, jax.ShapeDtypeStruct((4,), "int32"))


def test_bad_offsets_are_an_error_on_the_cpu():
    keys, offsets = jax.device_put((tied(9), np.int32([0, 5, 3])), jax.devices("cpu")[0])
    with pytest.raises(Exception, match=r"lanesort: offsets\[2\] is 3, which falls from 5"):
        lanesort.sort(keys, offsets=offsets).block_until_ready()


def test_lengths_may_be_a_list_of_traced_numbers():
    best = jax.jit(lambda x, n: lanesort.top_k(x, 1, lengths=[n])[1])
    assert best(jnp.asarray([[1.0, 2.0, 9.0]]), 2).tolist() == [[1]]
