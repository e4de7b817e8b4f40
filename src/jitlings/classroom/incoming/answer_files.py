"""Read the code in what a student has handed in."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from jitlings.classroom.incoming.listing import WORK, Entry, File, in_zip
from jitlings.classroom.incoming.lms_names import without_lms_prefix
from jitlings.classroom.incoming.originals import is_lesson, is_starter
from jitlings.course import Exercise
from jitlings.errors import JitlingsError
from jitlings.files import BACKUPS
from jitlings.grading.files import exercises_in
from jitlings.grading.reading import MAX_FILE_BYTES, Work, parse_work
from jitlings.working_folder import ORIGINALS

MAX_STUDENT_BYTES = 500 * 2**20
MAX_STUDENT_FILES = 500
MAX_CODE_BYTES = 2 * 2**20
MAX_ZIP_DEPTH = 3


@dataclass(frozen=True)
class AnswerFile(Entry):
    """The code of a notebook or a `.py` file."""

    work: Work

    @property
    def name(self) -> str:
        """As the student's other files know it."""
        return WORK.sub(r".\1", without_lms_prefix(self.parts[-1]))

    @cached_property
    def exercises(self) -> list[Exercise]:
        return exercises_in(self.work, self.name)

    def is_untouched(self, exercise: Exercise) -> bool:
        return self.work.answers(exercise) and is_starter(exercise, self.work)

    def write_in(self, folder: Path) -> None:
        """So that another file can import it or `%run` it."""
        cell: dict[str, Any] = {"cell_type": "code", "metadata": {}, "outputs": []}
        cells = [cell | {"source": source, "execution_count": None} for source in self.work.cells]
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        text = self.work.cells[0] if self.work.is_script else json.dumps(notebook)
        name = self.name[-60:] if len(self.name.encode()) > 240 else self.name
        (folder / re.sub(r'[<>:"/\\|?*]', "_", name)).write_bytes(text.encode(errors="replace"))

    def imports(self, other: "AnswerFile") -> bool:
        """Whether a line of this file imports or runs `other`, which lies beside it."""
        stem = re.escape(WORK.sub("", other.name))
        line = re.compile(rf"(?:\bfrom |\bimport|%run |run_line_magic).*(?<!\w){stem}(?!\w)")
        return other.parts[:-1] == self.parts[:-1] and any(map(line.search, self.work.cells))


@dataclass(frozen=True)
class Contents:
    """`unread` says why some code could not be read. `others` names the files that hold none."""

    files: tuple[AnswerFile, ...] = ()
    unread: tuple[str, ...] = ()
    others: tuple[str, ...] = ()


def read_files(files: Sequence[File]) -> Contents:
    """The code in `files` and in the zips among them."""
    unread: list[str] = []
    read: list[AnswerFile] = []
    with ExitStack() as keep_open:
        found = list(_unzipped(files, keep_open, unread))
        work = _without_course_copies([file for file in found if WORK.search(file.parts[-1])])
        if len(work) > MAX_STUDENT_FILES:
            return Contents((), (f"There are more than the limit of {MAX_STUDENT_FILES} files.",))
        if sum(file.size for file in work if file.size <= MAX_FILE_BYTES) > MAX_STUDENT_BYTES:
            return Contents((), (f"The files pass the limit of {MAX_STUDENT_BYTES >> 20} MB.",))
        for file in work:
            try:
                read.append(_read(file))
            except JitlingsError as error:
                unread.append(str(error))
    others = [name for file in found if (name := file.parts[-1]) and not WORK.search(name)]
    return Contents(tuple(read), tuple(unread), tuple(others[:5]))


def _unzipped(
    files: Sequence[File], stack: ExitStack, notes: list[str], depth: int = 0
) -> Iterator[File]:
    for file in files:
        if not file.is_zip:
            yield file
        elif depth == MAX_ZIP_DEPTH:
            notes.append(f"{file.label} lies in too many zips to be opened.")
        else:
            try:
                # Zips in zips multiply, so each level shares out the limit of the one above.
                share = sum(other.is_zip for other in files) ** depth * 10**depth
                entries = in_zip(file, MAX_STUDENT_BYTES // share, stack)
            except JitlingsError as error:
                notes.append(str(error))
                continue
            inside = [
                replace(
                    file, parts=file.parts + e.parts, size=e.size, modified=e.modified, open=e.open
                )
                for e in entries
            ]
            yield from _unzipped(inside, stack, notes, depth + 1)


def _read(file: File) -> AnswerFile:
    name = WORK.sub(r".\1", file.parts[-1])
    work = parse_work(name, file.read(MAX_FILE_BYTES))
    if sum(map(len, work.cells)) > MAX_CODE_BYTES:
        raise JitlingsError(f"{name} holds more than {MAX_CODE_BYTES >> 20} MB of code.")
    if is_lesson(work):
        raise JitlingsError(f"{name} is the lesson. The answers go in exercises/.")
    try:
        _ = work.statements
    except Exception as error:  # Whatever one file does to the parser, the class goes on.
        raise JitlingsError(f"{name} cannot be read as Python ({type(error).__name__}).") from None
    return AnswerFile(
        file.parts, work, modified=file.modified, upload=file.upload, is_late=file.is_late
    )


def _without_course_copies(files: list[File]) -> list[File]:
    """A whole working folder brings the lessons and the solutions along, and they never count."""
    roots = {file.parts[:-2] for file in files if file.parts[-2:-1] == ("exercises",)}
    copies = {(*r, part) for r in roots for part in ("notebooks", "solutions", BACKUPS, ORIGINALS)}
    return [f for f in files if not any(f.parts[: len(copy)] == copy for copy in copies)]
