"""Run a file in another process, and survive whatever it does to that process."""

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from jitlings.course import Exercise, current
from jitlings.course.checking_files import files_for_checking, lay_out
from jitlings.errors import JitlingsError
from jitlings.frameworks.environment import keras_backend
from jitlings.frameworks.grading_settings import grading_environment
from jitlings.grading import limits
from jitlings.grading.limits import DEFAULT_TIMEOUT, Meter, end_process
from jitlings.grading.reading import Work
from jitlings.grading.result import Result, Status
from jitlings.grading.run_all import Checkpoint

MOST_RESTARTS = 20
_START_SECONDS = 300  # The first import of TensorFlow on a slow disk.
_INHERITED = (
    *("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE"),
    # Without these, Python on Windows finds no home, no temporary folder and no random numbers.
    *("SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP", "PATHEXT", "COMSPEC"),
)
_COSTS_ONE_STATEMENT = ("timeout", "crashed")
Reply = dict[str, Any]


@dataclass(frozen=True)
class FailedStatement:
    """A statement that did not run to its end, and the `names` that went undefined with it."""

    step: int
    status: Status
    story: str
    names: frozenset[str]

    @property
    def is_left_out(self) -> bool:
        """Whether the rest of its cell ran without it."""
        return self.status in _COSTS_ONE_STATEMENT


@dataclass
class Run:
    """What happened in a file. `gave_up` says why, if its end was never reached."""

    verdicts: dict[Checkpoint, Result] = field(default_factory=dict)
    faults: dict[int, FailedStatement] = field(default_factory=dict)
    seconds: float = 0
    gave_up: str = ""
    on_result: Callable[[Result], None] = lambda result: None


@dataclass(frozen=True)
class _Worker:
    """The process that starts each file's process. `relay` puts its replies in `lines`."""

    process: subprocess.Popen[str]
    lines: queue.Queue[str]
    relay: threading.Thread

    def stop(self) -> None:
        if self.process.poll() is None:
            end_process(self.process.pid)
        self.process.wait()
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()


def file_limit(timeout: float, exercises: int) -> float:
    """Enough for each exercise to run out of time twice, and five statements besides."""
    return timeout * (2 * exercises + 5)


