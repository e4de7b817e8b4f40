"""The commands for handing work out and handing it in."""

import re
from pathlib import Path
from typing import Annotated

import typer

from jitlings.cli.options import Course, Exercises, Timeout, Zip, chapter_option
from jitlings.course import using
from jitlings.errors import JitlingsError
from jitlings.working_folder import find_folder


def handout(
    chapters: Annotated[list[str] | None, chapter_option("Without it: all.")] = None,
    out: Zip = Path("handout.zip"),
    exercises: Exercises = None,
    course: Course = None,
) -> None:
    """Make a zip of chosen chapters, without solutions, that learners can install and run."""
    from jitlings.classroom.outgoing.handout import handout

    with using(course) as whole:
        _write(out, files := handout(chapters or [], exercises or []))
    for gone in whole.replaced:
        if gone.chapter in {Path(name).stem for name in files} - {*whole.added_chapters}:
            print(whole.why_left_out(gone))
    print(f"{out} holds:", *(f"  {name}" for name in files), sep="\n")
    print("The wheel holds jitlings, its own exercises' checks and hints, and originals/ again.")
    print("README.txt tells learners how to start.")


def pack(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Your name. It names the zip.")],
    chapters: Annotated[list[str] | None, chapter_option("Without it: those you changed.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="ZIP", help="Instead of NAME.zip.")] = None,
) -> None:
    """Put your saved answers in one zip to hand in, and grade it with the checks that you have."""
    from jitlings.classroom.marks.pages import draw_marks
    from jitlings.classroom.pack import files_to_pack, marks_for, work_left_out

    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]', " ", name.removesuffix(".zip")).strip(". ")
    if not safe:
        raise JitlingsError('Give your name, as in: jitlings pack "Ada Lovelace"')
    target, folder = out or Path(f"{safe}.zip"), find_folder()
    paths = {f"exercises/{path.name}": path for path in files_to_pack(folder, chapters or [])}
    # The grader takes the newest attempt at each exercise, so the dates go along.
    dates = {name: path.stat().st_mtime for name, path in paths.items()}
    _write(target, {name: path.read_bytes() for name, path in paths.items()}, dates)
    print(f"Hand in {target.resolve()}. It holds these, as they were last saved:")
    print("\n".join(f"  {name}" for name in paths))
    if left_out := list(work_left_out(folder, list(paths.values()))):
        print("These have answers in them and are left out. To count, work must be in exercises/")
        print("and in a chapter that you hand in:", *(f"  {name}" for name in left_out), sep="\n")
    print("Grading it with the checks that you have. Your instructor may have more.", flush=True)
    print(draw_marks(marks_for(target)).text)


def gradescope(
    chapters: Annotated[list[str] | None, chapter_option("")] = None,
    out: Zip = Path("autograder.zip"),
    timeout: Timeout = None,
    exercises: Exercises = None,
    course: Course = None,
) -> None:
    """Make an autograder zip for a Gradescope programming assignment."""
    from jitlings.classroom.assignment import assignment, own_chapters
    from jitlings.classroom.outgoing.autograder import autograder
    from jitlings.grading.limits import DEFAULT_TIMEOUT

    with using(course):
        exercises = exercises or []
        chapters = chapters or ([] if exercises else own_chapters())
        if not (points := assignment(chapters, exercises)):
            raise JitlingsError("Say what to grade, with --chapter or --exercise.")
        _write(out, autograder(points, timeout or DEFAULT_TIMEOUT))
    print(
        f"Upload {out} to Gradescope, and set the autograder's points to {sum(points.values()):g}."
    )


def _write(path: Path, files: dict[str, bytes], dates: dict[str, float] | None = None) -> None:
    from jitlings.classroom.outgoing.package import write_zip

    if news := write_zip(path, files, dates):
        print(news)
