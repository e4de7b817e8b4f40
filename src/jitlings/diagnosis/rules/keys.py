"""Keys that are drawn from twice.

A finding needs a line of the user's at which the two uses part. What a library does with a key
inside itself is its own affair.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby, pairwise

from jitlings.diagnosis import checks
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules import steps
from jitlings.diagnosis.rules.rule import on_run
from jitlings.frameworks.jax_keys import KeyUse, is_key
from jitlings.frameworks.stack import CallSite, Traceback, beyond_vmap, maker
from jitlings.observe import source
from jitlings.observe.frames import (
    Place,
    is_users,
    is_users_doing,
    parting,
    place_of,
    users_line,
    users_places,
    users_site,
)
from jitlings.observe.samples import STEPS_IN_A_ROW, Sample

_MOST_OF_ONE_KEY = 20
_EVERY_PASS = "Every pass of the loop draws from the same key."
_EVERY_ROW = "This maps over the batch but not over the key, so every row gets the same numbers."
_AGAIN = "This draws from a key that has been used."


@dataclass(frozen=True)
class _Use:
    """A draw as plain Python made it: by itself, or inside a program that it called."""

    key: int
    callers: Traceback
    moment: int
    turn: int
    sample: Sample | None = None
    draw: KeyUse | None = None

    @property
    def traceback(self) -> Traceback:
        return (self.draw.operation.traceback if self.draw else ()) + self.callers

    @property
    def drawn_at(self) -> Place | None:
        return users_line(self.traceback)


@on_run("key-reuse", checks.KEYS)
def key_reuse(evidence: Evidence) -> Iterator[Clue]:
    """Needs both draws in followed calls. Common random numbers, used on purpose, are accused."""
    uses = [_Use(d.key, d.traceback, d.moment, d.turn) for d in evidence.watcher.draws]
    firsts = {step.program: step for f in reversed(evidence.programs) for step in reversed(f.steps)}
    for step in (step for function in evidence.programs for step in function.steps):
        if evidence.watcher.clones.isdisjoint(step.numbers or ()):
            own = [_Use(d.key, step.traceback, step.moment, step.turn, step, d) for d in step.draws]
            yield from _in_one_call(evidence, own) if step is firsts[step.program] else ()
            uses += own
    by_key = defaultdict(list)
    for use in sorted(uses, key=lambda use: use.moment):
        if use.key not in evidence.watcher.clones:
            by_key[use.key].append(use)
            yield from _for_every_row(use) if not use.sample or use.sample.call == 1 else ()
    for same in by_key.values():
        once = list({use.moment: use for use in reversed(same)}.values())[::-1]
        yield from _in_a_python_loop(evidence, once)
        yield from _at_two_lines(evidence, once[:_MOST_OF_ONE_KEY])


def _in_one_call(evidence: Evidence, uses: list[_Use]) -> Iterator[Clue]:
    by_key = defaultdict(list)
    for use in uses:
        by_key[use.key].append(use)
    for same in by_key.values():
        for one, other in combinations(same[:_MOST_OF_ONE_KEY], 2):
            if clue := _two_in_one_call(evidence, one, other):
                yield clue
                break


def _two_in_one_call(evidence: Evidence, one: _Use, other: _Use) -> Clue | None:
    assert one.draw and other.draw
    holder = one.draw.parts_from(other.draw)
    if holder and holder.name == "cond":
        return None
    if holder and one.draw.operation is other.draw.operation:
        if not is_users_doing(holder.traceback + one.callers):
            return None
        if holder.name != "shard_map":
            # The body's own line hands over the key, though a helper may draw from it.
            inside = users_places(one.draw.operation.traceback[: -len(holder.traceback) or None])
            place = inside[-1] if inside else one.drawn_at
            return Clue(_EVERY_PASS, place, (("drawn here", one.drawn_at),))
        message = "Every shard draws from the same key. Fold the shard's `axis_index` into it."
        return Clue(message, _derived_at(one) or one.drawn_at, (("drawn here", one.drawn_at),))
    if one.traceback == other.traceback:  # A Python loop in the trace made both.
        passes = sum(seen.hits[one.drawn_at] for seen in evidence.traces if one.drawn_at)
        drawer = maker(one.traceback)
        is_users_loop = (drawer and is_users(drawer.file)) or passes > 1
        return Clue(_EVERY_PASS, one.drawn_at) if is_users_loop else None
    there, here = parting(one.traceback, other.traceback) or (None, None)
    if not (there and here and is_users(here.file)) or there == here:
        return None
    return Clue(_AGAIN, place_of(here), (("first used here", place_of(there)),))


def _for_every_row(use: _Use) -> Iterator[Clue]:
    callers = beyond_vmap(use.traceback)
    has_one_key = not use.draw or not use.draw.operation.operands[0].aval.shape
    if has_one_key and is_users_doing(callers) and (site := users_site(callers)):
        yield Clue(_EVERY_ROW, source.transformed_at(site), (("drawn here", use.drawn_at),))


def _in_a_python_loop(evidence: Evidence, uses: list[_Use]) -> Iterator[Clue]:
    """A fixed key is usual for evaluating between steps, for a sweep and for timing."""
    for _, group in groupby(uses, lambda use: users_places(use.callers)):
        passes = list(group)
        if len(passes) < STEPS_IN_A_ROW:
            continue
        first, second, third, *_ = passes
        if not (loop := steps.users_loop(second.callers, third.callers)):
            continue
        samples = [use.sample for use in passes[:STEPS_IN_A_ROW] if use.sample]
        is_passed_on = evidence.watcher.meetings.have_met(first.moment, second.moment, third.moment)
        is_passed_on = is_passed_on or bool(samples and steps.is_threaded(samples))
        is_unbroken = all(b.turn - a.turn <= bool(a.sample) for a, b in pairwise(passes))
        is_direct = _is_made_at(second, loop) and not _is_reseeded(evidence, first, second)
        is_sampling = is_direct or (is_unbroken and not (first.draw and first.draw.is_seeded_here))
        is_meant = steps.is_sweep(samples) or steps.is_meant(evidence, loop, second.moment)
        is_a_librarys_seed = first.draw and first.draw.is_seeded_here and not _derived_at(first)
        if (is_passed_on or (is_sampling and not is_meant)) and not is_a_librarys_seed:
            related = (("drawn here", first.drawn_at), ("repeated here", place_of(loop)))
            message = f"At least {len(passes)} passes of the loop draw from the same key."
            yield Clue(message, _to_mend(second, loop), related)


def _at_two_lines(evidence: Evidence, uses: list[_Use]) -> Iterator[Clue]:
    """Two runs from one key are often only compared, so their results must be used together."""
    for one, other in pairwise(uses):
        there, here = parting(one.callers, other.callers) or (None, None)
        if not (there and here and is_users(here.file)) or there == here:
            continue
        is_a_test = evidence.is_drivers(place_of(here))
        if is_a_test or _is_reseeded(evidence, one, other) or _is_a_copy(there, here):
            continue
        is_direct = _is_made_at(one, there) and _is_made_at(other, here)
        if is_direct or evidence.watcher.meetings.have_met(one.moment, other.moment):
            yield Clue(_AGAIN, place_of(here), (("first used here", place_of(there)),))


def _is_made_at(use: _Use, site: CallSite) -> bool:
    """Whether the site itself calls `jax.random`."""
    return not use.sample and maker(use.callers) == site


def _is_reseeded(evidence: Evidence, one: _Use, other: _Use) -> bool:
    """To make a key from the same seed again is to ask for the same numbers."""
    is_between = any(one.moment < at <= other.moment for at in evidence.watcher.reseeded_at)
    return is_between or bool(one.draw and one.draw.is_seeded_here)


def _is_a_copy(one: CallSite, other: CallSite) -> bool:
    """The same call twice in one comparison or one call, as for a network and its target."""
    calls: list[source.Node] = [source.node_running(s.code, s.offset) for s in (one, other)]
    if None in calls or ast.dump(calls[0]) != ast.dump(calls[1]):
        return False
    first, second = (source.around(call.parent, (ast.expr, ast.stmt)) for call in calls)
    is_printed = source.called(first) == "print"
    return first is second and isinstance(first, ast.Call | ast.Compare) and not is_printed


def _derived_at(use: _Use) -> Place | None:
    derived = use.draw.derived if use.draw else None
    return users_line(derived.traceback) if derived else None


def _to_mend(use: _Use, loop: CallSite) -> Place | None:
    """The call, if the loop hands over the key. Otherwise where the step makes or uses it."""
    if not (use.sample and use.draw):
        return use.drawn_at
    inputs = zip(use.sample.inputs, use.sample.program.names, strict=True)
    is_handed_over = any(is_key(value) and name and "." not in name for value, name in inputs)
    if is_handed_over and not use.draw.is_seeded_here and steps.call_at(use.sample.caller):
        return use.sample.caller
    return _derived_at(use) or use.drawn_at or place_of(loop)
