"""Times quantiles, unique and order_by on one thread, against NumPy, Polars and DuckDB.

It prints a Markdown table of the least CPU time of each, after checking that the results agree.
DuckDB reads a table of its own, and like the others returns just the positions.
"""

import argparse
import functools
import os
import time
import timeit
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import lanesort

Contest = tuple[str, dict[str, Callable[[], Any]]]  # a name, and calls by library: ours first
QUANTILES = [0.05, 0.25, 0.5, 0.75, 0.95]


def quantiles(items: int) -> Iterator[Contest]:
    """Short rows come many at a time, so that no branch predictor can learn one."""
    rng = np.random.default_rng(0)
    for dtype in ("float32", "float64"):
        for length in (10**i for i in range(2, 8) if 10**i <= items):
            x = rng.standard_normal((max(1, items // 10 // length), length)).astype(dtype)
            rows = f"{len(x)} x {length} {dtype}"
            yield (
                f"`median`, {rows}",
                {
                    "lanesort": functools.partial(lanesort.median, x, threads=1),
                    "NumPy": functools.partial(np.median, x, -1),
                },
            )
            yield (
                f"`quantile`, {len(QUANTILES)} of {rows}",
                {
                    "lanesort": functools.partial(lanesort.quantile, x, QUANTILES, threads=1),
                    "NumPy": functools.partial(np.quantile, x, QUANTILES, -1),
                },
            )


def uniques(items: int) -> Iterator[Contest]:
    rng = np.random.default_rng(0)
    keys: dict[str, Any] = {
        "Zipf int64": rng.zipf(1.2, items),
        "int32 below 1000": rng.integers(1000, size=items, dtype="int32"),
        "distinct float64": rng.random(items),
    }
    for name, x in keys.items():
        yield (
            f"`unique_all`, {items} {name}",
            {
                "lanesort": functools.partial(lanesort.unique_all, x, threads=1),
                "NumPy": functools.partial(np.unique_all, x),
            },
        )


def _order_by(name: str, columns: dict[str, Any]) -> Contest:
    os.environ["POLARS_MAX_THREADS"] = "1"  # which Polars reads as it is imported
    import duckdb
    import polars

    descending, frame = [False, True, False], polars.DataFrame(columns)
    database = duckdb.connect(config={"threads": 1})
    database.register("frame", frame)
    database.execute("CREATE TABLE t AS FROM frame")
    query = "SELECT rowid FROM t ORDER BY a, b DESC, c"
    return f"`order_by`, {len(frame)} rows of {name}", {
        "lanesort": lambda: lanesort.order_by(*frame, descending=descending, threads=1),
        "Polars": lambda: frame.select(polars.arg_sort_by(*columns, descending=descending))[:, 0],
        "DuckDB": lambda: database.execute(query).fetchnumpy()["rowid"],
    }


def orders(items: int) -> Iterator[Contest]:
    """The last column has no ties, so that unstable sorts give the same order."""
    rng = np.random.default_rng(0)
    stamps = 1_700_000_000_000_000 + rng.permutation(items) * 3_000_017
    shops = rng.integers(1000, size=items, dtype="int32")
    prices = rng.lognormal(3, 1, items).round(2).astype("float32")
    yield _order_by("shop, price, time", {"a": shops, "b": prices, "c": stamps})
    flags, scores = rng.integers(3, size=items, dtype="int8"), rng.standard_normal(items)
    yield _order_by("flag, float64, time", {"a": flags, "b": scores, "c": stamps})


def _agree(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, tuple):
        return all(_agree(a, b) for a, b in zip(ours, theirs, strict=True))
    if ours.dtype.kind == "f":
        return bool(np.allclose(ours, theirs, rtol=1e-6, atol=1e-6))
    return np.array_equal(ours, theirs)


def main() -> None:
    groups = {"quantile": quantiles, "unique": uniques, "order_by": orders}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=groups, help="time just these calls")
    parser.add_argument("--items", type=int, default=10**7, help="the longest row or column")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print("| Call | lanesort, ms | Others, ms | Against the best |\n|---|---|---|---|")
    for group in [arguments.only] if arguments.only else groups:
        for name, calls in groups[group](arguments.items):
            ours, *others = (call() for call in calls.values())
            if not all(_agree(ours, theirs) for theirs in others):
                raise SystemExit(f"the results of {name} differ")
            times = {
                library: 1e3
                * min(timeit.Timer(call, timer=time.process_time).repeat(arguments.runs, 1))
                for library, call in calls.items()
            }
            own = times.pop("lanesort")
            listed = ", ".join(f"{library} {ms:.1f}" for library, ms in times.items())
            print(
                f"| {name} | {own:.2f} | {listed} | {min(times.values()) / own:.1f} x |", flush=True
            )


if __name__ == "__main__":
    main()
