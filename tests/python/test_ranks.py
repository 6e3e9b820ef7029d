"""Several ranks, quantiles and the sampler's filter, against NumPy and a float64 reference."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lanesort
import oracle
from cases import cases, put_window, windows
from frameworks import KEY_DTYPES
from oracle import assert_same

METHODS = ["linear", "lower", "higher", "nearest", "midpoint"]
Q = [0.5, 0, 0.1, 0.25, 1 / 3, 0.999, 1, 0.5]
MASS_ERROR = 1e-5
NAN, INF = np.nan, np.inf


def test_the_known_answers(arrays):
    put, get = (lambda x: arrays.put(np.array(x))), (lambda x: arrays.get(x).tolist())
    assert list(map(get, lanesort.kth(put([3, 1, 4, 1, 5]), [0, 2, 4]))) == [[1, 3, 5], [1, 0, 4]]
    assert get(lanesort.median(put([1, 2, 3, 4]))) == 2.5
    assert get(lanesort.median(put([1, 2, 3, 4]), method="lower")) == 2
    assert np.isnan(get(lanesort.median(put([1, NAN, 3]))))
    assert get(lanesort.median(put([1, NAN, 3]), skip_nan=True)) == 2
    assert get(lanesort.quantile(put([0, 10, 20]), [0.25, 1])) == [5, 20]

    def kept(logits, **options):
        return np.flatnonzero(np.isfinite(get(lanesort.keep_top(put(logits), **options)))).tolist()

    assert kept(np.log([0.1, 0.4, 0.2, 0.3]), p=0.6) == [1, 3]
    assert kept(np.log([0.1, 0.4, 0.2, 0.3]), k=2, p=0.5) == [1]
    assert kept([0.0, 0, 0, 0], p=0.6) == [0, 1, 2]


# ---- Several ranks ----


@settings(max_examples=30)
@given(case=cases(), data=st.data())
def test_several_ranks_are_those_of_the_sort(framework, case, data):
    keys, window, axis = case.keys(), data.draw(windows(case)), case.order["axis"]
    length = keys.shape[axis]
    everything = oracle.select(keys, range(length + 1), **case.order, **window)  # ends in padding
    shape = list(keys.shape)
    shape[axis] = data.draw(st.integers(2, 9))
    rng = np.random.default_rng(case.seed)
    listed, each_row = rng.integers(length, size=shape[axis]), rng.integers(-2, length + 2, shape)
    clamped = np.where(each_row < 0, length, each_row.clip(max=length))
    x, options = case.layouts[0].place(framework, keys), case.order | put_window(framework, window)
    for k, take in [
        (listed.tolist(), lambda y: np.take(y, listed, axis)),
        (framework.put(listed.astype("u2")), lambda y: np.take(y, listed, axis)),
        (framework.put(each_row), lambda y: np.take_along_axis(y, clamped, axis)),
    ]:
        for actual, whole in zip(lanesort.kth(x, k, **options), everything, strict=True):
            assert_same(framework.get(actual), take(whole))


def test_several_ranks_of_segments_and_into_out(arrays):
    x, offsets = arrays.put(np.float32([3, 1, 2, 9, 0])), arrays.put(np.int32([0, 3, 5]))
    out = arrays.put(np.zeros((2, 2), "f4")), arrays.put(np.zeros((2, 2), "i4"))
    assert lanesort.kth(x, (2, 0), offsets=offsets, out=out)[1] is out[1]
    assert [arrays.get(y).tolist() for y in out] == [[[3, 1], [INF, 0]], [[0, 1], [-1, 4]]]
    assert lanesort.kth(x, [[0], [1]], offsets=offsets).indices.tolist() == [[1], [3]]
    assert lanesort.kth(x, np.array([4, 0])).values.tolist() == [9, 0]
    assert lanesort.kth(x, range(5)).values.tolist() == [0, 1, 2, 3, 9]
    assert tuple(lanesort.kth(x, []).values.shape) == (0,)


def test_several_ranks_of_times():
    days = np.array(["2021", "NaT", "1969"], "M8[D]")
    assert_same(lanesort.kth(days, [0, 2]).values, days[[2, 1]])


# ---- Quantiles ----


def by_numpy(x, q, skip_nan=False, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # of rows that have only NaNs
        return (np.nanquantile if skip_nan else np.quantile)(x.astype("f8"), q, **options)


def assert_close(actual, expected, dtype):
    """To one rounding of the dtype, for keys under 16."""
    assert (actual.dtype, actual.shape) == (dtype, np.shape(expected))
    digits = {"float64": 50, "float32": 23, "float16": 10, "bfloat16": 7}.get(dtype.name, 2)
    error = 2.0**-digits if oracle.is_float(dtype) else 0
    np.testing.assert_allclose(actual.astype("f8"), expected, rtol=error, atol=16 * 2.0**-50)


@pytest.mark.parametrize("dtype", KEY_DTYPES, ids=str)
def test_quantiles_agree_with_numpy(framework, dtype):
    rng = np.random.default_rng(0)
    keys = (rng.random((3, 70, 6)) * 15 * (rng.random((3, 70, 6)) < 0.8)).astype(dtype)
    if oracle.is_float(dtype):
        keys[0, ::7, 1] = keys[1, :, 2] = NAN
    x = framework.put(keys)
    for i, method in enumerate(METHODS):
        is_wide = method in ("linear", "midpoint") and not oracle.is_float(dtype)
        for axis, skip_nan, q in [(1, False, Q), (1, True, Q[i]), (-1, i % 2, 0.7), (None, 1, Q)]:
            options = {"axis": axis, "method": method, "skip_nan": skip_nan}
            actual = framework.get(lanesort.quantile(x, q, **options))
            assert_close(actual, by_numpy(keys, q, **options), np.dtype("f8") if is_wide else dtype)


@pytest.mark.parametrize("length", [1, 2, 100, 4097, 70_001])
def test_quantiles_at_each_length(arrays, length):
    keys = np.random.default_rng(length).normal(size=(2, length)).astype("f4")
    for method in METHODS:
        actual = arrays.get(lanesort.quantile(arrays.put(keys), Q, method=method))
        assert_close(actual, by_numpy(keys, Q, axis=-1, method=method), keys.dtype)
        assert_same(actual, lanesort.quantile(keys, Q, method=method))
    assert_same(arrays.get(lanesort.median(arrays.put(keys))), lanesort.quantile(keys, 0.5))


def test_ranks_are_exact_past_the_integers_of_float32(arrays):
    """The keys are a permutation of the ranks, so NumPy's quantile of them is q * (length - 1)."""
    length, q = 2**24 + 4, np.array([0.5, 0.9999999, 1])
    keys = np.arange(length, dtype="i4")
    keys[::2] = keys[::2][::-1].copy()
    x = arrays.put(keys)
    assert_same(arrays.get(lanesort.quantile(x, q)), q * (length - 1))
    higher = arrays.get(lanesort.quantile(x, q, method="higher"))
    assert_same(higher, np.ceil(q * (length - 1)).astype("i4"))


