"""`jitlings grade`, from the files to the reports."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from classroom.work import ENDLESS, RIGHT, WRONG, is_alive, notebook, table, wait_for, write

from jitlings.classroom.marks.record import FOLDER
from jitlings.course import installed

STARTER = (installed().root / "exercises" / "00_start_here.ipynb").read_text(encoding="utf-8")
TAG = "<img src=x onerror=alert(1)>"


@pytest.mark.skipif(sys.platform == "win32", reason="A file name there cannot hold a tag.")
def test_a_class(cli, home):
    passed = {"output_type": "stream", "text": "✓ first-repair   2 of 2 checks pass"}
    files = {
        "Zoë.py": RIGHT,
        "=1+1.ipynb": notebook(WRONG, outputs=[passed]),
        f"{TAG}.py": f"def cap_speed(v, limit):\n    raise ValueError('{TAG}')",
        "helped/main.ipynb": notebook("from mine import cap_speed"),
        "helped/mine.py": RIGHT,
        "idle/renamed.ipynb": STARTER,
        "idle/.jitlings/progress.json": '{"exercises": {"first-repair": {"passed": true}}}',
        "neighbour.py": "from Zoë import cap_speed",
        "torn.ipynb": "{",
        "roster.csv": "name\nZoe\nidle\nGone Away",
    }
    folder = write(home / "in", files)
    status, said, _ = cli(
        "grade", folder, "--out", "out", "--jobs", 1, "--roster", folder / "roster.csv"
    )
    assert status == 0
    assert (home / "out/gradebook.csv").read_text(encoding="utf-8").splitlines() == [
        "student,first-repair,total",
        f"{TAG},0,0",
        "'=1+1,0,0",
        "Gone Away,,",
        "helped,1,1",
        "idle,0,0",
        "neighbour,,",
        "torn,,",
        "Zoë,1,1",
    ]
    notes = table(home / "out/gradebook-notes.csv")
    pages = {name: (home / "out" / row["feedback"]).read_text() for name, row in notes.items()}
    report = (home / "out/report.html").read_text()
    for text in (said, notes["torn"]["why"], pages["torn"], report):
        assert "not valid JSON" in text
    assert (notes["Gone Away"]["status"], notes["idle"]["first-repair"]) == ("absent", "untouched")
    assert "TracerBoolConversionError" in pages["idle"]
    assert "ValueError: &lt;img" in pages[TAG]
    assert "<img" not in report + pages[TAG]
    assert "2 of 6" in report
    mistake = report.partition('id="branch-on-tracer"')[2].partition("<h2")[0]
    made, _, left = mistake.partition("Starter unchanged")
    assert "Reteach" in made and "=1+1" in made and "idle" in left
    after = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    assert {name: path.read_text() for name, path in after.items()} == files


def test_only_what_has_changed_is_graded_again(cli, home, runs, monkeypatch):
    write(home, {"in/ada.py": RIGHT, "in/bo.py": WRONG})

    def graded(*options):
        runs.clear()
        assert cli("grade", "in", "--out", "out", *options)[0] == 0
        return len(runs)

    assert (graded(), graded(), graded("--chapter", "00_start_here")) == (2, 0, 0)
    write(home, {"in/bo.py": f"{RIGHT}# Mine."})
    assert graded() == 1
    assert table(home / "out/gradebook.csv")["bo"]["total"] == "1"
    assert graded("--timeout", 30) == 2
    monkeypatch.setattr("jitlings.classroom.marks.marking._jitlings", lambda: "a later release")
    assert graded("--timeout", 30) == 2
    (home / "in/bo.py").unlink()
    assert graded("--timeout", 30) == 0
    assert table(home / "out/gradebook.csv")["bo"]["total"] == "1"
    assert cli("forget", "bo", "--out", "out")[0] == 0
    assert os.listdir(home / "out/feedback") == ["ada.html"]
    assert list(table(home / "out/gradebook.csv")) == ["ada"]


def test_an_untouched_starter_is_run_once_for_everyone(cli, home, runs):
    changed = STARTER.replace("min(speed, limit)", "min(limit, speed)")
    write(home, {"in/a.ipynb": STARTER, "in/b.ipynb": STARTER, "in/c.ipynb": changed})
    cli("grade", "in", "--out", "out", "--jobs", 1)
    outcomes = [row["first-repair"] for row in table(home / "out/gradebook-notes.csv").values()]
    assert (len(runs), outcomes) == (2, ["untouched", "untouched", "failed"])


def test_the_columns_are_the_chapters_that_anyone_handed_in(cli, home, runs):
    write(home, {"in/ada.py": RIGHT, "in/bo.py": "def piecewise(z): pass"})
    cli("grade", "in", "--out", "out")
    columns = set(table(home / "out/gradebook.csv")["ada"])
    assert {"first-repair", "piecewise", "safe-gradient"} < columns
    assert "padded-flips" not in columns
    write(home, {"in/ada.py": RIGHT + "def transfer(): pass"})  # A stray name, and no attempt.
    cli("grade", "in", "--out", "out")
    assert set(table(home / "out/gradebook.csv")["ada"]) == columns
    cli("grade", "in", "--out", "out", "--chapter", "00_start_here")
    assert list(table(home / "out/gradebook.csv")["bo"]) == ["student", "first-repair", "total"]


@pytest.mark.parametrize("out", ["in", "in/out", "in/marks/week 1"])
def test_the_results_may_lie_among_the_submissions(cli, home, runs, out):
    write(home, {"in/ada.py": RIGHT})
    for _ in range(2):
        cli("grade", "in", "--out", out)
        assert list(table(home / out / "gradebook.csv")) == ["ada"]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (["--out", "out", "--chapter", "93"], "no chapter"),
        (["--out", "out", "--roster", "nobody.csv"], "cannot be read"),
        (["--out", "in/ada.py/out"], "Cannot write"),
    ],
)
def test_a_wrong_call(cli, home, options, why):
    write(home, {"in/ada.py": RIGHT})
    status, _, error = cli("grade", "in", *options)
    assert (status, why in error, (home / "out").exists()) == (2, True, False)


@pytest.mark.skipif(sys.platform == "win32", reason="It sends POSIX signals.")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_nothing_behind_and_resumes(cli, home, runs, how):
    starts = (
        "import ctypes, time\nctypes.CDLL(None).fork() or time.sleep(600)\nopen('began', 'w')\n"
    )
    write(home, {"in/ada.py": RIGHT, "in/bo.py": starts + ENDLESS, "in/cy.py": WRONG})
    (home / "tmp").mkdir()
    arguments = ["grade", "in", "--out", "out", "--jobs", "1", "--timeout", "500"]
    with subprocess.Popen(
        [sys.executable, "-m", "jitlings", *arguments],
        env={**os.environ, "TMPDIR": str(home / "tmp")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as grader:
        try:
            wait_for(lambda: list(home.glob("tmp/*/*/began")))
            family = psutil.Process(grader.pid).children(recursive=True)
            assert "Another run" in cli(*arguments)[2]
        finally:
            grader.send_signal(getattr(signal, how))
    assert len(family) == 3
    assert grader.returncode == {"SIGINT": 130, "SIGKILL": -9}[how]
    wait_for(lambda: not any(is_alive(process.pid) for process in family), 60)
    assert os.listdir(home / "tmp") == []
    assert os.listdir(home / "out") == [FOLDER]
    assert "1 done in an earlier run" in cli(*arguments)[1]
    assert len(runs) == 2
