"""An instructor's names, and a class's marks, stay as they are when our course grows."""

import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from classroom.work import RIGHT, column, notebook, unpack, write

from jitlings.chapters import Section
from jitlings.classroom.outgoing import autograder, handout
from jitlings.course import Course, chapters, find, in_chapter, installed, using
from jitlings.course.checking_files import files_for_checking
from jitlings.course.folder import EXAMPLE, of_release_0_2
from jitlings.diagnosis.lesson_link import draw_lesson
from jitlings.errors import JitlingsError
from jitlings.grading.files import exercises_in
from jitlings.grading.proof import broken_rules
from jitlings.grading.reading import Work, read_work
from jitlings.render.panel import act, describe
from jitlings.workspace.progress import Progress

OURS = "03_concretization"
OUR_IDS = [exercise.id for exercise in installed().in_chapter(OURS)]


def add(root, chapter, exercise_id, name):
    example, folder = EXAMPLE / "20_my_chapter", root / "course" / chapter
    write(folder, {"lesson.md": (example / "lesson.md").read_bytes()})
    for file in (example / "water-bill").glob("*.*"):
        text = file.read_text("utf-8").replace("water_bill", name)
        write(folder / exercise_id, {file.name: text})
    return folder / exercise_id


@pytest.fixture
def mine(home, monkeypatch):
    """A course that has a chapter's number, a chapter's name, an id and a function of ours."""
    for module in (handout, autograder):  # Proving each exercise is slow, and tested elsewhere.
        monkeypatch.setattr(module, "require_sound", lambda *_, **__: None)
    add(home / "mine", "12_mine", "piecewise", "my_piecewise")
    add(home / "mine", "12_mine", "my-leap", "is_leap")
    prompt = add(home / "mine", "18_bug_hunt", "my-hunt", "my_hunt") / "exercise.md"
    helper = "def cap_speed(x):\n    return x\n\n\ndef my_hunt("
    prompt.write_text(prompt.read_text("utf-8").replace("def my_hunt(", helper), "utf-8")
    return home / "mine"


def ids(exercises):
    return [exercise.id for exercise in exercises]


def shown(folder):
    return {c["id"]: {e["id"]: e for e in c["exercises"]} for c in describe(folder)["chapters"]}


def test_the_instructors_meaning_wins_and_the_rest_of_ours_stays(mine):
    with using(mine):
        assert find("piecewise").defines == ("my_piecewise",)
        assert ids(in_chapter("18_bug_hunt")) == ["my-hunt"]
        assert ids(in_chapter("12")) == ["my-leap", "piecewise"]
        assert in_chapter("12_vmap") == installed().in_chapter("12")
        assert ids(in_chapter("3")) == [i for i in OUR_IDS if i not in ("piecewise", "leap-year")]
        assert list(broken_rules(find("my-hunt"))) == []
        with pytest.raises(JitlingsError, match=r"leap-year .* left out.* name `is_leap`"):
            find("leap-year")


def test_a_clash_within_one_course_is_still_an_error(mine):
    add(mine, "12_second", "again", "my_piecewise")
    with pytest.raises(JitlingsError, match="has the name `my_piecewise`"), using(mine):
        chapters()


def test_a_number_that_two_of_the_instructors_chapters_have_is_refused(cli, mine):
    add(mine, "12_second", "again", "again")
    assert "12_mine or 12_second" in cli("build", "--course", mine, "12")[2]


@pytest.fixture(params=["instructor", "handout", "gradescope"])
def machine(request, cli, home, mine, monkeypatch):
    """The course as each has it. The last two have one folder, and lack what is replaced."""
    add(mine, "12_vmap_lab", "lab", "lab")
    with using(mine) as course:
        if request.param != "instructor":
            chosen = [f"--chapter={name}" for name in course.added_chapters]
            assert cli(request.param, "--course", mine, *chosen, "--out", "made.zip")[0] == 0
            made = unpack("made.zip", home / "made")
            made = unpack(next(made.rglob("*.whl")), made) if request.param == "handout" else made
            course = Course(made / "jitlings/material")
        monkeypatch.setattr("jitlings.grading.files.current", lambda: course)
        yield course


