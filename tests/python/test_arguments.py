"""Shapes, `out` and errors, which behave alike on every kind of array."""

import numpy as np
import pytest

import lanesort
from oracle import assert_same

KEYS = np.float32([[3, 1, 2, 1], [0, 5, -1, 4]])
SORTED = np.float32([[1, 1, 2, 3], [-1, 0, 4, 5]])
INDICES = np.int64([[1, 3, 2, 0], [2, 0, 3, 1]])


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (0, 3), (1,) * 32])
def test_degenerate_shapes(framework, shape):
    keys = np.full(shape, 7, np.int16)
    values, indices = lanesort.sort_with_indices(framework.put(keys))
    assert_same(framework.get(values), keys)
    assert_same(framework.get(indices), np.zeros(shape, np.int64))


def test_axis_none_sorts_the_flattened_input(framework):
    x = framework.permute(framework.put(KEYS), (1, 0))
    assert lanesort.argsort(x, axis=None).tolist() == [5, 1, 2, 6, 4, 0, 7, 3]
    assert lanesort.sort_by_key(-x, x, axis=None).values.tolist() == [5, 4, 3, 2, 1, 1, 0, -1]


def test_broadcast_input(framework):
    x = framework.broadcast(framework.put(KEYS[0]), (3, 4))
    assert lanesort.argsort(x).tolist() == [[1, 3, 2, 0]] * 3
    assert lanesort.argsort(x, axis=0).tolist() == [[0] * 4, [1] * 4, [2] * 4]


def test_index_dtype_may_be_the_frameworks(framework):
    dtype = framework.put(np.int32([0])).dtype
    indices = lanesort.argsort(framework.put(KEYS), index_dtype=dtype)
    assert_same(framework.get(indices), INDICES.astype(np.int32))


def test_sort_in_place(framework):
    x = framework.put(KEYS)
    assert lanesort.sort(x, out=x) is x
    assert_same(framework.get(x), SORTED)


@pytest.mark.parametrize("dtype", [np.int64, np.int32])
def test_strided_out_leaves_its_gaps(framework, dtype):
    whole = framework.put(np.full((2, 16), -1, dtype))
    out = whole[:, ::4]
    assert lanesort.argsort(framework.put(KEYS), out=out) is out
    expected = np.full((2, 16), -1, dtype)
    expected[:, ::4] = INDICES
    assert_same(framework.get(whole), expected)


def test_plain_calls_go_straight_to_c(framework, monkeypatch):
    monkeypatch.delattr(lanesort._core, "run")
    x, counts = framework.put(KEYS), framework.put(np.int32([1, 3]))
    row = lanesort.sort(x, out=framework.put(KEYS))[1]
    assert lanesort.top_k(x, 1, lengths=counts).indices.tolist() == [[0], [1]]
    assert lanesort.kth(x[0], 1, offsets=counts).indices.tolist() == [2]
    assert lanesort.merge_by_key(row, row, row[:1], row[3:]).values.tolist() == [-1, 5, 0, 4, 5]
    assert lanesort.searchsorted(row, x).tolist() == [[2, 2, 2, 2], [1, 3, 0, 2]]
    assert lanesort.kth(row, [3, 0]).values.tolist() == [5, -1]
    assert lanesort.median(counts).tolist() == 2
    assert lanesort.quantile(x, [0, 1], lengths=counts).tolist()[1] == [x[0, 0], 5]
    assert lanesort.keep_top(x, k=counts, fill=9).tolist()[1] == [0, 5, 9, 4]
    assert lanesort.unique_counts(counts).counts.tolist() == [1, 1]
    assert lanesort.group(counts[None], 2).offsets.tolist() == [0, 0, 1]


