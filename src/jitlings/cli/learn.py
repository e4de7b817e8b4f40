"""The learner's commands."""

import json
import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from jitlings.cli.lab import open_lab
from jitlings.course import all_exercises, chapters, find, in_chapter
from jitlings.errors import JitlingsError
from jitlings.files import BACKUPS
from jitlings.frameworks.libraries import course_shortfall
from jitlings.grading.reading import Work, read_work
from jitlings.grading.result import Result
from jitlings.render.board import mark
from jitlings.render.verdict import draw_hints, draw_result
from jitlings.working_folder import DEFAULT_NAME, ORIGINALS, STATE, find_folder, is_working_folder
from jitlings.workspace.folder import chapters_in, has_solution
from jitlings.workspace.onward import next_step
from jitlings.workspace.progress import Progress
from jitlings.workspace.reading import Reading
from jitlings.workspace.upgrade import Changes, fill

Id = Annotated[str, typer.Argument(metavar="ID", help="An exercise, as `jitlings list` names it.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def start(
    context: typer.Context,
    folder: Annotated[str | None, typer.Argument(metavar="[DIR]", help="Where to work.")] = None,
    launch: Annotated[bool, typer.Option(help="Open JupyterLab.")] = True,
    solutions: Annotated[bool, typer.Option(help="Copy the solutions too.")] = True,
) -> None:
    """Copy the course to a working folder and open it. Arguments after -- go to JupyterLab."""
    for_lab = list(context.args)
    if folder and folder.startswith("-"):  # No DIR was given, and this is the first after --.
        for_lab.insert(0, folder)
        folder = None
    target = (Path(folder).expanduser() if folder else _usual_folder()).resolve()
    print("\n".join(_news(target, fill(target, solutions))), flush=True)
    if shortfall := course_shortfall():
        if launch and not find_spec("jupyterlab"):
            raise JitlingsError(f"{shortfall}\n\nThen run jitlings start again.")
        print(shortfall, file=sys.stderr)
    if launch:
        open_lab(target, for_lab)


def _news(folder: Path, changes: Changes) -> Iterator[str]:
    copied, refreshed = (
        [name for name in names if name.endswith(".ipynb")]
        for names in (changes.copied, changes.refreshed)
    )
    news = f"{len(copied)} notebooks copied" if copied else "your work is as you left it"
    yield f"The course is in {folder} ({news})."
    if refreshed:
        yield f"Refreshed, since you had not changed them: {', '.join(refreshed)}."
    for name, added in changes.extended.items():
        yield f"Added to {name}: {', '.join(added)}. Your cells are as they were."
    if changes.backed_up:
        yield f"Any that you may have run and saved are kept in {folder / BACKUPS}."
    checkable = {*chapters(), *(path.name for path in folder.glob(f"{ORIGINALS}/course/*"))}
    if new := [p.stem for p in folder.glob(f"{ORIGINALS}/exercises/*") if p.stem not in checkable]:
        yield f"To check {', '.join(new)}, first run the pip line in {folder / 'README.txt'}."
    if changes.kept:
        yield f"Kept, since you have changed them: {', '.join(changes.kept)}."
        yield "For the newer version of one, rename yours and run jitlings start again."


def _usual_folder() -> Path:
    found = find_folder()
    # A clone has the same layout, but `jitlings build` overwrites its exercises.
    has_work = any(file != Reading(found).file for file in found.glob(f"{STATE}/*"))
    is_idle_clone = (found / "course").is_dir() and not has_work
    in_use = is_working_folder(found) and not is_idle_clone
    return found if in_use or os.environ.get("JITLINGS_HOME") else Path(DEFAULT_NAME)


def list_exercises(as_json: Json = False) -> None:
    """List the exercises, with your progress."""
    if as_json:
        fields = ("id", "chapter", "title", "minutes", "causes")
        print(json.dumps([{name: getattr(e, name) for name in fields} for e in all_exercises()]))
        return
    folder = find_folder()
    standings, present = Progress(folder).read(), chapters_in(folder)
    exercises = [exercise for chapter in present for exercise in in_chapter(chapter)]
    width = max(len(exercise.id) for exercise in exercises)
    for chapter in present:
        typer.secho(chapter, bold=True)
        for e in in_chapter(chapter):
            print(f"  {mark(standings[e.id])} {e.id:<{width}} {e.minutes:>3} min  {e.title}")
    then = ""
    if step := next_step(folder):
        chapter = step.exercise.chapter
        first = f"read notebooks/{chapter}.ipynb, and then try " * step.lesson_first
        then = f" Next: {first}{step.exercise.id}, in exercises/{chapter}.ipynb."
    passed = sum(standings[exercise.id].passed for exercise in exercises)
    print(f"\n{passed} of {len(exercises)} passed.{then}")


def check(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Notebooks or .py files.")],
    exercise: Annotated[str | None, typer.Option(metavar="ID", help="Check only this.")] = None,
    timeout: Annotated[
        float, typer.Option(min=0.1, help="Seconds for each check and statement.")
    ] = 20,
    as_json: Json = False,
) -> None:
    """Grade the answers in notebooks or .py files. Exits with 0 if all pass, and 1 if not."""
    from jitlings.grading.files import exercises_in, grade
    from jitlings.grading.isolation import Sandbox

    asked = [find(exercise)] if exercise else []
    for file in files:
        if not file.is_file():
            raise JitlingsError(_not_a_file(file))
    all_passed = True
    with Sandbox(timeout) as sandbox:
        for file in files:
            try:
                work = read_work(file)
                if not (exercises := asked or exercises_in(work, file.name)):
                    raise JitlingsError(_no_answers(file, work))
            except JitlingsError as error:
                results = [Result(exercise or "", "missing", problem=str(error))]
            else:
                results = grade(work, exercises, sandbox, imports_from=file.parent)
                for result in results:
                    if work.role != "solutions" and result.status not in ("missing", "unchecked"):
                        progress = Progress(find_folder(file.parent))
                        progress.record_attempt(result.exercise, result.passed)
            _report(file, results, as_json)
            all_passed &= all(result.passed for result in results)
    raise typer.Exit(0 if all_passed else 1)


def _not_a_file(path: Path) -> str:
    for exercise in all_exercises():
        if exercise.id == str(path):  # As `hint` and `reset` take it.
            command = f"jitlings check exercises/{exercise.chapter}.ipynb --exercise {path}"
            return f"{path} is an exercise. Name the file that holds your answer: {command}"
    what = "is a folder; name the files in it" if path.is_dir() else "does not exist"
    return f"{path} {what}."


def _no_answers(file: Path, work: Work) -> str:
    errors = [statement.error for statement in work.statements if statement.error]
    advice = errors[0] if errors else "Keep the names that the exercises give."
    return f"{file.name} defines the answer to no exercise. {advice}"


def _report(file: Path, results: list[Result], as_json: bool) -> None:
    if not as_json:
        typer.secho(str(file), bold=True)
    for result in results:
        if as_json:
            line = {"file": str(file), "exercise": result.exercise or None, "status": result.status}
            print(
                json.dumps({**line, "cause": result.cause, "message": result.message}), flush=True
            )
        elif result.exercise:
            first, _, rest = draw_result(result, "run jitlings hint {}").text.partition("\n")
            typer.secho(first, fg="green" if result.passed else "red")
            typer.echo(rest)
        else:
            typer.secho(f"✗ {result.problem}", fg="red")
    if not as_json:
        for note in dict.fromkeys(note for result in results for note in result.notes):
            typer.secho(f"! {note}", fg="yellow")


def hint(exercise_id: Id) -> None:
    """Show the next hint."""
    exercise, folder = find(exercise_id), find_folder()
    count = Progress(folder).take_hint(exercise.id)
    print(draw_hints(exercise, count, has_solution(folder, exercise)).text)


def reset(exercise_id: Id) -> None:
    """Put the starter back, and keep a copy of your answer."""
    from jitlings.workspace.reset import reset

    notebook, copy = reset(find(exercise_id), find_folder())
    print(f"The starter of {exercise_id} is back in {notebook}.")
    if copy:
        print(f"The notebook as it was is in {copy}.")
        print(
            "If it is open, what you see there has not changed. To get the starter there too and\n"
            "keep other unsaved work, run this in a new cell. Choose Overwrite when you save.\n"
            f'    from jitlings import reset; reset("{exercise_id}")'
        )