def test_each_kind_of_q(arrays):
    keys = np.random.default_rng(0).random((3, 9, 2))
    x = arrays.put(keys)
    matrix = np.array([[0.5, 0.25, 1], [0, 0.75, 0.125]])
    for q in (1, np.float32(0.25), np.array(0.5), [], (0.5,), matrix[0], matrix, matrix.tolist()):
        expected = by_numpy(keys, q, axis=1)
        assert_close(arrays.get(lanesort.quantile(x, q, axis=1)), expected, keys.dtype)
        for dtype in ("f8", "f2"):
            on_device, out = arrays.put(np.array(q, dtype)), arrays.put(np.zeros_like(expected))
            assert lanesort.quantile(x, on_device, axis=1, out=out) is out
            assert_close(arrays.get(out), expected, keys.dtype)


def test_medians_of_groups_and_windows(arrays):
    x = arrays.put(np.float32([4, 1, NAN, 2, 9, 7]))
    offsets, status = arrays.put(np.int64([0, 2, 2, 6])), arrays.put(np.int32([5]))
    medians = lanesort.median(x, offsets=offsets, skip_nan=True, status=status)
    np.testing.assert_equal(arrays.get(medians), [2.5, NAN, 7])
    assert status.tolist() == [0]
    ends = lanesort.quantile(x, [0, 1], offsets=offsets)
    np.testing.assert_equal(arrays.get(ends), [[1, NAN, NAN], [4, NAN, NAN]])
    rows = lanesort.median(x.reshape(2, 3), starts=[0, 1], lengths=[2, 5])
    assert rows.tolist() == [2.5, 8]


def test_rows_with_no_keys(arrays):
    assert np.isnan(arrays.get(lanesort.median(arrays.put(np.zeros((2, 0)))))).tolist() == [1, 1]
    assert lanesort.median(arrays.put(np.zeros(0, "i1")), method="lower").tolist() == 127
    assert lanesort.median(arrays.put(np.array(3.0))).tolist() == 3


def test_one_quantile_of_numpy_is_a_scalar():
    for x in ([1, 2], np.float64([1, 2]), np.array([1, 2], ">f8")):
        assert type(lanesort.median(x)) is np.float64 and lanesort.median(x) == 1.5


# ---- keep_top ----


