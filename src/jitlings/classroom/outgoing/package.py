"""Copy this very install of jitlings, without the solutions, for another machine to run."""

import base64
import hashlib
import io
import re
import time
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from jitlings.course import Exercise, current
from jitlings.course.checking_files import files_for_checking, files_in
from jitlings.course.folder import EXAMPLE, LEFT_OUT
from jitlings.errors import JitlingsError
from jitlings.files import BACKUPS, set_aside, write_atomically

_PACKAGE = Path(__file__).parents[2]
MATERIAL = "jitlings/material/"


def source_files() -> dict[str, bytes]:
    """The package without any course. An instructor may keep the example, answers and all."""
    parts = (path for path in sorted(_PACKAGE.iterdir()) if path.name != "material")
    paths = (path for part in parts for path in files_in(part) if not path.is_relative_to(EXAMPLE))
    return {path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}


def package_files(
    notebooks: Mapping[str, bytes], exercises: Iterable[Exercise], hidden: bool = False
) -> dict[str, bytes]:
    """The package's files by path, able to check `exercises`, with no other `notebooks`."""
    material = files_for_checking(exercises, hidden) | dict(notebooks)
    for e in current().replaced:
        material[f"{LEFT_OUT}/course/{e.chapter}/{e.id}/exercise.md"] = e.for_students().encode()
    return source_files() | {MATERIAL + name: data for name, data in material.items()}


def wheel(material: Mapping[str, bytes], exercises: Iterable[Exercise]) -> tuple[str, bytes]:
    """A wheel's name and content. An install has no sources for a build tool to start from."""
    distribution = metadata.distribution("jitlings")
    files = package_files(material, exercises)
    # pip passes over a wheel whose version is installed, so each handout has a version of its own.
    content = hashlib.sha256(b"".join(files.values())).hexdigest()[:8]
    version = f"{distribution.version.partition('+')[0]}+h{content}"
    name = f"jitlings-{version}"
    for module in ("jitlings_pytest.py", "jitlings_server.py"):
        files[module] = (_PACKAGE.parent / module).read_bytes()
    config = "jupyter/jupyter_server_config.d/jitlings.json"
    files[f"{name}.data/data/etc/{config}"] = files[f"jitlings/cli/{config}"]
    for path in files_in(_PACKAGE / "cli/jupyter/labextensions"):
        shared = path.relative_to(_PACKAGE / "cli").as_posix()
        files[f"{name}.data/data/share/{shared}"] = path.read_bytes()
    for part in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        if text := distribution.read_text(part):
            text = re.sub(r"(?m)^Version: .*", f"Version: {version}", text, count=1)
            files[f"{name}.dist-info/{part}"] = text.encode()
    record = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items()]
    listing = f"{name}.dist-info/RECORD"
    files[listing] = "".join([*record, f"{listing},,\n"]).encode()
    return f"{name}-py3-none-any.whl", zipped(files)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def zipped(files: Mapping[str, bytes], dates: Mapping[str, float] | None = None) -> bytes:
    """Files that start with #! are made executable."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            date = time.localtime((dates or {}).get(name))[:6]
            entry = zipfile.ZipInfo(name, max(date, (1980, 1, 1, 0, 0, 0)))  # A zip's earliest.
            entry.create_system = 3  # Unix, or the mode is not read.
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
        archive.comment = _seal(archive)
    return content.getvalue()


def write_zip(
    path: Path, files: Mapping[str, bytes], dates: Mapping[str, float] | None = None
) -> str:
    """If the file that it replaces was somebody's own, it keeps a copy and returns where."""
    if path.suffix.lower() != ".zip":  # A slip could otherwise replace a notebook.
        raise JitlingsError(f"{path} must end in .zip.")
    try:
        is_free = not path.exists() or _is_as_written(path)
        news = "" if is_free else set_aside(path, path.parent / BACKUPS)
        write_atomically(path, zipped(files, dates))
    except OSError as error:
        raise JitlingsError(f"Cannot write {path}: {error.strerror}.") from None
    return news


def _is_as_written(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.comment == _seal(archive)
    return False


def _seal(archive: zipfile.ZipFile) -> bytes:
    """A zip's comment, which no longer fits once an entry has been changed or added."""
    entries = [(entry.filename, entry.CRC) for entry in archive.infolist()]
    return f"jitlings {_digest(ascii(entries).encode())}".encode()
