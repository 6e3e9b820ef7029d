"""merge, merge_by_key and searchsorted, on every kind of array."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lanesort
import oracle
from cases import INDEX_DTYPES, cases, random_keys
from oracle import assert_same


def stably_sorted(keys, order):
    return np.take_along_axis(keys, oracle.argsort(keys, **order), order["axis"])


@settings(max_examples=50)
@given(case=cases(), share=st.floats(0, 1))
def test_a_merge_is_the_sort_of_both(framework, case, share):
    axis = case.order["axis"]
    parts = np.split(case.keys(), [int(share * case.shape[axis])], axis)
    parts = [stably_sorted(part, case.order) for part in parts]
    both = np.concatenate(parts, axis)
    labels = np.arange(both.size).reshape(both.shape).astype(np.complex128)
    a, b = (case.layouts[i].place(framework, parts[i]) for i in (0, 1))
    a_values, b_values = map(framework.put, np.split(labels, [a.shape[axis]], axis))

    order = oracle.argsort(both, **case.order)
    keys, values = lanesort.merge_by_key(a, a_values, b, b_values, **case.order)
    assert_same(framework.get(values), np.take_along_axis(labels, order, axis))
    for each in (keys, lanesort.merge(a, b, **case.order)):
        assert_same(framework.get(each), np.take_along_axis(both, order, axis))


@settings(max_examples=50)
@given(cases(), st.sampled_from(["left", "right"]), st.booleans(), INDEX_DTYPES)
def test_searchsorted(framework, case, side, with_sorter, index_dtype):
    order = case.order | {"axis": -1}
    table = np.moveaxis(case.keys(), case.order["axis"], -1)
    queries = random_keys(np.random.default_rng(1), (*table.shape[:-1], 3), case.dtype, 0.5)
    queries[..., 0] = table[..., 0]
    expected = np.empty(queries.shape, index_dtype)
    for i in range(3):  # where the stable sort puts a query that comes first, or last
        pair = [queries[..., i : i + 1], table][:: 1 if side == "left" else -1]
        positions = oracle.argsort(np.concatenate(pair, -1), **order)
        expected[..., i] = positions.argmin(-1) if side == "left" else positions.argmax(-1)

    options = {"side": side, "descending": order["descending"], "nan": order["nan"]}
    if with_sorter:
        options["sorter"] = framework.put(oracle.argsort(table, **order))
    x1 = framework.put(table if with_sorter else stably_sorted(table, order))
    result = lanesort.searchsorted(x1, framework.put(queries), index_dtype=index_dtype, **options)
    assert_same(framework.get(result), expected)


def test_one_table_serves_queries_of_any_shape(framework):
    table = framework.put(np.float32([1, 3, np.nan]))
    queries = np.float32([[0, 2, 4, np.inf, np.nan]] * 2)
    assert lanesort.searchsorted(table, framework.put(queries)).tolist() == [[0, 1, 2, 2, 2]] * 2
    assert (
        lanesort.searchsorted(table, framework.put(np.array(3, "f4")), side="right").tolist() == 2
    )


def test_out_and_flattening(framework):
    a, b = framework.put(np.int16([[1, 3], [5, 7]])), framework.put(np.int16([2, 6]))
    out, places = framework.put(np.zeros(6, np.int16)), framework.put(np.int32([9, 9]))
    assert lanesort.merge(a, b, axis=None, out=out) is out
    assert out.tolist() == [1, 2, 3, 5, 6, 7]
    assert lanesort.searchsorted(out, b, out=places) is places
    assert places.tolist() == [1, 4]
    assert lanesort.merge_by_key(a, -a, b, -b, axis=None, out=(None, out)).keys is None
    assert out.tolist() == [-1, -2, -3, -5, -6, -7]


def test_bad_arguments(framework):
    ints, floats = framework.put(np.int32([[1, 2]])), framework.put(np.float32([[1, 2]]))
    with pytest.raises(TypeError, match="b has dtype float32, and a has int32"):
        lanesort.merge(ints, floats)
    with pytest.raises(TypeError, match="b_values has dtype float32"):
        lanesort.merge_by_key(ints, ints, ints, floats)
    with pytest.raises(TypeError, match="queries has dtype complex64"):
        lanesort.searchsorted(ints, framework.put(np.complex64([[1]])))
    with pytest.raises(ValueError, match="b has a shape of rank 1"):
        lanesort.merge(ints, ints[0])
    with pytest.raises(ValueError, match="shape"):
        lanesort.merge(ints, ints.T)
    with pytest.raises(ValueError, match="side must be 'left' or 'right', not 'middle'"):
        lanesort.searchsorted(ints, ints, side="middle")
    with pytest.raises(TypeError, match="sorter has dtype"):
        lanesort.searchsorted(ints, ints, sorter=floats)
