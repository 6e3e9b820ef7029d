"""What a run measured, and its form as JSON."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from workloads import Workload


@dataclass(frozen=True)
class Result:
    workload: Workload
    machine: str  # the processor, and the peers' versions
    time_us: float
    peers_us: dict[str, float]
    wrong: list[str]  # the contenders whose output was not the answer


def save(results: list[Result], path: Path) -> None:
    path.write_text(json.dumps([asdict(result) for result in results], indent=1) + "\n")


def load(path: Path) -> list[Result]:
    results = []
    for fields in json.loads(path.read_text()):
        workload = fields.pop("workload")
        workload["shape"] = tuple(workload["shape"])
        results.append(Result(Workload(**workload), **fields))
    return results
