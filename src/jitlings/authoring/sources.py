"""Assemble each notebook, without outputs, from its Jupytext sources."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from jitlings.authoring.error_index import error_index, pitfall_list
from jitlings.errors import JitlingsError
from jitlings.exercises import all_exercises, in_chapter

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_HOW_TO = (
    "Each answer below is broken. Run it and its `check`, read the verdict, and mend it. "
    "Any code that meets the contract passes, unless it gets round tracing with a host callback "
    "or by switching `jit` or graphs off."
)


@dataclass(frozen=True)
class ExerciseText:
    prompt: list[NotebookNode]
    starter: NotebookNode
    solution: NotebookNode
    reasons: list[NotebookNode]


def read_exercise(path: Path) -> ExerciseText:
    cells = _read(path)
    tags = [cell.metadata.pop("tags", None) for cell in cells]
    at = tags.index(["starter"]) if ["starter"] in tags else 0
    if not at or tags[at + 1 : at + 2] != [["solution"]] or not cells[at + 2 :]:
        raise JitlingsError(
            f'{path} needs a prompt, a cell tagged "starter", one tagged "solution" and the '
            "reasons, in that order."
        )
    return ExerciseText(cells[:at], cells[at], cells[at + 1], cells[at + 2 :])


def names(root: Path) -> list[str]:
    """What can be built: the chapters, the reference pages and the error index."""
    lessons = sorted(path.parent.name for path in root.glob("course/*/lesson.md"))
    return [*lessons, *sorted(p.stem for p in root.glob("course/reference/*.md")), "error_index"]


def assemble(root: Path, name: str) -> Iterator[tuple[Path, NotebookNode]]:
    """The notebooks that `name` stands for, each with its path."""
    folder, lesson = root / "course" / name, root / "notebooks" / f"{name}.ipynb"
    if name == "error_index":
        texts = [*error_index(), *pitfall_list(root)]
        yield lesson, _notebook([new_markdown_cell(text) for text in texts])
    elif not folder.is_dir():
        yield lesson, _notebook(_read(root / "course" / "reference" / f"{name}.md"))
    else:
        cells = _read(folder / "lesson.md")
        title = cells[0].source.splitlines()[0].removeprefix("# ")
        yield lesson, _notebook(cells)
        for role in ("exercises", "solutions"):
            notebook = _notebook(list(_practice(folder, title, role)))
            notebook.metadata["jitlings"] = {"version": 1, "chapter": name, "role": role}
            yield root / role / f"{name}.ipynb", notebook


def _practice(folder: Path, title: str, role: str) -> Iterator[NotebookNode]:
    lesson = f"These go with [the lesson](../notebooks/{folder.name}.ipynb)."
    if role == "exercises":
        yield new_markdown_cell(f"# Exercises: {title}\n\n{lesson} {_HOW_TO}")
        yield new_code_cell("from jitlings import check, hint")
    else:
        yield new_markdown_cell(
            f"# Solutions: {title}\n\n{lesson} Yours may differ and be as good."
        )
        yield new_code_cell("from jitlings import check")
    for exercise in in_chapter(folder.name):
        text = read_exercise(folder / f"{exercise.id}.md")
        first, *rest = deepcopy(text.prompt)
        first.source = (
            f"## {exercise.id}\n\n**{exercise.title}.** About {exercise.minutes} minutes.\n\n"
            + first.source
        )
        answer = text.starter if role == "exercises" else text.solution
        answer.metadata["id"] = exercise.id
        yield from [first, *rest, answer]
        if role == "exercises":
            yield new_code_cell(f'check("{exercise.id}")')
        else:
            yield new_code_cell(f'assert check("{exercise.id}", record=False).passed')
            yield from text.reasons
    if (folder / "finale.md").exists():
        yield from _read(folder / "finale.md")
    yield new_markdown_cell("[Your progress](../notebooks/00_start_here.ipynb#Your-progress)")


def _read(path: Path) -> list[NotebookNode]:
    if not path.exists():
        raise JitlingsError(f"{path} does not exist. docs/authoring.md says what goes in it.")
    return list(jupytext.read(path, fmt="md").cells)


def _notebook(cells: list[NotebookNode]) -> NotebookNode:
    for number, cell in enumerate(cells):
        cell.id = cell.metadata.get("id", f"cell-{number}")
        # A question's source holds the reasons for each choice, so it starts folded.
        folded = cell.cell_type == "code" and cell.source.startswith("# Predict")
        cell.metadata = {"jupyter": {"source_hidden": True}} if folded else {}
    metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    notebook = new_notebook(cells=cells, metadata=metadata)
    if any(cell.source == "progress()" for cell in cells):  # Its output lists the exercises.
        notebook.metadata["jitlings_board"] = " ".join(e.id for e in all_exercises())
    return notebook
