"""Sorts results into the series that the pages publish, and words their figures."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from results import OURS, UNSORTED, Result, Rival
from workload import Workload

TIMES = "\N{MULTIPLICATION SIGN}"
LISTED = "\N{DAGGER}"
_SHORT_ROW = 256  # on the CPU

_PAYLOADS = {"keys+u32": "4-byte values", "keys+c128": "16-byte values", "keys+i64": "indices"}
_OPERATIONS = {
    "topk": "top {k}",
    "kth": "rank {k}",
    "keep_k": "keep top k \N{LESS-THAN OR EQUAL TO} {k}",
    "keep_p": "keep top p = {k}",
    "unique": "unique_all",
    "group": "{k} groups",
    "order_by": "order_by three columns",
}


def ratio(value: float) -> str:
    return f"{value:.{2 if round(value, 2) < 2 else 1}f} {TIMES}"


def microseconds(us: float) -> str:
    return f"{us:,.{1 if us < 100 else 0}f}"


def peer_name(peer: Rival) -> str:
    return peer.name + LISTED * peer.listed


def _count(n: int) -> str:
    return f"{n // 2**20}M" if n % 2**20 == 0 else f"{n:,}"


def shape(extents: Sequence[int]) -> str:
    return f" {TIMES} ".join(map(_count, extents))


def describe(workload: Workload) -> str:
    """Its shape and type, and whatever else sets it apart."""
    parts = [f"{shape(workload.shape)} {workload.dtype}"]
    if workload.is_strided:
        parts.append(f"axis {workload.axis}")
    if workload.second:
        parts.append(f"{'with' if workload.op == 'merge' else 'queries'} {shape(workload.second)}")
    if workload.segments:
        is_law = workload.segments == "powerlaw"
        parts.append("power law" if is_law else f"mean {_count(int(workload.segments))}")
    if workload.op in _OPERATIONS:
        parts.append(_OPERATIONS[workload.op].format(k=workload.k))
    elif workload.op == "quantile":
        parts.append("median" if workload.k == "1" else f"{workload.k} quantiles")
    elif workload.output in _PAYLOADS:
        parts.append(_PAYLOADS[workload.output])
    if workload.sorter:
        parts.append("sorter")
    if workload.data not in ("normal", "uniform"):
        parts.append("sorted input" if workload.data == "sorted" else workload.data)
    return ", ".join(parts)


@dataclass(frozen=True)
class Point:
    result: Result
    time_us: float
    peer: Rival

    @property
    def speedup(self) -> float:
        return self.peer.time_us / self.time_us


@dataclass(frozen=True)
class Series:
    """Workloads that have one mean."""

    title: str
    points: list[Point]

    @property
    def mean(self) -> float:
        return geometric_mean(point.speedup for point in self.points)

    @property
    def worst(self) -> Point:
        return min(self.points, key=lambda point: point.speedup)

    @property
    def peers(self) -> str:
        """The libraries that were best on some workload, marked if only by listed figures."""
        timed: dict[str, bool] = {}
        for point in self.points:
            library = point.peer.name.split()[0]
            timed[library] = timed.get(library, False) or not point.peer.listed
        return ", ".join(name + LISTED * (not timed[name]) for name in sorted(timed, key=str.lower))

    def over_pytorch(self) -> list[float]:
        return [us / point.time_us for point in self.points if (us := point.result.pytorch_us())]


def _series(
    results: Iterable[Result],
    title: str,
    group: str,
    wanted: Callable[[Workload], bool] = lambda _: True,
    way: str = OURS,
) -> list[Series]:
    """One series, or none if nothing of it was measured."""
    points = [
        Point(result, result.own_us[way], peer)
        for result in results
        if result.workload.group == group and wanted(result.workload) and way in result.own_us
        if (peer := result.best_peer())
    ]
    return [Series(title, points)] if points else []


def of_group(results: Iterable[Result], group: str) -> list[Point]:
    return [point for series in _series(results, "", group) for point in series.points]


def on_gpu(results: Sequence[Result]) -> list[Series]:
    return [
        *_series(results, "Sort rows of up to 16,384 keys", "rows"),
        *_series(results, "Sort longer rows", "long"),
        *_series(results, "Sort flat arrays", "flat"),
        *_series(results, "Sort segments", "segments"),
        *_series(results, "Top-k, sorted", "topk", lambda w: w.op == "topk"),
        *_series(results, "Top-k, unsorted", "topk", way=UNSORTED),
        *_series(results, "The k-th key", "topk", lambda w: w.op == "kth"),
        *_series(results, "Sampling filters and quantiles", "ranks"),
        *_series(results, "Unique, group and order by", "tables"),
        *_series(results, "Merge", "merge", lambda w: len(w.shape) == 1),
        *_series(results, "Searchsorted", "search"),
    ]


def sweeps(results: Sequence[Result]) -> list[Series]:
    return [
        *_series(results, "Rows by length, with indices", "sweep", lambda w: w.output != "keys"),
        *_series(results, "Flat arrays, keys alone", "flat-sweep", lambda w: w.output == "keys"),
        *_series(results, "Flat arrays, with indices", "flat-sweep", lambda w: w.output != "keys"),
        *_series(results, "Segments by mean length", "segments-sweep"),
        *_series(results, "Top-k by rows, length and k", "topk-sweep"),
    ]


def on_one_core(results: Sequence[Result]) -> list[Series]:
    def short_and_long(title: str, group: str, output: str) -> list[Series]:
        def is_short(workload: Workload) -> bool:
            return workload.shape[-1] <= _SHORT_ROW

        some = [result for result in results if result.workload.output == output]
        return [
            *_series(some, f"{title}, short rows", group, is_short),
            *_series(some, f"{title}, long rows", group, lambda w: not is_short(w)),
        ]

    return [
        *short_and_long("Sort", "cpu-sort", "keys"),
        *short_and_long("Argsort", "cpu-argsort", "i64"),
        *short_and_long("Argsort of 16-bit floats", "cpu-half", "i64"),
        *_series(results, "Top-k and kth", "cpu-topk"),
        *_series(results, "Top-k and kth of bf16", "cpu-topk-half"),
    ]
