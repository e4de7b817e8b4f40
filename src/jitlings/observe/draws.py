"""Watch the random numbers that plain Python draws, and whether two end up in one result."""

import weakref
from dataclasses import dataclass
from typing import Any

from jitlings.frameworks import jax_keys
from jitlings.frameworks.events import Listener, Relay
from jitlings.frameworks.stack import Traceback, current_traceback
from jitlings.lazy import jax

MOST_DRAWS = 1_000
PATIENCE = 100
"""For how many operations after a draw its numbers are followed."""


@dataclass(frozen=True)
class Draw:
    """From a key, outside any trace."""

    key: int
    traceback: Traceback
    moment: int
    turn: int


class Meetings:
    def __init__(self) -> None:
        self.operations_left = 0
        self._draws_in: dict[int, tuple[weakref.ref[Any], frozenset[int]]] = {}
        self._first_seen: dict[frozenset[int], int] = {}

    def drew(self, moment: int, result: Any) -> None:
        self.operations_left = PATIENCE
        self._note(result, self._draws(result) | {moment}, moment)

    def computed(self, moment: int, arguments: Any, result: Any) -> None:
        self.operations_left -= 1
        # To compare two results is not to use them together.
        if getattr(result, "dtype", None) != bool and (draws := self._draws(arguments)):  # noqa: E721
            self._note(result, draws, moment)

    def have_met(self, one: int, other: int, by: float = float("inf")) -> bool:
        """Each draw is known by its moment."""
        return any({one, other} <= draws and at <= by for draws, at in self._first_seen.items())

    def _draws(self, tree: Any) -> frozenset[int]:
        entries = ((leaf, self._draws_in.get(id(leaf))) for leaf in jax.tree.leaves(tree))
        held = (entry[1] for leaf, entry in entries if entry and entry[0]() is leaf)
        return frozenset().union(*held)

    def _note(self, tree: Any, draws: frozenset[int], moment: int) -> None:
        self._first_seen.setdefault(draws, moment)
        for leaf in jax.tree.leaves(tree):
            if isinstance(leaf, jax.Array):
                self._draws_in[id(leaf)] = weakref.ref(leaf), draws


class DrawWatcher(Listener):
    def __init__(self) -> None:
        self.relay = Relay(self)
        self.draws: list[Draw] = []
        self.draws_missed = 0
        self.meetings = Meetings()
        self.clones: set[int] = set()
        self.reseeded_at: list[int] = []
        self.waited_for: set[int] = set()
        """These two hold moments, as a `Sample` and a `Draw` do."""
        self._moment = self._turn = 0
        self._seeds: set[int] = set()

    def computed(self, arguments: Any, result: Any) -> None:
        self.meetings.computed(self._moment, arguments, result)
        self.follows_values = self.meetings.operations_left > 0

    def drew(self, key: Any, result: Any) -> None:
        if len(self.draws) < MOST_DRAWS:
            number = self._numbers([key])[0]
            self.draws.append(Draw(number, current_traceback(), self._moment, self._turn))
            self._follow(result)
        else:
            self.draws_missed += 1
        self._moment += 1

    def seeded(self, key: Any) -> None:
        if len(self.draws) < MOST_DRAWS:
            number = self._numbers([key])[0]
            self.reseeded_at += [self._moment] * (number in self._seeds)
            self._seeds.add(number)

    def cloned(self, key: Any) -> None:
        self.clones.update(self._numbers([key]))

    def waited(self, result: Any) -> None:
        if len(self.waited_for) < MOST_DRAWS:
            self.waited_for.add(self._moment - 1)

    def _numbers(self, values: list[Any]) -> list[int]:
        with self.relay.muted():
            return list(map(jax_keys.number, values))

    def _follow(self, result: Any) -> None:
        self.meetings.drew(self._moment, result)
        self.follows_values = True
