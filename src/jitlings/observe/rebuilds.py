"""See what becomes of the user's objects when they are taken apart and put together again.

`grad`, `vmap` and `tree.map` rebuild objects even with `jit` off, so a comparison of a traced run
with an untraced one cannot show what they spoil.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

from jitlings.lazy import jax
from jitlings.observe.fingerprints import (
    Fingerprints,
    disagreements,
    exactly,
    fingerprints,
    in_words,
)
from jitlings.observe.pytrees import Registration, registrations, role_of, static_arrays
from jitlings.observe.state import inside
from jitlings.values import is_array, is_traced

_MOST_FOR_EACH_FUNCTION = 30
_MOST_OF_EACH_CLASS = 5


@dataclass(frozen=True)
class RoundTrip:
    registration: Registration
    changes: dict[str, tuple[Any, Any]]
    """By path, the fingerprints before and after."""
    leaves_survive: bool
    has_static_array: bool


def round_trips(arguments: list[Any], others: list[Any]) -> Iterator[RoundTrip]:
    """Of a few objects of each registered class, as JAX has just done with them."""
    entries = {entry.kind: entry for entry in registrations()}
    given = [value for held in arguments if entries for _, value in inside(held)]
    seen: Counter[type] = Counter()
    for node in {id(value): value for value in given + others}.values():
        seen[type(node)] += 1
        if type(node) not in entries or seen[type(node)] > _MOST_OF_EACH_CLASS:
            continue
        with suppress(Exception):  # A failure to rebuild is loud, and has its own rules.
            leaves, structure = jax.tree.flatten(node)
            rebuilt = jax.tree.unflatten(structure, leaves)
            before, after = fingerprints(inside(node)), fingerprints(inside(rebuilt))
            paths = [] if any(map(is_traced, leaves)) else disagreements(before, after)
            changes = {path: (before[path], after.get(path)) for path in paths if path in before}
            is_same_type = type(rebuilt) is type(node)
            survive = not is_same_type or _bag(leaves) == _bag(jax.tree.leaves(rebuilt))
            yield RoundTrip(entries[type(node)], changes, survive, bool(static_arrays(node)))


class Rebuilds:
    """What the user's own flatten and unflatten functions are given in a run."""

    def __init__(self) -> None:
        self.taken_apart: list[Any] = []
        self.made: list[tuple[Any, Any]] = []
        """The children that an unflatten was given, and the object that it returned."""
        self.names_used: set[str] = set()
        """What is mentioned by the functions that ran under a transformation."""
        self._roles: dict[CodeType, str] = {}
        self._calls: Counter[CodeType] = Counter()
        self._children: dict[int, Any] = {}

    def on_call(self, frame: FrameType, is_transformed: bool) -> None:
        code = frame.f_code
        if code not in self._roles:
            self._roles[code] = role_of(code)
        if not self._roles[code]:
            if is_transformed and code.co_name not in ("__init__", "__post_init__"):
                self.names_used.update(code.co_names)
            return
        self._calls[code] += 1
        if code.co_argcount and self._calls[code] <= _MOST_FOR_EACH_FUNCTION:
            last_argument = frame.f_locals.get(code.co_varnames[code.co_argcount - 1])
            if self._roles[code] == "flatten":
                self.taken_apart.append(last_argument)
            else:
                self._children[id(frame)] = last_argument

    def on_return(self, frame: FrameType, result: Any) -> None:
        if id(frame) in self._children:
            self.made.append((self._children.pop(id(frame)), result))

    def altered(self) -> list[tuple[Registration, str]]:
        """How an object's leaves differ from the real numbers that unflatten was given for them."""
        entries, found = {entry.kind: entry for entry in registrations()}, []
        for children, node in (made for made in self.made if type(made[1]) in entries):
            with suppress(Exception):
                given, kept = jax.tree.leaves(children), jax.tree.leaves(node)
                is_real = all(is_array(leaf) and not is_traced(leaf) for leaf in given + kept)
                if is_real and len(given) == len(kept) and _bag(given) != _bag(kept):
                    before, after = _numbered(given), _numbered(kept)
                    for path in disagreements(before, after)[:1]:
                        old, new = in_words(before[path]), in_words(after[path])
                        found.append((entries[type(node)], f"it is given {old} and keeps {new}"))
        return found


def _bag(leaves: list[Any]) -> Counter[Any]:
    return Counter(map(exactly, _numbered(leaves).values()))


def _numbered(leaves: list[Any]) -> Fingerprints:
    return fingerprints((str(i), leaf) for i, leaf in enumerate(leaves))
