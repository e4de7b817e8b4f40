"""Judge answers in another process, and survive whatever they do to it."""

import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import psutil

from jitlings.errors import JitlingsError
from jitlings.exercises import find
from jitlings.grading.answers import Answer
from jitlings.grading.result import Result, Status

DEFAULT_TIMEOUT = 20.0
MAX_MEMORY_BYTES = 2 * 2**30
_START_SECONDS = 300  # The first import of TensorFlow on a slow disk.
_INHERITED = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_CORETYPE")


class Sandbox:
    """One worker, used by one thread. It contains accidents, and is no defence against attacks."""

    def __init__(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.timeout = timeout
        self._worker: subprocess.Popen[str] | None = None
        self._replies: queue.Queue[dict[str, Any]] = queue.Queue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if worker := self._worker:
            _kill(worker.pid)
            with suppress(OSError):
                assert worker.stdin
                worker.stdin.close()
            worker.wait()

    def judge(
        self, cells: Sequence[str], answers: dict[str, Answer], imports_from: Path | None = None
    ) -> dict[str, Result]:
        """The result for each exercise id. After a fault, the others go on in a new process."""
        results: dict[str, Result] = {}
        waiting = dict(answers)
        while waiting:
            with tempfile.TemporaryDirectory(prefix="jitlings-", ignore_cleanup_errors=True) as tmp:
                self._submit(cells, waiting, tmp, imports_from)
                for result, step in self._follow(list(waiting)):
                    answer = waiting.pop(result.exercise)
                    if step in answer.extras:  # The fault is in a cell that only tries it out.
                        waiting[result.exercise] = answer.without(step)
                    else:
                        results[result.exercise] = result
        return results

    def _submit(
        self, cells: Sequence[str], answers: dict[str, Answer], folder: str, imports: Path | None
    ) -> None:
        if self._worker is None or self._worker.poll() is not None:
            self._start()
        job = {
            "frameworks": sorted({name for id_ in answers for name in find(id_).frameworks}),
            "folder": folder,
            "imports_from": imports and str(imports.resolve()),
            "cells": cells,
            "answers": {
                id_: [[asdict(step) for step in answer.steps], answer.extras]
                for id_, answer in answers.items()
            },
        }
        assert self._worker and self._worker.stdin
        print(json.dumps(job, default=list), file=self._worker.stdin, flush=True)

    def _start(self) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"JAX_PLATFORMS": "cpu", "CUDA_VISIBLE_DEVICES": "-1", "MPLBACKEND": "agg"}
        self._worker = worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "jitlings.grading.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            text=True,
            start_new_session=True,
        )
        self._replies = replies = queue.Queue()

        def listen() -> None:
            assert worker.stdout
            with worker.stdout:
                for line in worker.stdout:
                    with suppress(ValueError):  # A process may be killed in mid-line.
                        replies.put(json.loads(line))
            replies.put({"exit": worker.wait()})

        threading.Thread(target=listen, daemon=True).start()

    def _follow(self, ids: list[str]) -> Iterator[tuple[Result, int | None]]:
        """Results in order, up to the first fault, each with the step that was running."""
        pid = (self._next(time.monotonic() + _START_SECONDS) or {}).get("pid")
        if pid is None:
            raise JitlingsError("The process that runs answers did not start. Try jitlings doctor.")
        reply: dict[str, Any] = {}
        for exercise_id in ids:
            deadline, step = time.monotonic() + self.timeout, None
            while "step" in (reply := self._next(deadline, pid)):
                step = reply["step"]
            result = self._result(exercise_id, reply)
            yield result, step
            if result.status in ("crashed", "timeout"):
                break
        if "exit" not in reply:
            _kill(pid)
            deadline = time.monotonic() + 10
            while (reply := self._next(deadline)) and "exit" not in reply:
                pass
            if not reply:
                self.close()

    def _next(self, deadline: float, watched: int | None = None) -> dict[str, Any]:
        """The next reply, or an empty one at the deadline."""
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                return self._replies.get(timeout=0.05)
            with suppress(psutil.Error):
                if watched and psutil.Process(watched).memory_info().rss > MAX_MEMORY_BYTES:
                    return {"memory": True}
        return {}

    def _result(self, exercise_id: str, reply: dict[str, Any]) -> Result:
        if "result" in reply:
            return Result.from_dict(reply["result"])
        status: Status = "crashed" if reply else "timeout"
        if "memory" in reply:
            problem = f"The code used more than {MAX_MEMORY_BYTES >> 30} GB of memory."
        elif "exit" not in reply:
            problem = f"The code was still running after {self.timeout:g} s. Does every loop end?"
        elif reply["exit"] < 0:
            problem = f"The code crashed Python ({signal.strsignal(-reply['exit'])})."
        else:
            problem = f"The code ended the process (exit status {reply['exit']})."
        return Result(exercise_id, status, problem=problem)


def _kill(pid: int) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.Error):
                process.kill()
