"""The groups `segments-sweep`, `counted` and `topk-offsets`. `segments` is in workloads.csv."""

from collections.abc import Iterator
from dataclasses import replace

from workload import Workload, floor_us

_KEYS = 2**26


def _segments_sweep() -> Iterator[Workload]:
    pairs = Workload("", "segments-sweep", (_KEYS,), "f32", "keys+u32", "normal", "segmented")
    for mean in (2**exponent for exponent in range(1, 25)):
        floor = floor_us(16 * _KEYS + 4 * _KEYS / mean)
        yield replace(pairs, id=f"segments-sweep-{mean}", segments=str(mean), floor_us=floor)


def _counted() -> Iterator[Workload]:
    """The buffer is a tenth full."""
    for kind, dtype, output, data in (
        ("splats", "u64", "keys+u32", "splats"),
        ("u32", "u32", "keys", "uniform"),
    ):
        for size, count in (("128k", 2**17), ("1m", 2**20), ("8m", 2**23), ("32m", 2**25)):
            full = Workload(f"counted-{kind}-{size}", "counted", (10 * count,), dtype, output, data)
            yield replace(full, window=count, target_ratio=1.3)


def _top_k_offsets() -> Iterator[Workload]:
    top_k = Workload("", "topk-offsets", (_KEYS,), "f32", "keys+i64", "normal", "topk")
    for name, segments, k in (
        ("tiny", 16, 4),
        ("short", 256, 8),
        ("mid", 4000, 32),
        ("long", 100_000, 50),
        ("few-huge", 4_000_000, 1024),
        ("powerlaw", "powerlaw", 8),
    ):
        yield replace(top_k, id=f"topk-offsets-{name}", segments=str(segments), k=str(k))


def workloads() -> list[Workload]:
    return [*_segments_sweep(), *_counted(), *_top_k_offsets()]
