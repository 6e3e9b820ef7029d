"""The generated sections of the README and of docs/performance.md, as blocks of Markdown.

A section for which nothing was measured has no blocks.
"""

from collections.abc import Iterable, Iterator, Sequence
from statistics import geometric_mean

import chart
import figures
from figures import LISTED, Series, describe, microseconds, peer_name, ratio, shape
from results import OURS, OVERRIDE, Result, runs_of

_GROUPS = {
    "rows": "Rows that fit on chip",
    "long": "Long rows",
    "flat": "Flat arrays",
    "segments": "Segments",
    "topk": "Top-k and kth",
    "ranks": "Sampling filters and quantiles",
    "tables": "Unique, group and order by",
    "merge": "Merge",
    "search": "Searchsorted",
}
_JOBS = {
    "sampler-top-k": "Sample by top-k and top-p, from {shape} logits",
    "sampler-top-p": "Sample by top-p, from {shape} logits",
    "routing": "Route to {k} experts, from {shape} logits",
    "neighbours": "Find {k} nearest neighbours in chunks, among {shape} pairs",
    "coo-to-csr": "Turn {shape} COO entries into CSR",
}
_HEADLINE_JOB = "sampler-top-p-64"
_AGAINST_ITSELF = {
    "topk-hard": "Top-k of ties, NaNs, masks, trends and narrow ranges",
    "topk-lengths": "Top-k with `lengths` of 1% and 10% of the capacity",
    "topk-offsets": "Top-k by `offsets`",
    "counted": "A sort whose count is on the device, in a buffer a tenth full",
    "cpu-patterns": "CPU sorts of sorted, reversed, organ-pipe and repeated keys",
    "cpu-topk-hard": "CPU top-k of ties, NaNs, masks, trends and narrow ranges",
    "cpu-topk-lengths": "CPU top-k with `lengths`",
}
_MOST_LOSSES = 16


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """One block, or none. A heading that starts with > is that of a column of numbers."""
    if not (rows := list(rows)):
        return []
    rule = ["--:" if heading.startswith(">") else "---" for heading in headings]
    lines = [[heading.lstrip(">") for heading in headings], rule, *rows]
    return ["\n".join(f"| {' | '.join(cells)} |" for cells in lines)]


def _under(opening: str, blocks: Sequence[str]) -> list[str]:
    return [opening, *blocks] if blocks else []


def _mean_and_least(speedups: Sequence[float]) -> str:
    return f"{ratio(geometric_mean(speedups))} ({ratio(min(speedups))})" if speedups else ""


def _over_best(series: Series) -> str:
    return _mean_and_least([point.speedup for point in series.points])


def _machine(results: Iterable[Result]) -> str:
    return " and ".join(dict.fromkeys(result.run.machine for result in results))


def _in_group(results: Iterable[Result], group: str) -> list[Result]:
    return [result for result in results if result.workload.group == group]


def _job_title(result: Result) -> str:
    workload = result.workload
    return _JOBS[workload.op].format(shape=shape(workload.shape), k=workload.k)


