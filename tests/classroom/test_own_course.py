"""Nothing private leaves an instructor's own course, and nothing of theirs is replaced."""

import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from classroom.work import everything_in, notebook, table, write, zipped

from jitlings.course import Course, installed
from jitlings.course.checking_files import files_for_checking

SOLUTION = "jnp.minimum(units, 10)"
READS_CASES = """\
import json, pathlib
from jitlings.grading.kit import Checks, expect, jit
checks = Checks()
@checks.add("cases")
def _(water_bill):
    for units, bill in json.loads((pathlib.Path(__file__).parent / "{}").read_text()):
        expect(jit(water_bill), units, equals=bill)
"""


@pytest.fixture
def exercise(cli, home):
    """With one sample, since each is graded before anything goes out."""
    cli("new", "mine")
    folder = home / "mine/course/20_my_chapter/water-bill"
    return write(folder, {"answers.py": "# %% wrong: flat\nwater_bill = lambda units: 2 * units\n"})


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def own(home):
    return Course(home / "mine", installed()).own_exercises


def test_a_handout_holds_only_what_was_asked_for_and_lists_it(cli, home, exercise):
    exam = shutil.copytree(exercise.parent, home / "mine/course/29_exam")
    for file in (exam / "water-bill").rename(exam / "question").glob("*.*"):
        file.write_text(file.read_text("utf-8").replace("water_bill", "secret_question"), "utf-8")
    assert cli("handout", "--course", "mine", "--chapter", "29_exam", "--out", "exam")[0] == 2

    cli("build", "--course", "mine", "20_my_chapter")
    built = [home / f"mine/{part}/20_my_chapter.ipynb" for part in ("notebooks", "exercises")]
    for path in built:
        content = json.loads(path.read_bytes())
        trial = {"output_type": "stream", "name": "stdout", "text": "MY TRIAL"}
        content["cells"].append(json.loads(notebook("MINE", outputs=[trial]))["cells"][0])
        path.write_text(json.dumps(content))
    write(exercise, {"draft.py": "MY DRAFT", "cases.json": "MY CASES", "data/table.csv": "1,2"})
    edit(exercise / "exercise.md", "minutes: 5", "minutes: 5  # MY COMMENT\nnote: MY NOTE")

    status, said, _ = cli("handout", "--course", "mine", "--chapter", "20_my_chapter")
    everything = everything_in(Path("handout.zip").read_bytes())
    private = ["secret_question", "29_exam", SOLUTION, "137.25"]
    private += [f"MY {what}" for what in ("TRIAL", "DRAFT", "CASES", "COMMENT", "NOTE")]
    assert (status, [text for text in private if text in everything]) == (0, [])
    names = zipfile.ZipFile("handout.zip").namelist()
    assert re.findall(r"(?m)^  (\S+)$", said) == names
    assert any(name.endswith("water-bill/data/table.csv") for name in names)
    assert all("MY TRIAL" in path.read_text("utf-8") for path in built)

    assert "is kept as" in cli("build", "--course", "mine", "20_my_chapter")[1]
    kept = [path.read_text("utf-8") for path in home.glob("mine/backups/*/*")]
    assert ["MY TRIAL" in text for text in kept] == [True, True]


