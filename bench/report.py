"""What the terminal shows of a run. Unlike the published pages, it sets times beside their targets.

A ratio to a peer is its time over ours, so more is better. A ratio to a target is ours over it.
"""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from results import NOISE, OURS, Result
from workload import Workload

_COLUMNS = "{:34}{:>10}{:>8}{:>9}{:>4}{:>9}{:>8}  {}"
HEADINGS = _COLUMNS.format(
    "workload", "us", "target", "x target", "met", "released", "x peer", "best peer; others"
)


def _us(time: float | None) -> str:
    return "" if time is None else f"{time:.{1 if time < 100 else 0}f}"


def _target_us(workload: Workload, result: Result) -> float | None:
    if workload.target_ratio and (
        baseline_us := result.own_us.get(next(iter(workload.baselines())))
    ):
        return workload.target_ratio * baseline_us
    return workload.target_us


def line(workload: Workload, result: Result) -> str:
    failures = [f"{name} FAILED: {why}" for name, why in result.failures.items()]
    if OURS not in result.own_us:
        return f"{workload.id:34}  {'; '.join(failures)}"
    ours, target, peer = result.time_us, _target_us(workload, result), result.best_peer()
    over = (
        (f"{ours / target:.2f}", "yes" if ours <= NOISE * target else "no") if target else ("", "")
    )
    notes = [f"{peer.name}{' (listed)' * peer.listed} {_us(peer.time_us)}"] if peer else []
    notes += [f"{name} {_us(us)}" for name, us in result.own_us.items() if name != OURS]
    speedup = f"{peer.time_us / ours:.2f}" if peer else ""
    figures = _us(ours), _us(target), *over, _us(workload.released_us), speedup
    return _COLUMNS.format(workload.id, *figures, "; ".join(notes + failures)).rstrip()


def summary(group: Sequence[tuple[Workload, Result]]) -> Iterator[str]:
    timed = [(workload, result) for workload, result in group if OURS in result.own_us]
    speedups = {w.id: peer.time_us / r.time_us for w, r in timed if (peer := r.best_peer())}
    if speedups:
        least = min(speedups, key=speedups.__getitem__)
        mean = f"{geometric_mean(speedups.values()):.2f} x the best peer in the geometric mean"
        yield f"{mean}; least {speedups[least]:.2f} x, on {least}."
    if overs := [r.time_us / target for w, r in timed if (target := _target_us(w, r))]:
        mean = f"{geometric_mean(overs):.2f} x the target's time in the geometric mean"
        yield f"{sum(over <= NOISE for over in overs)} of {len(overs)} targets met; {mean}."
