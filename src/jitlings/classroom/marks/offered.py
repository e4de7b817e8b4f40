"""Keep a class's exercises as they were, when a new release of jitlings has more."""

from jitlings.classroom.marks.decisions import Settings
from jitlings.classroom.marks.record import Record
from jitlings.course import Exercise, current
from jitlings.course.folder import of_release_0_2
from jitlings.errors import JitlingsError


def offered_now(record: Record) -> tuple[str, ...]:
    """The ids of ours, less those that the class's notebooks are too old to have."""
    works = [f.work for r in record.receipts() for f in record.submission(r).contents.files]

    def is_too_new(exercise: Exercise) -> bool:
        if exercise.id in of_release_0_2().get(exercise.chapter, [exercise.id]):
            return False
        notebooks = [work for work in works if work.chapter == exercise.chapter]
        return bool(notebooks) and not any(work.answers(exercise) for work in notebooks)

    return tuple(e.id for e in current().base_exercises if not is_too_new(e))


def added_later(settings: Settings) -> set[str]:
    ours = {exercise.id for exercise in current().base_exercises}
    return set() if settings.offered is None else ours.difference(settings.offered)


def require_not_replaced(record: Record) -> None:
    """Marks for one of our exercises must not pass to an instructor's that has taken its id."""
    settings, course = Settings.of(record), current()
    counted = settings.assignment or {name for _, name in record.published("gradebook")}
    for exercise in course.replaced:
        if exercise.id in counted and exercise.id in (settings.offered or ()):
            raise JitlingsError(
                f"{course.why_left_out(exercise)} This class has marks for it, so rename yours, "
                "or give another --out."
            )
