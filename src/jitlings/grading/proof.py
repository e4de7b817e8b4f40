"""Prove an exercise: its solution passes, its starter fails, and its samples do as they say."""

import re
from collections.abc import Callable, Iterator

from jitlings.course import Exercise, current
from jitlings.course.exercise import SampleAnswer
from jitlings.diagnosis.catalogue import catalogue
from jitlings.grading.reading import Work
from jitlings.grading.result import Result

_SLIP = re.compile(r"\b(NameError|ImportError|ModuleNotFoundError|syntax error)\b")


def broken_rules(exercise: Exercise) -> Iterator[str]:
    """What can be seen to be wrong without running anything."""
    if not exercise.solution or not exercise.why:
        yield 'exercise.md needs a cell tagged "solution", and after it why that works.'
    if len(set(exercise.hints)) != 3:
        yield "It needs three different hints."
    if all(sample.is_right for sample in exercise.sample_answers()):
        yield "answers.py needs a wrong answer, under a line `# %% wrong: what is wrong with it`."
    for cause in set(exercise.causes) - set(catalogue()):
        yield f"The catalogue has no cause `{cause}`. The error index lists them."
    lesson = exercise.folder and exercise.folder.with_name("lesson.md")
    if lesson and lesson.exists():
        lines = {line.strip("# ") for line in lesson.read_text("utf-8-sig", "replace").splitlines()}
        for section in (exercise.section, *exercise.sections.values()):
            if section.heading not in lines:
                yield f'The lesson has no heading "{section.heading}" for the feedback to link to.'
    others = {
        name for other in current().own_exercises if other != exercise for name in other.defines
    }
    for name in exercise.defines:
        if name not in exercise.prompt:
            yield f"The prompt does not mention `{name}`."
    for part, source in {"starter": exercise.starter, "solution": exercise.solution}.items():
        names = Work((source,)).names
        for name in set(exercise.defines) - names:
            yield f"The {part} does not define `{name}`."
        for name in names & others:
            yield f"The {part} defines `{name}`, which is another exercise's answer."


def claims(exercise: Exercise) -> list[SampleAnswer]:
    """Every answer whose verdict the exercise's author has stated."""
    cause = next(iter(exercise.causes), None)
    return [
        SampleAnswer(True, None, "the solution", exercise.solution),
        SampleAnswer(False, cause, "the starter", exercise.starter),
        *exercise.sample_answers(),
    ]


def false_claim(sample: SampleAnswer, result: Result) -> str | None:
    """What is amiss, if `result` is not the verdict that `sample` should get."""
    name = f'"{sample.description}"'
    if result.passed:
        return None if sample.is_right else f"{name} should fail, and passes every check."
    if sample.is_right:
        return f"{name} should pass. {result.message}"
    if result.status != "failed" or not result.checks or _SLIP.search(result.problem):
        return f"{name} fails by a slip of its own, which proves nothing. {result.message}"
    if sample.cause and result.cause != sample.cause:
        return f"{name} should fail for {sample.cause}, and gets {result.cause}. {result.message}"
    return None


def faults_of(exercise: Exercise, grade: Callable[[str], Result]) -> Iterator[str]:
    """All that is wrong with `exercise`. `grade` gives the verdict on an answer's source."""
    yield from broken_rules(exercise)
    for sample in claims(exercise):
        if fault := false_claim(sample, result := grade(sample.source)):
            yield fault
        if result.status == "unchecked":
            return
