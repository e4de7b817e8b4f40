"""Recognise the course's own notebooks and starters in what a student hands in."""

import re
from contextlib import suppress
from functools import cache

from jitlings.chapters import ANSWER_LINE
from jitlings.course import Course, Exercise, current, in_chapter
from jitlings.errors import JitlingsError
from jitlings.grading.reading import Work, read_work
from jitlings.grading.statements import Statement, normalised


@cache
def _lesson_cells(course: Course, chapter: str) -> set[str]:
    """From its source, since an instructor need not have built it, or else from its notebook."""
    root = course.root_of(chapter)
    if (source := root / "course" / chapter / "lesson.md").exists():
        text = source.read_text("utf-8-sig", errors="replace")
        return set(re.findall(r"(?ms)^```python[^\n]*\n(.*?)\n```", text))
    with suppress(JitlingsError):  # An install from a handout has only some of the chapters.
        return set(read_work(root / "notebooks" / f"{chapter}.ipynb").cells)
    return set()


def is_lesson(work: Work) -> bool:
    """A lesson has the same file name as its exercises, and may define the same functions."""
    own = {cell.replace(f"{ANSWER_LINE}\n", "") for cell in work.cells} | set(work.cells)
    course = current()
    lessons = (_lesson_cells(course, chapter) for chapter in course.chapters)
    shared = ((len(cells & own), len(cells)) for cells in lessons)
    return not work.role and any(same >= max(2, of * 0.6) for same, of in shared)


def is_starter(exercise: Exercise, work: Work) -> bool:
    """Whether `work` has the starter, imports and layout apart, and nothing more on its names."""
    starter = _code_of(exercise.starter)
    given = {s.source for other in in_chapter(exercise.chapter) for s in _code_of(other.starter)}
    own = [s for s in _code(work) if s.source not in given]
    names = {name for statement in starter for name in statement.defines}
    return {s.source for s in starter} <= {s.source for s in work.statements} and not any(
        names.intersection(re.findall(r"\w+", statement.source)) for statement in own
    )


def is_made_from_solutions(work: Work) -> bool:
    """Only the solutions assert a check that is not recorded, and that outlasts their metadata."""
    asserts = (re.fullmatch(r"assert check\(.*, record=False\)\.passed", c) for c in work.cells)
    return work.role == "solutions" or any(asserts)


def is_solution(exercise: Exercise, work: Work) -> bool:
    """Comments and layout apart. A repair of a line or two does not count: anyone may find it."""
    solution, starter = (_lines(_code_of(code)) for code in (exercise.solution, exercise.starter))
    if len([line for line in solution if line not in starter]) <= 2:
        return False
    names = {name for statement in _code_of(exercise.solution) for name in statement.defines}
    own = [s for s in _code(work) if not s.error and not names.isdisjoint(s.defines)]
    defining = _lines([statement for statement in _code_of(exercise.solution) if statement.defines])
    return _lines(own)[-len(defining) :] == defining


def _lines(code: list[Statement]) -> list[str]:
    return [line for statement in code for line in normalised(statement.source).splitlines()]


@cache
def _code_of(source: str) -> list[Statement]:
    return _code(Work((source,)))


def _code(work: Work) -> list[Statement]:
    calls = ("check(", "hint(")
    return [s for s in work.statements if not s.is_import and not s.source.startswith(calls)]
