"""CuPy's arrays, and those of an unknown library on the GPU: results, the stream and the pool."""

import numpy as np
import pytest

import foreign
import gate
import lanesort
import oracle
from cases import random_keys
from oracle import assert_same

pytestmark = pytest.mark.cupy


@pytest.fixture(scope="session")
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture(params=["cupy", "unknown"])
def wrap(request, cupy):
    return cupy.asarray if request.param == "cupy" else foreign.Library(cupy).asarray


def get(x):
    return getattr(x, "hidden", x).get()


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "u4", "f4", "i8", "f8"])
def test_strided_keys(cupy, wrap, dtype):
    keys = random_keys(np.random.default_rng(0), (6000, 6), np.dtype(dtype), 0.3)
    x, keys = wrap(cupy.asarray(keys)[:, 1::2]), keys[:, 1::2]
    order = oracle.argsort(keys, 0, descending=True)
    values, indices = lanesort.sort_with_indices(x, axis=0, descending=True)
    assert type(values) is type(indices) is type(x)
    assert_same(get(values), np.take_along_axis(keys, order, 0))
    assert_same(get(indices), order)
    assert_same(get(lanesort.top_k(x, 9, axis=0).indices), order[:9])


def test_every_kind_of_call(cupy, wrap):
    x, status = wrap(np.float32([[3, 1], [2, 0]])), wrap(np.int32([7]))
    options = {"axis": None, "offsets": wrap(np.int32([0, 3])), "status": status}
    assert get(lanesort.top_k(x, 2, **options).indices).tolist() == [[0, 2]]
    assert get(status) == 0
    values = wrap(np.complex64([[1j, 2j], [3j, 4j]]))
    lanesort.sort_by_key(x, values, out=(x, values))
    assert get(values).tolist() == [[2j, 1j], [4j, 3j]]
    assert get(lanesort.merge(x, x)).tolist() == [[1, 1, 3, 3], [0, 0, 2, 2]]
    assert get(lanesort.searchsorted(x, x, side="right")).tolist() == [[1, 2], [1, 2]]
    assert get(lanesort.sort(wrap(np.zeros((0, 3))))).shape == (0, 3)


def test_negative_strides(cupy):
    x = cupy.asarray(np.int32([3, 1, 2]))
    lanesort.sort(x[::-1], out=x[::-1])
    assert x.tolist() == [3, 2, 1]
    assert lanesort.searchsorted(x[::-1], 3).tolist() == 2


@pytest.mark.parametrize("shape", [(64, 100), (2, 300_000)], ids=["on-chip", "workspace"])
def test_runs_on_the_current_stream_without_waiting(cupy, wrap, shape):
    keys = np.random.default_rng(0).integers(-1000, 1000, shape, np.int32)
    late, x = cupy.asarray(keys), cupy.asarray(0 * keys)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as side:
        lanesort.argsort(wrap(x))  # loads the kernels and fills the pool, which may wait
        side.synchronize()
        # The keys arrive late, so a sort on any other stream would see zeros.
        with gate.closed(side.ptr):
            x.data.copy_from_device_async(late.data, x.nbytes, side)
            result = lanesort.argsort(wrap(x))
            cupy.cuda.Stream.null.synchronize()
            assert not side.done
        assert_same(get(result), oracle.argsort(keys))


def test_memory_comes_from_the_current_pool_and_goes_back(cupy, wrap):
    x, pool = wrap(np.random.default_rng(0).random(1_000_000)), cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        result = lanesort.sort(x, algorithm="merge_path")
    assert pool.used_bytes() == get(result).nbytes
    # An unknown library's allocator lends no workspace.
    assert (pool.total_bytes() > pool.used_bytes()) == (wrap is cupy.asarray)


def test_refusals(cupy):
    x = cupy.asarray(np.zeros(9, np.int32))
    with pytest.raises(TypeError, match="not of the same framework"):
        lanesort.sort_by_key(x, np.zeros(9))
    with pytest.raises(ValueError, match="align"):
        lanesort.sort(cupy.ndarray(4, np.int32, x.data + 1))
    with pytest.raises(ValueError, match="not whole elements"):
        lanesort.sort(cupy.ndarray(4, np.int32, x.data, strides=(6,)))
    with pytest.raises(TypeError, match="no __array_namespace__"):
        lanesort.sort(foreign.Exporter(x))
