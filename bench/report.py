"""Turns one group's results into a table's cells and a summary, for the terminal and the docs.

A ratio to a peer is its time over ours, so more is better. A ratio to the floor is our time over
the floor's, so 1 is best; so is a ratio to a baseline, which is lanesort on another input. Listed
peers were measured beforehand on an H100, and all others in the same run.
"""

from collections.abc import Iterable, Iterator, Sequence
from statistics import geometric_mean

from results import Result
from workload import Workload

TEXT_COLUMNS = {
    "workload": 30,
    "shape": 17,
    "queries": 12,
    "type": 4,
    "output": 8,
    "data": 10,
    "best peer": 23,
    "listed peer": 23,
}
_TARGET_SLACK = 1.03  # times vary by so much from one process to the next
ABRIDGED = {
    "topk-sweep": 15,
    "flat-sweep": 15,
}  # groups that show only so many of their worst results


def _us(time: float | None) -> str:
    return "" if time is None else f"{time:.{1 if time < 100 else 0}f}"


def _met(value: float, target: float) -> str:
    return "yes" if value <= target else "no"


def pytorch_us(result: Result) -> float | None:
    """Its first contender, which is the call that a user of PyTorch would make."""
    return next((us for name, us in result.peers_us.items() if name.startswith("PyTorch")), None)


def _has_other_peers(result: Result) -> bool:
    """Whether there is more to compare with than one call of PyTorch's."""
    return len(result.peers_us) > (pytorch_us(result) is not None)


def _best_peer_us(result: Result) -> float:
    return min(result.peers_us.values())


def _gpu_cells(result: Result) -> dict[str, str]:
    workload, ours, peers = result.workload, result.time_us, result.peers_us
    row: dict[str, str] = {}
    if workload.target_us:
        row |= {
            "target": _us(workload.target_us),
            "x target": f"{ours / workload.target_us:.2f}",
            "met": _met(ours, _TARGET_SLACK * workload.target_us),
            "released": _us(workload.released_us),
        }
    if workload.floor_us:
        row["x floor"] = f"{ours / workload.floor_us:.2f}"
    if pytorch := pytorch_us(result):
        row["x PyTorch"] = f"{pytorch / ours:.2f}"
    if _has_other_peers(result):
        best = min(peers, key=peers.__getitem__)
        row |= {
            "x peer": f"{peers[best] / ours:.2f}",
            "peer us": _us(peers[best]),
            "best peer": best,
        }
    elif workload.listed_peer_us:
        row |= {
            "x listed": f"{workload.listed_peer_us / ours:.2f}",
            "listed us": _us(workload.listed_peer_us),
            "listed peer": workload.listed_peer,
        }
    return row


def _shape(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))


def _description(workload: Workload) -> dict[str, str]:
    row = {"workload": workload.id, "shape": _shape(workload.shape)}
    if workload.op == "merge":
        row["shape"] += f"+{workload.second[-1]}"
    if workload.op == "search":
        row["queries"] = _shape(workload.second)
    if workload.segments:
        row["mean length"] = workload.segments
    row["type"] = workload.dtype
    row |= {"k": workload.k} if workload.k else {"output": workload.output}
    if workload.window is None:
        return row | {"data": workload.data}
    return row | {"lengths": str(workload.window)}


def _baseline_ratio(result: Result) -> float:
    return result.time_us / next(iter(result.peers_us.values()))


def cells(result: Result) -> dict[str, str]:
    """A row, by heading."""
    workload, ours, others = result.workload, result.time_us, result.peers_us.items()
    row = _description(workload)
    if workload.on_cpu:
        row["ns a key"] = f"{1e3 * ours / workload.count:.2f}"
    else:
        row["us"] = _us(ours)
    if workload.baselines():
        row |= {f"time / {name}": f"{ours / us:.2f}" for name, us in others}
        if target := workload.target_ratio:
            row |= {"target": f"{target:.2f}", "met": _met(_baseline_ratio(result), target)}
        return row
    if workload.on_cpu:
        return row | {f"x {name}": f"{us / ours:.2f}" for name, us in others}
    return row | _gpu_cells(result)


def shown(results: Sequence[Result]) -> Sequence[Result]:
    """The results of a group that its table holds."""
    most = ABRIDGED.get(results[0].workload.group)
    if most is None or not all(result.peers_us for result in results):
        return results
    return sorted(results, key=lambda result: _best_peer_us(result) / result.time_us)[:most]


def line(row: dict[str, str], texts: Iterable[str]) -> str:
    """`texts`, which are a row's headings or cells, aligned for the terminal."""
    return " ".join(
        text.ljust(TEXT_COLUMNS[heading])
        if heading in TEXT_COLUMNS
        else text.rjust(max(8 if heading == "k" else 7, len(heading)))
        for heading, text in zip(row, texts, strict=True)
    ).rstrip()


def _speedups(results: Sequence[Result]) -> dict[str, dict[str, float]]:
    """For each rival, how many times as fast we are on each workload."""
    speedups: dict[str, dict[str, float]] = {}
    for result in results:
        rivals = dict(result.peers_us)
        if rivals and not result.workload.on_cpu:
            rivals = {"the best peer": _best_peer_us(result)} if _has_other_peers(result) else {}
            if pytorch := pytorch_us(result):
                rivals["PyTorch"] = pytorch
        if result.workload.listed_peer_us:
            rivals["the best peer listed in workloads.csv"] = result.workload.listed_peer_us
        for name, time in rivals.items():
            speedups.setdefault(name, {})[result.workload.id] = time / result.time_us
    return speedups


def _against_baselines(results: Sequence[Result]) -> Iterator[str]:
    subject = "One thread takes" if results[0].workload.group == "cpu-threads" else "These take"
    for name in results[0].peers_us:
        ratios = {r.workload.id: r.time_us / r.peers_us[name] for r in results}
        least, most = min(ratios, key=ratios.__getitem__), max(ratios, key=ratios.__getitem__)
        yield (
            f"{subject} {geometric_mean(ratios.values()):.2f} x the time on {name} "
            "in the geometric mean; "
            f"from {ratios[least]:.2f} x, on {least}, to {ratios[most]:.2f} x, on {most}."
        )
    if met := [_baseline_ratio(r) <= aim for r in results if (aim := r.workload.target_ratio)]:
        yield f"{sum(met)} of {len(met)} targets met."


def summary(results: Sequence[Result]) -> list[str]:
    """Sentences about one group."""
    if results[0].workload.baselines():
        return list(_against_baselines(results))
    sentences = []
    for name, ratios in _speedups(results).items():
        least = min(ratios, key=ratios.__getitem__)
        sentences.append(
            f"{geometric_mean(ratios.values()):.2f} x {name} in the geometric mean; "
            f"least {ratios[least]:.2f} x, on {least}."
        )
    if len(worst := shown(results)) < len(results):
        slower = sum(result.time_us > _best_peer_us(result) for result in results)
        sentences.append(
            f"{slower} of {len(results)} points are slower than a peer; "
            f"the table has the worst {len(worst)}."
        )
    if floors := [r.time_us / r.workload.floor_us for r in results if r.workload.floor_us]:
        sentences.append(f"{geometric_mean(floors):.2f} x the floor's time in the geometric mean.")
    if targets := [r.time_us / r.workload.target_us for r in results if r.workload.target_us]:
        sentences.append(
            f"{sum(ratio <= _TARGET_SLACK for ratio in targets)} of {len(targets)} targets met; "
            f"{geometric_mean(targets):.2f} x the target's time in the geometric mean."
        )
    return sentences
