"""A term with a class, and a course of the instructor's own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from classroom.work import (
    WRONG,
    canvas_export,
    canvas_import,
    everything_in,
    table,
    unpack,
    write,
    zipped,
)

ROSTER = canvas_export(
    ("King, Ada", 1), ("Ng, Bo", 2), ("Ray, Cy", 3), assignment="Term (9)", maximum=4
)
BILL = "import jax.numpy as jnp\ndef water_bill(u):\n    return 2 * u + jnp.maximum({} - 10, 0)"
SECRETS = ["jnp.minimum(units, 10)", "137.25", "401.75", "part of a unit", "next_week"]


@pytest.fixture
def own(cli, home):
    assert cli("new", "mine")[0] == 0
    return home / "mine/course/20_my_chapter"


def answer(path, old, new):
    notebook = nbformat.read(path, 4)
    (cell,) = [cell for cell in notebook.cells if cell.cell_type == "code" and old in cell.source]
    cell.source = new
    nbformat.write(notebook, path)


def test_a_term(cli, home, own):
    later = shutil.copytree(own, own.with_name("21_later"))
    (later / "water-bill").rename(later / "next-week")
    for file in later.glob("next-week/*.*"):
        file.write_text(file.read_text("utf-8").replace("water_bill", "next_week"), "utf-8")
    folder, site = home / "ada/jitlings-course", home / "ada/site"

    def ada(*command):
        environment = {**os.environ, "PYTHONPATH": str(site), "JITLINGS_COURSE": ""}
        command = [sys.executable, "-m", "jitlings", *command]
        return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8")

    def hand_out(*options):
        """Ada unzips it over what she has. Returns how to install its wheel."""
        assert cli("handout", "--course", "mine", *options)[0] == 0
        assert [s for s in SECRETS if s in everything_in(Path("handout.zip").read_bytes())] == []
        unpack("handout.zip", folder.parent)
        (wheel,) = [
            w for w in folder.glob("*.whl") if w.name in (folder / "README.txt").read_text()
        ]
        return lambda: (shutil.rmtree(site, ignore_errors=True), unpack(wheel, site))

    def grade(source, *options):
        status, _, error = cli("grade", source, "--out", "marks", "--jobs", 1, *options)
        assert status == 0, error
        return canvas_import(home / "marks/gradebook-canvas.csv")

    hand_out("--chapter", "00_start_here")()
    ada("start", "--no-launch")
    first = folder / "exercises/00_start_here.ipynb"
    answer(first, "def cap_speed", "from jax.numpy import minimum as cap_speed")

    install = hand_out("--exercise", "water-bill=3")
    assert len(list(folder.glob("*.whl"))) == 2, "pip would pass over a wheel of the same version"
    install()
    ada("start", "--no-launch")
    ada("reset", "water-bill")
    second = folder / "exercises/20_my_chapter.ipynb"
    answer(second, "def water_bill", BILL.format("jnp.floor(u)"))
    hand_out("--chapter", "03_concretization")()
    assert "water_bill" not in everything_in(Path("handout.zip").read_bytes())
    assert "2 of 2 exercises passed" in ada("pack", "Ada")  # The hidden check is not hers to run.

    batch = {"kingada_1_900_Ada.zip": (folder / "Ada.zip").read_bytes(), "ngbo_2_901_a.py": WRONG}
    write(home, {"batch.zip": zipped(batch), "roster.csv": ROSTER})
    assignment = ["--exercise", "first-repair", "--exercise", "water-bill=3", "--course", "mine"]
    assert grade("batch.zip", "--roster", "roster.csv", "--column", "Term", *assignment) == (
        "Term (9)",
        4,
        {"1": 1, "2": 0, "3": 0},
    )
    feedback = (home / "marks/feedback/kingada.html").read_text("utf-8")
    assert "hidden check 1" in feedback
    assert [secret for secret in SECRETS if secret in feedback] == []
    assert (
        cli("override", "ngbo", "first-repair", "0.5", "--out", "marks", "--reason", "Near.")[0]
        == 0
    )

    answer(second, "def water_bill", BILL.format("u"))
    late = {"kingada_LATE_1_950_work.ipynb": second.read_bytes()}
    late["raycy_LATE_3_951_a.py"] = BILL.format("u")
    write(home, {"late.zip": zipped(late)})
    assert grade("late.zip", "--timeout", 60)[2] == {"1": 4, "2": 0.5, "3": 3}
    assert (home / "marks/gradebook.csv").read_text().split()[:2] == [
        "student,first-repair,water-bill,total",
        "kingada,1,3,4",
    ]
    notes = table(home / "marks/gradebook-notes.csv")
    assert [row["late"] for row in notes.values()] == ["late", "", "late"]
    assert "Handed in late: water-bill." in list(notes.values())[2]["why"]
    assert "The instructor set first-repair to 0.5. Near." in notes["ngbo"]["why"]


def test_verify_proves_the_example_and_names_what_is_wrong_with_a_changed_one(cli, own):
    assert cli("verify", "mine")[:2] == (
        0,
        "✓ water-bill: 6 answers get the verdict that they should, and 11 of 11 mutants fail\n",
    )
    (own / "water-bill/hidden_checks.py").unlink()
    answers = own / "water-bill/answers.py"
    *_, unseen = answers.read_text().split("# %%")
    answers.write_text(f"# %%{unseen}# %% wrong: a typo\ndef water_bill(units): return unit\n")
    (own / "lesson.md").write_text("# Another title")
    status, said, _ = cli("verify", "mine")
    assert status == 1
    assert "The lesson has no heading" in said
    assert "should fail, and passes every check" in said
    assert '"a typo" fails by a slip of its own' in said


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("minutes: 5", "", "it has no 'minutes'"),
        ("hints:", "hints: [", "front matter"),
        ("hints:", "sections: Bands\nhints:", "a heading for each cause"),
        ('tags=["starter"]', "", 'a cell tagged "starter"'),
    ],
)
def test_a_mistake_in_an_exercises_text_is_named(cli, own, old, new, said):
    text = own / "water-bill/exercise.md"
    text.write_text(text.read_text().replace(old, new))
    status, _, error = cli("verify", "mine")
    assert (status, said in error) == (2, True)


def test_new_replaces_nothing(cli, own):
    assert "holds a course already" in cli("new", "mine")[2]


@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope runs bash.")
def test_gradescope_runs_the_hidden_check_and_gives_the_points(cli, home, own):
    assert "points to 3" in cli("gradescope", "--course", "mine", "--exercise", "water-bill=3")[1]
    assert SECRETS[0] not in everything_in(Path("autograder.zip").read_bytes())
    source = unpack("autograder.zip", home / "autograder/source")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def tests_of(units):
        write(source.parent, {"submission/mine.py": BILL.format(units)})
        subprocess.run([source / "run_autograder"], env={"PATH": path}, check=True)
        results = json.loads((source.parent / "results/results.json").read_text())
        return results["score"], *results["tests"]

    (low, seen, hidden), (high, also_seen, _) = tests_of("jnp.floor(u)"), tests_of("u")
    assert (low, high, hidden["max_score"], hidden["visibility"]) == (0, 3, 3, "after_published")
    assert "hidden check 1" in hidden["output"]
    assert (seen, seen["status"], "score" in seen) == (also_seen, "passed", False)