def check_filter(logits, out, k, p, fill=-INF):
    """The kept are a prefix of the sort, which is the float64 reference's unless the mass at the
    cut is within the stated error of p."""
    for row, result, row_k, row_p in zip(logits, out, k, p, strict=True):
        order = oracle.argsort(row, descending=True)
        first = row[order[: row_k if row_k > 0 else None]].astype("f8")
        mass = np.cumsum(np.exp(first - first[0]))
        fewest, most = 1 + np.searchsorted(
            mass / mass[-1], [row_p - MASS_ERROR, row_p + MASS_ERROR]
        )
        count = int((result != row.dtype.type(fill)).sum())
        assert count == len(first) if row_p >= 1 else fewest <= count <= min(most, len(first))
        expected = np.full_like(row, fill)
        expected[order[:count]] = row[order[:count]]
        assert_same(result, expected)


@pytest.mark.parametrize("length", [1, 33, 5000, 50_257])
@pytest.mark.parametrize("dtype", [d for d in KEY_DTYPES if oracle.is_float(d) and d.itemsize > 1])
def test_keep_top_agrees_with_float64(framework, dtype, length):
    spreads = np.array([[0.01], [1], [3], [10], [0], [2]])
    logits = (np.random.default_rng(length).normal(size=(6, length)) * spreads).astype(dtype)
    k, p = np.int32([0, 50, -1, length + 1, 20, 1]), np.array([0.9, 0.5, 0.99, 0, 0.52, 1])
    x = framework.put(logits)
    out = framework.get(lanesort.keep_top(x, k=framework.put(k), p=framework.put(p)))
    check_filter(logits, out, k, p)
    assert_same(out, lanesort.keep_top(logits, k=k, p=p))
    assert lanesort.keep_top(x, k=40, p=0.8, fill=-100, out=x) is x
    check_filter(logits, framework.get(x), [40] * 6, [0.8] * 6, -100)


def test_each_kind_of_k_and_p(arrays):
    logits = np.log(np.float32([[0.1, 0.4, 0.2, 0.3]] * 2))

    def counts(**options):
        kept = lanesort.keep_top(arrays.put(logits), **options)
        return np.isfinite(arrays.get(kept)).sum(1).tolist()

    assert counts() == counts(k=0, p=1) == counts(k=-3, p=7.5) == counts(k=5) == [4, 4]
    for k in (2, np.int8(2), np.array(2), arrays.put(np.array(2))):
        assert counts(k=k) == [2, 2]
    for p in (0.6, np.float32(0.6), np.array(0.6), arrays.put(np.array(0.6, "f2"))):
        assert counts(p=p) == [2, 2]
    for k in ([1, 3], np.uint8([1, 3]), arrays.put(np.int64([[1], [3]]))):
        assert counts(k=k) == [1, 3]
    for p in ([0, 0.8], np.float32([0, 0.8]), arrays.put(np.float32([[0], [0.8]]))):
        assert counts(p=p) == [1, 3]
    assert counts(p=arrays.put(np.float32([-1, NAN]))) == [1, 4]


# ---- Other arrays, and bad input ----


def awkward(x):
    """The same numbers, misaligned, byte-swapped, strided and read-only."""
    memory = np.zeros(2 * x.nbytes + 1, "u1")[1:].view(x.dtype.newbyteorder())
    view = memory[::-2].reshape(x.shape)
    view[...] = x
    view.flags.writeable = False
    return view


def test_awkward_arrays_and_other_libraries_give_the_same():
    x, k = np.random.default_rng(0).random((3, 50)), np.array([[3, 0], [1, 49], [60, 2]])
    for wrap in (awkward, pytest.importorskip("array_api_strict").asarray):
        for function in (
            lambda w: lanesort.kth(w(x), w(k)).values,
            lambda w: lanesort.quantile(w(x), w(x[0, :2]), axis=0),
            lambda w: lanesort.keep_top(w(x), k=w(k[:, 0]), p=w(x[:, 0])),
        ):
            assert_same(np.from_dlpack(function(wrap)), function(np.array))


