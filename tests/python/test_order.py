"""Every sort, on every kind of array, against the oracle and the contract's known answers."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lanesort
import oracle
from frameworks import KEY_DTYPES
from oracle import assert_same

VALUE_DTYPES = [np.dtype(code) for code in ["u1", "f2", "i4", "f8", "c8", "c16"]]


def random_bits(rng, shape, dtype):
    if dtype == np.bool_:
        return rng.integers(2, size=shape).astype(bool)
    count = int(np.prod(shape))
    return rng.integers(256, size=count * dtype.itemsize, dtype=np.uint8).view(dtype).reshape(shape)


def edge_keys(dtype):
    """Both zeros, the least subnormals, the ends of the type, and a float's infinities and NaNs."""
    if dtype == np.bool_:
        return np.array([False, True])
    top = 1 << (8 * dtype.itemsize - 1)
    edges = np.array([0, 1, top - 1, top, top + 1, 2 * top - 1], f"u{dtype.itemsize}").view(dtype)
    if oracle.is_float(dtype):
        return np.concatenate([edges, np.array([np.inf, -np.inf, np.nan, -np.nan]).astype(dtype)])
    return edges


def random_keys(rng, shape, dtype, edge_share):
    keys = random_bits(rng, shape, dtype)
    chosen = rng.random(shape) < edge_share
    keys[chosen] = rng.choice(edge_keys(dtype), chosen.sum())
    return keys


@dataclass(frozen=True)
class Layout:
    """A view: the axes stored in another order, and every `step`th element used."""

    order: list[int]
    step: int

    def place(self, framework, x):
        stored = framework.put(np.repeat(x.transpose(self.order), self.step, axis=-1))
        view = stored[..., self.step - 1 :: self.step]
        return framework.permute(view, np.argsort(self.order).tolist())


@dataclass(frozen=True)
class Case:
    shape: tuple[int, ...]
    dtype: np.dtype
    edge_share: float
    seed: int
    layouts: list[Layout]
    order: dict
    tuning: dict

    def keys(self):
        return random_keys(
            np.random.default_rng(self.seed), self.shape, self.dtype, self.edge_share
        )


@st.composite
def cases(draw):
    shape = draw(st.lists(st.integers(1, 4), max_size=3))
    axis = draw(st.integers(0, len(shape)))
    shape.insert(axis, draw(st.integers(1, 70) | st.integers(70, 3000)))
    layout = st.builds(Layout, st.permutations(range(len(shape))), st.sampled_from([1, 1, 3]))
    return Case(
        shape=tuple(shape),
        dtype=draw(st.sampled_from(KEY_DTYPES)),
        edge_share=draw(st.sampled_from([0.3, 0, 1])),
        seed=draw(st.integers(0, 2**16)),
        layouts=[draw(layout) for _ in range(3)],
        order={
            "axis": axis - draw(st.sampled_from([0, len(shape)])),
            "descending": draw(st.booleans()),
            "nan": draw(st.sampled_from(["largest", "last", "total"])),
        },
        tuning={
            "stable": draw(st.booleans()),
            "algorithm": draw(st.sampled_from(["auto", "merge_path"])),
            "threads": draw(st.sampled_from([None, 1, 3])),
        },
    )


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
