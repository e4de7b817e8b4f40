"""What an exercise is."""

from collections.abc import Callable
from dataclasses import dataclass, field

from jitlings.chapters import Section

CheckFunction = Callable[..., None]


@dataclass(frozen=True)
class Check:
    """One property of an answer. `run` takes the answer's names that it needs as parameters."""

    name: str
    run: CheckFunction
    cause: str | None


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str
    section: Section
    minutes: int
    defines: tuple[str, ...]
    causes: tuple[str, ...]
    hints: tuple[str, str, str]
    frameworks: tuple[str, ...] = ("jax",)
    checks: list[Check] = field(default_factory=list, compare=False)

    @property
    def chapter(self) -> str:
        return self.section.chapter

    def check(self, name: str, cause: str | None = None) -> Callable[[CheckFunction], None]:
        """Add a check. `cause` is what it means to fail this one after passing those before it."""
        return lambda run: self.checks.append(Check(name, run, cause))
