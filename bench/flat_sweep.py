"""The points of `flat-sweep`: flat arrays of every size, width and kind of data, against CUB."""

import itertools
from collections.abc import Iterator

from workload import Workload

_EXPONENTS = range(14, 31, 2)
_TYPES = ("u32", "f32", "u64", "f64")
_DATA = (
    "sentinels",
    "clusters",
    "uniform",
    "zipf",
    "few",
    "half-zeros",
    "outlier",
    "repeated",
    "sorted",
    "reversed",
)


def workloads() -> Iterator[Workload]:
    for exponent, dtype, data in itertools.product(_EXPONENTS, _TYPES, _DATA):
        drawn = "normal" if data == "uniform" and dtype.startswith("f") else data
        name = f"flat-sweep-{exponent}-{dtype}-{drawn}"
        yield Workload(name, "flat-sweep", (2**exponent,), dtype, "keys", drawn)
        if exponent < _EXPONENTS[-1]:  # the largest would not fit on a card with its indices
            yield Workload(f"{name}-idx", "flat-sweep", (2**exponent,), dtype, "keys+i64", drawn)
