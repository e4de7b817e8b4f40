"""All that is known of a class, in one SQLite file. Only `forget` takes anything out of it."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from jitlings.classroom.incoming.answer_files import AnswerFile, Contents
from jitlings.classroom.incoming.senders import Receipt
from jitlings.classroom.incoming.submissions import Envelope
from jitlings.errors import JitlingsError
from jitlings.grading.reading import Work
from jitlings.grading.result import Result

FORMAT_VERSION = 3
FOLDER = ".jitlings-grades"
_TABLES = """
batch (id INTEGER PRIMARY KEY, name, digest, arrived DEFAULT CURRENT_TIMESTAMP)
submission (id INTEGER PRIMARY KEY AUTOINCREMENT, batch, envelope, unread, others)
code (digest PRIMARY KEY, work)
file (submission INTEGER, parts, code, modified, upload, is_late)
old_mark (submission INTEGER, file, is_untouched, result)
verdict (id INTEGER PRIMARY KEY, submission INTEGER, key, exercise, result)
decision (id INTEGER PRIMARY KEY, kind, value, made DEFAULT CURRENT_TIMESTAMP)
published (id INTEGER PRIMARY KEY, place, student, item, points)
"""
_INDEXES = ("file (submission)", "verdict (key, exercise)")


@dataclass(frozen=True)
class OldMark:
    """A mark from format 1, which kept no code."""

    file: str
    is_untouched: bool
    result: Result


@dataclass(frozen=True)
class Submission:
    receipt: Receipt
    contents: Contents
    old_marks: tuple[OldMark, ...] = ()


class Record:
    """Threads may share it. Outside a `transaction`, each addition is saved as it is made."""

    def __init__(self, file: Path | str = ":memory:") -> None:
        self._database = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        self._lock = threading.RLock()
        self._run("PRAGMA secure_delete = ON")
        if self.version > FORMAT_VERSION:
            raise JitlingsError(f"A newer jitlings wrote {file}. Upgrade, or give another --out.")

    @property
    def version(self) -> int:
        return int(self._run("PRAGMA user_version")[0][0])

    def create(self) -> None:
        for table in _TABLES.strip().splitlines():
            self._run(f"CREATE TABLE {table}")
        for number, index in enumerate(_INDEXES):
            self._run(f"CREATE INDEX index{number} ON {index}")
        self._run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that the block adds is saved, or none of it."""
        with self._lock:
            self._run("SAVEPOINT block")
            try:
                yield
            except BaseException:
                if self._database.in_transaction:  # A full disk has ended it already.
                    self._run("ROLLBACK")
                raise
            self._run("RELEASE block")

    def add_batch(self, name: str, submissions: Iterable[tuple[Envelope, Contents]]) -> list[int]:
        """The ids of its submissions. The very same batch again adds nothing."""
        with self.transaction():
            self._run("SAVEPOINT batch")
            batch, ids, digest = self._add("batch (name)", name), [], hashlib.sha256()
            for envelope, contents in submissions:
                ids.append(self._add_submission(batch, envelope, contents))
                files = [(file.parts, file.work, file.modified) for file in contents.files]
                digest.update(ascii((envelope.name, files, contents.unread)).encode())
            if self._run("SELECT id FROM batch WHERE digest = ?", digest.hexdigest()):
                self._run("ROLLBACK TO batch")
                return []
            self._run("UPDATE batch SET digest = ? WHERE id = ?", digest.hexdigest(), batch)
        return ids

    def _add_submission(self, batch: int, envelope: Envelope, contents: Contents) -> int:
        texts = map(json.dumps, (asdict(envelope), contents.unread, contents.others))
        submission = self._add("submission (batch, envelope, unread, others)", batch, *texts)
        for file in contents.files:
            work = json.dumps(asdict(file.work))
            code = hashlib.sha256(work.encode()).hexdigest()
            self._run("INSERT OR IGNORE INTO code VALUES (?, ?)", code, work)
            parts = json.dumps(file.parts)
            self._add("file", submission, parts, code, file.modified, file.upload, file.is_late)
        return submission

    def add_old_mark(self, submission: int, mark: OldMark) -> None:
        result = json.dumps(asdict(mark.result))
        self._add("old_mark", submission, mark.file, mark.is_untouched, result)

    def batch_names(self) -> dict[int, str]:
        return dict(self._run("SELECT id, name FROM batch"))

    def receipts(self) -> list[Receipt]:
        rows = self._run("SELECT id, batch, envelope FROM submission ORDER BY id")
        return [Receipt(id_, batch, Envelope(**loads(text))) for id_, batch, text in rows]

    def submission(self, receipt: Receipt) -> Submission:
        (notes,) = self._run("SELECT unread, others FROM submission WHERE id = ?", receipt.id)
        rows = self._run(
            "SELECT parts, work, modified, upload, is_late FROM file "
            "JOIN code ON code = digest WHERE submission = ? ORDER BY file.rowid",
            receipt.id,
        )
        files = tuple(
            AnswerFile(
                loads(parts), Work(**loads(work)), modified=at, upload=upload, is_late=bool(late)
            )
            for parts, work, at, upload, late in rows
        )
        rows = self._run("SELECT * FROM old_mark WHERE submission = ?", receipt.id)
        old = tuple(OldMark(file, bool(same), _result(text)) for _, file, same, text in rows)
        return Submission(receipt, Contents(files, *map(loads, notes)), old)

    def add_verdict(self, submission: int, key: str, result: Result) -> None:
        values = submission, key, result.exercise, json.dumps(asdict(result))
        self._add("verdict (submission, key, exercise, result)", *values)

    def verdict(self, key: str, exercise_id: str) -> Result | None:
        query = "SELECT result FROM verdict WHERE key = ? AND exercise = ? ORDER BY id DESC LIMIT 1"
        return next((_result(text) for (text,) in self._run(query, key, exercise_id)), None)

    def decide(self, kind: str, value: object) -> None:
        self._add("decision (kind, value)", kind, json.dumps(value))

    def decisions(self, kind: str) -> dict[int, Any]:
        """By id, the earliest first."""
        rows = self._run("SELECT id, value FROM decision WHERE kind = ? ORDER BY id", kind)
        return {id_: loads(value) for id_, value in rows}

    def published(self, place: str) -> dict[tuple[str, str], list[float | None]]:
        """For each student and item, all the points that were ever written to `place`, in order."""
        found: dict[tuple[str, str], list[float | None]] = {}
        query = "SELECT student, item, points FROM published WHERE place = ? ORDER BY id"
        for student, item, points in self._run(query, place):
            found.setdefault((student, item), []).append(points)
        return found

    def publish(self, place: str, marks: Mapping[tuple[str, str], float | None]) -> None:
        before = self.published(place)
        with self.transaction():
            for key, points in marks.items():
                if before.get(key, [None])[-1] != points:
                    self._add("published (place, student, item, points)", place, *key, points)

    def forget(
        self, receipts: Iterable[Receipt], decisions: Iterable[int], names: Iterable[str]
    ) -> None:
        with self.transaction():
            for receipt in receipts:
                for table in ("file", "old_mark", "verdict"):
                    self._run(f"DELETE FROM {table} WHERE submission = ?", receipt.id)
                self._run("DELETE FROM submission WHERE id = ?", receipt.id)
                self._run("UPDATE batch SET digest = NULL WHERE id = ?", receipt.batch)
            self._run("DELETE FROM code WHERE digest NOT IN (SELECT code FROM file)")
            for decision in decisions:
                self._run("DELETE FROM decision WHERE id = ?", decision)
            for name in names:
                self._run("DELETE FROM published WHERE student = ?", name)

    def _add(self, table: str, *values: object) -> int:
        with self._lock:
            query = f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})"
            return self._database.execute(query, values).lastrowid or 0

    def _run(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall()


def loads(text: str | bytes) -> Any:
    """JSON, with tuples for its lists, as frozen dataclasses want them."""

    def frozen(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: frozen(item) for key, item in value.items()}
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return frozen(json.loads(text))


def _result(text: str) -> Result:
    return Result.from_dict(json.loads(text))
