"""The verdict on one answer."""

from dataclasses import dataclass
from typing import Any, Literal

from jitlings.chapters import Section

Status = Literal["passed", "failed", "missing", "timeout", "crashed", "unchecked"]


@dataclass(frozen=True)
class Excerpt:
    """Some lines of a file. `title` names the cell or module. Line `marked` is the cited one."""

    title: str
    first_line: int
    source: str
    marked: int = 0


@dataclass(frozen=True)
class Result:
    """`checks` holds each check's name and outcome. The fields after it are on the first fault."""

    exercise: str
    status: Status
    checks: tuple[tuple[str, bool], ...] = ()
    problem: str = ""
    call: str = ""
    expected: str = ""
    actual: str = ""
    line: str = ""
    why: str = ""
    cause: str | None = None
    section: Section | None = None
    notes: tuple[str, ...] = ()
    """On statements of the file that were left out or did not run."""
    place: tuple[str, int] | None = None
    """The file and the number of `line`."""
    code: tuple[Excerpt, ...] = ()
    """The code that was judged, when it came from a file."""

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def headline(self) -> str:
        """A check's name often states what should hold, so it is quoted, and never said."""
        failed = [name for name, passed in self.checks if not passed]
        return f'The check "{failed[0]}" fails: {self.problem}' if failed else self.problem

    @property
    def evidence(self) -> list[str]:
        facts = {"input": self.call, "expected": self.expected, "actual": self.actual}
        lines = [f"{label + ':':<10}{fact}" for label, fact in facts.items() if fact]
        lines = [line.replace("\n", "\n" + " " * 10) for line in lines]
        return [*lines, self.line] if self.line else lines

    @property
    def message(self) -> str:
        """The whole feedback, as plain text."""
        if self.passed:
            return "\n".join(["Every check passes.", *self.notes])
        reread = f"Read {self.section}." if self.section else ""
        lines = [self.headline, *self.evidence, self.why, reread, *self.notes]
        return "\n".join(filter(None, lines))

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Result":
        """The inverse of `dataclasses.asdict`, also after a trip through JSON."""
        checks = tuple((name, passed) for name, passed in data["checks"])
        section = Section(**data["section"]) if data["section"] else None
        place = tuple(data["place"]) if data.get("place") else None
        code = tuple(Excerpt(**excerpt) for excerpt in data.get("code", ()))
        rebuilt = {"checks": checks, "section": section, "place": place, "code": code}
        return cls(**{**data, **rebuilt, "notes": tuple(data.get("notes", ()))})