def test_a_file_is_never_taken_for_an_answer_to_the_other_courses_exercise(machine):
    def held(*cells, name="a.py"):
        return ids(exercises_in(Work(cells), name))

    ours = read_work(installed().root / f"exercises/{OURS}.ipynb")
    assert exercises_in(ours, "a.ipynb") == list(machine.in_chapter(OURS))
    hunt, leap = machine.find("my-hunt").starter, installed().find("leap-year").starter
    assert held(hunt) == ["my-hunt"]
    assert held(hunt.replace("return x", "return 2 * x"), 'check("my-hunt")') == ["my-hunt"]
    assert held(hunt, "def cap_speed(speed, limit): 0") == ["first-repair", "my-hunt"]
    assert held("", name="12_vmap_lab.py") == ["lab"]
    mixed = hunt, 'check("first-repair")', "def is_leap(): 0"
    assert held(*mixed) == ["first-repair", "my-leap", "my-hunt"]
    assert held(f"{leap}  # Unchanged.") == []
    assert held("def is_leap(year): 0", 'check("leap-year")') == []
    assert held(leap, "def is_leap(units): 0") == ["my-leap"]
    with pytest.raises(JitlingsError, match=r"leap-year .* is left out"):
        machine.find("leap-year")


def test_the_grader_runs_the_instructors_checks(grade, home, mine):
    with using(mine):
        write(home / "in", {"ada.py": find("piecewise").solution})
    write(home / "in", {"bo.py": find("piecewise").solution})
    rows = grade("in", "--course", mine, "--exercise", "piecewise")[1]
    assert column(rows, "total") == {"ada": "1", "bo": ""}  # That file answers nothing here.


def test_what_goes_out_has_one_meaning_for_each_name(cli, home, mine):
    chosen = ["--course", mine, "--chapter", 3, "--chapter", 12, "--chapter", 18]
    assert "leap-year of jitlings's 03_concretization is left out" in cli("handout", *chosen)[1]
    assert cli("gradescope", *chosen)[0] == 0
    folder = unpack("handout.zip", home) / "jitlings-course"
    with using(mine) as course:
        expected = [(e.id, e.chapter, e.defines) for e in course.exercises]
        left = set(ids(in_chapter(OURS)))
    for archive in (next(folder.glob("*.whl")), home / "autograder.zip"):
        material = unpack(archive, home / archive.suffix) / "jitlings/material"
        assert [(e.id, e.chapter, e.defines) for e in Course(material).exercises] == expected
    assert read_work(folder / f"originals/exercises/{OURS}.ipynb").checked == left


@pytest.fixture
def student(cli, home, mine, monkeypatch):
    """A folder with a handout as 0.2.0 made it, with the instructor's checks only in the wheel."""
    cli("handout", "--course", mine)
    folder = unpack("handout.zip", home) / "jitlings-course"
    next(folder.glob("*.whl")).unlink()
    shutil.rmtree(folder / "originals/course")
    with zipfile.ZipFile(folder / "jitlings-0.2.0+h0-py3-none-any.whl", "w") as wheel:
        for name, data in files_for_checking(Course(mine).exercises, hidden=False).items():
            wheel.writestr(f"jitlings/material/{name}", data)
    then = {name: value for name, value in of_release_0_2().items() if name != "18_bug_hunt"}
    monkeypatch.setattr("jitlings.workspace.upgrade.of_release_0_2", lambda: then)
    return folder


def test_an_earlier_handout_keeps_its_meaning_under_a_whole_newer_install(cli, student):
    assert cli("start", "--no-launch")[0] == 0
    panel = shown(student)
    assert list(panel["18_bug_hunt"]) == ["my-hunt"]
    assert read_work(student / "exercises/18_bug_hunt.ipynb").checked == {"my-hunt"}
    assert not (student / "solutions/18_bug_hunt.ipynb").exists()
    for part in ("exercises", "solutions"):
        path = student / part / f"{OURS}.ipynb"
        nbformat.validate(nbformat.read(path, 4))
        assert read_work(path).checked == set(panel[OURS]) < set(OUR_IDS)
        assert installed().find("leap-year").why[:40] not in str(nbformat.read(path, 4).cells)
    assert "`units`" in cli("hint", "piecewise")[1]
    assert cli("start", "--no-launch")[1].endswith("(your work is as you left it).\n")
    assert "has been changed" in cli("pack", "Ada")[2]

    act(student, {"action": "reset", "exercise": "my-hunt"})
    assert len(read_work(student / "exercises/18_bug_hunt.ipynb").cells) == 1


