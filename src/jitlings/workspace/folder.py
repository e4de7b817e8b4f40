"""See what the working folder holds."""

import json
from contextlib import suppress
from functools import cache
from pathlib import Path

from jitlings.course import Exercise, chapters, current


def chapters_in(folder: Path) -> list[str]:
    """The chapters that `folder` has, since a handout holds only some. All, if it has none."""
    present = [name for name in chapters() if (folder / "exercises" / f"{name}.ipynb").exists()]
    return present or list(chapters())


def has_solution(folder: Path, exercise: Exercise) -> bool:
    # No handout has solutions, so a file with the name of the instructor's chapter is ours.
    is_private = current().is_handed_out and exercise.chapter in current().added_chapters
    return not is_private and (folder / "solutions" / f"{exercise.chapter}.ipynb").is_file()


def chapter_title(chapter: str) -> str:
    """The chapter's number and its lesson's heading. A handout has the notebook, and no source."""
    number, _, name = chapter.partition("_")
    roots = current().root, current().root_of(chapter)
    lessons = (root / "notebooks" / f"{chapter}.ipynb" for root in roots)
    with suppress(OSError, ValueError, LookupError, StopIteration):
        name = _heading(next(filter(Path.exists, lessons)))
    return f"{number.lstrip('0') or 0}. {name}"


@cache
def _heading(lesson: Path) -> str:
    first = json.loads(lesson.read_bytes())["cells"][0]
    return "".join(first["source"]).splitlines()[0].removeprefix("# ")
