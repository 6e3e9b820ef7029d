"""top_k and kth, on every kind of array: against the oracle, the known answers, and bad input."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lanesort
import oracle
from cases import INDEX_DTYPES, cases, put_window, random_keys, windows
from frameworks import KEY_DTYPES
from oracle import assert_same

KEYS = np.float32([[3, 1, 2, 1], [0, 5, -1, 5]])
INF = np.inf


def assert_pair(framework, result, expected, index_dtype="int64"):
    assert_same(framework.get(result.indices), expected[1].astype(index_dtype))
    assert_same(framework.get(result.values), expected[0])


def as_lists(result):
    return result.values.tolist(), result.indices.tolist()


def draw_call(framework, case, data, greatest_k):
    """(k, the window, the keywords that top_k and kth share). `greatest_k` is for whole rows."""
    window = data.draw(windows(case))
    greatest_k += 5 * bool(window)
    k = data.draw(st.integers(0, greatest_k) | st.just(greatest_k))
    options = {"axis": case.order["axis"], "nan": case.order["nan"]}
    options |= {"threads": case.tuning["threads"], "index_dtype": data.draw(INDEX_DTYPES)}
    return k, window, options | put_window(framework, window)


@given(case=cases(), data=st.data(), into_out=st.booleans())
def test_top_k(framework, case, data, into_out):
    keys = case.keys()
    k, window, options = draw_call(framework, case, data, case.shape[case.order["axis"]])
    values, indices = oracle.select(keys, range(k), **case.order, **window)
    if into_out:
        blank = np.zeros_like(values), np.zeros_like(indices, options["index_dtype"])
        options["out"] = tuple(case.layouts[i].place(framework, blank[i - 1]) for i in (1, 2))
    x = case.layouts[0].place(framework, keys)
    mode = "largest" if case.order["descending"] else "smallest"
    result = lanesort.top_k(x, k, mode=mode, **options)
    assert_pair(framework, result, (values, indices), options["index_dtype"])
    assert_same(framework.get(x), keys)


@given(case=cases(), data=st.data())
def test_unsorted_top_k_holds_the_same_items_and_repeats(framework, case, data):
    keys, axis = case.keys(), case.order["axis"]
    k, window, options = draw_call(framework, case, data, case.shape[axis])
    options |= {"mode": "largest" if case.order["descending"] else "smallest", "sorted": False}
    x = case.layouts[0].place(framework, keys)
    result = [framework.get(each) for each in lanesort.top_k(x, k, **options)]
    assert_pair(framework, lanesort.top_k(x, k, **options), result, options["index_dtype"])

    def by_index(pair):
        return [np.take_along_axis(each, pair[1].argsort(axis), axis) for each in pair]

    values, indices = by_index(result)
    expected = by_index(oracle.select(keys, range(k), **case.order, **window))
    assert_same(values, expected[0])
    assert_same(indices.astype(np.int64), expected[1])


@given(case=cases(), data=st.data())
def test_kth(framework, case, data):
    keys, axis = case.keys(), case.order["axis"]
    k, window, options = draw_call(framework, case, data, case.shape[axis] - 1)
    x = case.layouts[0].place(framework, keys)
    result = lanesort.kth(x, k, descending=case.order["descending"], **options)
    expected = oracle.select(keys, range(k, k + 1), **case.order, **window)
    assert_pair(
        framework, result, [each.squeeze(axis) for each in expected], options["index_dtype"]
    )


@pytest.mark.parametrize("dtype", KEY_DTYPES, ids=str)
def test_long_rows(framework, dtype):
    keys = random_keys(np.random.default_rng(1), (2, 70_001), dtype, 0.1)
    x = framework.put(keys)
    expected = oracle.select(keys, range(70_001), -1, True, "largest")
    for k in (1, 50, 3000, 40_000):
        assert_pair(framework, lanesort.top_k(x, k), [each[:, :k] for each in expected])
        result = lanesort.kth(x, k, descending=True)
        assert_pair(framework, result, [each[:, k] for each in expected])


def test_a_row_of_nans(framework):
    indices = lanesort.top_k(framework.put(np.full(128, np.nan, np.float32)), 8).indices
    assert indices.tolist() == [*range(8)]


def test_a_narrow_range_drops_no_candidate(framework):
    keys = np.random.default_rng(0).uniform(1, 1.245, (33, 16385)).astype(np.float32)
    expected = oracle.select(keys, range(2048), -1, True, "largest")
    assert_pair(framework, lanesort.top_k(framework.put(keys), 2048), expected)


def test_the_defaults(framework):
    x = framework.put(KEYS)
    assert as_lists(lanesort.top_k(x, 2)) == ([[3, 2], [5, 5]], [[0, 2], [1, 3]])
    assert as_lists(lanesort.kth(x, 1)) == ([1, 0], [3, 0])


def test_short_windows_are_padded(framework):
    x = framework.put(KEYS)
    window = put_window(framework, {"starts": np.int32([2, 0]), "lengths": np.int64([2**62, 1])})
    values = [[2, 1, -INF], [0, -INF, -INF]]
    assert as_lists(lanesort.top_k(x, 3, **window)) == (values, [[2, 3, -1], [0, -1, -1]])
    relative = lanesort.top_k(x, 3, relative_indices=True, **window)
    assert as_lists(relative) == (values, [[0, 1, -1], [0, -1, -1]])
    assert as_lists(lanesort.kth(x, 1, **window)) == ([2, INF], [2, -1])
    assert as_lists(lanesort.kth(x, 2**63 - 1, **window)) == ([INF, INF], [-1, -1])


def test_axis_none_selects_from_the_flattened_input(framework):
    x = framework.permute(framework.put(KEYS), (1, 0))
    assert as_lists(lanesort.top_k(x, 3, axis=None)) == ([5, 5, 3], [3, 7, 0])
    assert as_lists(lanesort.kth(x, 0, axis=None)) == (-1, 5)


@pytest.mark.parametrize(
    ("shape", "k", "result_shape"),
    [((), 1, ()), ((), 0, (0,)), ((3, 0), 0, (3, 0)), ((0, 3), 2, (0, 2)), ((2, 3), 0, (2, 0))],
)
def test_degenerate_shapes(framework, shape, k, result_shape):
    result = lanesort.top_k(framework.put(np.full(shape, 7, np.int16)), k)
    assert_pair(framework, result, (np.full(result_shape, 7, np.int16), np.zeros(result_shape)))


def test_rows_of_no_capacity_give_padding(framework):
    x, lengths = framework.put(np.zeros((2, 0), np.int8)), framework.put(np.int32([0, 3]))
    assert as_lists(lanesort.top_k(x, 1, lengths=lengths)) == ([[-128]] * 2, [[-1]] * 2)


def test_numpy_integers_and_lists():
    result = lanesort.top_k(KEYS.tolist(), np.int32(1), axis=np.int64(1), lengths=[4, 1])
    assert as_lists(result) == ([[3], [0]], [[0], [0]])


def test_byte_swapped_arrays():
    out = np.zeros(2, ">f4"), np.zeros(2, ">i8")
    lanesort.kth(KEYS.astype(">f4"), 0, lengths=np.array([1, 3], ">i4"), out=out)
    assert (out[0].tolist(), out[1].tolist()) == ([3, -1], [0, 2])


def test_none_skips_an_output(framework):
    x = framework.put(KEYS)
    values, indices = framework.put(np.zeros((2, 1), np.float32)), framework.put(np.int32([9, 9]))
    result = lanesort.top_k(x, 1, out=(values, None))
    assert result.values is values and result.indices is None
    result = lanesort.kth(x, 3, out=(None, indices))
    assert result.values is None and result.indices is indices
    assert (values.tolist(), indices.tolist()) == ([[3], [5]], [0, 3])


@pytest.mark.parametrize("select", [lanesort.top_k, lanesort.kth])
@pytest.mark.parametrize(
    ("k", "options", "error", "cause"),
    [
        (-1, {}, ValueError, "k is -1, which is negative"),
        (-1, {"lengths": np.int32([1, 1])}, ValueError, "k is -1"),
        (5, {}, ValueError, "k is 5, .* axis, 4"),
        (2**50, {}, ValueError, f"k is {2**50}"),
        (2**64, {}, ValueError, f"k is {2**64}"),
        (1.0, {}, TypeError, "k must be an integer, not 1.0"),
        (True, {}, TypeError, "k must be an integer"),
        (None, {}, TypeError, "k must be an integer"),
        (1, {"axis": 2}, ValueError, "axis 2 is out of range"),
        (1, {"axis": "1"}, TypeError, "axis must be an integer"),
        (1, {"nan": "first"}, ValueError, "nan must be"),
        (1, {"threads": 0}, ValueError, "threads must be"),
        (1, {"index_dtype": "int16"}, TypeError, "index_dtype"),
        (1, {"starts": np.int32([1, 1])}, ValueError, "starts was given without lengths"),
        (1, {"lengths": np.float32([1, 1])}, TypeError, "lengths has dtype .*float32"),
        (1, {"lengths": np.int32([1, 1, 1])}, ValueError, r"lengths: shape\[0\] is 3"),
        (1, {"lengths": np.int32([[1], [1]])}, ValueError, "lengths has a shape of rank 2"),
    ],
)
def test_bad_arguments(framework, select, k, options, error, cause):
    options = {n: framework.put(x) if isinstance(x, np.ndarray) else x for n, x in options.items()}
    with pytest.raises(error, match=cause):
        select(framework.put(KEYS), k, **options)


def test_what_only_one_of_them_refuses(framework):
    x = framework.put(KEYS)
    with pytest.raises(ValueError, match="k is 4, but must be less than"):
        lanesort.kth(x, 4)
    for mode in ("biggest", None):
        with pytest.raises(ValueError, match="mode must be 'largest' or 'smallest'"):
            lanesort.top_k(x, 1, mode=mode)


def test_bad_outputs_are_not_written(framework):
    x, values = framework.put(KEYS), framework.put(np.zeros((2, 2), np.float32))
    with pytest.raises(ValueError, match=r"shape\[1\] is 3, but must be 2"):
        lanesort.top_k(x, 2, out=(values, framework.put(np.zeros((2, 3), np.int64))))
    with pytest.raises(ValueError, match="overlap"):
        lanesort.top_k(x, 4, out=(x, None))
    assert not values.any()
    assert_same(framework.get(x), KEYS)


@pytest.mark.parametrize("k", [2**55, 2**60, 2**63 - 1])
@pytest.mark.parametrize("window", ["lengths", "offsets"])
def test_a_k_that_pads_past_the_limit_is_refused_before_it_sizes_an_output(framework, window, k):
    x = framework.put(KEYS if window == "lengths" else KEYS[0])
    with pytest.raises(ValueError, match=r"keys_out: shape has more than 2\^54 elements"):
        lanesort.top_k(x, k, **{window: framework.put(np.int32([0, 2]))})


def test_a_failed_allocation_is_a_memory_error(framework):
    with pytest.raises(MemoryError):
        lanesort.top_k(framework.broadcast(framework.put(KEYS[0]), (2**46, 4)), 2)
