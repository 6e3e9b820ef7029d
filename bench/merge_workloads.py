"""The groups `merge` and `search`, whose inputs are sorted."""

from collections.abc import Iterator
from dataclasses import replace

from workload import Workload, floor_us


def _merge(name: str, a: tuple[int, ...], b: int, dtype: str, output: str, data: str) -> Workload:
    merge = Workload(f"merge-{name}", "merge", a, dtype, output, data, "merge", second=(*a[:-1], b))
    item_bytes = int(dtype[-2:]) // 8 + (4 if output == "keys+u32" else 0)
    items = merge.count // a[-1] * (a[-1] + b)
    return replace(merge, floor_us=floor_us(2 * items * item_bytes))


def _merges() -> Iterator[Workload]:
    large = 2**26
    headline = _merge("f32", (large,), large, "f32", "keys", "normal")
    assert headline.floor_us
    yield replace(headline, target_us=1.3 * headline.floor_us)
    yield _merge("f32-pairs", (large,), large, "f32", "keys+u32", "normal")
    yield _merge("i64", (large,), large, "i64", "keys", "uniform")
    yield _merge("bf16", (large,), large, "bf16", "keys", "normal")
    yield _merge("ties", (large,), large, "f32", "keys+u32", "few")
    yield _merge("disjoint", (large,), large, "f32", "keys", "sorted")
    yield _merge("lopsided", (large,), 100_000, "f32", "keys", "normal")
    yield _merge("1m", (2**20,), 2**20, "f32", "keys", "normal")
    yield _merge("rows-100", (262_144, 100), 100, "f32", "keys+u32", "normal")
    yield _merge("rows-4096", (8192, 4096), 4096, "f32", "keys", "normal")


def _search(name: str, table: tuple[int, ...], queries: int) -> Workload:
    second = (*table[:-1], queries)
    return Workload(
        f"search-{name}", "search", table, "f32", "i64", "normal", "search", second=second
    )


def _searches() -> Iterator[Workload]:
    many = 2**24
    for size, length in (("16", 16), ("4k", 4096), ("1m", 2**20), ("64m", 2**26)):
        yield _search(f"{size}-few", (length,), 1000)
        yield _search(f"{size}-many", (length,), many)
    yield replace(_search("rising", (2**26,), many), data="sorted")
    yield replace(_search("i64", (2**20,), many), dtype="i64", data="uniform")
    yield _search("rows-64", (131_072, 64), 128)
    yield _search("rows-4096", (4096, 4096), 4096)
    yield _search("rows-one-query", (256, 128_256), 1)
    yield replace(_search("sorter", (2**20,), many), sorter=True)
    yield replace(_search("sorter-rows", (4096, 4096), 4096), sorter=True)


def workloads() -> list[Workload]:
    return [*_merges(), *_searches()]
