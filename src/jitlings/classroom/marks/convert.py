"""Bring formats 1 and 2, a JSON file for each student, into the record."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from jitlings.classroom.incoming.answer_files import AnswerFile, Contents
from jitlings.classroom.incoming.lms_names import read_lms_name
from jitlings.classroom.incoming.submissions import Envelope, stem
from jitlings.classroom.marks.decisions import Decisions, Override
from jitlings.classroom.marks.record import FORMAT_VERSION, OldMark, Record, loads
from jitlings.course.folder import of_release_0_2
from jitlings.errors import JitlingsError
from jitlings.files import write_atomically
from jitlings.grading.reading import Work
from jitlings.grading.result import Excerpt, Result

SETTINGS = "class.settings"
_ABSENT = ("Nothing was handed in.",)


@dataclass(frozen=True)
class _Card:
    """What was stored of one student. `entry` is a file name that tells who the sender was."""

    student: str
    entry: str
    files: tuple[AnswerFile, ...]
    unread: tuple[str, ...]
    marks: tuple[OldMark, ...]


def convert(folder: Path, record: Record) -> None:
    """Call this once, in the transaction that makes the record."""
    settings = dict(_read(folder / SETTINGS)["settings"]) if (folder / SETTINGS).exists() else {}
    overrides = settings.pop("overrides", {})
    cards = [card for path in sorted(folder.glob("*.json")) if (card := _card(path))]
    absent = {*settings.get("absent", ()), *(c.student for c in cards if c.unread == _ABSENT)}
    cards = [card for card in cards if card.unread != _ABSENT]
    if not cards and not settings:
        return
    settings["offered"] = [name for ids in of_release_0_2().values() for name in ids]
    record.decide("settings", settings | {"absent": [] if settings.get("roster") else [*absent]})

    # Marks without code come first, so that any file that is still held outranks them.
    ids = record.add_batch("", [(Envelope(c.entry), Contents((), c.unread)) for c in cards])
    owners = dict(zip(ids, cards, strict=True))
    for submission, card in owners.items():
        for mark in (m for m in card.marks if m.file not in {file.label for file in card.files}):
            record.add_old_mark(submission, mark)
    entries = [
        (Envelope(top if read_lms_name(top) else card.entry), Contents(tuple(files), card.unread))
        for card in cards
        for top, files in groupby(card.files, lambda file: file.parts[0])
    ]
    record.add_batch("", entries)

    decisions, points = Decisions(record), settings.get("assignment", {})
    by_receipt = {receipt.id: s for s in decisions.students for receipt in s.receipts}
    students = {card.student: by_receipt[submission] for submission, card in owners.items()}
    for name, set_by_hand in overrides.items():
        for exercise, mark in set_by_hand.items():
            override = Override(exercise, mark["points"], points.get(exercise, 1), mark["reason"])
            student = students.get(name)
            decisions.add_override(student.name if student else name, override, student)
    earned = {
        (students[card.student].name, mark.result.exercise): points.get(mark.result.exercise, 1)
        for card in cards
        for mark in card.marks
        if mark.result.passed and mark.result.exercise not in overrides.get(card.student, ())
        if not points or mark.result.exercise in points
    }
    record.publish("gradebook", earned)


def clear_away(folder: Path) -> list[str]:
    """Remove the files that have been converted, and name any that could not be."""
    damaged = []
    for path in sorted(folder.glob("*.json")):
        if _card(path):
            path.unlink()
        else:
            damaged.append(f"{path} is damaged. Grade that student's files again, and delete it.")
    # An earlier release that meets this says that a newer one wrote it, and changes nothing.
    marker = f'{{"version": {FORMAT_VERSION}}}'.encode()
    if not (folder / SETTINGS).exists() or (folder / SETTINGS).read_bytes() != marker:
        write_atomically(folder / SETTINGS, marker)
    return damaged


def _read(path: Path) -> Any:
    with suppress(ValueError, KeyError, TypeError):
        if (stored := loads(path.read_bytes()))["version"] < FORMAT_VERSION:
            return stored
        raise JitlingsError(f"The record in {path.parent} is missing, or a newer jitlings's.")
    raise JitlingsError(f"{path} is damaged. Move it away, and give the options again.")


def _card(path: Path) -> _Card | None:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        sheet = loads(path.read_bytes())["sheet"]
        marks = tuple(
            OldMark(mark["file"], mark["untouched"], _result(mark["result"]))
            for mark in sheet["marks"].values()
        )
        files = tuple(AnswerFile(**f | {"work": Work(**f["work"])}) for f in sheet.get("files", ()))
        unread = sheet["unread"] if "unread" in sheet else sheet["notes"] * (not marks)
        tops = [*(file.parts[0] for file in files), *(m.file.partition("/")[0] for m in marks)]
        entry = next(filter(read_lms_name, tops), None) or _entry(sheet)
        return _Card(sheet["student"], entry, files, unread, marks)
    return None


def _entry(sheet: dict[str, Any]) -> str:
    sender = sheet.get("sender", {})
    form = {
        "canvas": "{name}_{number}_text.html",
        "moodle": "{name}_{number}_assignsubmission_file",
    }
    if sender.get("number"):
        return form[sender["system"]].format(**sender)
    return stem(sheet["student"])


def _result(stored: dict[str, Any]) -> Result:
    code = [vars(Excerpt("", 1, stored["answer"]))] if stored.get("answer") else []
    return Result.from_dict({k: v for k, v in stored.items() if k != "answer"} | {"code": code})
