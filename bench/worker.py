"""Measures in a child process, so that a contender that fails costs only its own figure.

A fault on a GPU spoils the process's context for good, and a library may abort or hang. So the
child says which contender it is at. After a failure it is replaced if need be, and does the rest.
"""

import importlib
import multiprocessing
import traceback
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from results import is_ours
from workload import Workload

_MOST_RESTARTS = 2  # for one peer, which is then left out of the rest of the run
_SETUP_PATIENCE_S = 600


@dataclass(frozen=True)
class Settings:
    peers_folder: Path
    with_peers: bool = True
    runs: int | None = None  # None leaves it to the clock
    algorithm: str = "auto"
    patience_s: float = 30  # with a contender on the GPU; one on the CPU gets ten times as long


@dataclass
class Measurement:
    machine: str = ""
    lanesort: str = ""
    versions: set[str] = field(default_factory=set)
    times_us: dict[str, float | None] = field(default_factory=dict)  # None: it does not apply
    failures: dict[str, str] = field(default_factory=dict)
    left_out: str = ""  # why nothing was timed, if that is no fault


class SetupError(Exception):
    """A workload failed outside any contender."""


class Reporter:
    """The child's end of the pipe."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def ran_on(self, machine: str, lanesort: str, versions: set[str]) -> None:
        self._pipe.send(("ran on", machine, lanesort, versions))

    def left_out(self, reason: str) -> None:
        self._pipe.send(("left out", reason))

    def starting(self, name: str) -> None:
        self._pipe.send(("starting", name))

    def timed(self, name: str, time_us: float | None) -> None:
        self._pipe.send(("timed", name, time_us))

    def failed(self, name: str, reason: str) -> None:
        self._pipe.send(("failed", name, reason))


def _summary(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200]


def _serve(module_name: str, settings: Settings, pipe: Connection) -> None:
    module = importlib.import_module(module_name)
    while request := pipe.recv():
        workload, done = request
        try:
            module.measure(workload, settings, done, Reporter(pipe))
        except Exception as error:
            if not isinstance(error, FileNotFoundError):
                traceback.print_exc(limit=-3)
            try:
                module.check_device()
            except RuntimeError:
                pipe.send(("spoilt", _summary(error)))
                return
            pipe.send(("raised", _summary(error)))
        else:
            pipe.send(("finished",))


class Worker:
    """`module` has the `measure` and `check_device` of measure.py. Only the child imports it."""

    def __init__(self, settings: Settings, module: str = "measure") -> None:
        self._settings, self._module = settings, module
        self._child: tuple[BaseProcess, Connection] | None = None
        self._restarts: Counter[str] = Counter()

    def _pipe(self) -> Connection:
        if not self._child:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(self._module, self._settings, theirs))
            process.start()
            theirs.close()
            self._child = process, ours
        return self._child[1]

    def close(self) -> None:
        if self._child:
            self._child[0].kill()
            self._child[0].join()
            self._child = None

    def _receive(self, patience_s: float) -> Any:
        try:
            if self._pipe().poll(patience_s):
                return self._pipe().recv()
        except (EOFError, ConnectionError):
            return "spoilt", "its process died"
        return "spoilt", f"it gave no answer in {patience_s:g} s"

    def _attempt(self, workload: Workload, done: Collection[str], found: Measurement) -> bool:
        """Whether it got to the end."""
        self._pipe().send((workload, done))
        patience_s = self._settings.patience_s * (10 if workload.on_cpu else 1)
        at = None
        while True:
            match self._receive(patience_s if at else _SETUP_PATIENCE_S):
                case "ran on", machine, lanesort, versions:
                    found.machine, found.lanesort = machine, lanesort
                    found.versions |= versions
                case "left out", reason:
                    found.left_out = reason
                case "starting", name:
                    at = name
                case "timed", name, time_us:
                    found.times_us[name] = time_us
                case "failed", name, reason:
                    found.failures[name] = reason
                case ("finished",):
                    return True
                case kind, reason:
                    if kind == "spoilt":
                        self.close()
                    if at is None:
                        raise SetupError(reason)
                    self._restarts[at] += kind == "spoilt"
                    found.times_us.pop(at, None)
                    found.failures[at] = reason
                    return False

    def measure(self, workload: Workload) -> Measurement:
        found = Measurement()
        barred = {
            n
            for n, count in self._restarts.items()
            if count >= _MOST_RESTARTS and not is_ours(n, workload)
        }
        while not self._attempt(workload, {*barred, *found.times_us, *found.failures}, found):
            pass
        return found
