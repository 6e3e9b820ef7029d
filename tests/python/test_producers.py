"""Arrays of other libraries, which come by the buffer protocol, `__array__` or DLPack."""

import array
import ctypes
import sys

import numpy as np
import pytest

import foreign
import lanesort
import oracle
from cases import random_keys
from frameworks import KEY_DTYPES
from oracle import assert_same


class Series:
    def __array__(self, dtype=None, copy=None):
        return np.int16([3, 1, 2])


@pytest.fixture(params=[foreign.Array, foreign.OldArray])
def library(request):
    return foreign.Library(np, request.param)


@pytest.mark.parametrize(
    ("make", "dtype"),
    [
        (lambda: array.array("f", [3, 1, 2]), "f4"),
        (lambda: bytearray([3, 1, 2]), "u1"),
        (lambda: memoryview(array.array("q", [3, 0, 1, 0, 2]))[::2], "i8"),
        (lambda: (ctypes.c_uint16 * 3)(3, 1, 2), "u2"),
    ],
)
def test_buffers_give_numpy_arrays_and_sort_in_place(make, dtype):
    x = make()
    assert_same(lanesort.sort(x), np.array([1, 2, 3], dtype))
    assert lanesort.sort(x, out=x) is x
    assert list(x) == [1, 2, 3]


@pytest.mark.parametrize("x", [b"\3\1\2", Series(), foreign.Exporter(np.float16([3, 1, 2]))])
def test_what_numpy_can_read_gives_numpy_arrays(x):
    assert_same(lanesort.argsort(x), np.int64([1, 2, 0]))


def test_an_out_that_would_not_get_the_result_is_refused():
    with pytest.raises(ValueError, match="out is read-only"):
        lanesort.sort(b"ba", out=b"ab")
    with pytest.raises(TypeError, match="not Series"):
        lanesort.sort(Series(), out=Series())


@pytest.mark.parametrize("dtype", [each for each in KEY_DTYPES if each.isbuiltin == 1], ids=str)
def test_a_standard_library_gets_its_own_arrays_back(library, dtype):
    keys = random_keys(np.random.default_rng(0), (40, 6), dtype, 0.3)[::-1, 1::2].T
    x, order = library.asarray(keys), oracle.argsort(keys)
    values, indices = lanesort.sort_with_indices(x, index_dtype=library.int32)
    assert type(values) is type(indices) is library.kind
    assert_same(values.hidden, np.take_along_axis(keys, order, -1))
    assert_same(indices.hidden, order.astype(np.int32))


def test_every_kind_of_call_on_a_standard_library(library):
    x, status = library.asarray([[3.0, 1.0], [2.0, 0.0]]), library.asarray(np.int32(7))
    options = {"axis": None, "offsets": library.asarray([0, 3]), "status": status}
    assert lanesort.top_k(x, 2, **options).indices.hidden.tolist() == [[0, 2]]
    assert status.hidden == 0
    assert lanesort.sort(library.asarray(5)).hidden.shape == ()
    values = library.asarray([[1j, 2j], [3j, 4j]])
    assert lanesort.sort_by_key(x, values, out=(x, values)) == (x, values)
    assert values.hidden.tolist() == [[2j, 1j], [4j, 3j]]
    assert lanesort.merge(x, x).hidden.tolist() == [[1, 1, 3, 3], [0, 0, 2, 2]]
    assert lanesort.searchsorted(x, x, side="right").hidden.tolist() == [[1, 2], [1, 2]]


def test_refusals_of_a_standard_library():
    library, keys = foreign.Library(np), np.int32([2, 1])
    x, references = library.asarray(keys), sys.getrefcount(keys)
    keys.flags.writeable = False
    with pytest.raises(ValueError, match="out is read-only"):
        lanesort.sort(x, out=x)
    with pytest.raises(TypeError, match="not of the same framework"):
        lanesort.sort_by_key(x, keys)
    assert lanesort.sort(x).hidden.tolist() == [1, 2]
    assert sys.getrefcount(keys) == references
