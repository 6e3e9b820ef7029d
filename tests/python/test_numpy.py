"""What is special to NumPy: Python data, awkward memory, unusual dtypes and subclasses."""

import sys
import tracemalloc

import numpy as np
import pytest

import lanesort
from oracle import assert_same

KEYS = np.random.default_rng(0).integers(-20, 20, (3, 50)).astype(np.float64)
ORDER = np.argsort(KEYS, stable=True)


def misaligned(x):
    result = np.zeros(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    result[...] = x
    return result


def field(x):
    """Aligned for its dtype, but for a complex one the strides are not whole elements."""
    records = np.zeros(x.shape, [("item", x.dtype), ("gap", f"V{x.dtype.alignment}")])
    records["item"] = x
    return records["item"]


def swapped(x):
    return x.astype(x.dtype.newbyteorder())


def backwards(x):
    return x[::-1, ::-1].copy()[::-1, ::-1]


def read_only(x):
    return np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)


WRITABLE = [misaligned, field, swapped, backwards, np.asfortranarray]


@pytest.mark.parametrize("awkward", [*WRITABLE, read_only])
@pytest.mark.parametrize("dtype", ["i2", "f8", "c8", "c16"])
def test_awkward_inputs_sort_like_clean_ones(awkward, dtype):
    values = np.arange(KEYS.size).reshape(KEYS.shape).astype(dtype)
    result = lanesort.sort_by_key(awkward(KEYS), awkward(values))
    assert_same(result.keys, np.sort(KEYS))
    assert_same(result.values, np.take_along_axis(values, ORDER, -1))


@pytest.mark.parametrize("awkward", WRITABLE)
def test_awkward_outputs(awkward):
    x, indices = awkward(KEYS), awkward(0 * ORDER)
    result = lanesort.sort_with_indices(x, out=(x, indices))
    assert result.values is x and result.indices is indices
    np.testing.assert_array_equal(x, np.sort(KEYS))
    np.testing.assert_array_equal(indices, ORDER)


def test_read_only_output_is_refused():
    with pytest.raises(ValueError, match="out is read-only"):
        lanesort.sort(KEYS, out=read_only(KEYS))


@pytest.mark.parametrize("awkward", WRITABLE)
def test_awkward_outputs_must_not_overlap(awkward):
    keys, out = KEYS.astype("i8"), awkward(0 * ORDER)
    repeating = np.lib.stride_tricks.as_strided(out, strides=(out.strides[0], 0))
    for pair in ((out, out), (repeating, None), (None, repeating)):
        with pytest.raises(ValueError, match="overlap"):
            lanesort.sort_with_indices(keys, out=pair)
    assert not out.any()


@pytest.mark.parametrize("dtype", ["S4", "U2", "M8[s]", "u1,u1,i2", "i8,f8"])
def test_values_travel_by_width(dtype):
    values = np.array([10, 20, 30]).astype(dtype)
    for given in (values, misaligned(values)):
        result = lanesort.sort_by_key([2, 0, 1], given).values
        assert result.dtype == values.dtype
        assert result.tolist() == values[[1, 2, 0]].tolist()


@pytest.mark.parametrize("dtype", ["M8[ns]", "m8[D]", ">M8[s]"])
@pytest.mark.parametrize("nan", ["largest", "last", "total"])
@pytest.mark.parametrize("descending", [False, True])
def test_nat_goes_where_nan_would(dtype, nan, descending):
    ticks = np.int64([5, -(2**63), 2**63 - 1, -3, 1 - 2**63, -(2**63), 5])
    times, floats = ticks.astype(dtype), np.where(ticks == -(2**63), np.nan, ticks)
    options = {"nan": nan, "descending": descending}
    order = lanesort.argsort(floats, **options)
    expected = times[order].astype(times.dtype.newbyteorder("="))

    values, indices = lanesort.sort_with_indices(times, **options)
    assert_same(values, expected)
    assert_same(indices, order)
    assert_same(lanesort.kth(times[None], 2, **options).values, expected[2:3])
    assert_same(lanesort.merge(expected[::2], expected[1::2], **options), expected)
    places = lanesort.searchsorted(floats[order], floats, **options)
    assert_same(lanesort.searchsorted(expected, times, **options), places)
    assert lanesort.sort(times, out=times, **options) is times
    np.testing.assert_array_equal(times, expected)


