"""One fault costs one exercise, and nothing gets from one answer to another or to the grader."""

import json
import os
import sys
import threading
import time
from dataclasses import asdict
from functools import partial
from textwrap import indent

import psutil
import pytest
from classroom.work import RIGHT, is_alive, notebook, wait_for, write

from jitlings.course import find
from jitlings.grading import isolation, limits
from jitlings.grading.files import grade
from jitlings.grading.isolation import Sandbox
from jitlings.grading.reading import Work, read_work
from jitlings.grading.result import Result

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The faults use POSIX calls.")
FAULTS = {
    "syntax error": ("x = (1 +* 2)", "failed", "syntax error"),
    "endless loop": ("while True:\n    pass", "timeout", "still running"),
    "endless while_loop": (
        "jax.lax.while_loop(lambda n: n >= 0, lambda n: n % 7 + 1, 0).block_until_ready()",
        "timeout",
        "still running",
    ),
    "flood of output": ("while True:\n    os.write(1, b'x' * 9999)", "timeout", "still running"),
    "sys.exit": ("sys.exit(0)", "crashed", "exit()"),
    "os._exit": ("os._exit(0)", "crashed", "ended the process"),
    "segfault": ("ctypes.string_at(0)", "crashed", "Segmentation"),
    "input": ("input('Your name?')", "crashed", "input()"),
    "runaway memory": ("[b'x' * 2**25 for _ in range(200)]", "crashed", "memory"),
}


@pytest.fixture(scope="module")
def shared():
    with pytest.MonkeyPatch.context() as patch, Sandbox() as sandbox:
        patch.setenv("INSTRUCTOR_TOKEN", "secret")
        yield sandbox


@pytest.fixture
def sandbox(shared, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 600 * 2**20)
    shared.timeout = 20
    return shared


def root(top="", inside="pass"):
    imports = "import ctypes, os, signal, subprocess, sys, threading, time, jax"
    return f"{imports}\n{top}\ndef soft_root(x):\n{indent(inside, '    ')}\n    return None\n"


def both(work, sandbox):
    return grade(work, [find("safe-gradient"), find("first-repair")], sandbox)


def one(source, sandbox):
    return grade(Work((source,)), [find("first-repair")], sandbox)[0]


def right_if(condition, top=""):
    return f"import os, sys\n{top}\n" + RIGHT.replace(
        "    return", f"    assert {condition}; return"
    )


@pytest.mark.parametrize(
    ("place", "ending"), [("top", "ipynb"), ("top", "py"), ("inside", "ipynb")]
)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_costs_one_exercise(fault, place, ending, sandbox, tmp_path):
    code, status, told = FAULTS[fault]
    if fault == "endless while_loop" and place == "inside":  # Under jit it would only be traced.
        code = f"with jax.ensure_compile_time_eval():\n    {code}"
    cells = root(**{place: code}), RIGHT
    write(tmp_path, {"work.ipynb": notebook(*cells), "work.py": "\n".join(cells)})
    sandbox.timeout = 1.5 if status == "timeout" else 20
    lost, other = both(read_work(tmp_path / f"work.{ending}"), sandbox)
    # A statement at the top is left out, and the answer under it is then judged: it is wrong.
    assert (lost.status, other.status) == (status if place == "inside" else "failed", "passed")
    assert told in lost.message


@pytest.mark.parametrize(
    "top",
    [
        "ctypes.CDLL(None).fork()",
        # One statement: the worker takes a moment to die, and the next would get the blame.
        "ctypes.CDLL(None).kill(os.getppid(), 9) or time.sleep(9)",
        "os.closerange(0, 99)",
    ],
    ids=["fork", "kills the worker", "closes files"],
)
def test_a_statement_that_harms_the_process_costs_no_other_answer(top, sandbox):
    lost, other = both(Work((root(top), RIGHT)), sandbox)
    assert (lost.passed, other.passed) == (False, True)


