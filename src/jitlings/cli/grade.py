"""The commands for a class's marks."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jitlings.cli.options import Course, Exercises, Timeout, chapter_option
from jitlings.errors import JitlingsError

if TYPE_CHECKING:
    from jitlings.classroom.marks.folder import MarksFolder, Outcome

Out = Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")]
Student = Annotated[
    str, typer.Argument(metavar="STUDENT", help="As the gradebook or the roster names them.")
]


class Count(StrEnum):
    latest = "latest"
    best = "best"


def grade(
    submissions: Annotated[
        Path, typer.Argument(metavar="SUBMISSIONS", help="A folder or a zip of the class's work.")
    ],
    out: Out,
    chapters: Annotated[list[str] | None, chapter_option("Without it: all that came.")] = None,
    timeout: Timeout = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Students at a time; usually one a core.")
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The class list, as CSV or .xlsx.")
    ] = None,
    exercises: Exercises = None,
    course: Course = None,
    count: Annotated[
        Count | None, typer.Option(help="Which attempt at an exercise counts; latest at first.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The assignment in Canvas or Moodle.")
    ] = None,
    out_of: Annotated[
        float | None,
        typer.Option(min=0.01, metavar="POINTS", help="Its maximum, if the roster does not say."),
    ] = None,
    late: Annotated[
        bool, typer.Option("--late", help="What is new in this batch is late.")
    ] = False,
) -> None:
    """Grade a class, or add a batch to one: a gradebook, feedback, and what to reteach."""
    with _amending(out, course, jobs, create=True) as marks:
        marks.change(course=course and str(course.resolve()), timeout=timeout, count=count)
        marks.change(column=column, out_of=out_of)
        if roster:
            marks.set_roster(roster)
        marks.add(submissions, late)
        marks.assign(chapters or [], exercises or [])


def override(
    student: Student,
    exercise: Annotated[str, typer.Argument(metavar="ID", help="The exercise.")],
    points: Annotated[str, typer.Argument(help="The mark, or `none` to go back to the grader's.")],
    out: Out,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="The student sees this.")] = "",
) -> None:
    """Set one mark yourself. It stays through every later run."""
    from jitlings.classroom.assignment import read_points

    mark = None if points == "none" else read_points(points)
    with _amending(out) as marks:
        marks.decisions().override(student, exercise, mark, reason)


def match(
    sender: Annotated[str, typer.Argument(metavar="SENDER", help="As the gradebook names it.")],
    students: Annotated[
        list[str],
        typer.Argument(metavar="STUDENT...", help="A student, a group's members, or `none`."),
    ],
    out: Out,
) -> None:
    """Say whose a submission is. It stays through every later run."""
    with _amending(out) as marks:
        marks.decisions().match(sender, students)


def forget(student: Student, out: Out) -> None:
    """Remove a student's work, marks and feedback from a class's results."""
    with _amending(out) as marks:
        marks.forget(student)


@contextmanager
def _amending(
    out: Path, course: Path | None = None, jobs: int | None = None, create: bool = False
) -> Iterator["MarksFolder"]:
    """All that the block adds to the record is saved, or none. Then the results are made anew."""
    from jitlings.classroom.marks.folder import opened

    try:
        with opened(out, course, create) as marks:
            with marks.record.transaction():
                yield marks
            _tell(_graded(marks, jobs), out)
    except KeyboardInterrupt:
        print("\nStopped. The same command goes on from here.", file=sys.stderr)
        raise typer.Exit(130) from None
    except OSError as error:
        raise JitlingsError(f"Grading stopped: {error}. Mend that and run it again.") from None


def _graded(marks: "MarksFolder", jobs: int | None) -> "Outcome":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console)
    task = bar.add_task("Grading", total=None)

    def show(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if console.is_terminal:
            bar.start() if done < total else bar.stop()
        elif total and done * 10 // total != (done - 1) * 10 // total:  # A line for each tenth.
            print(f"Graded {done}/{total}", file=sys.stderr, flush=True)

    try:
        return marks.grade(jobs, show)
    finally:
        if bar.live.is_started:
            bar.stop()


def _tell(outcome: "Outcome", out: Path) -> None:
    from jitlings.classroom.marks.publishing import PAGES, REPORT
    from jitlings.grading.confinement import in_force

    summary = outcome.summary
    for row in summary.rows:
        for note in row.all_notes:
            print(f"{row.name}: {note}")
    for notice in [*outcome.notices, *outcome.kept, in_force()]:
        print(notice)
    if not outcome.is_chosen:
        found = ", ".join(dict.fromkeys(exercise.chapter for exercise in summary.exercises))
        print(f"The total is over {found or 'nothing'}. Choose with --chapter or --exercise.")
    kept = f" ({outcome.resumed} done in an earlier run)" if outcome.resumed else ""
    print(f"Students graded: {len(summary.graded)} of {len(summary.rows)}{kept}.")
    print(f"Open {out / REPORT}. Beside it are {', '.join(outcome.tables)} and {PAGES}/.")
