"""Grade the answers in a file."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from jitlings.course import Exercise, current
from jitlings.frameworks.environment import keras_backend
from jitlings.grading.excerpts import excerpts
from jitlings.grading.isolation import FailedStatement, Run, Sandbox
from jitlings.grading.reading import Work
from jitlings.grading.result import Result
from jitlings.grading.statements import normalised

_MOST_NOTES = 5


def exercises_in(work: Work, file_name: str) -> list[Exercise]:
    """The exercises of the file's chapter, if it has one, and any others that it answers."""
    course = current()
    chapter = work.chapter or course.chapter_named_in(file_name)
    held = [e for e in course.exercises if e.chapter == chapter or work.answers(e)]
    rivals = (*course.exercises, *course.left_out)
    return [
        e
        for e in held
        if e.chapter == chapter or not any(_is_mistaken(e, r, work, chapter) for r in rivals)
    ]


def _is_mistaken(exercise: Exercise, rival: Exercise, work: Work, chapter: str | None) -> bool:
    """Whether what looks like an answer to `exercise` is part of `rival`.

    Our names are unique, and so are an instructor's, but each may use the other's for anything.
    """
    if (rival.id, rival.chapter) == (exercise.id, exercise.chapter):
        return False
    if exercise.id in work.checked:
        return (rival.id, rival.chapter) == (exercise.id, chapter)
    if not any(name in rival.starter for name in exercise.defines):
        return False
    theirs, own = (_definitions(exercise, code) for code in (Work((rival.starter,)), work))
    return bool(theirs) and (own == theirs or rival.chapter == chapter or rival.id in work.checked)


def _definitions(exercise: Exercise, work: Work) -> set[str]:
    return {normalised(s.source) for s in work.statements if s.defines & {*exercise.defines}}


def grade(
    work: Work,
    exercises: Sequence[Exercise],
    sandbox: Sandbox,
    imports_from: Path | None = None,
    on_result: Callable[[Result], None] = lambda result: None,
) -> list[Result]:
    """A result for each exercise. Answers may import modules from the folder `imports_from`.

    `on_result` hears of each verdict as it is reached. Only a pass is final by then.
    """
    runs: dict[Exercise, Run] = {}
    for group in _by_keras_backend(exercises):
        runs |= dict.fromkeys(group, sandbox.run(work, group, imports_from, on_result))
    return [verdict_from(runs[exercise], exercise, work, imports_from) for exercise in exercises]


def _by_keras_backend(exercises: Sequence[Exercise]) -> Iterable[list[Exercise]]:
    """Keras has one backend in a process, so a file that needs both is run once for each."""
    groups = defaultdict(list)
    for exercise in exercises:
        groups[keras_backend(exercise.frameworks)].append(exercise)
    return groups.values()


def verdict_from(
    run: Run, exercise: Exercise, work: Work, imports_from: Path | None = None
) -> Result:
    """A pass at any `check` or at the end. Otherwise the last version that the file checked."""
    reached = [(at[0], result) for at, result in run.verdicts.items() if at[2] == exercise.id]
    end = len(work.statements)

    def rank(entry: tuple[int, Result]) -> tuple[bool, bool, bool, int]:
        step, result = entry
        return result.passed, result.status != "missing", step < end, step

    step, result = max(reversed(reached), key=rank, default=(end, None))
    if result is None or (run.gave_up and result.status == "missing"):
        result = Result(exercise.id, "timeout", problem=run.gave_up)
    if result.status == "unchecked":  # The machine is at fault, whatever the file did.
        return result
    faults = list(run.faults.values())
    needed = _undefined(result.problem) | set(exercise.defines * (result.status == "missing"))
    if blamed := _first_cause(faults, needed, step):
        statement = work.statements[blamed.step]
        place = f"<__main__ cell {statement.cell + 1}>", statement.line
        result = Result(exercise.id, blamed.status, problem=blamed.story, place=place)

    def is_news(fault: FailedStatement) -> bool:
        may_matter = fault.names & set(exercise.defines) or work.statements[fault.step].error
        is_about_this = not result.passed and bool(may_matter)
        return fault.story != result.problem and (fault.is_left_out or is_about_this)

    notes = [fault.story for fault in faults if is_news(fault)][:_MOST_NOTES]
    if run.gave_up and result.problem != run.gave_up and not result.passed:
        notes.append(run.gave_up)
    code = excerpts(exercise, work, step, result.place, imports_from)
    return replace(result, notes=tuple(notes), code=code)


def _first_cause(
    faults: list[FailedStatement], needed: set[str], before: int
) -> FailedStatement | None:
    """A failed import shows later as an undefined name, which may in turn cost other names."""
    blamed = None
    for fault in sorted(faults, key=lambda fault: -fault.step):
        if needed and fault.step < before and fault.names & {*needed, "*"}:
            blamed, needed = fault, _undefined(fault.story)
    return blamed


def _undefined(message: str) -> set[str]:
    return set(re.findall(r"name '(\w+)' is not defined", message))
