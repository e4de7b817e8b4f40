"""Fill a working folder, and bring it up to date without touching the learner's work."""

import hashlib
import json
import os
import re
import zipfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from jitlings.course import chapters, current, in_chapter, installed
from jitlings.course.folder import of_release_0_2, working_in
from jitlings.errors import JitlingsError
from jitlings.files import BACKUPS, Outputs, keep_copy, write_atomically
from jitlings.working_folder import ORIGINALS, STATE
from jitlings.workspace.cells import Notebook, without_replaced
from jitlings.workspace.progress import Progress

# Release 0.1.0 kept no record of what it copied, so these are its notebooks' fingerprints.
_FIRST_RELEASE = Path(__file__).with_name("copied_by_0.1.0.json")
_RECORD = Path(STATE, "copied.json")
_IN_A_WHEEL = "jitlings/material/"
_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\]]*\])*)\]\([^)\s]+\)")


@dataclass
class Changes:
    """By path in the folder. `kept` are those that have a newer version, and work in them."""

    copied: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    extended: dict[str, list[str]] = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)
    backed_up: list[str] = field(default_factory=list)


def fill(folder: Path, solutions: bool = True) -> Changes:
    """Copy in what is missing, refresh what the learner has not changed, and add new exercises."""
    try:
        (folder / STATE).mkdir(parents=True, exist_ok=True)
        _keep_earlier_checks(folder)
        with working_in(folder):
            return _fill(folder, solutions)
    except OSError as error:
        raise JitlingsError(
            f"Cannot put the course in {folder}: {error.strerror}. Name another folder."
        ) from None


def _fill(folder: Path, solutions: bool) -> Changes:
    record, changes = folder / _RECORD, Changes()
    outputs = Outputs(folder, changes.backed_up.append, ledger=f"{STATE}/written")
    copied_before, now = _fingerprints(_FIRST_RELEASE) | _fingerprints(record), {}
    _forget_replaced(folder, copied_before)
    for name, source in shipped(folder, solutions).items():
        target, newest = folder / name, without_replaced(source)
        now[name] = fingerprint(newest)
        if not os.path.lexists(target):
            outputs.write(name, newest)
            changes.copied.append(name)
        elif not target.is_file() or fingerprint(target.read_bytes()) == now[name]:
            continue
        elif is_as_shipped(folder, target):
            outputs.write(name, newest)
            changes.refreshed.append(name)
        elif copied_before.get(name) != now[name]:
            if added := _add_new_exercises(folder, name, source):
                changes.extended[name] = added
            changes.kept.append(name)
    if now != _fingerprints(record):
        write_atomically(record, json.dumps(_fingerprints(record) | now, indent=1).encode())
    return changes


def is_as_shipped(folder: Path, path: Path) -> bool:
    """Whether a file of `folder` is some version of the course's, with nothing of the learner's."""
    name = path.relative_to(folder).as_posix()
    known = [_fingerprints(file).get(name) for file in (_FIRST_RELEASE, folder / _RECORD)]
    if source := shipped(folder).get(name):
        known.append(fingerprint(without_replaced(source)))
    return fingerprint(path.read_bytes()) in known


def fingerprint(content: bytes) -> str:
    """Running and saving a notebook leaves this as it was. So does a handout's loss of links."""
    with suppress(ValueError, KeyError, TypeError):
        cells = [
            (c["cell_type"], "".join(c["source"]).strip()) for c in json.loads(content)["cells"]
        ]
        texts = [text if kind == "code" else _LINK.sub(r"\1", text) for kind, text in cells]
        content = json.dumps([text for text in texts if text]).encode()
    return hashlib.sha256(content).hexdigest()[:16]


def shipped(folder: Path, solutions: bool = True) -> dict[str, Path]:
    """The source of each file of a working folder: a handout's copy, or else this install's."""
    patterns = ["notebooks/*.ipynb", "notebooks/figures/*/*", "exercises/*.ipynb"]
    taken = current().added_chapters if current().is_handed_out else ()
    return {
        path.relative_to(root).as_posix(): path
        for root in (installed().root, folder / ORIGINALS)
        for pattern in [*patterns, *["solutions/*.ipynb"] * solutions]
        for path in sorted(root.glob(pattern))
        if root != installed().root or {path.stem, path.parent.name}.isdisjoint(taken)
    }


def _fingerprints(file: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(file.read_bytes()))
    return {}  # Then nothing counts as unchanged, and so nothing is replaced.


def _keep_earlier_checks(folder: Path) -> None:
    """A handout of release 0.2.0 had an instructor's checks only in its wheel."""
    given = {path.stem for path in folder.glob(f"{ORIGINALS}/exercises/*.ipynb")}
    for chapter in given.difference(of_release_0_2()):
        for wheel in sorted(folder.glob("jitlings-0.2.*.whl"), key=os.path.getmtime, reverse=True):
            if not (folder / ORIGINALS / "course" / chapter).exists():
                with suppress(zipfile.BadZipFile), zipfile.ZipFile(wheel) as archive:
                    within = f"{_IN_A_WHEEL}course/{chapter}/"
                    for entry in (e for e in archive.infolist() if e.filename.startswith(within)):
                        entry.filename = entry.filename.removeprefix(_IN_A_WHEEL)
                        archive.extract(entry, folder / ORIGINALS)


def _forget_replaced(folder: Path, copied: Collection[str]) -> None:
    """A pass at our exercise says nothing of the instructor's that now arrives with its id."""
    had = {e.id for e in current().replaced if f"exercises/{e.chapter}.ipynb" in copied}
    for exercise in current().own_exercises:
        if exercise.id in had and f"exercises/{exercise.chapter}.ipynb" not in copied:
            Progress(folder).forget(exercise.id)


def _add_new_exercises(folder: Path, name: str, source: Path) -> list[str]:
    path = folder / name
    if not name.startswith("exercises/") or path.stem not in chapters():
        return []
    try:
        notebook, newest = Notebook.read(path), Notebook.read(source)
    except JitlingsError:  # It is damaged, and best left for its owner to look at.
        return []
    new = [
        exercise
        for exercise in in_chapter(path.stem)
        if newest.has(exercise) and not notebook.has(exercise)
    ]
    if new:
        for exercise in new:
            notebook.append(newest.cells_of(exercise))
        keep_copy(path, folder / BACKUPS)
        notebook.write(path)
    return [exercise.id for exercise in new]