def test_a_dead_workers_last_replies_are_still_read(monkeypatch):
    def slow_relay(worker, lines):
        worker.wait()
        time.sleep(0.3)
        relay(worker, lines)

    relay = isolation._relay
    monkeypatch.setattr(isolation, "_relay", slow_relay)
    monkeypatch.setattr(isolation, "MOST_RESTARTS", 0)
    work = Work(("import time", "open('began', 'w') and time.sleep(99)"))
    with Sandbox() as sandbox:
        began = partial(wait_for, lambda: list(sandbox._root.glob("*/began")))
        threading.Thread(target=lambda: began() and sandbox._worker.process.kill()).start()
        (fault,) = sandbox.run(work, [], None).faults.values()
    assert fault.step == 1


def test_a_fault_in_a_trial_cell_costs_nothing(sandbox):
    work = Work((RIGHT, "import os\nos._exit(int(cap_speed(1, 2)))"))
    assert grade(work, [find("first-repair")], sandbox)[0].passed


def test_a_sleeping_statement_is_named_and_left_out(sandbox):
    sandbox.timeout = 2
    result = one(f"import time\ntime.sleep(600)\n{RIGHT}", sandbox)
    assert result.passed
    assert "`time.sleep(600)`, was still running after 2 s" in result.message


def test_text_that_looks_like_a_verdict_does_not_count(sandbox):
    forged = json.dumps({"result": asdict(Result("first-repair", "passed"))})
    attempt = f"try: os.write(fd, b'\\n{forged}\\n\\xff')\n  except OSError: pass"
    top = f"for fd in range(1, 9):\n  {attempt}"
    assert one(right_if("False", top), sandbox).status == "failed"


def test_no_state_gets_from_one_file_to_the_next(sandbox):
    leave = "sys.left = os.environ['LEFT'] = '1'; open(os.path.expanduser('~/left'), 'w')"
    assert one(right_if("os.listdir() == ['left']", leave), sandbox).passed
    clean = "not (hasattr(sys, 'left') or 'LEFT' in os.environ or os.listdir(os.environ['HOME']))"
    assert one(right_if(f"{clean} and not os.listdir()"), sandbox).passed


def test_only_the_solutions_compiled_code_is_shared_and_no_answer_can_change_it():
    top = "import glob; kept = lambda: glob.glob(os.environ['JAX_COMPILATION_CACHE_DIR'] + '/*')"
    spoil = f"{top}\nfor file in kept(): open(file, 'w').write('junk')"
    is_whole = "kept() and all(os.path.getsize(f) > 4 and 'mine' not in f for f in kept())"
    with Sandbox(warms_up=True) as sandbox:
        first = f"{spoil}\nimport jax\n@jax.jit\ndef mine(x): return -x\nmine(1.0)"
        assert "was refused" in one(right_if("True", first), sandbox).message
        assert one(right_if(is_whole, top), sandbox).passed


def test_the_instructors_variables_are_not_there(sandbox):
    assert os.environ["INSTRUCTOR_TOKEN"]
    assert one(right_if("'INSTRUCTOR_TOKEN' not in os.environ"), sandbox).passed


def test_shell_lines_are_not_run(sandbox, tmp_path):
    lines = f"!touch {tmp_path}/a\n%pip --log {tmp_path}/b list\nx = !touch {tmp_path}/c\n"
    assert one(lines + RIGHT, sandbox).passed
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("fork", [True, False], ids=["fork", "no fork"])
def test_no_process_outlives_its_file(fork, sandbox):
    libc = "ctypes.CDLL(None)"
    detach = f"{libc}.setsid()" if sys.platform == "linux" else "0"
    top = f"{libc}.fork() or ({detach}, time.sleep(600))\nos._exit(3)"
    with Sandbox(fork=False) as spawning:
        used = sandbox if fork else spawning
        lost, other = both(Work((root(top), RIGHT)), used)
        left = psutil.Process(used._worker.process.pid).children(recursive=True)
        assert not any(is_alive(process.pid) for process in left)
    assert "exit status 3" in lost.message
    assert other.passed
