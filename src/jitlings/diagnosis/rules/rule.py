"""How a rule is declared. It only reads its evidence, and runs none of the user's code."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from jitlings.diagnosis.catalogue import catalogue
from jitlings.diagnosis.caught import CaughtError
from jitlings.diagnosis.checks import Check
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue

OnError = TypeVar("OnError", bound=Callable[[CaughtError], Clue | None])
OnRun = TypeVar("OnRun", bound=Callable[[Evidence], Iterable[Clue]])


@dataclass(frozen=True)
class Rule:
    cause: str
    find: Callable[[Any], Any]
    before: tuple[str, ...]
    """The causes whose rules may speak of the same error or line, and are then less exact."""
    check: Check | None = None
    """What a report lists as checked. A rule for errors has none."""
    explains: tuple[str, ...] = ()
    """The causes that follow from this one at other lines, and are not reported beside it."""

    @property
    def is_about_cost(self) -> bool:
        return catalogue()[self.cause].kind == "slow"


DECLARED: list[Rule] = []


def on_error(cause: str, before: tuple[str, ...] = ()) -> Callable[[OnError], OnError]:
    """A rule for code that raises. It gives a clue, or nothing."""

    def declare(find: OnError) -> OnError:
        DECLARED.append(Rule(cause, find, before))
        return find

    return declare


def on_run(
    cause: str, check: Check, before: tuple[str, ...] = (), explains: tuple[str, ...] = ()
) -> Callable[[OnRun], OnRun]:
    """A rule for code that raises nothing. It yields a clue for each place."""

    def declare(find: OnRun) -> OnRun:
        DECLARED.append(Rule(cause, find, (*before, *explains), check, explains))
        return find

    return declare


def in_order(rules: list[Rule]) -> list[Rule]:
    """Each comes after those that name its cause in `before`."""
    ordered: list[Rule] = []

    def place(rule: Rule) -> None:
        if rule not in ordered:
            for earlier in (other for other in rules if rule.cause in other.before):
                place(earlier)
            ordered.append(rule)

    for rule in rules:
        place(rule)
    return ordered
