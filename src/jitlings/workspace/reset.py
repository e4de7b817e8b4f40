"""Put an exercise's starter back in the saved notebook."""

from pathlib import Path

from jitlings.course import Exercise
from jitlings.errors import JitlingsError
from jitlings.files import BACKUPS, keep_copy, write_atomically
from jitlings.working_folder import is_working_folder
from jitlings.workspace.cells import Notebook, without_replaced
from jitlings.workspace.progress import Progress
from jitlings.workspace.upgrade import shipped


def reset(exercise: Exercise, folder: Path) -> tuple[Path, Path | None]:
    """Return the notebook, and the copy of it as it was. Other answers in it stay as they are."""
    if not is_working_folder(folder):
        raise JitlingsError(
            f"{folder} is not a working folder. Go to yours, or run jitlings start."
        )
    name = Path("exercises", f"{exercise.chapter}.ipynb")
    path, copy = folder / name, None
    try:
        if path.exists():
            notebook = Notebook.read(path)
            notebook.put_starter(exercise)
            copy = keep_copy(path, folder / BACKUPS)
            notebook.write(path)
        elif source := shipped(folder).get(name.as_posix()):
            write_atomically(path, without_replaced(source))
        else:
            raise JitlingsError(f"There is no {name} here: that chapter has not been handed out.")
    except OSError as error:
        raise JitlingsError(f"Cannot reset {path}: {error.strerror}.") from None
    Progress(folder).forget(exercise.id)
    return path, copy
