"""The catalogue of causes: one TOML file each, in `causes/`, named by the cause's id."""

import difflib
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from jitlings.chapters import Section
from jitlings.errors import JitlingsError


@dataclass(frozen=True)
class Fix:
    """An example put right. It is kept as edits, so that it cannot become another program."""

    advice: str
    faulty: str
    edits: tuple[tuple[str, str], ...]
    """Pieces of the faulty code, each with what takes its place. They are made in turn."""

    @property
    def code(self) -> str:
        code = self.faulty
        for old, new in self.edits:
            if code.count(old) != 1:
                raise ValueError(f"{old!r} must occur exactly once in this example:\n{code}")
            code = code.replace(old, new)
        return code

    @property
    def diff(self) -> str:
        """The whole program, with `- ` before each line that goes and `+ ` before each new one."""
        old, new = self.faulty.splitlines(), self.code.splitlines()
        lines = []
        for kind, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
            lines += [f"{' ' if kind == 'equal' else '-'} {line}" for line in old[start:end]]
            lines += [f"+ {line}" for line in new[first:last] if kind != "equal"]
        return "\n".join(line.rstrip() for line in lines)


@dataclass(frozen=True)
class Example:
    """A small program with the fault. It either `raises`, or `prints` something misleading."""

    library: str
    """One of jax, tensorflow, nnx, linen, equinox and keras."""
    code: str
    should_print: str
    """What it was meant to print, and what each of its fixes does print."""
    fixes: tuple[Fix, ...]
    raises: str = ""
    """One of the cause's messages."""
    also: tuple[str, ...] = ()
    """Others of them that its fixes suit."""
    about: str = ""
    """Which form of the cause it shows, for a rule that can tell them apart."""
    prints: str = ""
    right_untraced: bool = False
    """Whether the example itself prints `should_print` when tracing is off."""


@dataclass(frozen=True)
class LibraryError:
    """Messages of one library that need advice of their own, in that library's terms."""

    name: str
    messages: tuple[str, ...]
    advice: str
    traceback: re.Pattern[str] | None = None
    """What the traceback must show, if Python raises these messages for other reasons too."""


@dataclass(frozen=True)
class Cause:
    id: str
    title: str
    kind: Literal["wrong", "slow"]
    """What it costs when it raises nothing: the right result, or only time or memory."""
    lesson: Section | None
    """None if no lesson teaches it."""
    summary: str = ""
    messages: tuple[str, ...] = ()
    """Error texts of every kind, today's first. Three dots stand for a part that varies."""
    older_messages: tuple[str, ...] = ()
    """Those of `messages` that only earlier releases print."""
    symptoms: tuple[str, ...] = ()
    """What one sees when nothing is raised."""
    generic_messages: tuple[str, ...] = ()
    """Those of `messages` that Python or NumPy raises for many other reasons too."""
    library_errors: tuple[LibraryError, ...] = ()
    keywords: str = ""
    """Other words in which people describe it, for searching."""
    examples: tuple[Example, ...] = ()
    """The first shows the cause's first message or symptom."""
    phrasings: tuple[str, ...] = ()
    """How someone might put it who does not know the cause. These too are only for searching."""

    @property
    def course_order(self) -> tuple[bool, str, str]:
        """A key to sort by."""
        return not self.lesson, self.lesson.chapter if self.lesson else "", self.title

    def fix(self, *libraries: str, about: str = "") -> Fix:
        """The fix for the first of `libraries` that has one, or else that of the first example."""
        fitting = [e for name in libraries for e in self.examples if e.library == name]
        fitting.sort(key=lambda example: bool(about) and example.about != about)
        return [*fitting, *self.examples][0].fixes[0]


@cache
def catalogue() -> dict[str, Cause]:
    causes = {}
    for file in sorted(Path(__file__).with_name("causes").glob("*.toml")):
        try:
            causes[file.stem] = _read(file)
        except (KeyError, TypeError, ValueError) as error:
            raise JitlingsError(f"{file} is wrong: {type(error).__name__}: {error}") from None
    return causes


def _read(file: Path) -> Cause:
    entry = tomllib.loads(file.read_text(encoding="utf-8"))
    older, generic = entry.get("older_messages", ()), entry.get("generic_messages", ())
    library_errors = tuple(map(_library_error, entry.get("library", ())))
    from_libraries = [message for error in library_errors for message in error.messages]
    messages = [*entry.get("messages", ()), *generic, *from_libraries, *older]
    needing_a_sign = [m for error in library_errors if error.traceback for m in error.messages]
    return Cause(
        id=file.stem,
        title=entry["title"],
        kind=entry["kind"],
        lesson=Section(*entry["lesson"]) if "lesson" in entry else None,
        summary=_one_line(entry.get("summary", "")),
        messages=tuple(dict.fromkeys(messages)),
        older_messages=tuple(older),
        symptoms=tuple(entry.get("symptoms", ())),
        generic_messages=(*generic, *needing_a_sign),
        library_errors=library_errors,
        keywords=_one_line(entry.get("keywords", "")),
        examples=tuple(map(_example, entry["example"])),
        phrasings=tuple(entry.get("phrasings", ())),
    )


def _library_error(entry: dict[str, Any]) -> LibraryError:
    traceback = re.compile(entry["traceback"]) if "traceback" in entry else None
    messages, advice = tuple(entry["messages"]), _one_line(entry["advice"])
    return LibraryError(entry["name"], messages, advice, traceback)


def _example(entry: dict[str, Any]) -> Example:
    code = entry.pop("code").strip()
    fixes = tuple(
        Fix(_one_line(fix["advice"]), code, tuple(map(tuple, fix["edits"])))
        for fix in entry.pop("fix")
    )
    if "cost" in entry:  # The result is the same before and after. Only the last line differs.
        result = entry.pop("result")
        entry["prints"], entry["should_print"] = (f"{result}\n{cost}" for cost in entry.pop("cost"))
    return Example(code=code, fixes=fixes, also=tuple(entry.pop("also", ())), **entry)


def _one_line(text: str) -> str:
    return " ".join(text.split())
