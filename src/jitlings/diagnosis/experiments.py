"""Run the user's code again in other ways, where that is safe and may settle something."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from typing import Any

from jitlings.diagnosis import replays
from jitlings.diagnosis.caught import CaughtError
from jitlings.diagnosis.evidence import Comparison, Evidence, Nan
from jitlings.diagnosis.rules import cause_of
from jitlings.diagnosis.runs import Run, Subject
from jitlings.frameworks import jax_nans, loaded_frameworks, probes, tf_numbers
from jitlings.frameworks.jax_program import is_jitted
from jitlings.frameworks.objects import is_nnx
from jitlings.frameworks.stack import Stack
from jitlings.frameworks.switches import empty_caches
from jitlings.frameworks.tf_hooks import draws_unseeded
from jitlings.frameworks.tf_program import is_tf_function
from jitlings.observe.fingerprints import agree, count_nans, disagreements
from jitlings.observe.frames import innermost_users_line
from jitlings.observe.run import RunWatcher
from jitlings.observe.samples import Compiled, Sample
from jitlings.observe.untraced import CutShort, UntracedWatcher
from jitlings.observe.writes import accumulates, root

CALLS = 3
# Without tracing, each operation is compiled and run on its own. Programs up to these sizes are
# compared as a matter of course, and others only to settle a suspicion.
MOST_OPERATIONS = 40
MOST_OPERATIONS_RUN = 1_000


def gather(subject: Subject) -> Evidence:
    # A function that builds its own objects has decided for itself how many calls to make.
    is_traced = is_jitted(subject.fn) or is_tf_function(subject.fn)
    calls = CALLS if subject.args or subject.kwargs or is_traced else 1
    evidence = as_found = _watch(subject, calls)
    has_built = subject.is_restorable and subject.snapshot.keep_new_variables()
    if evidence.run.caught and _is_settled(evidence.run.caught, evidence):
        return evidence
    baseline: Run | None = None if has_built and not evidence.run.caught else evidence.run
    if evidence.traced_earlier and not subject.why_not_again:
        fresh = _watch(subject, calls, empty_caches())
        if as_found.run.caught or not (fresh.run.caught or fresh.run.was_cut_short):
            evidence, baseline = replace(fresh, as_found=None if has_built else as_found), fresh.run
    if _has_unsettled_effects(evidence):
        evidence, baseline = _call_twice(subject, evidence, baseline)
    if subject.why_not_again:
        evidence = replace(evidence, why_not_compared=_why_not_run(subject))
    elif evidence.run.caught or _is_small(evidence) or _has_doubtful_writes(evidence):
        evidence = _compare(subject, evidence, baseline)
    evidence = replays.replay(_confirm_staleness(subject, evidence))
    if not (evidence.programs or evidence.run.caught or subject.why_not_again):
        evidence = _as_one_program(subject, evidence)
    if any(not nan.is_traced_back for nan in evidence.nans) and not subject.why_not_again:
        evidence = replace(evidence, nans=_follow_nans(subject, evidence) or evidence.nans)
    return evidence


def _watch(subject: Subject, calls: int, *hooks: AbstractContextManager[Any]) -> Evidence:
    watcher, unchecked = RunWatcher(), []
    run = subject.run(*hooks, watcher.watching(), _then_finish(subject, watcher), calls=calls)
    if run.caught and run.calls > 1 and _is_our_doing(run.caught):
        unchecked.append(f"a second call, which raised {run.caught.headline}")
        run.caught = None
        run.forget_last_call()
    elif run.was_cut_short:
        run.forget_last_call()
    return Evidence(watcher, run, unchecked=tuple(unchecked), why_not_compared="it is large")


def _why_not_run(subject: Subject) -> str:
    return f"the code was not run again, as {subject.why_not_again}"


@contextmanager
def _then_finish(subject: Subject, watcher: RunWatcher) -> Iterator[None]:
    yield
    watcher.finish()
    # A dataset keeps the traces that it was built with, whatever the caches hold.
    while watcher.old_stages and not subject.why_not_again:
        _, trace_again = watcher.old_stages.pop()
        with watcher.guarded(), suppress(CutShort):
            trace_again()


def _is_our_doing(caught: CaughtError) -> bool:
    """The user asked for one call. Another may create variables again, or use what was donated."""
    finding = cause_of(caught)
    return not finding or finding.cause in ("variable-created-in-trace", "donated-array-reused")


def _is_settled(caught: CaughtError, evidence: Evidence) -> bool:
    """A branch may have raised for good reason, and an assertion may have met a stale result."""
    if finding := cause_of(caught):
        return finding.cause != "both-branches-traced"
    return caught.is_unrelated and (caught.while_tracing or not evidence.scopes)


def _has_unsettled_effects(evidence: Evidence) -> bool:
    """An effect shows that it runs once only when there is a second call."""
    effects = evidence.effects("write", "draw", "clock", "next", "print")
    is_unsettled = any(s.kind != "map" and not evidence.is_replayed(s) for s, _ in effects)
    return is_unsettled and evidence.run.calls == 1 and not evidence.run.caught


def _call_twice(subject: Subject, evidence: Evidence, baseline: Run | None) -> tuple[Evidence, Any]:
    if reason := subject.why_not_again:
        doubt = f"whether a Python effect is skipped on a second call: {reason}"
        return replace(evidence, unchecked=(*evidence.unchecked, doubt)), baseline
    twice = _watch(subject, 2, empty_caches())
    replayed = frozenset(scope.code for scope in twice.scopes if twice.is_replayed(scope))
    is_whole = twice.run.calls == 2 and not twice.run.caught
    return replace(evidence, replayed=replayed), twice.run if is_whole else baseline


def _is_small(evidence: Evidence) -> bool:
    traces = [seen.trace for seen in evidence.traces]
    graphs = sum(len(trace.operations) for trace in traces)
    run = sum(f.samples[0].program.size * f.calls for f in evidence.programs if f.samples)
    calls = max((function.calls for function in evidence.programs), default=1)
    is_steady = not any(draws_unseeded(trace.operations) for trace in traces)
    built = [seen for seen in evidence.traces if not seen.is_nested and seen.trace.kind != "map"]
    is_short = run + graphs * calls <= MOST_OPERATIONS_RUN
    return sum(seen.operations for seen in built) <= MOST_OPERATIONS and is_short and is_steady


def _has_doubtful_writes(evidence: Evidence) -> bool:
    """A number may be meant to be set only once, and a copy to be changed only for one call."""
    for scope, effect in evidence.effects("write"):
        is_to_a_copy = root(effect.path) in scope.copied
        is_a_number = isinstance(effect.value, int | float | str)
        is_doubtful = accumulates(effect.statement) if is_to_a_copy else is_a_number
        if is_doubtful and not is_nnx(effect.owner):
            return True
    return False


def _untraced(subject: Subject, evidence: Evidence, calls: int, *hooks: Any) -> tuple[Run, Any]:
    watcher = UntracedWatcher(evidence.scopes)
    return subject.run(*hooks, watcher.running(), traced=False, calls=calls), watcher


def _compare(subject: Subject, evidence: Evidence, traced: Run | None) -> Evidence:
    """With no `traced` run to compare with, one is made: the first run changed the start."""
    traced = traced or subject.run(calls=evidence.run.calls)
    untraced, watcher = _untraced(subject, evidence, traced.calls)
    if subject.why_not_again:  # One of these runs was stopped.
        return replace(evidence, why_not_compared=_why_not_run(subject))
    if untraced.was_cut_short:
        flaw, comparison = "the run without tracing took too long", None
    elif untraced.caught and not traced.caught:
        flaw = f"the run without tracing raised {type(untraced.caught.error).__name__}"
        comparison = Comparison(traced, untraced, watcher, [])
    else:
        paths = disagreements(traced.results, untraced.results)
        again = _untraced(subject, evidence, traced.calls)[0] if paths else untraced
        unsteady = disagreements(untraced.results, again.results)
        # Among many results that vary, a few will agree by chance.
        paths = [] if len(unsteady) > 1 else [path for path in paths if path not in unsteady]
        flaw, comparison = "", Comparison(traced, untraced, watcher, paths)
    doubts = [f"results with tracing against results without: {flaw}"] * bool(flaw)
    unchecked = (*evidence.unchecked, *doubts)
    return replace(evidence, comparison=comparison, why_not_compared=flaw, unchecked=unchecked)


def _confirm_staleness(subject: Subject, fresh: Evidence) -> Evidence:
    """If the cached trace and a fresh one disagree, something changed after the first was made."""
    if not fresh.as_found or any(fresh.effects("draw", "clock", "next", "write")):
        return fresh
    old = fresh.as_found.run
    paths = [p for p in disagreements(old.results, fresh.run.results) if p not in fresh.differences]
    for _ in range(4):  # A graph's own random numbers also differ from one run to the next.
        again = subject.run(calls=old.calls).results if paths and not subject.why_not_again else {}
        paths = [path for path in paths if agree(again.get(path), old.results.get(path))]
    return replace(fresh, stale_results=tuple(paths))


def _as_one_program(subject: Subject, evidence: Evidence) -> Evidence:
    """Plain operations leave no program to replay, so one is recorded."""
    if "jax" not in loaded_frameworks() or not subject.as_one_program:
        return evidence
    whole = Compiled(subject.fn, getattr(subject.fn, "__name__", "fn"), calls=evidence.run.calls)
    whole.samples.append(Sample(1, subject.as_one_program, [], [], [], ()))
    return replays.check_programs(replace(evidence, plain=whole))


def _follow_nans(subject: Subject, evidence: Evidence) -> tuple[Nan, ...]:
    """For a NaN that no recorded program made: a graph's, or one of plain operations."""
    where = evidence.nans[0].where
    if "tensorflow" in evidence.frameworks or "jax" not in loaded_frameworks():
        stacks: list[Stack] = []
        if probes.works("tensorflow derivatives"):
            _untraced(subject, evidence, evidence.run.calls, tf_numbers.zero_times_infinity(stacks))
        lines = dict.fromkeys(map(innermost_users_line, stacks[:1]))
        return tuple(Nan(where, place, True, True, "tensorflow") for place in lines)
    if not (count_nans(evidence.run.results) and subject.as_one_program):
        return ()
    return tuple(replays.nans_from(jax_nans.origins(subject.as_one_program, []), where, ()))
