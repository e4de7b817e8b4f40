"""One student's verdicts: which attempt counts for each exercise, and what they should be told."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from jitlings.classroom.incoming.originals import is_made_from_solutions, is_solution
from jitlings.classroom.marks.attempts import Attempt
from jitlings.classroom.marks.decisions import Count
from jitlings.classroom.marks.record import Submission
from jitlings.course import Exercise, current
from jitlings.grading.result import Result

Tried = list[tuple[Attempt, Result]]
"""The latest first."""


@dataclass(frozen=True)
class Mark:
    result: Result
    file: str = ""
    is_untouched: bool = False
    is_late: bool = False
    batch: int = 0

    @property
    def outcome(self) -> str:
        return "untouched" if self.is_untouched else self.result.status


@dataclass(frozen=True)
class Scorecard:
    """`unread` says what was wrong with the files last handed in, which came in `unread_batch`."""

    marks: Mapping[str, Mark] = field(default_factory=dict)
    unread: tuple[str, ...] = ()
    unread_batch: int = 0
    notes: tuple[str, ...] = ()
    is_readable: bool = False
    chapters: frozenset[str] = frozenset()
    """Those that the student has worked on."""

    def mark(self, exercise: Exercise) -> Mark:
        problem = "No file that could be read holds this exercise."
        return self.marks.get(exercise.id) or Mark(Result(exercise.id, "missing", problem=problem))

    def is_known(self, exercise: Exercise) -> bool:
        """Not if the answer could not be checked, or may be in a file that could not be read."""
        mark = self.mark(exercise)
        may_be_unread = self.unread_batch > mark.batch and not mark.result.passed
        return mark.result.status != "unchecked" and not may_be_unread


def scorecard(
    submissions: Sequence[Submission],
    attempts: Sequence[Attempt],
    tried: Mapping[Exercise, Tried],
    count: Count,
) -> Scorecard:
    counted = {exercise: _counted(tried[exercise], count) for exercise in tried}
    marks = {
        e.id: Mark(r, a.file.label, a.is_untouched(e) and not r.passed, a.is_late, a.receipt.batch)
        for e, (a, r) in counted.items()
    }
    counts_for: defaultdict[Attempt, list[Exercise]] = defaultdict(list)
    for exercise, (attempt, _) in counted.items():
        counts_for[attempt].append(exercise)
    told = (f"{mark.file}: {note}" for mark in marks.values() for note in mark.result.notes)
    notes = [*_fallen(tried, marks), *_rivals(attempts, counts_for), *_copied(counts_for), *told]
    is_readable = any(attempt.old_mark or attempt.file.exercises for attempt in attempts)
    batch = max((submission.receipt.batch for submission in submissions), default=0)
    last = [submission for submission in submissions if submission.receipt.batch == batch]
    unread = tuple(dict.fromkeys(note for each in last for note in each.contents.unread))
    is_in_doubt = unread or not is_readable
    return Scorecard(
        marks,
        unread or tuple(_no_answers(last, attempts)),
        batch if is_in_doubt else 0,
        tuple(dict.fromkeys(notes)),
        is_readable,
        _worked_on(attempts, unread, tried, marks),
    )


def _counted(tried: Tried, count: Count) -> tuple[Attempt, Result]:
    """A file that calls `check` and defines no answer is no attempt."""
    real = [(attempt, result) for attempt, result in tried if result.status != "missing"] or tried
    if count == "best":  # One that could not be checked may be the best.
        return max(real, key=lambda entry: (entry[1].passed, entry[1].status == "unchecked"))
    return real[0]


def _fallen(tried: Mapping[Exercise, Tried], marks: Mapping[str, Mark]) -> Iterator[str]:
    for exercise, results in tried.items():
        (earlier, result), mark = results[-1], marks[exercise.id]
        if result.passed and not mark.result.passed:
            where = "an earlier version" if earlier.file.label == mark.file else earlier.file.label
            yield f"{exercise.id} passed in {where}, but the later {mark.file} counts."


def _no_answers(last: Sequence[Submission], attempts: Sequence[Attempt]) -> Iterator[str]:
    files = [file for submission in last for file in submission.contents.files]
    helpers = {helper for attempt in attempts for helper in attempt.helpers}
    if files and not any(file.exercises or file in helpers for file in files):
        names = ", ".join(file.label for file in files[:5])
        yield f"No answer was found in {names}. Keep the exercises' names."
    elif last and not files and not any(submission.old_marks for submission in last):
        others = [name for submission in last for name in submission.contents.others]
        only = f", only {', '.join(others[:5])}" if others else ""
        yield f"There is no notebook (.ipynb) or Python file (.py){only}."


def _rivals(
    attempts: Sequence[Attempt], counts_for: Mapping[Attempt, list[Exercise]]
) -> Iterator[str]:
    helpers = {helper for attempt in counts_for for helper in attempt.helpers}
    for chapter in dict.fromkeys(e.chapter for counted in counts_for.values() for e in counted):
        won: dict[str, list[str]] = {}
        for attempt in (a for a in attempts if a in counts_for or a.file not in helpers):
            if any(exercise.chapter == chapter for exercise in attempt.file.exercises):
                own = [e for e in counts_for.get(attempt, ()) if e.chapter == chapter]
                won.setdefault(attempt.file.label, []).extend(
                    e.id for e in own if attempt.answers(e)
                )
        is_split = sum(map(bool, won.values())) > 1
        fates = [
            f"{label} counted" + f" for {', '.join(ids)}" * is_split
            if ids
            else f"{label} did not count"
            for label, ids in won.items()
        ]
        if len(won) > 1:
            yield f"There are {len(won)} files for {chapter}: {'; '.join(fates)}."


def _copied(counts_for: Mapping[Attempt, list[Exercise]]) -> Iterator[str]:
    for attempt, exercises in counts_for.items():
        if is_made_from_solutions(work := attempt.file.work):
            yield f"{attempt.file.label} is made from the course's solutions."
        elif same := [exercise.id for exercise in exercises if is_solution(exercise, work)]:
            yield f"The answer is the published solution, line for line: {', '.join(same)}."


def _worked_on(
    attempts: Sequence[Attempt],
    unread: Sequence[str],
    tried: Mapping[Exercise, Tried],
    marks: Mapping[str, Mark],
) -> frozenset[str]:
    """A name that happens to be an exercise's, in some other file, does not bring its chapter."""
    names = [*(attempt.file.name for attempt in attempts), *unread]
    names += [attempt.file.work.chapter or "" for attempt in attempts]
    found = {chapter for name in names if (chapter := current().chapter_named_in(name))}
    weights: defaultdict[str, int] = defaultdict(int)
    for exercise, results in tried.items():
        if marks[exercise.id].result.status != "missing":
            weights[exercise.chapter] += 2 if results[-1][1].passed else 1
    found |= {chapter for chapter, weight in weights.items() if weight > 1}
    return frozenset(found or list(weights)[:1])
