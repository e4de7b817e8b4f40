"""The catalogue of causes: one TOML file each, in `causes/`, named by the cause's id."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from jitlings.chapters import Section


@dataclass(frozen=True)
class Cause:
    id: str
    title: str
    lesson: Section
    summary: str = ""
    messages: tuple[str, ...] = ()
    """Error texts, today's first. Three dots stand for a part that varies."""
    older_messages: tuple[str, ...] = ()
    """Those of `messages` that only earlier releases print."""
    symptoms: tuple[str, ...] = ()
    """What one sees when nothing is raised."""
    fixes: Mapping[str, str] = field(default_factory=dict, hash=False)
    """A short example that runs, under "jax", "tensorflow" or both."""

    def fix(self, framework: str = "jax") -> str:
        return self.fixes.get(framework) or next(iter(self.fixes.values()), "")


@cache
def catalogue() -> dict[str, Cause]:
    files = sorted(Path(__file__).with_name("causes").glob("*.toml"))
    return {file.stem: _read(file) for file in files}


def _read(file: Path) -> Cause:
    entry = tomllib.loads(file.read_text(encoding="utf-8"))
    older = tuple(entry.get("older_messages", ()))
    return Cause(
        id=file.stem,
        title=entry["title"],
        lesson=Section(*entry["lesson"]),
        summary=" ".join(entry.get("summary", "").split()),
        messages=(*entry.get("messages", ()), *older),
        older_messages=older,
        symptoms=tuple(entry.get("symptoms", ())),
        fixes={framework: code.strip() for framework, code in entry.get("fix", {}).items()},
    )
