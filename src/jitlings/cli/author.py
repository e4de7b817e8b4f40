"""The authors' commands: for an instructor's own course, and at the root of a clone for ours."""

import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from jitlings.cli.options import Course
from jitlings.course import current, using
from jitlings.course.folder import EXAMPLE
from jitlings.errors import JitlingsError
from jitlings.files import Outputs


def new(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Start a course of your own, with one exercise to copy."""
    if (folder / "course").exists():
        raise JitlingsError(f"{folder} holds a course already. Name another folder.")
    try:
        shutil.copytree(EXAMPLE, folder / "course", ignore=shutil.ignore_patterns("__pycache__"))
    except OSError as error:
        raise JitlingsError(f"Cannot write to {folder}: {error.strerror}.") from None
    print(f"Your course is in {folder}. Each folder in {folder / 'course'} is a chapter.")
    print("Prove its exercises with jitlings verify, and hand them out with handout --course.")


def build(
    names: Annotated[
        list[str] | None, typer.Argument(help="Chapters or pages; all if none.")
    ] = None,
    rerun: Annotated[bool, typer.Option("--rerun", help="Also run what has not changed.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Only list what is out of date.")] = False,
    course: Course = None,
) -> None:
    """Build the notebooks from their sources in course/."""
    root = course or _clone()
    with using(root if any(root.glob("course/*/*/exercise.md")) or course else None):
        _build(root, names, rerun, check)


def _build(root: Path, names: list[str] | None, rerun: bool, check: bool) -> None:
    from jitlings.course import build, notebooks

    known = notebooks.names(root)
    names = [current().chapter(name) if name.isdigit() else name for name in names or []]
    if unknown := [name for name in names if name not in known]:
        raise JitlingsError(f"course/ has no {unknown[0]}. It has {', '.join(known)}.")
    if check:
        stale = [path for name in names or known for path in build.stale(root, name)]
        for path in stale:
            print(f"{path} differs from its source. Run jitlings build.")
        raise typer.Exit(1 if stale else 0)
    outputs = Outputs(root, tell=print)
    for name in names or known:
        for made, content in build.build(root, name, everything=rerun):
            if _is_committed(root / made):
                (root / made).unlink()  # Git has it, so it needs no backup.
            outputs.write(made, content)
            print(f"built {root / made}", flush=True)


def _is_committed(path: Path) -> bool:
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "cat-file", "blob", f"HEAD:./{path.name}"]
        stored = subprocess.check_output(command, cwd=path.parent, stderr=subprocess.DEVNULL)
        return stored == path.read_bytes()
    return False


def _web_address(given: str) -> str:
    if given and not re.fullmatch(r"https?://[\w.:-]+(/[\w.~%-]*)*", given):
        raise typer.BadParameter(f"{given} is not a web address that starts with https://.")
    return given.rstrip("/").removesuffix(".git")


def site(
    out: Annotated[Path, typer.Option(help="Where to put it.")] = Path("site"),
    repository: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="The repository's page on GitHub.", callback=_web_address
        ),
    ] = "",
    address: Annotated[
        str,
        typer.Option(
            "--address", metavar="ADDRESS", help="Where the site will be.", callback=_web_address
        ),
    ] = "",
) -> None:
    """Build the lessons, the index and the docs into a searchable site that works offline."""
    from jitlings.course.site import build_site

    print(f"Open {build_site(_clone(), out, repository, address)}")


def _clone() -> Path:
    if not Path("course").is_dir():
        raise JitlingsError(
            "There is no course/ here. Run this at the root of a clone of jitlings."
        )
    return Path()