def test_none_skips_an_output(framework):
    x = framework.put(KEYS)
    values, indices = framework.put(0 * KEYS), framework.put(0 * INDICES)
    assert lanesort.sort_with_indices(x, out=(values, None)).indices is None
    assert lanesort.sort_with_indices(x, out=(None, indices)).values is None
    assert_same(framework.get(values), SORTED)
    assert_same(framework.get(indices), INDICES)
    assert lanesort.sort_by_key(-x, x, out=(None, values)).keys is None
    assert_same(framework.get(values), SORTED[:, ::-1])
    assert lanesort.sort_by_key(x, indices, out=(values, None)).values is None
    assert_same(framework.get(values), SORTED)
    assert lanesort.sort_with_indices(x, out=(None, None)) == (None, None)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"axis": 2}, ValueError, "axis"),
        ({"axis": -3}, ValueError, "axis"),
        ({"axis": 2**32}, ValueError, "axis 4294967296 is out of range"),
        ({"axis": 1.0}, TypeError, "axis must be an integer"),
        ({"nan": "first"}, ValueError, "nan must be .* not 'first'"),
        ({"algorithm": None}, ValueError, "algorithm must be"),
        ({"threads": 0}, ValueError, "threads must be at least 1"),
        ({"threads": "2"}, TypeError, "threads must be an integer"),
        ({"index_dtype": "int16"}, TypeError, "index_dtype"),
        ({"index_dtype": 3}, TypeError, "index_dtype"),
        ({"index_dtype": "int32"}, TypeError, r"out\[1\] has dtype .*int64"),
    ],
)
def test_bad_options_write_nothing(framework, options, error, cause):
    out = framework.put(0 * KEYS), framework.put(0 * INDICES)
    with pytest.raises(error, match=cause):
        lanesort.sort_with_indices(framework.put(KEYS), out=out, **options)
    assert not out[0].any() and not out[1].any()


def test_bad_outputs(framework):
    x = framework.put(KEYS)
    with pytest.raises(TypeError, match=r"out has dtype .*float64"):
        lanesort.sort(x, out=framework.put(np.zeros((2, 4))))
    with pytest.raises(TypeError, match=r"out has dtype .*float32"):
        lanesort.argsort(x, out=framework.put(KEYS))
    with pytest.raises(TypeError, match=r"out\[1\] has dtype .*int32"):
        lanesort.sort_by_key(x, x, out=(None, framework.put(np.zeros((2, 4), np.int32))))
    with pytest.raises(ValueError, match=r"shape|extent"):
        lanesort.sort(x, out=framework.put(KEYS.T))
    with pytest.raises(TypeError, match=r"out is a list|out must be a NumPy array"):
        lanesort.sort(x, out=KEYS.tolist())
    with pytest.raises(TypeError, match="out must be a tuple"):
        lanesort.sort_with_indices(x, out=x)
    with pytest.raises(ValueError, match="2 items, not 1"):
        lanesort.sort_with_indices(x, out=(x,))


def test_overlap_is_refused(framework):
    x = framework.put(KEYS[0])
    with pytest.raises(ValueError, match="overlap"):
        lanesort.sort(x[:-1], out=x[1:])
    assert_same(framework.get(x), KEYS[0])


def test_a_failed_allocation_is_a_memory_error(framework):
    with pytest.raises(MemoryError):
        lanesort.sort(framework.broadcast(framework.put(KEYS[0]), (2**46, 4)))


@pytest.mark.parametrize("numbers", [[2**63 + 1, 5], (2**53 + 1, 0.5), [2**70, 1]])
def test_a_list_is_refused_rather_than_rounded(numbers):
    with pytest.raises(TypeError, match="holds all the numbers in keys"):
        lanesort.argsort(numbers)
    with pytest.raises(TypeError, match="holds all the numbers in values"):
        lanesort.sort_by_key([2, 1], numbers)
    assert lanesort.argsort([np.inf, 1e300, 2**60, 0.5]).tolist() == [3, 2, 1, 0]


def test_an_array_that_is_no_integer_is_named(framework):
    for k in (np.array([1, 2]), np.array(2.0, "f4")):
        with pytest.raises(TypeError, match="k must be an integer"):
            lanesort.top_k(framework.put(KEYS), framework.put(k))


def test_bad_inputs(framework):
    with pytest.raises(TypeError, match="keys of dtype complex64"):
        lanesort.sort(framework.put(KEYS.astype(np.complex64)))
    for axis in (-1, None):
        with pytest.raises(ValueError, match=r"values has shape \(4, 2\)"):
            lanesort.sort_by_key(framework.put(KEYS), framework.put(KEYS.T), axis=axis)
    with pytest.raises(TypeError, match="NoneType"):
        lanesort.sort_by_key(framework.put(KEYS), None)
