"""The error index, written from the catalogue of causes and the lessons' lists of pitfalls."""

import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path

from jitlings.chapters import Section
from jitlings.diagnosis.catalogue import Cause, catalogue
from jitlings.exercises import all_exercises

_OPENING = """# Error index

Search this page for a few words of your error. If nothing was raised, start from the
[symptoms](#No-error-and-something-is-wrong). [Every pitfall](#Every-pitfall) in the course is
listed at the end. To have the matching done for you, paste the error into `jitlings.explain`,
or give the code itself to `jitlings.diagnose`."""


def error_index() -> Iterator[str]:
    """The Markdown of each cell."""
    causes = sorted(catalogue().values(), key=lambda cause: (cause.lesson.chapter, cause.title))
    yield _OPENING
    messages = [
        (_code(text) + (" (older releases)" if text in cause.older_messages else ""), _leads(cause))
        for cause in causes
        for text in cause.messages
    ]
    yield "## Error messages\n\nIn a message, `...` stands for a part that varies.\n\n" + _table(
        ("The message", "The cause, and where to go"), sorted(messages)
    )
    symptoms = [(symptom, _leads(cause)) for cause in causes for symptom in cause.symptoms]
    yield "## No error and something is wrong\n\n" + _table(
        ("What you see", "The cause, and where to go"), symptoms
    )


def pitfalls(root: Path) -> Iterator[tuple[int, str, Section]]:
    """Each pitfall's number, what goes wrong, and where that is shown."""
    for file in sorted(root.glob("course/*/*.toml")):
        page = file.stem if file.parent.name == "reference" else file.parent.name
        for number, (text, heading) in tomllib.loads(file.read_text(encoding="utf-8")).items():
            yield int(number), text, Section(page, heading)


def pitfall_list(root: Path) -> Iterator[str]:
    rows = [
        (str(number), text, _link(section))
        for number, text, section in sorted(pitfalls(root), key=lambda pitfall: pitfall[0])
    ]
    yield "## Every pitfall\n\n" + _table(("", "What goes wrong", "Shown running in"), rows)


def _leads(cause: Cause) -> str:
    # An exercise whose starter has this very fault is the best practice.
    exercises = sorted(
        (exercise for exercise in all_exercises() if cause.id in exercise.causes),
        key=lambda e: (e.causes[0] != cause.id, e.chapter != cause.lesson.chapter),
    )
    links = [f"[{e.id}](../exercises/{e.chapter}.ipynb#{e.id})" for e in exercises[:2]]
    practise = f" Practise with {' or '.join(links)}." if links else ""
    return f"**{cause.title}.** Read {_link(cause.lesson)}.{practise}"


def _link(section: Section) -> str:
    return f"[{section}](../{section.link})"


def _code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, (":--",) * len(header), *rows]
    cells = ((" ".join(cell.split()).replace("|", r"\|") for cell in line) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
