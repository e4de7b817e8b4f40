"""What a diagnosis found."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from jitlings.diagnosis.catalogue import catalogue
from jitlings.observe.frames import Place


@dataclass(frozen=True)
class Line:
    """A line of the user's code, with its text as it was at the time."""

    file: str
    number: int
    source: str
    role: str = ""

    @classmethod
    def at(cls, place: Place, role: str = "") -> "Line":
        return cls(place.file, place.line, place.source, role)

    @property
    def where(self) -> str:
        """As `path:line`, which editors open. A cell's file name would mean nothing."""
        if re.search(r"^<|ipykernel_|ipython-input", self.file):
            return f"line {self.number}"
        path, here = Path(self.file), Path.cwd()
        return f"{path.relative_to(here) if path.is_relative_to(here) else path}:{self.number}"


@dataclass(frozen=True)
class Finding:
    cause: str
    """An id in the catalogue."""
    message: str
    """What happened, in the user's own names."""
    fix: str
    """The code of the catalogue's example of this cause, put right. Empty if none fits."""
    lesson: str
    """Empty if no lesson teaches the cause."""
    file: str | None = None
    line: int | None = None
    source: str = ""
    related: tuple[Line, ...] = ()
    advice: str = ""
    """What the fix does, in words."""
    diff: str = ""
    """From the faulty example to `fix`."""
    kind: Literal["error", "wrong", "slow"] = "wrong"
    """Whether the code raises, silently gives a wrong result, or only loses time or memory."""

    @property
    def own_line(self) -> Line | None:
        return Line(self.file, self.line, self.source) if self.file and self.line else None


@dataclass(frozen=True)
class Clue:
    """What a rule has to say. The catalogue supplies the rest of a finding."""

    message: str
    place: Place | None = None
    related: tuple[tuple[str, Place | None], ...] = ()
    framework: str = ""
    """For a rule that knows better than its evidence whose fix to show."""
    about: str = ""
    """Which form of the cause it is, so that the example fits."""
    standing: Literal["finding", "doubt", "note"] = "finding"
    """A doubt is listed as not checked. A note is only remarked on."""
    subject: str = ""
    """Clues of one cause and one subject are one mistake, even at different lines."""
    needs_no_other: bool = False
    """Whether its only ground is a difference in results, which another finding would explain."""

    def finding(self, cause: str, framework: str, library: str = "") -> Finding:
        entry, place, framework = catalogue()[cause], self.place, self.framework or framework
        library = "" if (library == "keras") != (framework == "tensorflow") else library
        others = {p: Line.at(p, role) for role, p in self.related if p and p != place}
        fix = entry.fix(library, framework, about=self.about)
        return Finding(
            cause=cause,
            message=self.message,
            fix=fix.code,
            lesson=entry.lesson.link if entry.lesson else "",
            file=place.file if place else None,
            line=place.line if place else None,
            source=place.source if place else "",
            related=tuple(others.values()),
            advice=fix.advice,
            diff=fix.diff,
            kind=entry.kind,
        )


@dataclass(frozen=True)
class Compiles:
    """A row of the table of compilations."""

    function: str
    file: str | None
    line: int | None
    traces: int
    compilations: int
    seconds: float
    """Of tracing, lowering and compiling."""
    changed: str
    """Why it was traced or compiled more than once."""


@dataclass(frozen=True)
class Span:
    """A stretch of the run that went on one row of the table, in seconds from its start."""

    row: int
    stage: str
    start: float
    seconds: float


@dataclass(frozen=True, repr=False)
class Report:
    """What `diagnose`, `watch` or `explain` found. It draws itself, also with `print`."""

    findings: tuple[Finding, ...] = ()
    """Likeliest first."""
    verdict: str = ""
    """What can be said when there is no finding."""
    error: str = ""
    """The class and the whole message of the exception that the code raised, if it did."""
    checked: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    """What should have been checked and could not be, each with its reason."""
    status: Literal["fault", "clean", "error", "inconclusive"] = "inconclusive"
    """With a finding, `fault`. If traces were seen and every check ran, `clean`. If the code raises
    and tracing is not why, `error`."""
    traceback: tuple[Line, ...] = ()
    """The user's lines on the way to the error, outermost first."""
    ignored: tuple[Finding, ...] = ()
    compiles: tuple[Compiles, ...] = ()
    timeline: tuple[Span, ...] = ()

    def __post_init__(self) -> None:
        if self.findings:
            object.__setattr__(self, "status", "fault")

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from jitlings.diagnosis.drawing import draw

        return draw(self)._repr_mimebundle_()

    def __repr__(self) -> str:
        return self._repr_mimebundle_()["text/plain"]
