"""The process that starts a process for each file, and clears up after it.

`isolation` sends it jobs as lines of JSON. It imports the frameworks once and then forks, which
takes a tenth of the time of a new interpreter. It must compute nothing itself: a fork of a process
that has started XLA hangs. Where a fork is not safe, it starts a new interpreter for each job.
"""

import gc
import json
import os
import queue
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any, NoReturn, TextIO

import psutil

from jitlings.grading import compiled, runner
from jitlings.grading.limits import end_group, end_process

_PR_SET_CHILD_SUBREAPER = 36
_starting = threading.Lock()


def main(scratch: str, how: str) -> NoReturn:
    source, replies = runner.take_streams()
    runner.prctl(_PR_SET_CHILD_SUBREAPER, 1)  # Adopt what an answer starts and abandons, to end it.
    compiled.read_from(Path(scratch, "compiled"))
    jobs: queue.Queue[str] = queue.Queue()
    listener = threading.Thread(target=_listen, args=(source, jobs, scratch))
    listener.start()
    try:
        while True:
            job = json.loads(jobs.get())
            pid, status = _fork(job, source, replies) if how == "fork" else _spawn(job, replies)
            end_group(pid)
            _end_descendants()
            runner.send(replies, job["token"], exit=status)
    finally:
        listener.join(2)  # If the grader has gone, the listener is clearing up.
        _end_descendants()
        os._exit(1)


def _listen(source: TextIO, jobs: queue.Queue[str], scratch: str) -> NoReturn:
    """The pipe closes however the grader ends, even by a kill. Then nothing may be left behind."""
    for line in source:
        jobs.put(line)
    with _starting:
        _end_descendants()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)


def _fork(job: dict[str, Any], source: TextIO, replies: TextIO) -> tuple[int, int]:
    gc.disable()  # Collecting would take a third of the time of TensorFlow's import.
    runner.preload(*job["frameworks"])
    gc.freeze()  # Or each fork's collector walks all that was imported, and so copies its pages.
    gc.enable()
    with _starting:
        if (pid := os.fork()) == 0:
            os.close(source.fileno())
            runner.run(job, replies)
    return pid, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _spawn(job: dict[str, Any], replies: TextIO) -> tuple[int, int]:
    command = [sys.executable, "-P", "-m", runner.__name__]
    with _starting:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=replies)
    process.communicate(json.dumps(job).encode())
    return process.pid, process.returncode


def _end_descendants() -> None:
    while strays := psutil.Process().children():
        for stray in strays:
            end_process(stray.pid)
        psutil.wait_procs(strays, timeout=1)


if __name__ == "__main__":
    main(*sys.argv[1:])
