"""Find the working folder, and fill it."""

import os
import uuid
from pathlib import Path

from jitlings.errors import JitlingsError
from jitlings.exercises import chapters

DEFAULT_NAME = "jitlings-course"
STATE = ".jitlings"
FIRST_LESSON = "notebooks/00_start_here.ipynb"


def material() -> Path:
    """Where the course's own notebooks are: in the wheel, or in the checkout."""
    package = Path(__file__).parents[1]
    return package / "material" if (package / "material").is_dir() else package.parents[1]


def find_folder(start: Path | None = None) -> Path:
    """`JITLINGS_HOME`, or the working folder at or above `start`, or else the current folder."""
    if home := os.environ.get("JITLINGS_HOME"):
        return Path(home).expanduser()
    here = (start or Path.cwd()).resolve()
    candidates = [here / DEFAULT_NAME, here, *here.parents]
    return next(filter(is_working_folder, candidates), find_folder() if start else here)


def is_working_folder(folder: Path) -> bool:
    return os.path.isdir(folder / "exercises") and os.path.isfile(folder / FIRST_LESSON)


def chapters_in(folder: Path) -> list[str]:
    """The chapters that `folder` has, since a handout holds only some. All, if it has none."""
    present = [name for name in chapters() if (folder / "exercises" / f"{name}.ipynb").exists()]
    return present or list(chapters())


def fill(folder: Path, solutions: bool = True) -> list[Path]:
    """Copy in the notebooks that `folder` lacks, and return them. No file is ever replaced."""
    parts = ["notebooks", "exercises", *(["solutions"] if solutions else [])]
    added = []
    try:
        (folder / STATE).mkdir(parents=True, exist_ok=True)
        for source in sorted(f for part in parts for f in (material() / part).glob("*.ipynb")):
            target = folder / source.relative_to(material())
            if not os.path.lexists(target):
                write_atomically(target, source.read_bytes())
                added.append(target)
    except OSError as error:
        raise JitlingsError(
            f"Cannot put the course in {folder}: {error.strerror}. Name another folder."
        ) from None
    return added


def write_atomically(path: Path, data: bytes) -> None:
    """Whatever happens, `path` holds either all of its old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def keep_copy(path: Path, folder: Path) -> Path:
    """Copy `path` into `folder`, under the first numbered name that is free."""
    number = 1
    while (copy := folder / f"{path.stem}.{number}{path.suffix}").exists():
        number += 1
    write_atomically(copy, path.read_bytes())
    return copy
