"""Find an exercise's cells in a notebook that the learner has rearranged, and put cells into it."""

import json
import re
import uuid
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

from jitlings.course import Exercise, all_exercises, current
from jitlings.errors import JitlingsError
from jitlings.files import write_atomically
from jitlings.grading.reading import Work

Cell = dict[str, Any]


class Notebook:
    """The file's own JSON, so that whatever we do not touch is written back as it was."""

    def __init__(self, content: dict[str, Any]) -> None:
        self._content = content
        self.cells: list[Cell] = content["cells"]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            notebook = cls(json.loads(path.read_bytes()))
            for cell in notebook.cells:
                _source(cell, "code")
        except (ValueError, KeyError, TypeError):
            raise JitlingsError(
                f"{path} is not a readable notebook, and was left as it is. "
                "Move it away and run jitlings start for a new one."
            ) from None
        return notebook

    def as_bytes(self) -> bytes:
        return json.dumps(self._content, indent=1, ensure_ascii=False).encode()

    def write(self, path: Path) -> None:
        write_atomically(path, self.as_bytes())

    def has(self, exercise: Exercise) -> bool:
        work = Work(tuple(_source(cell, "code") for cell in self.cells))
        return self._heading(exercise) is not None or work.answers(exercise)

    def cells_of(self, exercise: Exercise) -> list[Cell]:
        """In a notebook as it was built: the prompt and the answer's cell."""
        last = [cell.get("id") for cell in self.cells].index(exercise.id)
        return self.cells[self._heading(exercise) : last + 1]

    def remove(self, exercise: Exercise) -> None:
        """From a notebook as it was built: its cells, and those that follow a solution."""
        if (first := self._heading(exercise)) is not None:
            del self.cells[first : first + len(self.cells_of(exercise))]
            own = f'assert check("{exercise.id}", record=False).passed\n{exercise.why}'
            while first < len(self.cells) and "".join(self.cells[first]["source"]).strip() in own:
                del self.cells[first]

    def append(self, cells: list[Cell]) -> None:
        """After the last cell of code, and so before the closing links."""
        code = [i for i, cell in enumerate(self.cells) if _source(cell, "code").strip()]
        self._insert(max(code, default=len(self.cells) - 1) + 1, cells)

    def put_starter(self, exercise: Exercise) -> None:
        """Under its prompt. The cells that answered it go, unless they hold another answer too."""
        place = self._end_of_prompt(exercise)
        stays = [_stays(cell, exercise) for cell in self.cells]
        self.cells[:] = [cell for cell, kept in zip(self.cells, stays, strict=True) if kept]
        cell: Cell = {"cell_type": "code", "id": exercise.id, "metadata": {}, "outputs": []}
        self._insert(
            sum(stays[:place]), [cell | {"source": exercise.starter_cell, "execution_count": None}]
        )

    def _heading(self, exercise: Exercise) -> int | None:
        name = re.escape(exercise.id)
        heading = re.compile(rf"""(?m)^## {name}$|(?:id|name)=["']{name}["']|^\({name}\)=""")
        found = (i for i, c in enumerate(self.cells) if heading.search(_source(c, "markdown")))
        return next(found, None)

    def _end_of_prompt(self, exercise: Exercise) -> int:
        if (heading := self._heading(exercise)) is None:
            own = [i for i, cell in enumerate(self.cells) if exercise.id in _answers_in(cell)]
            return min(own, default=len(self.cells))
        for place in range(heading + 1, len(self.cells)):
            text = _source(self.cells[place], "markdown").strip()
            if not text or text not in exercise.prompt:
                return place
        return len(self.cells)

    def _insert(self, place: int, cells: list[Cell]) -> None:
        taken = {cell.get("id") for cell in self.cells}
        for cell in cells:
            if self._content.get("nbformat_minor", 0) < 5:  # Cells had no ids yet.
                del cell["id"]
            elif cell["id"] in taken:
                cell["id"] = uuid.uuid4().hex[:8]
        self.cells[place:place] = cells


def without_replaced(path: Path) -> bytes:
    """A file that we ship, less any exercise that has given way to one of the instructor's."""
    course = current()
    gone = [e for e in course.replaced if f"{e.chapter}.ipynb" == path.name]
    if not gone or path.parent.name == "notebooks" or path.stem in course.added_chapters:
        return path.read_bytes()
    notebook = Notebook.read(path)
    for exercise in gone:
        notebook.remove(exercise)
    return notebook.as_bytes()


def _source(cell: Cell, kind: str) -> str:
    return "".join(cell["source"]) if cell["cell_type"] == kind else ""


def _answers_in(cell: Cell, helpers: Collection[str] = ()) -> set[str]:
    names = Work((_source(cell, "code"),)).names.difference(helpers)
    return {exercise.id for exercise in all_exercises() if names.intersection(exercise.defines)}


def _stays(cell: Cell, exercise: Exercise) -> bool:
    answered = _answers_in(cell, helpers=Work((exercise.starter,)).names - {*exercise.defines})
    is_own = exercise.id in answered or cell.get("id") == exercise.id
    return not is_own or bool(answered - {exercise.id})