def test_in_a_fresh_clone_build_backs_up_only_what_was_edited(cli, home, exercise):
    cli("build", "--course", "mine")
    (home / "mine/.jitlings-written").unlink()
    git = ["git", "-C", "mine", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Build"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    edit(home / "mine/exercises/20_my_chapter.ipynb", "if units", "if MINE")
    edit(exercise.parent / "lesson.md", "# My chapter", "# Tariffs")
    assert cli("build", "--course", "mine")[1].count("built ") == 3
    assert ["MINE" in path.read_text("utf-8") for path in home.glob("mine/backups/*/*")] == [True]


@pytest.mark.parametrize(
    "arrange",
    [
        lambda starter, solution: f"{solution}\n\nWhy.\n\n{starter}\n",
        lambda starter, solution: f"{starter}\n\nMy solution:\n\n{solution}\n",
        lambda starter, solution: f"{starter}\n\n" + solution.replace('"', "'") + "\nWhy.",
    ],
    ids=["solution first", "a sentence between", "other quotes"],
)
def test_the_solution_stays_wherever_it_is_written(home, exercise, arrange):
    text = (exercise / "exercise.md").read_text("utf-8")
    cells = re.findall(r"(?s)```python.*?\n```", text)
    write(exercise, {"exercise.md": text[: text.index(cells[0])] + arrange(*cells)})
    (read,) = own(home)
    assert (SOLUTION in read.solution, "if units" in read.starter) == (True, True)
    assert SOLUTION not in str([read.prompt, read.starter, files_for_checking([read], hidden=True)])


def test_nothing_is_made_from_an_exercise_that_does_not_verify(cli, home, exercise):
    edit(exercise / "exercise.md", "3 * jnp.maximum", "4 * jnp.maximum")
    for command in ("handout", "gradescope"):
        status, _, error = cli(command, "--course", "mine")
        assert (status, '"the solution" should pass' in error) == (2, True)
    assert not list(home.glob("*.zip"))


def test_checks_that_need_a_file_that_students_do_not_get_are_named(cli, exercise):
    write(exercise, {"checks.py": READS_CASES.format("cases.json"), "cases.json": "[[37, 101]]"})
    assert "Put data in data/" in cli("handout", "--course", "mine")[2]


def test_marks_follow_a_corrected_data_file_and_wait_for_a_lost_one(grade, home, exercise):
    write(home, {"in/ada.py": own(home)[0].solution})
    write(exercise, {"hidden_checks.py": READS_CASES.format("cases.json")})
    totals = [grade("in", "--course", "mine", "--exercise", "water-bill")[1]["ada"]["total"]]
    for bill in (999, 101):
        write(exercise, {"cases.json": f"[[37.0, {bill}]]"})
        grade("in")
        totals.append(table(home / "out/gradebook.csv")["ada"]["total"])
    assert totals == ["", "0", "1"]


def test_the_checks_in_an_earlier_releases_wheel_outlast_it(cli, home, exercise, monkeypatch):
    checks = files_for_checking(own(home), hidden=False)
    wheel = zipped({f"jitlings/material/{name}": data for name, data in checks.items()})
    given = ["originals/exercises/20_my_chapter.ipynb", "originals/notebooks/00_start_here.ipynb"]
    files = dict.fromkeys(given, notebook(own(home)[0].starter_cell))
    files |= {"jitlings-0.2.0+h0-py3-none-any.whl": wheel}
    monkeypatch.chdir(write(home / "folder", files | {"answer.py": own(home)[0].solution}))
    assert "pip line" not in cli("start", "--no-launch")[1]
    assert cli("check", "answer.py")[0] == 0


def test_start_keeps_an_edit_that_looks_like_a_link(cli, home):
    def handed_out(word):
        cells = [{"cell_type": "markdown", "source": f"[{word}](a.md)"}]
        cells.append({"cell_type": "code", "source": "[abs][0](units)"})
        return json.dumps({"cells": cells, "metadata": {}})

    names = ["notebooks/00_start_here.ipynb", "notebooks/code.ipynb", "notebooks/text.ipynb"]
    folder = write(home / "jitlings-course", {f"originals/{n}": handed_out("old") for n in names})
    cli("start", "--no-launch")
    edit(folder / names[1], "(units)", "(2*units)")
    edit(folder / names[2], "(a.md)", "(mine.md)")
    write(folder, {f"originals/{name}": handed_out("new") for name in names})
    cli("start", "--no-launch")
    assert "2*units" in (folder / names[1]).read_text()
    assert ["mine.md" in path.read_text() for path in folder.glob("backups/*/*")] == [True]
