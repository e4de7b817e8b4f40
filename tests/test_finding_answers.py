"""A file is graded as Run All would run it, however untidy it is."""

import json
from pathlib import Path

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jitlings.course import find, in_chapter, installed
from jitlings.errors import JitlingsError
from jitlings.grading import isolation
from jitlings.grading.files import exercises_in, grade
from jitlings.grading.isolation import Sandbox
from jitlings.grading.reading import Work, parse_work, read_work

IMPORTS = "import jax\nimport jax.numpy as jnp"
RIGHT = "def cap_speed(speed, limit):\n    return jnp.minimum(speed, limit)"
WRONG = "def cap_speed(speed, limit):\n    return min(speed, limit)"
VIA_HELPER = "def cap_speed(speed, limit):\n    return helper(speed, limit)"
ROOT = "def soft_root(x):\n    return helper(x)"
ROOT_HELPER = "def helper(x):\n    return jnp.where(x > 0, jnp.sqrt(jnp.where(x > 0, x, 1.0)), 0.0)"


CHECK = "from jitlings import check\ncheck('first-repair')"
UNTIDY = sorted(Path(__file__).with_name("untidy").glob("*.ipynb"))


@pytest.fixture(scope="module")
def shared():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def sandbox(shared):
    shared.timeout = 120
    return shared


@pytest.fixture
def verdicts(sandbox):
    return lambda cells, ids=("first-repair",), **about: grade(
        Work(tuple(cells), **about), [find(name) for name in ids], sandbox
    )


HARMLESS = {
    "imports moved below": [RIGHT, IMPORTS],
    "broken after its check": [IMPORTS, RIGHT, CHECK, WRONG],
    "mended after its check": [IMPORTS, WRONG, CHECK, RIGHT],
    "an error ends its cell": [IMPORTS, RIGHT, f"1 / 0\n{WRONG}"],
    "a cell with a syntax error does not run": [IMPORTS, RIGHT, f"{WRONG}\nx = ("],
    "checked inside a function": [
        "import jitlings, jax.numpy as jnp",
        "def trial():\n    cap_speed = jnp.minimum\n    jitlings.check('first-repair')\ntrial()",
    ],
    "the verdict is used": [IMPORTS, WRONG, f"{CHECK}.passed or (cap_speed := jnp.minimum)"],
    "reset afterwards": [IMPORTS, RIGHT, "from jitlings import reset\nreset('first-repair')"],
    "await": [f"import asyncio\nawait asyncio.sleep(0)\n{IMPORTS}\n{RIGHT}"],
    "an exit in its cell": [IMPORTS, f"%env A=1\nexit()\n{RIGHT}"],
    "written and run": [f"%%writefile mine.py\n{IMPORTS}\n{RIGHT}", "%run mine"],
    "appended and run inside": [
        IMPORTS,
        "%%writefile 'my own.py'\nlow = jnp.minimum",
        "%%writefile -a 'my own.py'\ncap_speed = low",
        "%run -i 'my own.py'",
    ],
    "starter left above": [IMPORTS, WRONG, RIGHT],
    "cell copied": [IMPORTS, RIGHT, RIGHT],
    "helper mended later": [IMPORTS, f"helper = min\n{VIA_HELPER}", "helper = jnp.minimum"],
    "wrapped in a later cell": [IMPORTS, RIGHT, "cap_speed = jax.jit(cap_speed)"],
    "table filled in another cell": [
        IMPORTS,
        "ops = {}",
        "ops['low'] = jnp.minimum",
        "def cap_speed(a, b):\n    return ops['low'](a, b)",
    ],
    "line magics": [f"%matplotlib inline\n{IMPORTS}\n!echo hi", f"{RIGHT}\n%timeit 1\njnp.sum?"],
    "cell magic": [IMPORTS, f"%%time\n{RIGHT}", "%%bash\ncap_speed=1"],
    "timed assignment": [IMPORTS, "%time cap_speed = jax.jit(jnp.minimum)"],
    "prints and warnings": [IMPORTS, f"import warnings\nwarnings.warn('w')\nprint('{{')\n{RIGHT}"],
    "check in the same cell": [
        f"from jitlings import *\n{IMPORTS}\n{RIGHT}\ncheck('first-repair')"
    ],
    "trial call that raises": [IMPORTS, f"{RIGHT}\ncap_speed()", "cap_speed(None)"],
    "trial call that crashes": [IMPORTS, RIGHT, "import os\nos._exit(id(cap_speed) % 2)"],
    "scratch cells": [IMPORTS, "this is (not python", RIGHT, "1 / 0"],
    "a very long sum": [IMPORTS, RIGHT, "x = 1" + " + 1" * 2000],
    "broken draft above": [IMPORTS, "def cap_speed(a, b)\n    return a", RIGHT],
    "one line": ["import jax.numpy as jnp; é = 'é'; cap_speed = jnp.minimum"],
    "star import": ["from jax.numpy import *", "cap_speed = minimum"],
    "defined at run time": [IMPORTS, "globals()['cap_speed'] = jnp.minimum"],
    "dataclass with postponed annotations": [
        "from __future__ import annotations\nimport jax.numpy as jnp\n"
        "def cap_speed(a: Unknown, b):\n    return jnp.minimum(a, b)"
    ],
}


