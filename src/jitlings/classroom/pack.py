"""What a learner hands in."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from jitlings.classroom.incoming.listing import WORK, in_folder, on_disk
from jitlings.classroom.marks.marking import mark_one
from jitlings.classroom.marks.scorecard import Scorecard
from jitlings.course import all_exercises, current
from jitlings.errors import JitlingsError
from jitlings.files import BACKUPS
from jitlings.grading.files import exercises_in
from jitlings.grading.isolation import Sandbox
from jitlings.grading.reading import read_work
from jitlings.working_folder import ORIGINALS, is_working_folder
from jitlings.workspace.upgrade import is_as_shipped


def files_to_pack(folder: Path, chosen: Sequence[str]) -> list[Path]:
    """The `chosen` chapters' exercises, or else all that were worked on, with any .py files."""
    if not is_working_folder(folder):
        raise JitlingsError(f"{folder} is not a working folder. Run this where exercises/ is.")
    files, found, chosen = [], set(), [*map(current().chapter, chosen)]
    for path in sorted(folder.glob("exercises/[!.]*")):
        if path.suffix not in (".ipynb", ".py"):
            continue
        work = read_work(path)  # Better to hear of a damaged notebook now than after the deadline.
        chapter = work.chapter or current().chapter_named_in(path.name)
        if chapter is None or (chapter in chosen if chosen else not is_as_shipped(folder, path)):
            files.append(path)
            found.add(chapter)
    if lacking := [chapter for chapter in chosen if chapter not in found]:
        raise JitlingsError(f"{folder / 'exercises'} has no notebook for {lacking[0]}.")
    if not files:
        elsewhere = ", ".join(work_left_out(folder, files))
        raise JitlingsError(
            f"No notebook in {folder / 'exercises'} has been changed. Save your work in JupyterLab "
            "first, or name a chapter with --chapter."
            + f" There are answers in {elsewhere}: move them into exercises/."
            * bool(elsewhere)
        )
    return files


def work_left_out(folder: Path, packed: Sequence[Path]) -> Iterator[str]:
    """The other files in which the learner has answered something."""
    spare = (folder / BACKUPS, folder / ORIGINALS)
    for file in in_folder(folder, lambda p: p in spare or os.path.isfile(p / "pyvenv.cfg")):
        path = folder.joinpath(*file.parts)
        if WORK.search(path.name) and path not in packed:
            with suppress(JitlingsError, OSError):
                work = read_work(path)
                has_answers = any(map(work.answers, exercises_in(work, path.name)))
                if has_answers and not is_as_shipped(folder, path):
                    yield file.label


def marks_for(archive: Path) -> Scorecard:
    """What `jitlings grade` makes of a zip, but for the checks that only an instructor has."""
    with Sandbox() as sandbox:
        return mark_one([on_disk(archive)], all_exercises(), sandbox)
