"""The process in which answers run. `isolation` starts it, and they talk in lines of JSON.

It imports the frameworks once and forks for each file, which takes a tenth of the time of a new
interpreter. It must compute nothing itself: a fork of a process that has started XLA hangs.
Where there is no fork it runs one file and exits.
"""

import builtins
import ctypes
import importlib
import json
import os
import select
import sys
from contextlib import suppress
from dataclasses import asdict
from typing import Any, NoReturn, TextIO

import psutil

import jitlings
from jitlings.errors import JitlingsError
from jitlings.exercises import find
from jitlings.grading.answers import Answer
from jitlings.grading.feedback import summary
from jitlings.grading.loading import Inert, load_and_judge
from jitlings.grading.result import Result
from jitlings.grading.statements import Statement

MAX_WRITTEN_BYTES = 256 * 2**20
_PR_SET_CHILD_SUBREAPER = 36


class AsksForInput(BaseException):
    """Not an Exception, so that a loop that asks again after every error still ends."""


def main() -> None:
    jobs, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    if sys.platform == "linux":  # Adopt whatever an answer starts and abandons, to end it.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    vars(jitlings).update(dict.fromkeys(["check", "hint", "progress", "diagnose"], Inert()))
    for line in jobs:
        job = json.loads(line)
        for framework in job["frameworks"]:
            with suppress(ImportError):  # The check that needs it will say so.
                importlib.import_module(framework)
        if not hasattr(os, "fork") or (pid := os.fork()) == 0:
            jobs.close()
            _run(job, replies)
        _send(replies, exit=_wait(pid, jobs))


def _wait(pid: int, jobs: TextIO) -> int:
    """Wait for the fork, or for the end of whoever asked, and leave no process behind."""
    status = 0
    while not select.select([jobs], [], [], 0.01)[0]:
        done, status = os.waitpid(pid, os.WNOHANG)
        if done:
            break
    while strays := psutil.Process().children(recursive=True):
        for stray in strays:
            with suppress(psutil.Error):
                stray.kill()
        psutil.wait_procs(strays, timeout=1)
    return os.waitstatus_to_exitcode(status)


def _run(job: dict[str, Any], replies: TextIO) -> NoReturn:
    try:
        _confine(job["folder"], job["imports_from"])
        _send(replies, pid=os.getpid())
        for exercise_id, (steps, extras) in job["answers"].items():
            answer = Answer(tuple(map(_statement, steps)), frozenset(extras))
            result = _judge(exercise_id, job["cells"], answer, replies)
            _send(replies, result=asdict(result))
            if result.status == "crashed":
                break  # The rest get a clean process.
    finally:
        os._exit(0)


def _statement(fields: dict[str, Any]) -> Statement:
    return Statement(**fields | {name: frozenset(fields[name]) for name in ("defines", "uses")})


def _judge(exercise_id: str, cells: list[str], answer: Answer, replies: TextIO) -> Result:
    try:
        return load_and_judge(find(exercise_id), cells, answer, lambda i: _send(replies, step=i))
    except AsksForInput:
        problem = "The code calls input(), and nobody is there to answer. Take the call out."
    except SystemExit:
        problem = "The code calls exit(), which ends the check. Take the call out."
    except MemoryError:
        problem = "The code ran out of memory."
    except JitlingsError as error:
        problem = str(error)
    except BaseException as error:
        problem = f"The code stopped the check with {summary(error)}"
    return Result(exercise_id, "crashed", problem=problem)


def _confine(folder: str, imports_from: str | None) -> None:
    def refuse_input(prompt: object = "") -> NoReturn:
        raise AsksForInput

    builtins.input = refuse_input
    os.chdir(folder)
    os.environ.update(dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"], folder))
    sys.dont_write_bytecode = True
    if imports_from:
        sys.path.append(imports_from)
    if sys.platform != "win32":
        import resource

        os.setsid()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_WRITTEN_BYTES, MAX_WRITTEN_BYTES))


def _send(replies: TextIO, **message: Any) -> None:
    print(json.dumps(message), file=replies, flush=True)


if __name__ == "__main__":
    main()
