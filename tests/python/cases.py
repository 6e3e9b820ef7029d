"""Random inputs for the property tests: keys that are rich in edge cases, in random layouts."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

import oracle
from frameworks import KEY_DTYPES

INDEX_DTYPES = st.sampled_from(["int64", "int32"])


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
            "algorithm": draw(st.sampled_from(["auto", "merge_path", "radix"])),
            "threads": draw(st.sampled_from([None, 1, 3])),
        },
    )


@st.composite
def windows(draw, case):
    """The keywords of a ragged call, with windows that often leave their rows; or none."""
    if draw(st.booleans()):
        return {}
    shape = list(case.shape)
    length = shape.pop(case.order["axis"])
    rng = np.random.default_rng(case.seed)
    window = {"relative_indices": draw(st.booleans())}
    for name in draw(st.sampled_from([["lengths"], ["starts", "lengths"]])):
        window[name] = rng.integers(-2, length + 3, shape, draw(INDEX_DTYPES))
    return window


def put_window(framework, window):
    return {name: x if isinstance(x, bool) else framework.put(x) for name, x in window.items()}
