"""The catalogue of causes: one TOML file each, in `causes/`, named by the cause's id."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jitlings.chapters import Section


@dataclass(frozen=True)
class Cause:
    id: str
    title: str
    lesson: Section


@cache
def catalogue() -> dict[str, Cause]:
    files = sorted(Path(__file__).with_name("causes").glob("*.toml"))
    return {file.stem: _read(file) for file in files}


def _read(file: Path) -> Cause:
    entry = tomllib.loads(file.read_text(encoding="utf-8"))
    return Cause(file.stem, entry["title"], Section(*entry["lesson"]))
