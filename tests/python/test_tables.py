"""order_by, unique, group and sort_by_key of records, on arrays, against NumPy."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lanesort
import oracle
from cases import random_bits, random_keys
from frameworks import KEY_DTYPES
from oracle import assert_same

NAN = np.nan
LENGTHS = st.integers(0, 70) | st.integers(70, 6000)
UNIQUES = ["unique_all", "unique_counts", "unique_inverse"]


def lists(arrays, results):
    return [arrays.get(x).tolist() for x in results]


def test_the_known_answers(arrays):
    def put(*columns):
        return [arrays.put(np.array(x)) for x in columns]

    order = lanesort.order_by(*put([1, 0, 1, 0], [5.0, 7, 6, 7]), descending=[False, True])
    assert order.tolist() == [1, 3, 2, 0]
    found = lanesort.unique_all(*put([5, 3, 5, 9, 3]))
    assert lists(arrays, found) == [[3, 5, 9], [1, 0, 3], [1, 0, 1, 2, 0], [2, 2, 1]]
    groups = lanesort.group(*put([2, -1, 0, 2]), 3)
    assert lists(arrays, groups) == [[2, 0, 3, 1], [0, 1, 1, 3], [1, 3, 0, 2]]


# ---- order_by ----


@settings(max_examples=40)
@given(
    length=LENGTHS,
    terms=st.lists(st.tuples(st.sampled_from(KEY_DTYPES), st.booleans()), min_size=1, max_size=5),
    nan=st.sampled_from(["largest", "last", "total"]),
    edge_share=st.sampled_from([1, 0.7, 0]),
    index_dtype=st.sampled_from(["int64", "int32"]),
)
def test_order_by_is_a_stable_sort_by_each_column(
    framework, length, terms, nan, edge_share, index_dtype
):
    rng = np.random.default_rng(length)
    columns = [random_keys(rng, (length,), dtype, edge_share) for dtype, _ in terms]
    descending = [flag for _, flag in terms]
    expected = np.arange(length)
    for column, flag in zip(columns[::-1], descending[::-1], strict=True):
        expected = expected[oracle.argsort(column[expected], descending=flag, nan=nan)]
    options = {"descending": descending, "nan": nan, "index_dtype": index_dtype}
    actual = lanesort.order_by(*map(framework.put, columns), **options)
    assert_same(framework.get(actual), expected.astype(index_dtype))


def test_order_by_takes_lists_times_and_awkward_arrays():
    times = np.array(["2021", "NaT", "1969", "2021"], ">M8[D]")
    misaligned = np.frombuffer(b"\0" + np.float64([4, 3, 2, 1]).tobytes(), offset=1)
    assert lanesort.order_by(times, misaligned).tolist() == [2, 3, 0, 1]
    assert lanesort.order_by(times, range(4), descending=True).tolist() == [1, 3, 0, 2]
    assert lanesort.order_by(times, descending=True, nan="last").tolist() == [0, 3, 2, 1]
    assert lanesort.order_by(*[[0, 0]] * 31, [2, 1]).tolist() == [1, 0]


# ---- unique ----


@settings(max_examples=40)
@given(
    length=LENGTHS,
    dtype=st.sampled_from(KEY_DTYPES[:12]),
    edge_share=st.sampled_from([1, 0.5, 0]),
    name=st.sampled_from(UNIQUES),
)
def test_unique_agrees_with_numpy(arrays, length, dtype, edge_share, name):
    keys = random_keys(np.random.default_rng(length), (2, length), dtype, edge_share)
    with np.errstate(invalid="ignore"):
        _, first, inverse, counts = np.unique(keys, True, True, True, equal_nan=False)
    if oracle.is_float(dtype):  # NumPy's vector sorts put NaNs in no fixed order
        nans = np.flatnonzero(np.isnan(keys))
        first[len(first) - len(nans) :] = nans
        inverse.reshape(-1)[nans] = np.arange(len(first) - len(nans), len(first))
    expected = {"values": keys.ravel()[first], "indices": first, "counts": counts}
    expected["inverse_indices"] = inverse.reshape(keys.shape)
    for field, x in getattr(lanesort, name)(arrays.put(keys))._asdict().items():
        assert_same(arrays.get(x), expected[field])
    assert_same(arrays.get(lanesort.unique_values(arrays.put(keys))), expected["values"])


@pytest.mark.parametrize("data", [[[2, -0.0, NAN], [0.0, 2, NAN]], [3, 1, 3], [True], 7, []])
def test_unique_agrees_with_the_array_api(data):
    xp = pytest.importorskip("array_api_strict")
    x = xp.asarray(data)
    for name in UNIQUES:
        ours, theirs = getattr(lanesort, name)(x), getattr(xp, name)(x)
        assert ours._fields == theirs._fields
        for a, b in zip(ours, theirs, strict=True):
            assert (type(a), a.dtype, a.shape) == (type(b), b.dtype, b.shape)
            np.testing.assert_equal(np.from_dlpack(a), np.from_dlpack(b))
    values = [np.from_dlpack(module.unique_values(x)) for module in (lanesort, xp)]
    np.testing.assert_equal(values[0], np.sort(values[1]))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_distinct_rows_and_columns(arrays, axis):
    keys = np.random.default_rng(0).integers(-1, 2, (300, 4) if axis == 0 else (4, 300), "i2")
    expected = np.unique(keys, True, True, True, axis)
    for a, b in zip(lanesort.unique_all(arrays.put(keys), axis=axis), expected, strict=True):
        assert_same(arrays.get(a), b if b.dtype == keys.dtype else b.ravel())


def test_a_size_pads_or_cuts_short(arrays):
    x = arrays.put(np.int32([[5, 3, 5], [9, 3, 3]]))
    inverse = [[1, 0, 1], [2, 0, 0]]
    padded = [[3, 5, 9, 3], [1, 0, 3, 1], inverse, [3, 2, 1, 0]]
    assert lists(arrays, lanesort.unique_all(x, size=4)) == padded
    assert lists(arrays, lanesort.unique_all(x, size=2)) == [[3, 5], [1, 0], inverse, [3, 2]]
    assert lists(arrays, lanesort.unique_counts(x[0, :0], size=1)) == [[0], [0]]
    for keys in (x, x.reshape(-1)):
        out = arrays.put(np.zeros(4, "i4")), arrays.put(np.zeros(tuple(keys.shape), "i8"))
        assert lanesort.unique_inverse(keys, size=4, out=out).values is out[0]
        assert lists(arrays, (out[0], out[1].reshape(2, 3))) == [padded[0], inverse]


def test_each_nat_is_distinct():
    for times in (np.array([5, "NaT", 5, "NaT", -1], "m8[s]"), np.array([5, 5, -1], "M8[D]")):
        expected = np.unique(times, True, True, True, equal_nan=False)
        for a, b in zip(lanesort.unique_all(times), expected, strict=True):
            assert_same(a, b)


def test_a_short_result_does_not_hold_memory_for_every_key():
    keys = np.zeros(100_000)
    lanesort.unique_counts(keys[:1])
    tracemalloc.start()
    try:
        result = lanesort.unique_counts(keys)
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert result.counts.tolist() == [len(keys)] and held < keys.nbytes / 10


# ---- group ----


@pytest.mark.parametrize(("length", "count"), [(0, 3), (9, 0), (4000, 64), (70_000, 100_000)])
@pytest.mark.parametrize("dtype", ["i4", "i8", "u1"])
def test_group_agrees_with_numpy(arrays, length, count, dtype):
    ids = np.random.default_rng(0).integers(-2, count + 2, (length, 2)).astype(dtype)
    flat = ids.ravel().astype("i8")
    clamped = np.where((flat >= 0) & (flat < count), flat, count)
    order = np.argsort(clamped, kind="stable")
    expected = order, np.searchsorted(clamped[order], np.arange(count + 1)), np.argsort(order)
    out = tuple(arrays.put(np.zeros(len(x), "i4")) for x in expected)
    lanesort.group(arrays.put(ids), count, out=out)
    for a, b, c in zip(lanesort.group(arrays.put(ids), count), out, expected, strict=True):
        assert_same(arrays.get(a), c)
        assert_same(arrays.get(b), c.astype("i4"))


# ---- sort_by_key ----


@pytest.mark.parametrize("axis", [0, 1, None])
def test_several_values_with_trailing_axes(arrays, axis):
    rng = np.random.default_rng(0)
    keys = rng.integers(9, size=(40, 30)).astype("f4")
    kinds = [((), "i1"), ((3,), "f2"), ((2, 5), "c16"), ((0,), "i4")]
    values = [rng.integers(99, size=keys.shape + more).astype(dtype) for more, dtype in kinds]
    order = oracle.argsort(keys.ravel() if axis is None else keys, axis or 0, descending=True)

    def moved(x):
        if axis is None:
            return x.reshape(keys.size, *x.shape[2:])[order]
        return np.take_along_axis(x, order.reshape(order.shape + (1,) * (x.ndim - 2)), axis)

    options = {"axis": axis, "descending": True}
    result = lanesort.sort_by_key(arrays.put(keys), tuple(map(arrays.put, values)), **options)
    assert type(result.values) is tuple
    for actual, x in zip((result.keys, *result.values), (keys, *values), strict=True):
        assert_same(arrays.get(actual), moved(x))
    alone = lanesort.sort_by_key(arrays.put(keys), arrays.put(values[1]), **options)
    assert_same(arrays.get(alone.values), moved(values[1]))


@pytest.mark.parametrize("dtype", ["S3", "U5", ">U3", "V40", "i2,f8,u1", ">i2,>f8"])
def test_items_of_any_size(dtype):
    rng = np.random.default_rng(0)
    keys, dtype = rng.integers(9, size=50), np.dtype(dtype)
    is_text = dtype.kind == "U"
    values = np.arange(100).astype(dtype) if is_text else random_bits(rng, (100,), dtype)
    expected = values[::2][np.argsort(keys, kind="stable")].astype(dtype.newbyteorder("="))
    moved = lanesort.sort_by_key(keys, values[::2]).values
    assert (moved.dtype, moved.tobytes()) == (expected.dtype, expected.tobytes())


def test_several_values_in_place_and_in_segments(arrays):
    keys, a, b = map(arrays.put, map(np.array, ([2, 1, 0, 9], [0, 1, 2, 3], [[0, 1], [2, 3]] * 2)))
    result = lanesort.sort_by_key(keys, (a, b, a), offsets=[0, 2, 4], out=(keys, (a, b, None)))
    assert result.keys is keys and result.values[1] is b and result.values[2] is None
    assert lists(arrays, (keys, a, b[:2])) == [[1, 2, 0, 9], [1, 0, 2, 3], [[2, 3], [0, 1]]]


def test_a_tuple_with_the_shape_of_the_keys_is_still_one_array():
    assert lanesort.sort_by_key([2, 1], (10, 20)).values.tolist() == [20, 10]
    rows = np.array([10, 20]), np.array([30, 40])
    assert lanesort.sort_by_key([[2, 1], [1, 2]], rows).values.tolist() == [[20, 10], [30, 40]]
    assert [x.tolist() for x in lanesort.sort_by_key([2, 1], rows).values] == [[20, 10], [40, 30]]


def test_another_library_gets_its_own_arrays():
    x = pytest.importorskip("array_api_strict").asarray([2, 0, 2])
    results = lanesort.order_by(x, x), lanesort.group(x, 3).offsets, lanesort.unique_values(x)
    results += lanesort.sort_by_key(x, (x,)).values
    assert {type(y) for y in results} == {type(x)}
    expected = [[1, 0, 2], [0, 1, 1, 3], [0, 2], [0, 2, 2]]
    assert [np.from_dlpack(y).tolist() for y in results] == expected


# ---- Bad input ----


@pytest.mark.parametrize(
    ("function", "error", "cause"),
    [
        (lambda x: lanesort.order_by(), TypeError, "at least one column"),
        (lambda x: lanesort.order_by(x, x[:3]), ValueError, "column 1 has 3 rows.*has 4"),
        (lambda x: lanesort.order_by(x.reshape(2, 2)), ValueError, "must have one axis"),
        (lambda x: lanesort.order_by(*[x] * 33), ValueError, "at most 32 columns"),
        (lambda x: lanesort.order_by(x, descending=[True] * 2), ValueError, "descending has 2"),
        (lambda x: lanesort.order_by(x, nulls="never"), ValueError, "nulls must be 'last' or"),
        (lambda x: lanesort.order_by(x, out=x), ValueError, "overlap"),
        (lambda x: lanesort.unique_all(x, size=-1), ValueError, "size must not be negative"),
        (lambda x: lanesort.unique_all(x, size=1.0), TypeError, "size must be an integer"),
        (lambda x: lanesort.unique_all(x, axis=1), ValueError, "axis 1 is out of range"),
        (lambda x: lanesort.unique_all(x[None, None], axis=0), ValueError, "rank 1 or 2"),
        (lambda x: lanesort.unique_values(x, out=x), ValueError, "out needs a size"),
        (lambda x: lanesort.group(x, -1), ValueError, "count must be from 0"),
        (lambda x: lanesort.group(x, 2**31), ValueError, "count must be from 0"),
        (lambda x: lanesort.group(x, 2.0), TypeError, "count must be an integer"),
        (lambda x: lanesort.group(x / 2, 2), TypeError, "ids has dtype .* must hold integers"),
        (lambda x: lanesort.group(x, 2, out=(x,)), ValueError, "out must have 3 items"),
        (lambda x: lanesort.sort_by_key(x, (x, x[:3])), ValueError, r"values\[1\] has shape"),
        (lambda x: lanesort.sort_by_key(x, (x,), out=(x, x)), TypeError, r"out\[1\] must be a tu"),
        (lambda x: lanesort.sort_by_key(x, (x,), out=(x, (x / 2,))), TypeError, "has dtype"),
        (lambda x: lanesort.sort_by_key(x, (x,), out=(x, (x[1:],))), ValueError, "has shape"),
    ],
)
def test_bad_arguments_are_named_and_write_nothing(arrays, function, error, cause):
    x = arrays.put(np.array([3, 1, 2, 0]))
    with pytest.raises(error, match=cause):
        function(x)
    assert x.tolist() == [3, 1, 2, 0]


@pytest.mark.parametrize("strings", [["b", "a"], np.array([b"b"]), np.array(["b", None], object)])
def test_strings_are_refused_with_a_hint(strings):
    with pytest.raises(TypeError, match=r"column 0 holds strings.*ordered categories"):
        lanesort.order_by(strings)
