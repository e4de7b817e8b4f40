"""An assignment's folder of marks: add to its record, grade what is new, and publish."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from jitlings.classroom.assignment import assignment
from jitlings.classroom.incoming.roll_call import Student
from jitlings.classroom.incoming.roster import Roster, read_table
from jitlings.classroom.incoming.submissions import find_batch
from jitlings.classroom.marks.convert import clear_away, convert
from jitlings.classroom.marks.decisions import Decisions, Settings
from jitlings.classroom.marks.gradebook import page
from jitlings.classroom.marks.marking import Marker
from jitlings.classroom.marks.offered import added_later, offered_now, require_not_replaced
from jitlings.classroom.marks.publishing import OUTPUTS, publish
from jitlings.classroom.marks.record import FOLDER, Record
from jitlings.classroom.marks.summary import Summary
from jitlings.course import all_exercises, find, using
from jitlings.errors import JitlingsError
from jitlings.files import Outputs
from jitlings.grading.isolation import Sandbox
from jitlings.grading.pool import sandbox_pool, usual_jobs


@dataclass(frozen=True)
class Outcome:
    """`resumed` students needed no grading. The assignment `is_chosen`, or else is what came."""

    summary: Summary
    tables: list[str]
    notices: list[str]
    kept: list[str]
    resumed: int
    is_chosen: bool


class MarksFolder:
    def __init__(self, out: Path, record: Record) -> None:
        self.out, self.record, self.notices = out, record, list[str]()
        self._kept, self._private = list[str](), [out]
        self._outputs = Outputs(out, self._kept.append, ledger=f"{FOLDER}/written")

    def change(self, **settings: Any) -> None:
        """What is None stays as an earlier run set it."""
        now = vars(Settings.of(self.record))
        if changed := {k: v for k, v in settings.items() if v is not None and v != now[k]}:
            self.record.decide("settings", changed)

    def assign(self, chapters: Sequence[str], exercises: Sequence[str]) -> None:
        """Call it after `add`: the first batch shows which exercises the class was given."""
        if Settings.of(self.record).offered is None:
            self.change(offered=offered_now(self.record))
        settings = Settings.of(self.record)
        points = assignment(chapters, exercises, settings.assignment, added_later(settings))
        if (chapters or exercises) and not points:
            raise JitlingsError("That leaves no exercise. Name one with --chapter or --exercise.")
        self.change(assignment=points)
        self._tell_of_later([name for name in assignment(chapters) if name not in points])

    def _tell_of_later(self, ids: Iterable[str]) -> None:
        later = added_later(Settings.of(self.record))
        if left_out := [name for name in ids if name in later]:
            self.notices.append(
                "These are newer than what this class was given, and do not count: "
                f"{', '.join(left_out)}. To count one, name it with --exercise."
            )

    def set_roster(self, path: Path) -> None:
        if path.resolve() in self._own_paths():
            raise JitlingsError(
                f"The results would replace {path}. Move it, or give another --out."
            )
        table, encoding = read_table(path)
        try:
            Roster.of(table, str(path))
        except JitlingsError as error:
            guess = f" Its encoding was guessed to be {encoding}: save it as CSV UTF-8."
            raise JitlingsError(f"{error}{guess * bool(encoding)}") from None
        rows, saved = tuple(map(tuple, table)), path.stat().st_mtime
        self.change(roster=rows, roster_encoding=encoding, roster_saved=saved)
        self._private.append(path)

    def add(self, source: Path, late: bool) -> None:
        ours = self._own_paths() | {path.resolve() for path in self._private}

        def is_ours(path: Path) -> bool:
            """The roster, and this run's or another run's results, may lie among the work."""
            return Path(os.path.realpath(path)) in ours or os.path.isdir(path / FOLDER)

        with ExitStack() as keep_open:
            batch = find_batch(source, is_ours, keep_open, late)
            self.record.add_batch(batch.name, batch.submissions())
        if batch.strays:
            self.notices.append(f"Not taken for anyone's work: {', '.join(batch.strays)}")
        self._private.append(source)

    def decisions(self) -> Decisions:
        return Decisions(self.record)

    def forget(self, name: str) -> None:
        self._outputs.remove(page(self.decisions().forget(name).name))

    def grade(self, jobs: int | None, on_progress: Callable[[int, int], None]) -> Outcome:
        """Reach every verdict that is missing or out of date, and then write all the results."""
        decisions = self.decisions()
        settings, students = decisions.settings, [s for s in decisions.students if s.receipts]
        later = added_later(settings)
        every = [exercise for exercise in all_exercises() if exercise.id not in later]
        marker = Marker(self.record, [*map(find, settings.assignment)] or every, settings)

        def mark(student: Student, sandbox: Sandbox) -> frozenset[str]:
            return marker.scorecard(student.receipts, sandbox).chapters

        worked_on: frozenset[str] = frozenset()
        on_progress(0, len(students))
        size = max(min(jobs or usual_jobs(), len(students)), 1)
        with sandbox_pool(size, settings.timeout, private=self._private) as submit:
            for done, future in enumerate(as_completed([submit(mark, s) for s in students]), 1):
                worked_on |= future.result()
                on_progress(done, len(students))
        if not (points := settings.assignment):
            self._tell_of_later(whole := assignment(sorted(worked_on)))
            points = {name: whole[name] for name in whole if name not in later}
        written = publish(self.record, decisions, marker, points, self._outputs, self.notices)
        resumed = sum(marker.is_from_before(student.receipts) for student in students)
        is_chosen = bool(settings.assignment)
        return Outcome(*written, self.notices, self._kept, resumed, is_chosen)

    def _own_paths(self) -> frozenset[Path]:
        return frozenset((self.out / name).resolve() for name in OUTPUTS)


@contextmanager
def opened(out: Path, course: Path | None = None, create: bool = False) -> Iterator[MarksFolder]:
    """The folder is locked until the block ends, and its instructor's own course is in use."""
    if not create and not (out / FOLDER).is_dir():
        raise JitlingsError(f"{out} holds no marks. Give the --out that you graded into.")
    made = [folder for folder in (out / FOLDER, out, *out.parents) if not os.path.exists(folder)]
    is_empty = False
    try:
        with _locked(out), closing(Record(out / FOLDER / "record.sqlite")) as record:
            if not record.version:
                with record.transaction():
                    record.create()
                    convert(out / FOLDER, record)
            folder, stored = MarksFolder(out, record), Settings.of(record).course
            folder.notices += clear_away(out / FOLDER)
            try:
                with using(course or (Path(stored) if stored else None)):
                    require_not_replaced(record)
                    yield folder
            finally:
                is_empty = not record.batch_names()
    except sqlite3.Error as error:
        raise JitlingsError(f"The record in {out / FOLDER} cannot be used: {error}.") from None
    finally:
        if made and is_empty:  # A first call that was wrong leaves nothing behind.
            shutil.rmtree(out / FOLDER, ignore_errors=True)
            for path in made[1:]:
                with suppress(OSError):
                    path.rmdir()


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            (out / FOLDER).mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(out / FOLDER / "lock", timeout=0))
        except Timeout:
            raise JitlingsError(f"Another run of jitlings grade is writing to {out}.") from None
        except OSError as error:
            raise JitlingsError(f"Cannot write to {out}: {error.strerror}.") from None
        yield