@pytest.mark.parametrize(
    ("function", "error", "cause"),
    [
        (lambda x: lanesort.kth(x, [0, 4]), ValueError, "4"),
        (lambda x: lanesort.kth(x, [-1]), ValueError, "-1"),
        (lambda x: lanesort.kth(x, [0.5]), TypeError, "each k must be an integer"),
        (lambda x: lanesort.kth(x, x), TypeError, "k has dtype .*must hold integers"),
        (lambda x: lanesort.kth(x, [[[0]]]), ValueError, r"k has shape \(1, 1, 1\)"),
        (lambda x: lanesort.kth(x, [[0]] * 3), ValueError, "ranks"),
        (lambda x: lanesort.quantile(x, 50.0), ValueError, "q must be from 0 to 1, not 50"),
        (lambda x: lanesort.quantile(x, [0.5, -0.1]), ValueError, "from 0 to 1, not -0.1"),
        (lambda x: lanesort.quantile(x, np.array([NAN])), ValueError, "from 0 to 1, not nan"),
        (lambda x: lanesort.quantile(x, "0.5"), TypeError, "q must be a number"),
        (lambda x: lanesort.quantile(x, [[0], 1]), ValueError, "different lengths"),
        (lambda x: lanesort.median(x, method="hazen"), ValueError, "method must be 'linear'"),
        (lambda x: lanesort.median(x, skip_nan="yes"), TypeError, "skip_nan must be True or"),
        (lambda x: lanesort.median(x, axis=2), ValueError, "axis 2 is out of range"),
        (lambda x: lanesort.quantile(x, [0.5], out=x), ValueError, r"must have \(1, 2\)"),
        (lambda x: lanesort.keep_top(x, p=-0.1, out=x), ValueError, "p is -0.1"),
        (lambda x: lanesort.keep_top(x, p=NAN, out=x), ValueError, "p is nan"),
        (lambda x: lanesort.keep_top(x, p=[1, -2], out=x), ValueError, "p must be from 0 .*-2"),
        (lambda x: lanesort.keep_top(x, p="1", out=x), TypeError, "p must be a number"),
        (lambda x: lanesort.keep_top(x, k=1.5, out=x), TypeError, "k must be an integer"),
        (lambda x: lanesort.keep_top(x, k=[1] * 3, out=x), ValueError, "an entry for each row"),
        (lambda x: lanesort.keep_top(x, p=x[:, 0] > 0), TypeError, "must hold floats"),
        (lambda x: lanesort.keep_top(x, fill=None), TypeError, "fill must be a number"),
        (lambda x: lanesort.keep_top(x > 0, k=1), TypeError, "logits"),
    ],
)
def test_bad_arguments_are_named_and_write_nothing(arrays, function, error, cause):
    keys = np.arange(8, dtype="f4").reshape(2, 4)
    x = arrays.put(keys)
    with pytest.raises(error, match=cause):
        function(x)
    assert_same(arrays.get(x), keys)


def test_a_range_of_ranks_is_refused_before_it_is_expanded(arrays):
    x = arrays.put(np.arange(10.0))
    assert arrays.get(lanesort.kth(x, range(10)).indices).tolist() == list(range(10))
    assert len(lanesort.kth(x, range(20), lengths=5).indices) == 20
    for ranks in (range(10**12), range(9, -(10**30), -1), range(3, 10**12, 4)):
        with pytest.raises(ValueError, match=r"less than the length|negative"):
            lanesort.kth(x, ranks)


def test_times_have_no_quantiles():
    with pytest.raises(TypeError, match="view the times as int64"):
        lanesort.median(np.array([1, 2], "m8[s]"))


@pytest.mark.torch
def test_a_bad_q_on_the_device_gives_nan(torch, device):
    x, q = torch.arange(5.0, device=device), torch.tensor([-1, 0.5, 2, NAN], device=device)
    np.testing.assert_equal(lanesort.quantile(x, q).tolist(), [NAN, 2, NAN, NAN])


@pytest.mark.torch
def test_a_tensor_of_one_rank_is_an_integer(torch):
    x = torch.tensor([[3, 1, 2]])
    for keys, k, axis in [
        (x, [1], -1),
        (x, [[1]], -1),
        (x[0], [1], -1),
        (x.T, [[1]], 0),
        (x.repeat(2, 1), [[1]], -1),
        (x.repeat(2, 1), [[1]], 0),
        (x, [1], None),
        (x, [[1]], None),
        (x[0, 0], [0], -1),
        (x[0].numpy(), [1], -1),
    ]:
        rank = torch.tensor(k)
        expected = lanesort.kth(keys, rank.item(), axis=axis).values
        assert lanesort.kth(keys, rank, axis=axis).values.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("library", "maker"), [("pandas", "Series"), ("polars", "Series"), ("pyarrow", "array")]
)
def test_a_column_serves_as_ranks_quantiles_k_and_p(library, maker):
    column = getattr(pytest.importorskip(library), maker)
    x = np.random.default_rng(0).random((2, 9))
    for function in (
        lambda w: lanesort.kth(x, w([4, 1])).values,
        lambda w: lanesort.quantile(x, w([0.1, 0.5])),
        lambda w: lanesort.keep_top(x, k=w([4, 7]), p=w([0.9, 0.5])),
    ):
        assert_same(function(column), function(list))
    with pytest.raises(TypeError, match="k must be an integer"):
        lanesort.top_k(x, column([4, 1]))
