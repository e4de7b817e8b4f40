"""A course: its sources under `course/`, and the notebooks that are built from them."""

import difflib
import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from jitlings.chapters import ROOT
from jitlings.course.exercise import Exercise, read_exercise
from jitlings.errors import JitlingsError
from jitlings.working_folder import ORIGINALS, find_folder

COURSE_VARIABLE = "JITLINGS_COURSE"
EXAMPLE = Path(__file__).with_name("example")
LEFT_OUT = "left-out"
"""Where a copy that was made for a class keeps the prompts of the exercises that it lacks."""


@dataclass(frozen=True)
class Course:
    """`root` holds `course/`, `notebooks/`, `exercises/` and `solutions/`.

    An instructor's own course adds its chapters to a `base`, and wins where the two use one name.
    On a learner's machine it `is_handed_out`, and `root` is the working folder's `originals/`.
    """

    root: Path
    base: "Course | None" = None
    is_handed_out: bool = False

    @cached_property
    def own_exercises(self) -> tuple[Exercise, ...]:
        # A confined grader may list `course`, and not the folder round it.
        files = (self.root.resolve() / "course").glob("*/*/exercise.md")
        found = [read_exercise(file.parent) for file in files]
        if self.is_handed_out:  # Unzipping removes no exercise that a later handout has dropped.
            found = [exercise for exercise in found if _is_set_in(self.root, exercise)]
        owners: dict[str, Exercise] = {}
        for exercise in sorted(found, key=_place):
            for name in _names(exercise):
                if owners.setdefault(name, exercise) is not exercise:
                    taken = f"{exercise.folder} has the {name}, as {owners[name].id} does"
                    raise JitlingsError(f"{taken}. Answers are found by these, so choose another.")
        return tuple(sorted(found, key=_place))

    @cached_property
    def replaced(self) -> dict[Exercise, str]:
        """The base's exercises that are left out, each with what this course has taken from it."""
        if not self.base:
            return {}
        taken = {name for exercise in self.own_exercises for name in _names_with_chapter(exercise)}
        shared = {e: [n for n in _names_with_chapter(e) if n in taken] for e in self.base.exercises}
        return {exercise: names[0] for exercise, names in shared.items() if names}

    @cached_property
    def left_out(self) -> tuple[Exercise, ...]:
        """Replaced here, or where this copy was made. Students may still have their notebooks."""
        return (*self.replaced, *Course((self.base or self).root / LEFT_OUT).own_exercises)

    @cached_property
    def base_exercises(self) -> tuple[Exercise, ...]:
        """Those that are jitlings's and not an instructor's."""
        found = [e for e in (self.base or self).own_exercises if e not in self.replaced]
        if self.is_handed_out:  # A chapter may have grown since it was handed out.
            worked_in = self.root.parent
            found = [
                e for e in found if _is_set_in(self.root, e) or _is_set_in(worked_in, e, False)
            ]
        return tuple(found)

    @cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        return tuple(sorted({*self.base_exercises, *self.own_exercises}, key=_place))

    @cached_property
    def chapters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(exercise.chapter for exercise in self.exercises))

    @cached_property
    def added_chapters(self) -> tuple[str, ...]:
        """The instructor's own."""
        return tuple(dict.fromkeys(e.chapter for e in self.own_exercises)) if self.base else ()

    def chapter(self, name: str) -> str:
        """The full name, from itself or its number. An instructor's own has the number first."""
        if name in self.chapters:
            return name
        for among in (self.added_chapters, self.chapters):
            same = [c for c in among if name and c.partition("_")[0].zfill(2) == name.zfill(2)]
            if same[1:]:
                raise JitlingsError(f"Chapter {name} could be {' or '.join(same)}. Give its name.")
            if same:
                return same[0]
        raise _unknown("chapter", name, self.chapters)

    def chapter_named_in(self, text: str) -> str | None:
        """The longest, since the name of one chapter may be a part of another's."""
        return max((name for name in self.chapters if name in text), key=len, default=None)

    def in_chapter(self, chapter: str) -> tuple[Exercise, ...]:
        name = self.chapter(chapter)
        return tuple(exercise for exercise in self.exercises if exercise.chapter == name)

    def find(self, exercise_id: str) -> Exercise:
        by_id = {exercise.id: exercise for exercise in self.exercises}
        if not isinstance(exercise_id, str):
            raise JitlingsError('Give the id of the exercise in quotes, as in check("piecewise").')
        if exercise_id not in by_id:
            if left_out := [e for e in self.left_out if e.id == exercise_id]:
                raise JitlingsError(self.why_left_out(left_out[0]))
            raise _unknown("exercise", exercise_id, by_id)
        return by_id[exercise_id]

    def why_left_out(self, exercise: Exercise) -> str:
        said = f"The exercise {exercise.id} of jitlings's {exercise.chapter} is left out"
        if name := self.replaced.get(exercise):
            return f"{said}, since the course in {self.root} has the {name} too."
        return f"{said} of your instructor's course."

    def root_of(self, chapter: str) -> Path:
        """Where the chapter's sources and notebooks are."""
        return self.base.root if self.base and chapter not in self.added_chapters else self.root