@pytest.mark.parametrize("cells", HARMLESS.values(), ids=HARMLESS)
def test_rearranging_does_no_harm(verdicts, cells):
    (result,) = verdicts(cells)
    assert result.passed, result.message


FAULTY = {
    "last definition counts": ([IMPORTS, RIGHT, WRONG], "failed", "line 2:  return min("),
    "feedback is on what was checked": ([WRONG, CHECK, "cap_speed = 3"], "failed", "return min("),
    "checked before it is defined": ([CHECK, WRONG], "failed", "return min("),
    "an error above it in its cell": (
        [f"1 / 0\n{RIGHT}"],
        "failed",
        "code cell 1, `1 / 0`, raises",
    ),
    "a newer version does not run": (
        [WRONG, CHECK, RIGHT[:-1]],
        "failed",
        "syntax error on line 2",
    ),
    "renamed": ([IMPORTS, RIGHT.replace("cap_speed", "cap")], "missing", "`cap_speed`"),
    "syntax error": ([IMPORTS, RIGHT[:-1]], "failed", "syntax error on line 2"),
    "syntax error in a helper": (["def helper(:\n  1", VIA_HELPER], "failed", "syntax error"),
    "undefined name": ([RIGHT], "failed", "'jnp' is not defined"),
    "definition raises": ([IMPORTS, f"@nope\n{RIGHT}"], "failed", "'nope' is not defined"),
    "import fails": (["import jaxx as jnp", RIGHT], "unchecked", "needs `jaxx`"),
    "not a function": (["cap_speed = 3"], "failed", "not callable"),
    "jit off": ([IMPORTS, f"jax.config.update('jax_disable_jit', True)\n{WRONG}"], "failed", "jit"),
    "jit off for good": ([IMPORTS, f"jax.disable_jit().__enter__()\n{WRONG}"], "failed", "jit"),
    "nothing but a crash": (["import os\ncap_speed = os._exit(3)"], "crashed", "exit status 3"),
}


@pytest.mark.parametrize(("cells", "status", "said"), FAULTY.values(), ids=FAULTY)
def test_faults_are_named(verdicts, cells, status, said):
    (result,) = verdicts(cells)
    assert result.status == status
    assert said in result.message
    assert "Traceback" not in result.message


def test_two_answers_may_each_have_a_helper_of_one_name(verdicts):
    cells = [IMPORTS, f"helper = jnp.minimum\n{VIA_HELPER}", CHECK, f"{ROOT_HELPER}\n{ROOT}"]
    results = verdicts(cells, ["first-repair", "safe-gradient"])
    assert [result.status for result in results] == ["passed", "passed"]


def test_a_syntax_error_in_a_py_file_costs_one_answer(verdicts):
    source = "\n".join([IMPORTS, RIGHT[:-1], ROOT_HELPER, ROOT])
    results = verdicts([source], ["first-repair", "safe-gradient"], is_script=True)
    assert [result.status for result in results] == ["failed", "passed"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text("abdef%!?:=()'\"\\\n\t #@é\x0c", max_size=30), max_size=3))
def test_no_other_cell_can_hide_an_answer(noise):
    assert RIGHT in [step.source for step in Work((*noise, RIGHT, *noise)).statements]


@pytest.mark.parametrize("path", UNTIDY, ids=lambda path: path.stem)
def test_what_passes_in_its_kernel_passes_here(path, sandbox):
    work = read_work(path)
    expected = {"safe-gradient", "pension-worth"} if path.stem == "real_course_notebook" else None
    asked = [e for e in exercises_in(work, path.name) if e.id in (expected or work.checked)]
    sandbox.timeout = 3 if path.stem == "slow_trial_same_cell" else 120
    results = grade(work, asked, sandbox, path.parent)
    assert results
    assert [result.message for result in results if not result.passed] == []


