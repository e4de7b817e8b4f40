"""Experiments on what was recorded. They need no second run, so `watch` makes them too."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

from jitlings.diagnosis.evidence import Derivative, Evidence, LostSum, Nan, StrayIndex
from jitlings.frameworks import jax_indices, jax_nans, jax_rules, jax_sums
from jitlings.frameworks.jax_replay import is_gone, is_replayed
from jitlings.frameworks.jaxprs import COPIES, Operation
from jitlings.frameworks.settings import no_warnings
from jitlings.frameworks.stack import CallSite, Traceback, maker
from jitlings.lazy import np
from jitlings.observe import source
from jitlings.observe.fingerprints import agree, count_nans, in_words
from jitlings.observe.frames import is_users, is_users_doing, users_line, users_site
from jitlings.observe.rebuilds import round_trips
from jitlings.observe.samples import STEPS_IN_A_ROW, Compiled, Sample, held, is_step
from jitlings.observe.snapshot import Snapshot
from jitlings.values import error_headline

MOST_PROGRAMS = 12
"""Each replay is compiled, so no more programs than this have their indices checked."""
MOST_OF_A_STEP, MUCH_OF_A_SUM, TOO_FAR_OFF = 0.5, 0.1, 0.05
"""What a step's update or a loop's sum may lose, and how far that may move a result."""
_MOVES = (*COPIES, "broadcast_in_dim", "reshape", "squeeze", "slice", "transpose", "concatenate")


def replay(evidence: Evidence) -> Evidence:
    with no_warnings():
        evidence = replace(evidence, nans=tuple(_nans(evidence)))
        if "jax" not in evidence.frameworks:
            return evidence
        untraced = evidence.comparison.watcher.rebuilds.taken_apart if evidence.comparison else []
        given = [seen.trace.arguments for seen in evidence.traces[:50]]
        evidence = replace(evidence, round_trips=tuple(round_trips(given, untraced)))
        evidence = replace(evidence, derivatives=tuple(_derivatives(evidence)))
        return check_programs(evidence)


def check_programs(evidence: Evidence) -> Evidence:
    return _check_sums(_check_indices(evidence))


def _nans(evidence: Evidence) -> Iterator[Nan]:
    """What a library computes for itself may hold NaN, as long as none reaches the user."""
    read_at = evidence.watcher.nan_read_at
    has_arrived = bool(read_at or count_nans(evidence.run.results))
    spoilt = [f for f in evidence.functions if f.first_nan and (has_arrived or _is_a_result(f))]
    # Other programs are given the NaN that one made.
    sources = [f for f in spoilt if not _is_given_nan(f, f.first_nan)] or spoilt[:1]
    found = [nan for function in sources[:MOST_PROGRAMS] for nan in _nans_of(function)]
    yield from [nan for nan in found if nan.is_traced_back] or found[:1]
    if has_arrived and not found:
        yield Nan("the results", read_at)


def _is_a_result(function: Compiled) -> bool:
    """Whether its NaN is returned to the user's line, or has got into the state of a loop."""
    if function.kind == "derived":
        return False
    first, last = (_is_given_nan(function, call) for call in (1, function.calls))
    return is_users_doing(function.traceback) or (last and not first)


def _is_given_nan(function: Compiled, call: int) -> bool:
    given = held([x for sample in function.samples if sample.call == call for x in sample.values])
    return function.kind != "gradient" and any(map(jax_nans.has_nan, given))


def _nans_of(function: Compiled) -> list[Nan]:
    where = f"the results of {_call(function, function.first_nan)}"
    origins, is_backward = [], function.kind == "gradient"
    for sample in (sample for sample in function.samples if sample.call == function.first_nan):
        with suppress(Exception):  # Then the NaN is reported without its line.
            origins = jax_nans.origins(sample.program, sample.values, is_backward)
    seen_at = users_line(function.traceback)
    nans = nans_from(origins, where, function.traceback)
    nans = [replace(nan, is_in_gradient=nan.is_in_gradient or is_backward) for nan in nans]
    return nans or [Nan(where, seen_at)]


def nans_from(origins: list[jax_nans.Origin], where: str, callers: Traceback) -> list[Nan]:
    """Once a plain result holds NaN, its gradient does too, and says nothing more."""
    nans = []
    for origin in [origin for origin in origins if not origin.is_in_gradient] or origins:
        if origin.operation:
            place = users_line(origin.operation.traceback + callers)
            nans.append(Nan(where, place, True, origin.is_in_gradient))
    return nans


def _call(function: Compiled, number: int) -> str:
    if function.kind == "gradient":
        return "a gradient"
    return f"call {number} of `{function.name}`" if function.calls > 1 else f"`{function.name}`"


