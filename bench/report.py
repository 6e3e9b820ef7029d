"""Turns one group's results into a table's cells and a summary, for the terminal and the docs.

A ratio to a peer is its time over ours, so more is better. A ratio to the floor is our time over
the floor's, so 1 is best.
"""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean

from results import Result

TEXT_COLUMNS = {"workload": 30, "shape": 13, "type": 4, "output": 8, "data": 10, "best peer": 23}


def _us(time: float | None) -> str:
    return "" if time is None else f"{time:.{1 if time < 100 else 0}f}"


def _gpu_cells(result: Result) -> dict[str, str]:
    workload, ours, peers = result.workload, result.time_us, result.peers_us
    row = {"us": _us(ours)}
    if workload.target_us:
        row |= {
            "target": _us(workload.target_us),
            "met": "yes" if ours <= workload.target_us else "no",
        }
    if workload.floor_us:
        row["x floor"] = f"{ours / workload.floor_us:.2f}"
    if peers:
        best = min(peers, key=peers.__getitem__)
        row |= {
            "x PyTorch": f"{peers['PyTorch'] / ours:.2f}",
            "x peer": f"{peers[best] / ours:.2f}",
            "peer us": _us(peers[best]),
            "best peer": best,
        }
    return row


def cells(result: Result) -> dict[str, str]:
    """A row, by heading. The results of a group all have the same headings."""
    workload = result.workload
    row = {
        "workload": workload.id,
        "shape": "x".join(map(str, workload.shape)),
        "type": workload.dtype,
        "output": workload.output,
        "data": workload.data,
    }
    if not workload.on_cpu:
        return row | _gpu_cells(result)
    row["ns a key"] = f"{1e3 * result.time_us / workload.count:.2f}"
    return row | {f"x {name}": f"{us / result.time_us:.2f}" for name, us in result.peers_us.items()}


def line(row: dict[str, str], texts: Iterable[str]) -> str:
    """`texts`, which are a row's headings or cells, aligned for the terminal."""
    return " ".join(
        text.ljust(TEXT_COLUMNS[heading])
        if heading in TEXT_COLUMNS
        else text.rjust(max(7, len(heading)))
        for heading, text in zip(row, texts, strict=True)
    ).rstrip()


def _speedups(results: Sequence[Result]) -> dict[str, dict[str, float]]:
    """For each rival, how many times as fast we are on each workload."""
    speedups: dict[str, dict[str, float]] = {}
    for result in results:
        rivals = dict(result.peers_us)
        if rivals and not result.workload.on_cpu:
            rivals = {"the best peer": min(rivals.values()), "PyTorch": rivals["PyTorch"]}
        if result.workload.listed_peer_us:
            rivals["the best peer listed in workloads.csv"] = result.workload.listed_peer_us
        for name, time in rivals.items():
            speedups.setdefault(name, {})[result.workload.id] = time / result.time_us
    return speedups


def summary(results: Sequence[Result]) -> list[str]:
    """Sentences about one group."""
    sentences = []
    for name, ratios in _speedups(results).items():
        least = min(ratios, key=ratios.__getitem__)
        sentences.append(
            f"{geometric_mean(ratios.values()):.2f} x {name} in the geometric mean; "
            f"least {ratios[least]:.2f} x, on {least}."
        )
    if floors := [r.time_us / r.workload.floor_us for r in results if r.workload.floor_us]:
        sentences.append(f"{geometric_mean(floors):.2f} x the floor's time in the geometric mean.")
    if targets := [r.time_us / r.workload.target_us for r in results if r.workload.target_us]:
        sentences.append(
            f"{sum(ratio <= 1 for ratio in targets)} of {len(targets)} targets met; "
            f"{geometric_mean(targets):.2f} x the target's time in the geometric mean."
        )
    return sentences
