"""Every sort, on every kind of array, against the oracle and the contract's known answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lanesort
import oracle
from cases import cases, random_bits, random_keys
from frameworks import KEY_DTYPES
from oracle import assert_same

VALUE_DTYPES = [np.dtype(code) for code in ["u1", "f2", "i4", "f8", "c8", "c16"]]


@given(case=cases())
def test_sort(framework, case):
    keys = case.keys()
    x = case.layouts[0].place(framework, keys)
    result = lanesort.sort(x, **case.order, **case.tuning)
    assert_same(framework.get(result), oracle.sort(keys, **case.order))
    assert_same(framework.get(x), keys)


@given(case=cases(), index_dtype=st.sampled_from(["int64", "int32"]))
def test_argsort_and_sort_with_indices(framework, case, index_dtype):
    keys = case.keys()
    x = case.layouts[0].place(framework, keys)
    options = {**case.order, **case.tuning, "index_dtype": index_dtype}
    expected = oracle.argsort(keys, **case.order).astype(index_dtype)
    assert_same(framework.get(lanesort.argsort(x, **options)), expected)
    result = lanesort.sort_with_indices(x, **options)
    assert_same(framework.get(result.indices), expected)
    assert_same(
        framework.get(result.values), np.take_along_axis(keys, expected, case.order["axis"])
    )


@given(
    case=cases(),
    value_dtype=st.sampled_from(VALUE_DTYPES),
    into=st.sampled_from(["new", "out", "same"]),
)
def test_sort_by_key(framework, case, value_dtype, into):
    keys = case.keys()
    values = random_bits(np.random.default_rng(0), case.shape, value_dtype)
    inputs = case.layouts[0].place(framework, keys), case.layouts[1].place(framework, values)
    others = tuple(case.layouts[2].place(framework, np.zeros_like(x)) for x in (keys, values))
    out = {"new": None, "out": others, "same": inputs}[into]
    result = lanesort.sort_by_key(*inputs, out=out, **case.order, **case.tuning)
    order = oracle.argsort(keys, **case.order)
    assert_same(framework.get(result.keys), np.take_along_axis(keys, order, case.order["axis"]))
    assert_same(framework.get(result.values), np.take_along_axis(values, order, case.order["axis"]))


@pytest.mark.parametrize("dtype", KEY_DTYPES, ids=str)
def test_rows_that_need_a_workspace(framework, dtype):
    keys = random_keys(np.random.default_rng(1), (2, 70_001), dtype, 0.1)
    x = framework.put(keys)
    assert_same(framework.get(lanesort.argsort(x)), oracle.argsort(keys))
    assert_same(framework.get(lanesort.sort(x)), oracle.sort(keys))


SPECIALS = np.float32([1, -np.nan, 0, -0.0, np.inf, np.nan, 1, -np.inf])


@pytest.mark.parametrize(
    ("keys", "options", "expected"),
    [
        (SPECIALS, {}, [7, 2, 3, 0, 6, 4, 1, 5]),
        (SPECIALS, {"descending": True}, [1, 5, 4, 0, 6, 2, 3, 7]),
        (SPECIALS, {"descending": True, "nan": "last"}, [4, 0, 6, 2, 3, 7, 1, 5]),
        (SPECIALS, {"descending": True, "nan": "total"}, [5, 4, 0, 6, 2, 3, 7, 1]),
        (np.float32([-np.nan] * 6 + [*range(6, 129)]), {}, [*range(6, 129), *range(6)]),
        (np.int32([1, 2**31 - 1, 2]), {}, [0, 2, 1]),
        (np.float32([-np.inf, 2, -np.inf]), {"descending": True}, [1, 0, 2]),
        (np.int32([3, -(2**31), 1]), {"descending": True}, [0, 2, 1]),
        (np.float32([1e-45, 0, -0.0]), {}, [1, 2, 0]),
    ],
)
def test_known_answers(framework, keys, options, expected):
    assert oracle.argsort(keys, **options).tolist() == expected
    assert lanesort.argsort(framework.put(keys), **options).tolist() == expected
