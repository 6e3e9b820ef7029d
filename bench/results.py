"""What runs measured, and its form as JSON: the runs, and then a line for each workload."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from workload import Workload

OURS, UNSORTED, OVERRIDE = "lanesort", "sorted=False", "override"
NOISE = 1.03  # times vary by so much from one process to the next


def is_ours(name: str, workload: Workload) -> bool:
    return name in (OURS, UNSORTED, OVERRIDE) or name in workload.baselines()


@dataclass
class Run:
    date: str
    machine: str
    lanesort: str  # its version and revision
    peers: list[str]  # their versions
    note: str = ""


@dataclass(frozen=True)
class Rival:
    name: str
    time_us: float
    listed: bool  # in workloads.csv, and not timed in the run


@dataclass(frozen=True)
class Result:
    workload: Workload
    run: Run
    own_us: dict[str, float]  # lanesort, and the other ways that it was timed
    peers_us: dict[str, float] = field(default_factory=dict)
    listed_us: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # why a contender has no time
    peers_run: Run | None = None  # the earlier run that timed the peers, if `run` did not

    @property
    def time_us(self) -> float:
        return self.own_us[OURS]

    @property
    def own_failures(self) -> dict[str, str]:
        return {name: why for name, why in self.failures.items() if is_ours(name, self.workload)}

    def best_peer(self) -> Rival | None:
        """A listed figure counts unless a peer that was timed comes within the noise of it."""
        rivals = [Rival(name, us, False) for name, us in self.peers_us.items()]
        rivals += [Rival(name, us, True) for name, us in self.listed_us.items()]
        return min(
            rivals, key=lambda each: each.time_us * (NOISE if each.listed else 1), default=None
        )

    def pytorch_us(self) -> float | None:
        """Its best time where it does the same job, which for a sort is one with indices."""
        if self.workload.op in ("sort", "merge") and self.workload.output in ("keys", "keys+u32"):
            return None
        times = (self.listed_us | self.peers_us).items()
        return min((us for name, us in times if name in ("PyTorch", "PyTorch sort")), default=None)

    def with_peers_of(self, earlier: "Result") -> "Result":
        """Nothing is taken over from another machine or another definition of the workload."""
        same = earlier.workload == self.workload and earlier.run.machine == self.run.machine
        if not same or not earlier.peers_us:
            return self
        theirs = {n: why for n, why in earlier.failures.items() if n not in earlier.own_failures}
        return replace(
            self,
            peers_us=earlier.peers_us,
            failures=self.failures | theirs,
            peers_run=earlier.peers_run or earlier.run,
        )


def runs_of(results: Iterable[Result]) -> list[Run]:
    runs: list[Run] = []
    for result in results:
        runs += [run for run in (result.peers_run, result.run) if run and run not in runs]
    return runs


def _line(result: Result, runs: list[Run]) -> str:
    """Fields that have their default are left out."""
    workload = {
        f.name: getattr(result.workload, f.name)
        for f in fields(Workload)
        if getattr(result.workload, f.name) != f.default
    }
    line = {name: value for name, value in vars(result).items() if value or name == "own_us"}
    line |= {name: runs.index(line[name]) for name in ("run", "peers_run") if name in line}
    return json.dumps(line | {"workload": workload})


def save(results: Iterable[Result], path: Path) -> None:
    """The file is whole at every moment."""
    results = list(results)
    runs = runs_of(results)
    head = ",\n".join(json.dumps(vars(run)) for run in runs)
    body = ",\n".join(_line(result, runs) for result in results)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(f'{{"runs": [\n{head}\n], "results": [\n{body}\n]}}\n')
    draft.replace(path)


def _result(line: dict[str, Any], runs: list[Run]) -> Result:
    workload: dict[str, Any] = {
        name: tuple(x) if isinstance(x, list) else x for name, x in line["workload"].items()
    }
    line |= {name: runs[line[name]] for name in ("run", "peers_run") if name in line}
    line["workload"] = Workload(**workload)
    return Result(**line)


def load(path: Path) -> dict[str, Result]:
    """By id. A file that is not there holds nothing."""
    if not path.exists():
        return {}
    try:
        saved = json.loads(path.read_text())
        runs = [Run(**run) for run in saved["runs"]]
        results = [_result(line, runs) for line in saved["results"]]
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(f"{path} is not a file of results: {error}") from error
    return {result.workload.id: result for result in results}