def test_a_pass_at_ours_is_no_pass_at_the_instructors_with_its_id(cli, home, student):
    (student / "originals").rename(home / "later")
    cli("start", "--no-launch")
    for name in ("piecewise", "first-repair"):
        Progress(student).record_attempt(name, passed=True)
    (home / "later").rename(student / "originals")
    cli("start", "--no-launch")
    panel = shown(student)
    assert panel["12_mine"]["piecewise"]["status"] == "not tried"
    assert panel["00_start_here"]["first-repair"]["status"] == "passed"
    assert panel["18_bug_hunt"]["my-hunt"]["solution"] is None

    Progress(student).record_attempt("piecewise", passed=True)
    (student / "exercises/12_mine.ipynb").unlink()
    cli("start", "--no-launch")
    assert shown(student)["12_mine"]["piecewise"]["status"] == "passed"


def test_a_folder_lists_the_exercises_that_were_handed_out(cli, mine, student):
    older = notebook('check("piecewise")', f'check("{OUR_IDS[-1]}")')
    write(student, {f"originals/exercises/{OURS}.ipynb": older})
    cli("start", "--no-launch")
    assert list(shown(student)[OURS]) == OUR_IDS[-1:]

    (mine / "course/12_mine/my-leap").rename(mine / "course/12_mine/renamed")
    cli("handout", "--course", mine)
    unpack("handout.zip", student.parent)
    cli("start", "--no-launch")
    assert list(shown(student)["12_mine"]) == ["piecewise", "renamed"]


def test_a_section_that_a_handout_lacks_is_named():
    for chapter in ("01_tracing", "99_absent"):
        assert "does not have" in draw_lesson(Section(chapter, "No such heading")).text


@pytest.fixture
def grow(home, monkeypatch):
    """jitlings has one exercise. The function adds one to its chapter, and a chapter."""
    first = "course/00_start_here/first-repair"
    shutil.copytree(installed().root / first, home / "ours" / first)
    monkeypatch.setattr("jitlings.course.folder.ROOT", home / "ours")
    installed.cache_clear()

    def grow():
        add(home / "ours", "00_start_here", "newer", "newer")
        add(home / "ours", "19_new", "newest", "newest")
        installed.cache_clear()

    yield grow
    installed.cache_clear()


def heading(home):
    return (home / "out/gradebook.csv").read_text("utf-8-sig").split()[0].split(",")[1:-1]


@pytest.mark.parametrize("options", [[], ["--chapter", "00_start_here"]])
def test_grading_again_counts_what_counted_before(grade, home, runs, grow, options):
    helpers = "def newer(): 0\ndef newest(): 0\n"
    write(home / "in", {"ada/00_start_here.py": RIGHT, "bo/19_new.py": helpers})
    before = column(grade("in", *options)[1], "first-repair")
    grow()
    said, rows = grade("in", *options)
    assert (heading(home), column(rows, "first-repair")) == (["first-repair"], before)
    assert "do not count: newer" in said
    grade("in", "--chapter", 0, "--chapter", 19, "--exercise", "newer")
    assert heading(home) == ["first-repair", "newer", "newest"]


def test_marks_that_an_earlier_release_stored_gain_no_exercise(grade, home, runs, grow):
    shutil.copytree(Path(__file__).parents[1] / "released/class/marks", home / "out")
    grow()
    grade(write(home / "in", {"di/00_start_here.py": RIGHT}), "--chapter", "00_start_here")
    assert heading(home) == ["first-repair"]


@pytest.mark.parametrize("more", [[], ["newer"]])
def test_a_first_run_counts_what_the_class_was_given(grade, home, runs, grow, more):
    grow()
    about = {"chapter": "00_start_here", "role": "exercises"}
    cells = [RIGHT, *(find(name).starter_cell for name in more)]
    files = {"ada.ipynb": notebook(RIGHT, jitlings=about)}
    write(home / "in", files | {"bo.ipynb": notebook(*cells, jitlings=about)})
    grade("in", "--chapter", "00_start_here")
    assert heading(home) == ["first-repair", *more]


def test_marks_for_ours_never_pass_to_an_exercise_that_takes_its_id(cli, grade, home, runs):
    add(home / "mine", "20_mine", "bill", "bill")
    grade(write(home / "in", {"ada.py": RIGHT}), "--course", "mine")
    before = (home / "out/gradebook.csv").read_bytes()
    add(home / "mine", "20_mine", "first-repair", "other")
    assert "rename yours" in cli("grade", "in", "--out", "out")[2]
    assert (home / "out/gradebook.csv").read_bytes() == before


def test_the_exercises_of_the_last_release_are_all_there():
    for chapter, names in of_release_0_2().items():
        assert set(names) <= set(ids(in_chapter(chapter)))
