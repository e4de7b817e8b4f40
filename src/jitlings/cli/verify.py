"""`jitlings verify`: prove the exercises of a course."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from jitlings.course import Course, Exercise, using
from jitlings.errors import JitlingsError


def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A course.")],
    chapter: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this chapter. May be repeated.")
    ] = None,
    exercise: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this exercise. May be repeated.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Answers judged at once. One for each core if unset.")
    ] = None,
    mutants_only: Annotated[
        bool, typer.Option("--mutants-only", help="Leave out the starters and the sample answers.")
    ] = False,
) -> None:
    """Prove each exercise: its samples get the right verdicts, and its solution's mutants fail."""
    from jitlings.grading.limits import DEFAULT_TIMEOUT
    from jitlings.grading.mutation import prove
    from jitlings.grading.pool import sandbox_pool, usual_jobs

    size, is_sound = jobs or usual_jobs(), True
    with (
        using(folder) as course,
        sandbox_pool(size, DEFAULT_TIMEOUT) as explained,
        sandbox_pool(size, DEFAULT_TIMEOUT, explains=False) as unexplained,
    ):
        for replaced in course.replaced:
            print(course.why_left_out(replaced))
        for chosen in _chosen(course, chapter or [], exercise or []):
            faults, proved = prove(chosen, None if mutants_only else explained, unexplained)
            print(f"✗ {chosen.id}" if faults else f"✓ {chosen.id}: {proved}", flush=True)
            for fault in faults:
                print(textwrap.indent(fault, "    "), flush=True)
            is_sound &= not faults
    raise typer.Exit(0 if is_sound else 1)


def _chosen(course: Course, chapters: list[str], ids: list[str]) -> list[Exercise]:
    named = [*(e for name in chapters for e in course.in_chapter(name)), *map(course.find, ids)]
    if others := [e.id for e in named if e not in course.own_exercises]:
        raise JitlingsError(f"{others[0]} is an exercise of jitlings, and not of {course.root}.")
    return [e for e in course.exercises if e in (named or course.own_exercises)]