def _place(exercise: Exercise) -> tuple[str, float, str]:
    return exercise.chapter, exercise.order, exercise.id


def _names(exercise: Exercise) -> list[str]:
    return [f"id {exercise.id}", *(f"name `{name}`" for name in exercise.defines)]


def _names_with_chapter(exercise: Exercise) -> list[str]:
    return [f"chapter {exercise.chapter}", *_names(exercise)]


def _is_set_in(folder: Path, exercise: Exercise, default: bool = True) -> bool:
    """Whether the chapter's notebook in `folder` has the exercise, or `default` without one."""
    try:
        notebook = (folder / "exercises" / f"{exercise.chapter}.ipynb").read_bytes()
    except OSError:
        return default
    return f'\\"{exercise.id}\\"'.encode() in notebook


@cache
def of_release_0_2() -> dict[str, list[str]]:
    """Our exercises' ids by chapter. What that release stored does not say which were ours."""
    return dict(json.loads(Path(__file__).with_name("exercises_of_0.2.0.json").read_bytes()))


@cache
def installed() -> Course:
    """The course that came with this copy of jitlings: in its wheel, or in its clone."""
    return Course(ROOT)


def current() -> Course:
    """The installed course, with the one that `using` has named, or else what handouts left."""
    if root := os.environ.get(COURSE_VARIABLE):
        return _with_own(Path(root))
    originals = find_folder() / ORIGINALS
    has_handout = any(os.path.isdir(originals / part) for part in ("course", "exercises"))
    return _with_own(originals, True) if has_handout else installed()


@contextmanager
def using(root: Path | None) -> Iterator[Course]:
    """Add the course in `root` for the block, also in the processes that it starts."""
    before = os.environ.get(COURSE_VARIABLE, "")
    if root and not any((root / "course").glob("*/*/exercise.md")):
        raise JitlingsError(f"{root} holds no course. `jitlings new DIR` starts one.")
    os.environ[COURSE_VARIABLE] = str(root.resolve()) if root else before
    _with_own.cache_clear()
    try:
        yield current()
    finally:
        os.environ[COURSE_VARIABLE] = before


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """For the block, the course has the handouts that `folder` holds now, wherever we are."""
    before = os.environ.get("JITLINGS_HOME")
    os.environ["JITLINGS_HOME"] = str(folder)
    _with_own.cache_clear()
    try:
        yield
    finally:
        del os.environ["JITLINGS_HOME"]
        os.environ.update({"JITLINGS_HOME": before} if before else {})


@cache
def _with_own(root: Path, is_handed_out: bool = False) -> Course:
    is_installed = root == installed().root.resolve()
    return installed() if is_installed else Course(root, installed(), is_handed_out)


def chapters() -> tuple[str, ...]:
    return current().chapters


def in_chapter(chapter: str) -> tuple[Exercise, ...]:
    return current().in_chapter(chapter)


def all_exercises() -> list[Exercise]:
    return list(current().exercises)


def find(exercise_id: str) -> Exercise:
    return current().find(exercise_id)


def _unknown(kind: str, name: str, known: Collection[str]) -> JitlingsError:
    nearest = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0)
    guess = f' Did you mean "{nearest[0]}"?' if nearest else ""
    return JitlingsError(f'There is no {kind} "{name}".{guess} `jitlings list` shows them all.')