def test_what_times_refuse():
    days = np.int64([2, 1]).astype("M8[D]")
    with pytest.raises(TypeError, match=r"datetime64\[s\]"):
        lanesort.merge(days, days.astype("M8[s]"))
    with pytest.raises(TypeError, match="bits needs integer keys"):
        lanesort.sort(days, bits=(0, 8))
    with pytest.raises(ValueError, match="shape"):
        lanesort.sort(days, out=np.stack([days, days]))


def test_python_data():
    assert_same(lanesort.sort([[3, 1], [2, 4]], axis=0), np.array([[2, 1], [3, 4]]))
    assert_same(lanesort.argsort((0.5, -1.0)), np.array([1, 0]))
    assert lanesort.sort_by_key([True, False], range(2)).values.tolist() == [1, 0]
    assert_same(lanesort.sort(np.float32(2)), np.array(2, np.float32))
    assert lanesort.searchsorted(np.uint8([1, 5]), [0, 5.0, 255]).tolist() == [0, 1, 2]
    assert lanesort.sort([]).shape == (0,)


@pytest.mark.parametrize("dtype", ["O", "U3", "c16", "u1,u1"])
def test_unsupported_keys(dtype):
    with pytest.raises(TypeError, match="cannot sort keys of dtype"):
        lanesort.sort(np.zeros(3, dtype))


def test_unsupported_values():
    with pytest.raises(TypeError, match="references"):
        lanesort.sort_by_key([1, 0], np.zeros(2, object))
    with pytest.raises(TypeError, match="bytes wide"):
        lanesort.merge_by_key([1], np.zeros(1, "S3"), [0], np.zeros(1, "S3"))


def test_masked_arrays_are_refused():
    masked = np.ma.masked_less(KEYS, 0)
    with pytest.raises(TypeError, match="masked"):
        lanesort.sort(masked)
    with pytest.raises(TypeError, match="masked"):
        lanesort.sort_by_key(KEYS, masked)
    with pytest.raises(TypeError, match="masked"):
        lanesort.sort(KEYS, out=masked)


def test_other_objects_are_not_guessed_at():
    with pytest.raises(TypeError, match=r"not builtins\.set"):
        lanesort.sort({2, 1})


def test_too_many_axes():
    with pytest.raises(ValueError, match="33 axes"):
        lanesort.sort(np.zeros((1,) * 33))


def test_strided_arrays_are_not_copied():
    x = np.zeros((1000, 1000), np.float32)[::-1, ::2]
    lanesort.sort(x, out=x)
    tracemalloc.start()
    lanesort.sort(x, out=x, axis=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 100


def test_no_reference_is_leaked():
    x, out = KEYS.copy(), KEYS.copy()
    before = sys.getrefcount(x), sys.getrefcount(out)
    lanesort.sort(x, out=out)
    with pytest.raises(ValueError, match="axis"):
        lanesort.sort(x, out=out, axis=5)
    with pytest.raises(ValueError, match="axes"):
        lanesort.sort(x, out=np.zeros((1,) * 33))
    assert (sys.getrefcount(x), sys.getrefcount(out)) == before


@pytest.mark.parametrize("dtype", ["f4", ">i2", "m8[s]"])
def test_a_result_with_no_axes_is_a_scalar(dtype):
    x = np.array([1, 3, 5], dtype)
    for values, indices in (lanesort.kth(x, 1), lanesort.kth(x[None], 1, axis=None)):
        assert (type(values), values, type(indices), indices) == (type(x[1]), x[1], np.int64, 1)
    for query in (x[1], x[1, ...]):
        assert type(lanesort.searchsorted(x, query)) is np.int64
    out = np.zeros((), np.int64)
    assert lanesort.kth(x, 1, out=(None, out)).indices is out
    assert lanesort.searchsorted(x, x[2, ...], out=out) is out and out == 2
