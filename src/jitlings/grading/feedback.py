"""Turn a failed check into something to learn from. It states only what was seen in the answer."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from traceback import walk_stack

from jitlings import diagnosis
from jitlings.chapters import Section
from jitlings.course import current
from jitlings.course.exercise import Exercise
from jitlings.diagnosis import Finding
from jitlings.diagnosis.catalogue import catalogue
from jitlings.diagnosis.runs import Subject
from jitlings.grading.kit import Failure
from jitlings.grading.result import Result
from jitlings.observe.fingerprints import disagreements
from jitlings.observe.frames import Place, is_users, user_frames
from jitlings.observe.untraced import UntracedWatcher
from jitlings.values import error_headline

# A check repeats a key or a state on purpose.
_MADE_BY_CHECKS = {"key-reuse", "state-not-threaded"}
_CURED_WITHOUT_TRACING = {
    *("effect-runs-once", "first-call-guard", "frozen-randomness", "leaked-tracer", "mutated-copy"),
    *("both-branches-traced", "hidden-write-in-branch", "python-in-graph-loop"),
    *("stale-capture", "stale-static-object"),
}
_TWO_SIDED = {"branch-mismatch", "carry-mismatch"}  # `diagnose` guesses which side is at fault.


def feedback(exercise: Exercise, failure: Failure, likely_cause: str | None = None) -> Result:
    error = failure.__cause__
    if isinstance(error, MemoryError):
        return Result(exercise.id, "crashed", problem="The answer ran out of memory.")
    # An error says for itself what kind it is. What the check suspected holds for wrong results.
    suspected = failure.cause or (None if error else likely_cause)
    finding = _finding(failure, [suspected, *exercise.causes])
    # A cause that only the check names points to a lesson. Its general advice may not fit here.
    cause = finding.cause if finding else suspected
    places = user_frames(error) if error else []
    if finding and finding.file and finding.line and finding.cause not in _TWO_SIDED:
        places.append(Place(finding.file, finding.line))
    # The line that called `check` is the learner's too, and is never the one at fault.
    stack = walk_stack(inspect.currentframe())
    callers = {Place(frame.f_code.co_filename, line) for frame, line in stack}
    places = [place for place in places if is_users(place.file) and place not in callers]
    return Result(
        exercise.id,
        "failed",
        problem=failure.problem or f"it raises {error_headline(error)}",
        call=failure.call,
        expected=failure.expected,
        actual=failure.actual,
        line=f"line {places[-1].line}:  {places[-1].source}" if places else "",
        why=finding.message if finding else "",
        place=(places[-1].file, places[-1].line) if places else None,
        cause=cause,
        section=_section(exercise, cause) if cause or not error else None,
    )


def _section(exercise: Exercise, cause: str | None) -> Section | None:
    """Where the cause is taught. The exercise's own section is on the fault of its starter."""
    if cause == next(iter(exercise.causes), None):
        return exercise.section
    if cause and cause in exercise.sections:
        return exercise.sections[cause]
    if cause is None or (lesson := catalogue()[cause].lesson) is None:
        return None
    ours = current().base_exercises
    taught = {name for e in ours if e.chapter == lesson.chapter for name in e.frameworks}
    if cause in exercise.causes and not taught.issuperset(exercise.frameworks):
        return exercise.section  # It alone shows the cause in the learner's library.
    fits = bool(taught) and ("jax" in taught) == ("jax" in exercise.frameworks)
    return lesson if fits else None


def _finding(failure: Failure, expected_causes: list[str | None]) -> Finding | None:
    """The likeliest finding that explains this failure, preferring what the exercise is about."""
    with suppress(Exception):  # The verdict stands even if the answer defeats the diagnosis.
        if failure.__cause__:
            return next(iter(diagnosis.diagnose_error(failure.__cause__).findings), None)
        findings = diagnosis.examine(failure.replay) if failure.replay else ()
        for finding in sorted(findings, key=lambda finding: finding.cause not in expected_causes):
            if _explains(finding.cause, failure, finding.cause in expected_causes):
                return finding
    return None


def _explains(cause: str, failure: Failure, is_expected: bool) -> bool:
    """An answer may have several faults, and this check may fail for none that `diagnose` knows."""
    if cause == failure.cause:
        return True
    if any(catalogue()[name].kind == "slow" for name in (cause, failure.cause) if name):
        return False
    if cause in _CURED_WITHOUT_TRACING and failure.replay:
        is_changed = _is_changed_by_tracing(failure.replay)
        return is_expected if is_changed is None else is_changed
    return is_expected or cause not in _MADE_BY_CHECKS


def _is_changed_by_tracing(replay: Callable[[], object]) -> bool | None:
    """Whether the result is another with tracing off. None if there is no result to compare."""
    subject = Subject(replay, (), {})
    if subject.why_not_again:
        return None
    try:
        traced, untraced = subject.run(), subject.run(UntracedWatcher([]).running(), traced=False)
    finally:
        subject.restore()
    if traced.caught or untraced.caught or untraced.was_cut_short:
        return None
    return any(":result" in path for path in disagreements(traced.results, untraced.results))
