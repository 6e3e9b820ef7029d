"""What a run measured, and its form as JSON."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from workload import Workload


@dataclass(frozen=True)
class Result:
    workload: Workload
    machine: str  # the processor, and the peers' versions
    time_us: float
    peers_us: dict[str, float]
    wrong: list[str]  # the contenders whose output was not the answer


def save(results: list[Result], path: Path) -> None:
    path.write_text(json.dumps([asdict(result) for result in results], indent=1) + "\n")


def _load(path: Path) -> list[Result]:
    results = []
    for fields in json.loads(path.read_text()):
        workload = fields.pop("workload")
        workload |= {name: tuple(workload.get(name, ())) for name in ("shape", "second")}
        results.append(Result(Workload(**workload), **fields))
    return results


def load_latest(paths: Iterable[Path]) -> list[Result]:
    """Results that are fit to publish. Where files share a workload, the last one counts."""
    results = {result.workload.id: result for path in paths for result in _load(path)}
    if wrong := [name for name, result in results.items() if result.wrong]:
        raise ValueError(f"these workloads gave wrong output: {', '.join(wrong)}")
    return list(results.values())
