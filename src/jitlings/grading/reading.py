"""Read a notebook or a `.py` file as cells of plain Python."""

import codecs
import io
import json
import re
import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jitlings.errors import JitlingsError

MAX_FILE_BYTES = 50 * 2**20
SUFFIXES = (".ipynb", ".py")


@dataclass(frozen=True)
class Work:
    """`chapter` and `role` are what one of the course's own notebooks says about itself."""

    cells: tuple[str, ...]
    chapter: str | None = None
    role: str | None = None


def read_work(path: Path) -> Work:
    if path.suffix.lower() not in SUFFIXES:
        raise JitlingsError(f"{path.name} is neither a notebook (.ipynb) nor a Python file (.py).")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise JitlingsError(
                f"{path.name} is larger than {MAX_FILE_BYTES >> 20} MB. Clear its outputs."
            )
        text = _decode(path.read_bytes())
    except OSError as error:
        raise JitlingsError(f"{path.name} cannot be read: {error.strerror}.") from None
    if "\0" in text:
        raise JitlingsError(f"{path.name} is a binary file, not a notebook or Python source.")
    # A notebook that was saved as .py is still a notebook.
    if path.suffix.lower() == ".py" and not re.match(r'\s*\{\s*"(cells|metadata|nbformat)"', text):
        return Work((_newlines(text),))
    return _notebook(path.name, text)


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0])
    except (SyntaxError, LookupError, UnicodeError):
        return data.decode("cp1252", errors="replace")  # What older Windows editors save.


def _newlines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _notebook(name: str, text: str) -> Work:
    # Not nbformat: a damaged output or metadata field should not cost anyone their answers.
    try:
        notebook: Any = json.loads(text, strict=False)
        cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        sources = tuple(_newlines("".join(cell.get("source") or "")) for cell in cells)
    except json.JSONDecodeError as error:
        reason = f"it is not valid JSON (line {error.lineno})" if text.strip() else "it is empty"
        raise JitlingsError(f"{name} is not a notebook: {reason}. Save it again.") from None
    except (KeyError, TypeError, RecursionError):
        raise JitlingsError(f"{name} is not a notebook: it has no list of cells.") from None
    try:
        about = notebook["metadata"]["jitlings"]
        return Work(sources, str(about["chapter"]), str(about["role"]))
    except (KeyError, TypeError):
        return Work(sources)
