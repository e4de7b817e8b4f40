"""The error index, written from the catalogue of causes."""

from collections.abc import Iterator

from jitlings.diagnosis.catalogue import catalogue


def error_index() -> Iterator[str]:
    """The Markdown of each cell."""
    yield "# Error index"
    for cause in catalogue().values():
        yield f"## {cause.title}\n\n[{cause.lesson}](../{cause.lesson.link})"
