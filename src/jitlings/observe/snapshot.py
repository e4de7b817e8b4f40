"""Put the user's objects back as they were, so that every run starts from the same state."""

from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from itertools import accumulate, tee
from typing import Any

from jitlings.frameworks import objects
from jitlings.frameworks.donation import KeptArrays
from jitlings.observe import state
from jitlings.observe.holders import Buffer, Contents, Holder
from jitlings.observe.restorable import is_known_package, is_restorable
from jitlings.values import is_traced

MOST_BYTES = 1_000_000_000
"""Of NumPy's arrays, no more than this is copied."""


class Snapshot:
    def __init__(self, roots: list[state.PathValue]) -> None:
        self._roots = roots
        self._replays: dict[int, tuple[Any, Any]] = {}
        self._take()
        self.arrays = KeptArrays()

    def _take(self) -> None:
        self.walk = state.Walk([*self._roots, *state.shared_generators()], thorough=True)
        kept = _fitting(self.walk.holders, lambda h: h.owner.nbytes if type(h) is Buffer else 0)
        self._is_whole = self.walk.is_whole and len(kept) == len(self.walk.holders)
        self._saved = [(holder, holder.read()) for holder in kept]
        self._variables = [(variable, variable.numpy()) for variable in _variables(self.walk)]
        self._built = _built(self.walk)
        self.codes = {inner for code in self.walk.codes for inner in state.codes_in(code)}
        self._unknown = self._first_unknown()

    @property
    def shortfall(self) -> str:
        """Why the state is not known to be restorable, or nothing."""
        if self.arrays.has_lost_any:
            return "it donated an array of which there is no copy"
        return self._unknown or ("" if self._is_whole else "its state is too large to copy")

    def _first_unknown(self) -> str:
        kept = [saved for holder, saved in self._saved if not isinstance(holder.owner, tuple)]
        iterators = [x for saved in kept for x in saved.values() if state.is_plain_iterator(x)]
        replaceable = {
            id(value) for _, value in state.Walk([("", iterators)], thorough=True).values
        }
        for path, value in self.walk.values:
            is_stuck = state.is_plain_iterator(value) and id(value) not in replaceable
            if is_stuck or not is_restorable(value):
                return f"what it does with `{path}` may not be undone"
        imported = (name for code in self.codes for name in state.imports_in(code))
        unknown = next((name for name in imported if not is_known_package(name)), "")
        return unknown and f"what it does with `{unknown}` may not be undone"

    def variable_values(self) -> list[state.PathValue]:
        return [(f"variable {i}", v.numpy()) for i, (v, _) in enumerate(self._variables)]

    def restore(self) -> None:
        copies: dict[int, Any] = {}
        for holder, saved in self._saved:
            self._write(holder, self._with_fresh_iterators(holder, saved, copies))
        self._restore_variables()

    def keep_new_variables(self) -> bool:
        """If the last run built layers or variables, start from there from now on.

        Taking them away again would leave the user's cached graphs pointing at nothing.
        """
        if _built(state.Walk(self._roots)).keys() <= self._built.keys():
            return False
        for holder, saved in self._saved:
            now = holder.read()
            clean = {key: value for key, value in now.items() if not is_traced(value)}
            self._write(holder, {k: v for k, v in saved.items() if k in now} | clean)
        self._restore_variables()
        self._take()
        return True

    def _restore_variables(self) -> None:
        for variable, value in self._variables:
            variable.assign(value)

    @staticmethod
    def _write(holder: Holder, contents: Contents) -> None:
        if holder.changed_keys(contents, holder.read()):
            with suppress(TypeError, AttributeError):  # Some classes refuse every way in.
                holder.write(contents)

    def _with_fresh_iterators(
        self, holder: Holder, saved: Contents, copies: dict[int, Any]
    ) -> Contents:
        """An iterator cannot be wound back, so a copy that remembers its items stands in for it."""
        contents = dict(saved)
        for key, value in saved.items():
            if state.is_plain_iterator(value) and not isinstance(holder.owner, tuple):
                if id(value) not in self._replays:
                    self._replays[id(value)] = value, copy(tee(value, 1)[0])
                contents[key] = copies.setdefault(id(value), copy(self._replays[id(value)][1]))
        return contents


def _fitting(things: list[Any], size: Callable[[Any], int]) -> list[Any]:
    """As many as fit in MOST_BYTES, smallest first."""
    ordered = sorted(things, key=size)
    return ordered[: bisect_right(list(accumulate(map(size, ordered))), MOST_BYTES)]


def _built(walk: state.Walk) -> dict[int, Any]:
    layers = [value for _, value in walk.values if objects.is_tracked(value)]
    built = [layer for layer in layers if getattr(layer, "built", False) is True]
    return {id(thing): thing for thing in built + _variables(walk)}


def _variables(walk: state.Walk) -> list[Any]:
    found = (variable for _, value in walk.values for variable in objects.variables_of(value))
    return list({id(variable): variable for variable in found}.values())
