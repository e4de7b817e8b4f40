"""What a class got right, which mistakes it made, and what to teach again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import mode
from typing import Literal

from jitlings.chapters import Section
from jitlings.classroom.assignment import Assignment, number
from jitlings.classroom.incoming.roll_call import Student
from jitlings.classroom.marks.decisions import Override
from jitlings.classroom.marks.scorecard import Scorecard
from jitlings.course import Exercise, find
from jitlings.diagnosis.catalogue import Cause, catalogue
from jitlings.grading.result import Result

Attendance = Literal["graded", "unreadable", "absent", "unmatched"]


@dataclass(frozen=True)
class Row:
    """`outcomes` and `points` have one for each exercise. Points that are not known are None.

    The student may read `notes`. Only the instructor may read `student.doubt`.
    """

    student: Student
    attendance: Attendance
    is_late: bool
    notes: tuple[str, ...]
    outcomes: tuple[str, ...]
    points: tuple[float | None, ...]
    overridden: frozenset[str]

    @property
    def name(self) -> str:
        return self.student.name

    @property
    def total(self) -> float | None:
        return None if None in self.points else sum(filter(None, self.points))

    @property
    def all_notes(self) -> list[str]:
        return [*filter(None, [self.student.doubt]), *self.notes]


@dataclass(frozen=True)
class Mistake:
    """`made` it in an answer of their own; `left` it in a starter that they did not change."""

    cause: Cause
    made: tuple[str, ...]
    left: tuple[str, ...]
    exercises: tuple[str, ...]
    reteach: Section


@dataclass(frozen=True)
class FailedCheck:
    """The `students` whose own answers first failed here. `typical` is the commonest way."""

    exercise: Exercise
    check: str
    students: tuple[str, ...]
    typical: Result


@dataclass(frozen=True)
class Summary:
    exercises: tuple[Exercise, ...]
    points_possible: float
    rows: tuple[Row, ...]
    failed_checks: tuple[FailedCheck, ...]
    mistakes: tuple[Mistake, ...]

    @property
    def graded(self) -> list[Row]:
        return [row for row in self.rows if row.attendance in ("graded", "unmatched")]

    def tallies(self) -> list[tuple[Exercise, Counter[str]]]:
        """How often each outcome came up, among the students whose work could be read."""
        return [
            (exercise, Counter(row.outcomes[i] for row in self.graded))
            for i, exercise in enumerate(self.exercises)
        ]


def row_of(
    student: Student, card: Scorecard, assignment: Assignment, overrides: Mapping[str, Override]
) -> Row:
    marks = {exercise: card.mark(exercise) for exercise in map(find, assignment)}
    late = [exercise.id for exercise, mark in marks.items() if mark.is_late]
    notes = [f"Handed in late: {', '.join(late)}."] * bool(late) + [*card.unread, *card.notes]
    notes += ["Nothing was handed in."] * (not student.receipts and not student.doubt)
    for why in dict.fromkeys(m.result.problem for m in marks.values() if m.outcome == "unchecked"):
        ids = [exercise.id for exercise, mark in marks.items() if mark.result.problem == why]
        notes.append(f"{', '.join(ids)} could not be checked. {why}")
    others = [name for name, m in card.marks.items() if name not in assignment and m.result.passed]
    notes += [f"Passed, but not in this assignment: {', '.join(others)}."] * bool(others)
    points: list[float | None] = []
    for exercise, mark in marks.items():
        maximum = assignment[exercise.id]
        if override := overrides.get(exercise.id):
            points.append(override.scaled(maximum))
            said = f"The instructor set {exercise.id} to {number(points[-1])}. {override.reason}"
            notes.append(said.strip())
        else:
            is_known = card.is_known(exercise) and (student.receipts or not student.doubt)
            points.append(maximum * mark.result.passed if is_known else None)
    outcomes = tuple(mark.outcome for mark in marks.values())
    attendance, overridden = _attendance(student, card), frozenset(overrides) & {*assignment}
    return Row(student, attendance, bool(late), tuple(notes), outcomes, tuple(points), overridden)


def _attendance(student: Student, card: Scorecard) -> Attendance:
    if card.is_readable:
        return "unmatched" if student.is_unmatched else "graded"
    return "unreadable" if student.receipts else "absent"


def summarise(assignment: Assignment, marked: Iterable[tuple[Row, Scorecard]]) -> Summary:
    rows, exercises = [], tuple(map(find, assignment))
    cases: defaultdict[str, list[tuple[str, bool, str]]] = defaultdict(list)
    sections: defaultdict[str, Counter[Section]] = defaultdict(Counter)
    failed: defaultdict[tuple[Exercise, str], list[tuple[str, object]]] = defaultdict(list)
    examples: dict[object, Result] = {}
    for row, card in marked:
        rows.append(row)
        for exercise in exercises:
            mark = card.mark(exercise)
            result = mark.result
            if result.cause in catalogue():
                cases[result.cause].append((row.name, mark.is_untouched, exercise.id))
                sections[result.cause][result.section or exercise.section] += 1
            if mark.outcome in ("failed", "timeout", "crashed"):
                check = next((name for name, passed in result.checks if not passed), "")
                way = exercise.id, check, result.problem, result.actual
                failed[exercise, check].append((row.name, way))
                examples.setdefault(way, result)
    mistakes = [_mistake(cause, found, sections[cause]) for cause, found in cases.items()]
    mistakes.sort(key=lambda mistake: (-len(mistake.made), -len(mistake.left), mistake.cause.id))
    failed_checks = [
        FailedCheck(*where, tuple(dict(found)), examples[mode(way for _, way in found)])
        for where, found in sorted(failed.items(), key=lambda entry: -len(entry[1]))
    ]
    possible = sum(assignment.values())
    return Summary(exercises, possible, tuple(rows), tuple(failed_checks), tuple(mistakes))


def _mistake(cause: str, cases: list[tuple[str, bool, str]], read: Counter[Section]) -> Mistake:
    made = dict.fromkeys(student for student, untouched, _ in cases if not untouched)
    left = dict.fromkeys(student for student, _, _ in cases if student not in made)
    exercises = dict.fromkeys(exercise for _, _, exercise in cases)
    section = read.most_common(1)[0][0]
    return Mistake(catalogue()[cause], tuple(made), tuple(left), tuple(exercises), section)