def _check_indices(evidence: Evidence) -> Evidence:
    strays, unchecked, replayed = [], [*evidence.unchecked], 0
    checked: dict[Compiled, list[int]] = defaultdict(list)
    for (function, program), samples in evidence.samples.items():
        sites = {
            op: site for op, loops in program.walk() if (site := _asks_for(op, loops, samples[0]))
        }
        replayed += bool(sites)
        if sites and replayed > MOST_PROGRAMS:
            continue
        try:
            calls = [sample.values for sample in samples if sites]
            found, is_whole = jax_indices.out_of_bounds(program, [*sites], calls)
        except Exception as error:
            unchecked.append(f"the indices of `{function.name}`: {error_headline(error)}")
            continue
        if not is_whole:
            origin = "a callback, or an array that is gone"
            unchecked.append(f"indices in `{function.name}` that come from {origin}")
        elif all(is_replayed(loops) for op, loops in program.walk() if op in sites):
            checked[function] += [sample.call for sample in samples]
        for operation, index in found.items():
            array = operation.operands[0].aval.shape if operation.name != "clamp" else ()
            call = _call(function, samples[index].call)
            strays.append(StrayIndex(sites[operation], array, jax_indices.fate(operation), call))
    return replace(
        evidence, stray_indices=tuple(strays), indices_checked=checked, unchecked=tuple(unchecked)
    )


def _asks_for(
    operation: Operation, loops: tuple[Operation, ...], sample: Sample
) -> CallSite | None:
    """The user's site, if it indexes here, or hands a library the index of this read."""
    if not jax_indices.is_indexing(operation):
        return None
    traceback = operation.traceback + sample.traceback
    site = users_site(traceback)
    if site is None or site is maker(traceback):
        node = site and source.node_running(site.code, site.offset)
        says_how = any(k.arg in ("mode", "fill_value") for k in getattr(node, "keywords", ()))
        return None if says_how else site
    is_a_read = operation.name in ("gather", "dynamic_slice")
    is_in_users_loop = all(is_users_doing(loop.traceback + sample.traceback) for loop in loops)
    return site if is_a_read and is_in_users_loop and _is_handed_over(operation) else None


def _is_handed_over(read: Operation) -> bool:
    """Whether the library that reads has only moved the index about, and not computed it."""
    own, waiting, seen = maker(read.traceback), list(jax_indices.indices_of(read)), set()
    while waiting:
        if (operation := waiting.pop().source) and operation not in seen:
            seen.add(operation)
            made = maker(operation.traceback)
            if made == own or operation.name in _MOVES:
                waiting += operation.operands
            elif not (made and is_users(made.file)):
                return False
    return True


def _check_sums(evidence: Evidence) -> Evidence:
    found: list[LostSum] = []
    checked: dict[Compiled, list[int]] = defaultdict(list)
    for (function, program), samples in evidence.samples.items():
        steps = [sample for sample in samples if is_step(sample.call)] or samples
        totals = [total for total in jax_sums.totals(program) if _is_running(total, steps)]
        kept = [step for step in steps if not any(map(is_gone, step.values))]
        sizes = np.full((1, len(totals), 2), np.nan)
        if totals and kept and len(checked) < MOST_PROGRAMS:
            with suppress(Exception):  # Then they are listed as not checked.
                sizes = jax_sums.losses(program, totals, [step.values for step in kept])
                checked[function] += [step.call for step in kept] * bool(np.isfinite(sizes).all())
        for total, (lost, added) in zip(totals, sizes.transpose(1, 2, 0), strict=True):
            where = total.operation.traceback + steps[0].traceback
            if not np.isfinite(added).all():
                found.append(LostSum(where, str(total.dtype), "", None))
            elif (at := _first_loss(total, kept, lost, added)) is not None:
                call = _call(function, kept[at].call)
                found.append(LostSum(where, str(total.dtype), call, min(lost[at] / added[at], 1)))
    return replace(evidence, lost_sums=tuple(found), sums_checked=checked)


def _is_running(total: jax_sums.Total, steps: list[Sample]) -> bool:
    """An output is state if the next call is given it, or if it is a step of training."""
    if not total.ends or total.learns:
        return True
    given, returned = total.ends
    return any(one.outputs[returned] is after.inputs[given] for one, after in pairwise(steps))


def _first_loss(total: jax_sums.Total, steps: list[Sample], lost: Any, added: Any) -> int | None:
    """The first of `steps` that loses too much. Terms that have shrunk tenfold have converged."""
    stalled = np.flatnonzero((lost > MOST_OF_A_STEP * added) & (10 * added >= added.max()))
    if (total.ends or total.learns) and len(stalled) >= (1 if total.learns else STEPS_IN_A_ROW):
        return int(stalled[0])
    for at in () if total.ends else np.flatnonzero(lost > MUCH_OF_A_SUM * added)[:1]:
        if jax_sums.rounding_error(steps[at].program, total, steps[at].values) > TOO_FAR_OFF:
            return int(at)
    return None


def _derivatives(evidence: Evidence) -> Iterator[Derivative]:
    """This calls the user's rules, so it is done only if all that they reach can be put back."""
    for function, arguments in evidence.watcher.custom_rules.items() if evidence.gradients else ():
        snapshot = Snapshot([("", function)])
        if snapshot.shortfall:
            continue
        try:
            found = jax_rules.derivatives(function, arguments)
        finally:
            snapshot.restore()
        if found:
            point, custom, automatic = map(in_words, found[1:])
            name = function.fun.__name__
            yield Derivative(found[0], name, point, custom, automatic, agree(*found[2:]))
