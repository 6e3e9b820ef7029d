"""Segments, windows and bit ranges, on every kind of array."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lanesort
import oracle
from cases import INDEX_DTYPES, cases, put_window, random_keys, windows
from frameworks import KEY_DTYPES
from oracle import assert_same

KEYS = np.float32([9, 3, 1, 2, 7, 5, 0])
OFFSETS = np.int32([1, 4, 4, 6])


@st.composite
def segments(draw):
    """(keys, offsets), with empty segments, and often with keys before and after them all."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    length = draw(st.integers(0, 50) | st.integers(50, 5000))
    keys = random_keys(rng, (length,), draw(st.sampled_from(KEY_DTYPES)), 0.3)
    return keys, np.sort(rng.integers(0, length + 1, draw(st.integers(1, 30)), draw(INDEX_DTYPES)))


@settings(max_examples=50)
@given(case=cases(), data=st.data())
def test_sorts_of_windows(framework, case, data):
    keys, window = case.keys(), data.draw(windows(case).filter(bool))
    x = case.layouts[0].place(framework, keys)
    values, indices = lanesort.sort_with_indices(x, **case.order, **put_window(framework, window))
    assert_same(framework.get(indices), oracle.argsort_windows(keys, **case.order, **window))

    del window["relative_indices"]
    order = oracle.argsort_windows(keys, **case.order, **window)
    expected = np.take_along_axis(keys, order, case.order["axis"])
    moved = lanesort.sort_by_key(x, x, **case.order, **put_window(framework, window))
    for each in (values, *moved):
        assert_same(framework.get(each), expected)


@settings(max_examples=50)
@given(segments(), st.booleans(), st.booleans(), st.integers(0, 40))
def test_segments(framework, drawn, descending, relative, k):
    keys, offsets = drawn
    x, options = framework.put(keys), {"offsets": framework.put(offsets)}
    options["relative_indices"] = relative
    expected = np.arange(len(keys))
    for start, end in itertools.pairwise(offsets):
        expected[start:end] = oracle.argsort(keys[start:end], -1, descending) + start * (
            not relative
        )
    assert_same(framework.get(lanesort.argsort(x, descending=descending, **options)), expected)

    rows = np.broadcast_to(keys, (len(offsets) - 1, len(keys)))
    window = offsets[:-1], np.diff(offsets), relative
    expected = oracle.select(rows, range(k + 1), -1, descending, "largest", *window)
    top = lanesort.top_k(x, k, mode="largest" if descending else "smallest", **options)
    last = lanesort.kth(x, k, descending=descending, **options)
    for of_top, of_last, right in zip(top, last, expected, strict=True):
        assert_same(framework.get(of_top), right[:, :k])
        assert_same(framework.get(of_last), right[:, k])


@pytest.mark.parametrize("shape", [(), (1,)])
def test_segments_in_place_with_a_status(framework, shape):
    x, status = framework.put(KEYS), framework.put(np.full(shape, 9, np.int32))
    assert lanesort.sort(x, offsets=framework.put(OFFSETS), status=status, out=x) is x
    assert x.tolist() == [9, 1, 2, 3, 5, 7, 0]
    assert status.item() == 0


@pytest.mark.parametrize("offsets", [[0, 4, 2], [-1, 3], [0, 8]])
def test_bad_offsets_are_an_error_or_set_the_status(framework, offsets):
    x, status = framework.put(KEYS), framework.put(np.int32([0]))
    options = {"offsets": framework.put(np.int64(offsets)), "status": status}
    if framework.device == "cpu":
        with pytest.raises(ValueError, match=r"offsets\[\d\] is"):
            lanesort.sort(x, out=x, **options)
    else:
        lanesort.sort(x, out=x, **options)
        assert status.item() != 0
        assert (lanesort.top_k(x, 2, **options).indices == -1).all()
    assert_same(framework.get(x), KEYS)


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u8"])
@pytest.mark.parametrize("descending", [False, True])
def test_bit_ranges(framework, dtype, descending):
    keys = random_keys(np.random.default_rng(0), (3, 500), np.dtype(dtype), 0.1)
    width = 8 * keys.itemsize
    words = oracle.bits(keys).astype(np.uint64) ^ np.uint64((dtype[0] == "i") << (width - 1))
    for begin, end in [(0, width), (0, 3), (width // 2, width), (2, 7), (4, 4)]:
        digits = words >> np.uint64(begin) & np.uint64(2 ** (end - begin) - 1)
        expected = np.take_along_axis(keys, oracle.argsort(digits, -1, descending), -1)
        result = lanesort.sort(framework.put(keys), bits=(begin, end), descending=descending)
        assert_same(framework.get(result), expected)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"offsets": np.float32([0, 1])}, TypeError, "offsets has dtype .*float32"),
        ({"offsets": np.int32([])}, ValueError, "offsets is empty"),
        ({"offsets": np.int32([[0, 1]])}, ValueError, "offsets has a shape of rank 2"),
        ({"offsets": OFFSETS, "lengths": np.array(1)}, ValueError, "both"),
        ({"status": np.int32([0])}, ValueError, "status was given without offsets"),
        ({"offsets": OFFSETS, "status": np.int64([0])}, TypeError, "status has dtype .*int64"),
        ({"offsets": OFFSETS, "status": np.int32([0, 0])}, ValueError, "one element"),
        ({"bits": 3}, TypeError, "bits must be a pair"),
        ({"bits": (0, 1.5)}, TypeError, r"bits\[1\] must be an integer"),
        ({"bits": (0, 33)}, ValueError, r"bits is \[0, 33\)"),
    ],
)
def test_bad_options(framework, options, error, cause):
    options = {n: framework.put(x) if isinstance(x, np.ndarray) else x for n, x in options.items()}
    with pytest.raises(error, match=cause):
        lanesort.sort(framework.put(KEYS.astype(np.int32)), **options)


def test_keys_that_do_not_suit(framework):
    with pytest.raises(TypeError, match="bits needs integer keys"):
        lanesort.sort(framework.put(KEYS), bits=(0, 8))
    rows, offsets = framework.put(KEYS[None]), framework.put(OFFSETS)
    with pytest.raises(ValueError, match="offsets need keys of rank 1"):
        lanesort.top_k(rows, 1, offsets=offsets)
    assert lanesort.kth(rows, 0, offsets=offsets, axis=None).indices.tolist() == [2, -1, 5]
