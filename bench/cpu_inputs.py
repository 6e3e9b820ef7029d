"""Looks for slow inputs on one thread: times sort, argsort, top-k and kth over many distributions
and lengths, against the faster of NumPy's default and stable calls, and against random keys.

It prints the cases that take over 1.1 x NumPy's time or 2 x that of random keys, or with --all
every case. Each time is the least CPU time of a few runs, in which the calls take turns.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import lanesort

Keys = NDArray[Any]
Shape = tuple[int, int]
Call = Callable[[Keys], Any]

LENGTHS = [16, 128, 1000, 10**4, 10**5, 10**6, 10**7]
BATCH_KEYS = 2**18  # short rows come many at a time, so that no branch predictor can learn one
OVER_NUMPY, OVER_RANDOM = 1.1, 2.0
rng = np.random.default_rng(0)


def random(shape: Shape, dtype: Any) -> Keys:
    if np.dtype(dtype).kind == "f":
        return rng.standard_normal(shape, dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


def _with(keys: Keys, share: float, others: Any) -> Keys:
    return np.where(rng.random(keys.shape, "f4") < share, others, keys)


def _rising(shape: Shape, dtype: str) -> Keys:
    return np.sort(random(shape, dtype))


def _appended(shape: Shape) -> Keys:
    keys = random(shape, "f4")
    keys[:, : -max(1, shape[1] // 100)].sort()
    return keys


def _drawn(shape: Shape, distinct: int, dtype: str) -> Keys:
    return rng.choice(random((1, distinct), dtype)[0], shape)


def _clusters(shape: Shape) -> Keys:
    """About 400 keys of a row share each upper half."""
    return _drawn(shape, shape[1] // 400 + 4, "i8") >> 32 << 32 | rng.integers(2**32, size=shape)


DISTRIBUTIONS: dict[str, Callable[[Shape], Keys]] = {
    "normal-f32": lambda s: random(s, "f4"),
    "normal-f64": lambda s: random(s, "f8"),
    "uniform-i32": lambda s: random(s, "i4"),
    "uniform-i64": lambda s: random(s, "i8"),
    "sorted": lambda s: _rising(s, "i8"),
    "reversed": lambda s: _rising(s, "f4")[:, ::-1].copy(),
    "constant": lambda s: np.full(s, 1.5, "f4"),
    "appended": _appended,
    "displaced": lambda s: _with(_rising(s, "f8"), 0.01, random(s, "f8")),
    "late": lambda s: 17 * 10**17 + 1000 * np.arange(s[1]) + rng.integers(4000, size=s),
    "few": lambda s: _drawn(s, 16, "i4"),
    "half-zeros": lambda s: random(s, "f4").clip(0),
    "zipf": lambda s: (10 ** (7 * rng.random(s))).astype("i8"),
    "padded": lambda s: _with(rng.integers(10**6, size=s), 0.05, 2**63 - 1),
    "masked": lambda s: _with(0.85 + random(s, "f4") / 100, 0.1, -np.inf),
    "stamps": lambda s: _with(17 * 10**17 + rng.integers(86_400 * 10**9, size=s), 0.001, 0),
    "prices": lambda s: rng.lognormal(3, 1, s).round(2),
    "clusters": _clusters,
}


def _k(keys: Keys) -> int:
    return min(100, int(keys.shape[1] ** 0.5) // 2)


def _numpy_top_k(keys: Keys) -> tuple[Keys, Keys]:
    indices = np.argpartition(keys, -_k(keys))[:, -_k(keys) :]
    return _in_order(keys, indices, np.take_along_axis(keys, indices, 1).argsort())


def _in_order(keys: Keys, indices: Keys, order: Keys) -> tuple[Keys, Keys]:
    indices = np.take_along_axis(indices, order[:, ::-1], 1)
    return np.take_along_axis(keys, indices, 1), indices


def _stable_top_k(keys: Keys) -> tuple[Keys, Keys]:
    indices = keys.argsort(stable=True)[:, : -_k(keys) - 1 : -1]
    return np.take_along_axis(keys, indices, 1), indices


# Ours, NumPy's default call, and its stable one. The kth is the median, with its index.
JOBS: dict[str, tuple[Call, Call, Call]] = {
    "sort": (lambda x: lanesort.sort(x, threads=1), np.sort, lambda x: np.sort(x, stable=True)),
    "argsort": (
        lambda x: lanesort.argsort(x, threads=1),
        np.argsort,
        lambda x: np.argsort(x, stable=True),
    ),
    "top-k": (lambda x: lanesort.top_k(x, _k(x), threads=1), _numpy_top_k, _stable_top_k),
    "kth": (
        lambda x: lanesort.kth(x, x.shape[1] // 2, threads=1),
        lambda x: np.argpartition(x, x.shape[1] // 2),
        lambda x: np.argsort(x, stable=True),
    ),
}


def _time(call: Call, keys: Keys) -> float:
    """In nanoseconds a key. The keys are read first, so that each call finds them as near."""
    keys.max()
    start = time.thread_time_ns()
    call(keys)
    return (time.thread_time_ns() - start) / keys.size


def measure(job: str, keys: Keys, others: Keys, runs: int) -> tuple[float, float, float]:
    """The times of our call, of NumPy's faster one, and of ours on `others`. A call that is far
    from deciding anything, on these keys or on the first of them, is not run again."""
    ours, *peers = JOBS[job]
    head = keys[:, :BATCH_KEYS]
    first = {peer: _time(peer, head) for peer in peers}
    peers = [peer for peer in peers if first[peer] < 3 * min(first.values())]
    own = numpy = usual = float("inf")
    for run in range(runs):
        own = min(own, _time(ours, keys))
        if run < 2 or numpy < 2 * own:
            numpy = min(numpy, *(_time(peer, keys) for peer in peers))
        usual = min(usual, _time(ours, others))
    return own, numpy, usual


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--data", nargs="+", choices=DISTRIBUTIONS, default=list(DISTRIBUTIONS))
    parser.add_argument("--lengths", nargs="+", type=int, default=LENGTHS)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--all", action="store_true", help="print every case")
    arguments = parser.parse_args()
    print(
        "| Call | Keys | Length | ns a key | Over NumPy | Over random keys |",
        "|---" * 6 + "|",
        sep="\n",
    )
    cases = slow = 0
    for length in arguments.lengths:
        shape = (max(1, BATCH_KEYS // length), length)
        randoms: dict[Any, Keys] = {}
        for name in arguments.data:
            keys = DISTRIBUTIONS[name](shape)
            if keys.dtype not in randoms:
                randoms[keys.dtype] = random(shape, keys.dtype)
            for job in arguments.jobs:
                own, numpy, usual = measure(job, keys, randoms[keys.dtype], arguments.runs)
                is_slow = own > OVER_NUMPY * numpy or own > OVER_RANDOM * usual
                cases, slow = cases + 1, slow + is_slow
                if is_slow or arguments.all:
                    figures = f"{own:.2f} | {own / numpy:.2f} | {own / usual:.2f}"
                    print(f"| {job} | {name} | {length} | {figures} |", flush=True)
    print(f"\n{slow} of {cases} cases are slow, on {lanesort.device_name('cpu')}.")


if __name__ == "__main__":
    main()
