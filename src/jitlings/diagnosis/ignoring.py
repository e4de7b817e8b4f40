"""Findings that the user has accepted: by a comment at the line, an option or a setting."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from jitlings.diagnosis.catalogue import catalogue
from jitlings.errors import JitlingsError
from jitlings.observe import source
from jitlings.observe.frames import Place

_COMMENT = re.compile(r"#\s*jitlings:\s*ignore\[([^\]]*)\]")


@dataclass(frozen=True)
class Ignoring:
    everywhere: frozenset[str] = frozenset()
    by_comment: bool = False

    @classmethod
    def as_set(cls, causes: Iterable[str] = (), folder: Path | None = None) -> "Ignoring":
        """`causes`, the comments, and the nearest `[tool.jitlings]` from `folder` upwards."""
        given = _known([causes] if isinstance(causes, str) else list(causes), "To ignore")
        return cls(frozenset([*given, *_configured((folder or Path()).resolve())]), by_comment=True)

    def accepts(self, cause: str, place: Place | None) -> bool:
        return cause in self.everywhere or (self.by_comment and cause in _named_at(place))


def _named_at(place: Place | None) -> list[str]:
    """A formatter may move the comment to another line of the same statement."""
    if not place:
        return []
    lines = range(place.line, place.line + 1)
    if (statement := source.statement_at(place)) and not hasattr(statement, "body"):
        lines = range(statement.lineno, statement.end_lineno + 1)
    lists = (names for line in lines for names in _COMMENT.findall(Place(place.file, line).source))
    return [name.strip() for names in lists for name in names.split(",")]


def _configured(folder: Path) -> list[str]:
    for file in (parent / "pyproject.toml" for parent in (folder, *folder.parents)):
        try:
            settings = tomllib.loads(file.read_text("utf-8-sig")) if file.is_file() else {}
        except ValueError as error:
            raise JitlingsError(f"{file} cannot be read as TOML: {error}") from None
        if (own := settings.get("tool", {}).get("jitlings")) is not None:
            causes = own.get("ignore", [])
            if not isinstance(causes, list):
                raise JitlingsError(f'In {file}, write `ignore` as a list: ignore = ["retracing"]')
            return _known(causes, f"In {file}")
    return []


def _known(causes: list[str], where: str) -> list[str]:
    for cause in map(str, causes):
        if cause not in catalogue():
            near = "".join(f" Did you mean {x}?" for x in get_close_matches(cause, catalogue(), 1))
            raise JitlingsError(f"{where}: there is no cause called {cause!r}.{near}")
    return causes
