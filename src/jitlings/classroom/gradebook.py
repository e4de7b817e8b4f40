"""The class's marks as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence

from jitlings.classroom.run import PAGES
from jitlings.classroom.store import file_name
from jitlings.classroom.summary import Summary


def gradebook(summary: Summary) -> bytes:
    """For importing elsewhere, so it holds the marks and nothing else."""
    heading = ["student", *(exercise.id for exercise in summary.exercises), "total"]
    rows = (
        [row.student, *(int(outcome == "passed") for outcome in row.outcomes), row.total]
        for row in summary.rows
    )
    return _table(heading, rows).encode()


def gradebook_with_notes(summary: Summary) -> bytes:
    """For reading. Without the byte-order mark, Excel would garble accents."""
    ids = [exercise.id for exercise in summary.exercises]
    rows = (
        [r.student, r.total, r.standing, " ".join(r.notes), *r.outcomes, page(r.student)]
        for r in summary.rows
    )
    return _table(["student", "total", "status", "why", *ids, "feedback"], rows).encode("utf-8-sig")


def page(student: str) -> str:
    return f"{PAGES}/{file_name(student)}.html"


def _table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in [heading, *rows])
    return text.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if is_formula else cell