class Sections:
    """Each public method is the section of its name. `charts` gathers the files that they show."""

    def __init__(self, gpu: list[Result], cpu: list[Result], cpu_avx2: list[Result]) -> None:
        self._gpu, self._cpu, self._cpu_avx2 = gpu, cpu, cpu_avx2
        self._jobs = [job for job in _in_group(gpu, "jobs") if job.pytorch_us()]
        self.charts: dict[str, str] = {}

    def _image(self, name: str, svg: str, title: str, folder: str = "") -> str:
        self.charts[f"{name}.svg"] = svg
        return f"![{title}]({folder}{name}.svg)"

    def _summary(self) -> list[str]:
        headings = ("Job", ">Over the best peer", "The best peers", ">Over PyTorch")
        rows = (
            (s.title, _over_best(s), s.peers, _mean_and_least(s.over_pytorch()))
            for s in figures.on_gpu(self._gpu)
        )
        opening = (
            f"Speed-ups on an {_machine(self._gpu)}: the geometric mean, and in brackets the least."
            "\nPyTorch's sort always makes indices, so its column leaves out sorts that make none."
        )
        return _under(opening, _table(headings, rows))

    def _headline_jobs(self) -> Iterator[str]:
        for job in self._jobs:
            if job.workload.id == _HEADLINE_JOB:
                stock, overridden, direct = (
                    microseconds(us)
                    for us in (job.peers_us["PyTorch"], job.own_us[OVERRIDE], job.time_us)
                )
                yield (
                    f"A whole top-p sampling step on {shape(job.workload.shape)} logits takes "
                    f"{stock} µs in stock PyTorch,\n{overridden} with the override, "
                    f"and {direct} with direct calls."
                )
        if self._jobs:
            overridden, direct = (
                _mean_and_least([job.peers_us["PyTorch"] / job.own_us[way] for job in self._jobs])
                for way in (OVERRIDE, OURS)
            )
            yield (
                f"Over {len(self._jobs)} whole jobs, the override gives {overridden}, "
                f"and direct calls {direct}."
            )

    def headlines(self) -> list[str]:
        blocks = self._summary()
        if series := figures.on_gpu(self._gpu):
            svg = chart.spread(series, _machine(self._gpu))
            blocks.append(
                self._image("speed", svg, "Every workload's speed-up over its best peer", "docs/")
            )
        if jobs := "\n".join(self._headline_jobs()):
            blocks.append(jobs)
        rows = ((s.title, _over_best(s), s.peers) for s in figures.on_one_core(self._cpu)[:4])
        table = _table(("Job", ">Over the best peer", "The best peers"), rows)
        return blocks + _under(f"On one core of an {_machine(self._cpu)}:", table)

    def gpu(self) -> list[str]:
        blocks = self._summary()
        for group, title in _GROUPS.items():
            if points := figures.of_group(self._gpu, group):
                svg = chart.bars(points, _machine(point.result for point in points))
                blocks += [f"### {title}", self._image(f"speed-{group}", svg, title)]
        rows = []
        for series in figures.sweeps(self._gpu):
            counts = [point.result.workload.count for point in series.points]
            sizes = " to ".join(dict.fromkeys(shape([n]) for n in (min(counts), max(counts))))
            slower = f"{sum(point.speedup < 1 for point in series.points)} of {len(series.points)}"
            rows.append(
                (
                    series.title,
                    sizes,
                    series.peers,
                    _over_best(series),
                    slower,
                    describe(series.worst.result.workload),
                )
            )
        table = _table(("Sweep", "Keys", "Peer", ">Speed-up", ">Slower", "The worst"), rows)
        return _under(
            "## The GPU", blocks + _under("### Sweeps\n\nOnly the peer named ran on these.", table)
        )

    def jobs(self) -> list[str]:
        def cell(job: Result, way: str) -> str:
            us = job.own_us[way]
            return f"{microseconds(us)} ({ratio(job.peers_us['PyTorch'] / us)})"

        rows = (
            (
                _job_title(job),
                microseconds(job.peers_us["PyTorch"]),
                cell(job, OVERRIDE),
                cell(job, OURS),
            )
            for job in self._jobs
        )
        opening = (
            "## Whole jobs\n\nMicroseconds by the wall clock. "
            "The code is in [bench/jobs/whole.py](../bench/jobs/whole.py)."
        )
        return _under(
            opening, _table(("Job", ">Stock PyTorch", ">With the override", ">Direct calls"), rows)
        )

    def _one_core(self) -> list[str]:
        if not (series := figures.on_one_core(self._cpu)):
            return []
        blocks = [
            self._image(
                "speed-cpu", chart.spread(series, f"one core of {_machine(self._cpu)}"), "One core"
            )
        ]
        on_avx2 = {each.title: _over_best(each) for each in figures.on_one_core(self._cpu_avx2)}
        headings = (
            "On one core",
            ">Over the best peer",
            "The best peers",
            ">With all limited to AVX2",
        )
        rows = [(s.title, _over_best(s), s.peers, on_avx2.get(s.title, "")) for s in series]
        columns = 4 if on_avx2 else 3
        return blocks + _table(headings[:columns], (row[:columns] for row in rows))

    def _threads(self) -> list[str]:
        rows = []
        for result in _in_group(self._cpu, "cpu-threads"):
            workload, peer = result.workload, result.best_peer()
            rows.append(
                (
                    f"{'Sort' if workload.output == 'keys' else 'Argsort'} {describe(workload)}",
                    str(workload.threads),
                    f"{result.time_us / 1e3:,.1f}",
                    ratio(result.own_us["one thread"] / result.time_us),
                    f"{ratio(peer.time_us / result.time_us)} {peer.name}" if peer else "",
                )
            )
        return _under(
            "### Threads",
            _table(("Job", ">Threads", ">ms", ">Over one thread", "Over the peer"), rows),
        )

    def _ranks(self) -> list[str]:
        rows = (
            (
                describe(result.workload),
                str(result.workload.threads),
                f"{result.time_us / 1e3:,.1f}",
                *(
                    ratio(result.own_us[name] / result.time_us)
                    for name in result.workload.baselines()
                ),
            )
            for result in _in_group(self._cpu, "distributed")
        )
        headings = ("The whole", ">Ranks", ">ms", ">Over one thread", ">Over as many threads")
        opening = (
            "### Ranks\n\n`lanesort.distributed` by Gloo on one machine, with a thread a rank, "
            "against one process."
        )
        return _under(opening, _table(headings, rows))

    def cpu(self) -> list[str]:
        return _under("## The CPU", self._one_core() + self._threads() + self._ranks())

    def losses(self) -> list[str]:
        points = [p for group in _GROUPS for p in figures.of_group(self._gpu, group)]
        points += [p for s in figures.on_one_core(self._cpu) for p in s.points]
        points += figures.of_group(self._cpu, "cpu-threads")
        lost = sorted((p for p in points if round(p.speedup, 2) < 1), key=lambda p: p.speedup)
        rows = (
            (
                f"`{p.result.workload.id}`",
                describe(p.result.workload),
                microseconds(p.time_us),
                microseconds(p.peer.time_us),
                peer_name(p.peer),
                ratio(p.speedup),
            )
            for p in lost[:_MOST_LOSSES]
        )
        opening = f"Sweeps aside, a peer is faster on {len(lost)} of {len(points)} workloads."
        opening += " These are the worst." if len(lost) > _MOST_LOSSES else ""
        blocks = _under(
            opening, _table(("Workload", "Input", ">µs", ">Peer's µs", "Peer", ">Speed-up"), rows)
        )
        opening = "lanesort's time on some inputs, as a multiple of its time on plainer ones:"
        return _under(
            "## Losses",
            blocks
            + _under(opening, _table(("Input", "Against", ">Mean", ">Most", "On"), self._costs())),
        )

    def _costs(self) -> Iterator[Sequence[str]]:
        for group, title in _AGAINST_ITSELF.items():
            results = _in_group(self._gpu + self._cpu, group)
            for baseline in results[0].workload.baselines() if results else ():
                costs = {r.workload.id: r.time_us / r.own_us[baseline] for r in results}
                worst = max(costs, key=costs.__getitem__)
                yield (
                    title,
                    baseline,
                    ratio(geometric_mean(costs.values())),
                    ratio(costs[worst]),
                    f"`{worst}`",
                )

    def runs(self) -> list[str]:
        results, lines = self._gpu + self._cpu + self._cpu_avx2, []
        for run in runs_of(results):
            timed = [result for result in results if result.run == run]
            beside = f", beside {', '.join(run.peers)}" if run.peers else ""
            what = f"lanesort {run.lanesort} on {len(timed)} workloads{beside}"
            if refreshed := sum(result.peers_run is not None for result in timed):
                what += f". On {refreshed} it ran alone, and the peers' times are an earlier run's"
            if not timed:
                what = f"the peers alone: {', '.join(run.peers)}"
            lines.append(f"- {run.date}, {run.machine}: {what}. {run.note}".rstrip())
        failed: dict[str, list[str]] = {}
        for result in results:
            for name in result.failures:
                failed.setdefault(name, []).append(result.workload.id)
        lines += [
            f"- {name} failed on {len(ids)} of the workloads, such as `{ids[0]}`. "
            f"Only a listed figure ({LISTED}) stands for it there."
            for name, ids in failed.items()
        ]
        return _under("## The runs behind these figures", ["\n".join(lines)] if lines else [])
