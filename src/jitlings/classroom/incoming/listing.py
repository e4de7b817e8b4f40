"""List the files in a folder or a zip alike. A zip is never unpacked: its entries are read."""

import io
import os
import re
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO

from jitlings.errors import JitlingsError

MAX_ZIP_ENTRIES = 100_000
# A browser may add .txt or .json to what it downloads.
WORK = re.compile(r"\.(ipynb|py)(\.txt|\.json)?$", re.IGNORECASE)
_LITTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Entry:
    """Where a file lies in what was handed in, and when it came. `parts` is its path."""

    parts: tuple[str, ...]
    _: KW_ONLY
    modified: float = 0
    upload: int = 0
    """Canvas dates every file in its zip alike, but numbers the uploads in order."""
    is_late: bool = False

    @property
    def label(self) -> str:
        return "/".join(self.parts)


@dataclass(frozen=True)
class File(Entry):
    """An empty folder is listed too, as a file whose name is empty."""

    size: int = 0
    open: Callable[[], IO[bytes]] = io.BytesIO

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")

    def read(self, limit: int) -> bytes:
        name = self.parts[-1]
        if self.size > limit:
            raise JitlingsError(f"{name} is larger than the limit of {limit >> 20:,} MB.")
        try:
            with self.open() as stream:
                return stream.read(self.size)  # Whatever it holds beyond its stated size stays put.
        except OSError as error:
            raise JitlingsError(f"{name} cannot be read: {error.strerror or error}.") from None
        except _DAMAGE:
            raise JitlingsError(f"{name} cannot be read: the zip is damaged.") from None


def on_disk(path: Path, above: tuple[str, ...] = ()) -> File:
    parts = (*above, _as_text(path.name))
    if not os.path.isfile(path):  # Opening a pipe would wait for ever.
        return File(parts, open=partial(_refuse, "it is a broken link, or no ordinary file"))
    status = path.stat()
    return File(parts, status.st_size, lambda: path.open("rb"), modified=status.st_mtime)


def in_folder(
    folder: Path, skip: Callable[[Path], bool], above: tuple[str, ...] = ()
) -> list[File]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        if not above:
            raise JitlingsError(f"{folder} cannot be read: {error.strerror}.") from None
        paths = []
    files = []
    for path in paths:
        if _is_litter(path.name) or skip(path):
            continue
        if not os.path.isdir(path):
            files.append(on_disk(path, above))
        elif not (above and path.is_symlink()):  # A link may lead round in a circle.
            files += in_folder(path, skip, (*above, _as_text(path.name)))
    if above and not files and not any(map(skip, paths)):
        return [File((*above, ""))]
    return files


def in_zip(file: File, limit: int, keep_open: ExitStack) -> list[File]:
    """The entries of the zip `file`, if its code and zips unpack to no more than `limit` bytes."""
    name = file.parts[-1]
    try:
        stream = keep_open.enter_context(file.open())
        if isinstance(stream, zipfile.ZipExtFile):  # Seeking in it would unpack it again and again.
            copy = keep_open.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(stream, copy)
            stream = copy
        archive = keep_open.enter_context(zipfile.ZipFile(stream))
    except OSError as error:
        raise JitlingsError(f"{name} cannot be read: {error.strerror or error}.") from None
    except _DAMAGE:
        raise JitlingsError(f"{name} is not a zip, or is damaged. Make it again.") from None
    entries = list(_entries(archive))  # Without a .venv and its like.
    if len(entries) > MAX_ZIP_ENTRIES:
        raise JitlingsError(f"{name} holds more than the limit of {MAX_ZIP_ENTRIES:,} files.")
    if sum(e.size for e in entries if e.is_zip or WORK.search(e.parts[-1])) > limit:
        raise JitlingsError(f"{name} unpacks to more than the limit of {limit >> 20:,} MB.")
    return entries


def _entries(archive: zipfile.ZipFile) -> Iterator[File]:
    for entry in archive.infolist():
        name = entry.filename
        if not entry.flag_bits & 0x800:  # macOS writes UTF-8 and does not say so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        *folders, last = re.split(r"[/\\]", _as_text(re.sub(r"^[A-Za-z]:(?=[/\\])", "", name)))
        parts = (*(folder for folder in folders if folder.strip(". ")), last)
        if parts != ("",) and not any(map(_is_litter, parts)):
            opener = partial(_open, archive, entry)
            yield File(parts, entry.file_size, opener, modified=_modified(entry))


def _open(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        _refuse("the zip has a password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        _refuse("the zip uses an unusual compression")  # Python cannot bound what those unpack to.
    return archive.open(entry)


def _refuse(reason: str) -> IO[bytes]:
    raise OSError(reason)


def _modified(entry: zipfile.ZipInfo) -> float:
    try:
        return datetime(*entry.date_time).timestamp()
    except (ValueError, OSError):
        return 0


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _LITTER


def _as_text(name: str) -> str:
    """One spelling for each name, however the file system stored its accents."""
    name = name.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", re.sub(r"[\x00-\x1f\x7f]", " ", name))