class Sandbox:
    """Used by one thread. Each file runs in a confined process of its own.

    A worker imports the frameworks once for all its files, and Keras keeps the backend of its
    first import. So each backend has a worker, which starts when it is first needed.
    """

    def __init__(
        self,
        timeout: float = DEFAULT_TIMEOUT,
        fork: bool | None = None,
        *,
        explains: bool = True,
        private: Sequence[Path] = (),
        warms_up: bool = False,
    ) -> None:
        """Unless it `explains`, a verdict stops at the first failed check, and has no feedback.

        Answers cannot read the home folder, nor anything `private`. If it `warms_up`, it first runs
        each exercise's solution, whose compiled operations then serve every answer.
        """
        # The system libraries of macOS are not safe in a fork, and Windows has none.
        fork = sys.platform == "linux" if fork is None else fork
        self.timeout, self._explains = timeout, explains
        self.runs_hidden_checks = True
        self._private, self._warms_up = private, warms_up
        self._known: set[Exercise] = set()
        self._how = "fork" if fork else "spawn"
        self._workers: dict[str, _Worker] = {}
        self._backend = keras_backend(())
        self._root = Path(tempfile.gettempdir(), f"jitlings-{uuid.uuid4().hex[:16]}")
        self._token = ""
        self._closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Any thread may call this. The one that is judging then gets an error, not a verdict."""
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.stop()
            shutil.rmtree(self._root, ignore_errors=True)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder for the block. Should this process be killed, the worker removes it."""
        with self._lock:
            self._require_open()
            if self._backend not in self._workers or self._worker.process.poll() is not None:
                self._start()
            self._root.mkdir(mode=0o700, exist_ok=True)
            folder = tempfile.TemporaryDirectory(dir=self._root, ignore_cleanup_errors=True)
        with folder as name:
            yield Path(name)
        self._require_open()

    def run(
        self,
        work: Work,
        exercises: Sequence[Exercise],
        imports_from: Path | None,
        on_result: Callable[[Result], None] = lambda result: None,
    ) -> Run:
        """After a hang or a crash, the file starts again in a new process, without that step.

        The `exercises` must be able to share a backend of Keras.
        """
        self._backend = keras_backend(_frameworks_of(exercises))
        self._prepare([exercise for exercise in exercises if exercise not in self._known])
        run, limit = Run(on_result=on_result), file_limit(self.timeout, len(exercises))
        for _ in range(MOST_RESTARTS + 1):
            with self.scratch() as folder:
                self._submit(work, exercises, run, folder, imports_from)
                if self._follow(work, run, limit):
                    return run
            if run.seconds > limit:
                run.gave_up = f"The file was stopped at its limit of {limit:g} s in all."
                return run
        run.gave_up = f"The file was stopped after it hung or crashed {MOST_RESTARTS + 1} times."
        return run

    @property
    def _worker(self) -> _Worker:
        return self._workers[self._backend]

    def _prepare(self, new: list[Exercise]) -> None:
        """Of an instructor's course, answers can reach only the checks of what is being graded."""
        self._known.update(new)
        if own := [e for e in new if current().base and e in current().own_exercises]:
            with self.scratch():
                lay_out(files_for_checking(own, hidden=True), self._root / "own")
        if self._warms_up and (solved := [e for e in new if e.solution and "jax" in e.frameworks]):
            work, run = Work(tuple(exercise.solution for exercise in solved)), Run()
            with self.scratch() as folder:
                self._submit(work, solved, run, folder, None, is_solution=True)
                self._follow(work, run, file_limit(self.timeout, len(solved)))

    def _submit(
        self,
        work: Work,
        exercises: Sequence[Exercise],
        run: Run,
        folder: Path,
        beside: Path | None,
        is_solution: bool = False,
    ) -> None:
        self._token = uuid.uuid4().hex
        own_course = [current().root] if current().base else []
        job = {
            "token": self._token,
            "exercises": [exercise.id for exercise in exercises],
            "frameworks": _frameworks_of(exercises),
            "folder": str(folder),
            "imports_from": beside and str(beside.resolve()),
            "cells": work.python,
            "course": str(self._root / "own"),
            "private": [*map(os.path.abspath, [Path.home(), *own_course, *self._private])],
            "is_solution": is_solution,
            "explains": self._explains,
            "runs_hidden_checks": self.runs_hidden_checks,
            "is_script": work.is_script,
            "statements": [[s.cell, s.line, s.source, s.error] for s in work.statements],
            "left_out": [step for step, fault in run.faults.items() if fault.is_left_out],
            "verdicts": [[at, asdict(result)] for at, result in run.verdicts.items()],
        }
        with suppress(OSError, ValueError):  # The worker has ended, as its silence will show.
            print(json.dumps(job), file=self._worker.process.stdin, flush=True)

    def _start(self) -> None:
        if self._backend in self._workers:
            self._worker.stop()
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "jitlings.grading.worker", self._root, self._how],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=inherited | grading_environment(self._backend),
            errors="replace",
            start_new_session=True,
        )
        lines: queue.Queue[str] = queue.Queue()
        relay = threading.Thread(target=_relay, args=(process, lines), daemon=True)
        relay.start()
        self._workers[self._backend] = _Worker(process, lines, relay)

    def _require_open(self) -> None:
        if self._closed:
            raise JitlingsError("Grading was stopped.")

    def _follow(self, work: Work, run: Run, limit: float) -> bool:
        """Note in `run` what one process does. True if it reaches the end of the file."""
        if (pid := self._next(Meter(_START_SECONDS)).get("pid")) is None:
            self._require_open()
            raise JitlingsError("The process that runs answers did not start. Try jitlings doctor.")
        meter, step = Meter(self.timeout, pid), 0
        checking: Checkpoint | None = None
        reply: Reply = {}
        while not {"done", "time", "memory", "exit"} & reply.keys():
            if run.seconds + meter.used > limit:
                break
            match reply := self._next(meter):
                case {"step": step}:
                    meter.start_lap()
                    checking = None
                case {"checking": [statement, call, exercise_id]}:
                    meter.start_lap()
                    checking = statement, call, exercise_id
                case {"result": result} if checking:
                    run.verdicts[checking] = Result.from_dict(result)
                    run.on_result(run.verdicts[checking])
                case {"fault": [at, status, what, lost]}:
                    run.faults[at] = _fault(work, at, status, what, lost)
                case {"done": _}:
                    pass
                case _ if checking:
                    status, what = self._ending(reply)
                    advice = " Does every loop end?" * (status == "timeout")
                    problem = f"The code {what}.{advice}"
                    run.verdicts.setdefault(checking, Result(checking[2], status, problem=problem))
                case _ if work.statements:
                    run.faults[step] = _fault(work, step, *self._ending(reply), [step])
        run.seconds += meter.used
        is_done = "done" in reply
        end_process(pid)
        meter = Meter(30)
        while "exit" not in reply:
            if "time" in (reply := self._next(meter)):
                self._worker.stop()
                break
        return is_done

    def _next(self, meter: Meter) -> Reply:
        """The next reply, or else the limit that was passed."""
        while True:
            try:
                line = self._worker.lines.get(timeout=0.05)
                if line.startswith(self._token):
                    with suppress(ValueError):  # A process may be killed in mid-line.
                        reply = json.loads(line.removeprefix(self._token))
                        meter.passed()  # A stream of replies takes time too.
                        return reply
            except queue.Empty:
                if (status := self._worker.process.poll()) is not None:
                    self._worker.relay.join(1)  # Its last replies may still be on their way.
                    if self._worker.lines.empty():
                        return {"exit": status}
            if limit := meter.passed():
                return {limit: True}

    def _ending(self, reply: Reply) -> tuple[Status, str]:
        if "time" in reply:
            return "timeout", f"was still running after {self.timeout:g} s"
        if "memory" in reply:
            return "crashed", f"used more than {limits.MAX_MEMORY_BYTES / 2**30:g} GB of memory"
        if reply["exit"] < 0:
            return "crashed", f"crashed Python ({signal.strsignal(-reply['exit'])})"
        return "crashed", f"ended the process (exit status {reply['exit']})"


def _frameworks_of(exercises: Sequence[Exercise]) -> list[str]:
    return sorted({name for exercise in exercises for name in exercise.frameworks})


def _fault(work: Work, step: int, status: Status, what: str, lost: list[int]) -> FailedStatement:
    statement = work.statements[step]
    cell = "" if work.is_script else f" of code cell {statement.cell + 1}"
    start = textwrap.shorten(statement.source.partition("\n")[0], 60, placeholder=" ...")
    story = f"Line {statement.line}{cell}, `{start}`, {what.rstrip('.')}."
    story += " It was left out." * (status in _COSTS_ONE_STATEMENT)
    if statement.error:
        story = statement.error + f" (code cell {statement.cell + 1})" * (not work.is_script)
    names = frozenset(name for other in lost for name in work.statements[other].defines)
    return FailedStatement(step, status, story, names)


def _relay(worker: subprocess.Popen[str], lines: queue.Queue[str]) -> None:
    assert worker.stdout
    with worker.stdout:
        while line := worker.stdout.readline(2**24):
            lines.put(line)