def test_a_new_interpreter_for_each_file_gives_the_same_verdicts():
    cells = ["%run side2.py", "import os\nos._exit(3)", IMPORTS, WRONG, CHECK]
    with Sandbox(timeout=120, fork=False) as spawning:
        exercises = [find("leap-year"), find("first-repair")]
        right, wrong = grade(Work(tuple(cells)), exercises, spawning, UNTIDY[0].parent)
    assert (right.status, wrong.cause) == ("passed", "branch-on-tracer")
    assert right.notes == (
        "Line 2 of code cell 2, `os._exit(3)`, ended the process (exit status 3). It was left out.",
    )


def test_writefile_stays_in_the_scratch_folder(verdicts, tmp_path):
    (result,) = verdicts(
        [f"%%writefile {(tmp_path / 'mine.py').as_posix()}\nx = 1", IMPORTS, RIGHT]
    )
    assert result.passed
    assert not list(tmp_path.iterdir())


def test_a_file_has_a_limit_and_keeps_what_it_passed_before(verdicts, sandbox, monkeypatch):
    sandbox.timeout = 60
    monkeypatch.setattr(isolation, "file_limit", lambda *_: 4)
    dawdles = ["import time", *["time.sleep(0.5)"] * 100]
    cells = [IMPORTS, RIGHT, CHECK, *dawdles, ROOT_HELPER, ROOT]
    early, late = verdicts(cells, ["first-repair", "safe-gradient"])
    assert (early.status, late.status) == ("passed", "timeout")
    assert "limit of 4 s" in late.message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_read_the_same_however_they_were_saved(encoding, newline):
    for variable in ("α", "θ", "Δt", "σ", "λ", "año", "étapes", "速度", "шаг"):
        source = f"{variable} = 1\n{RIGHT}"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
        for name, text in {"a.py": source, "a.ipynb": nbformat.writes(notebook)}.items():
            data = text.replace("\n", newline).encode(encoding)
            assert parse_work(name, data).cells == (source,)


def test_a_greek_variable_survives_in_each_of_our_own_notebooks():
    for path in installed().root.glob("exercises/*.ipynb"):
        data = path.read_bytes().replace(
            b"from jitlings import", "θ = 1; from jitlings import".encode()
        )
        assert "θ" in parse_work(path.name, data).names


def test_the_encodings_that_the_formats_allow_are_read():
    assert parse_work("a.py", "# coding: cp1251\nшаг = 1".encode("cp1251")).names == {"шаг"}
    book = json.dumps({"cells": [{"cell_type": "code", "source": "θ = 1"}]}, ensure_ascii=False)
    assert parse_work("a.ipynb", book.encode("utf-16")).names == {"θ"}


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.ipynb", b"", "it is empty"),
        ("a.ipynb", b"<html>", "not valid JSON"),
        ("a.ipynb", json.dumps([1]).encode(), "no list of cells"),
        ("a.ipynb", json.dumps({"cells": [1]}).encode(), "no list of cells"),
        ("a.py", b"PK\x03\x04\0\0", "binary file"),
        ("a.py", "x = 1\n\n\nétapes = 1".encode("cp1252"), "encoding is not UTF-8"),
        ("a.py", "x = 1".encode("utf-16"), "encoding is not UTF-8"),
        ("a.ipynb", '{"cells": "é"}'.encode("cp1252"), "encoding is not UTF-8"),
        ("a.pdf", b"%PDF", "neither a notebook"),
    ],
)
def test_what_is_no_notebook_is_refused_with_the_reason(tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(JitlingsError, match=said):
        read_work(tmp_path / name)


@pytest.mark.parametrize(
    "chapter", ["02_pytrees", "05_tf_side_effects", "11_capstone", "17_devices"]
)
def test_the_solutions_pass_in_the_grader_as_they_do_in_a_kernel(chapter, sandbox):
    # These notebooks have the most set-up. `jitlings verify` runs every solution in the grader.
    work = read_work(installed().root / f"solutions/{chapter}.ipynb")
    last = max(i for i, cell in enumerate(work.cells) if "check(" in cell)  # Not the finale's race.
    results = grade(Work(work.cells[: last + 1]), in_chapter(chapter), sandbox)
    assert [result.message for result in results if not result.passed] == []
