"""What a report may list as checked. Each check says how much of a run it covered, if any."""

from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass
from itertools import groupby

from jitlings.diagnosis.evidence import Evidence
from jitlings.frameworks.jax_program import PRINTS
from jitlings.observe.samples import Compiled

_MOST_NAMED = 3


@dataclass(frozen=True)
class Check:
    text: str
    extent: Callable[[Evidence], str]
    probe: str = ""
    """The self-test that must pass on this version of JAX."""


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number > 1)}" if number else ""


def _joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))


def _calls(chosen: Iterable[tuple[Compiled, Iterable[int]]]) -> str:
    """As in "calls 1-8 and 16-18 of the 20 of `step`"."""
    parts = []
    for function, numbers in chosen:
        ordered = sorted(set(numbers))
        groups = groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])
        runs = [[number for _, number in run] for _, run in groups]
        spans = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
        if len(ordered) == function.calls:
            parts.append(f"{'every' if ordered[1:] else 'the one'} call of `{function.name}`")
        elif ordered:
            noun = "calls" if ordered[1:] else "call"
            parts.append(f"{noun} {spans} of `{function.name}`'s {function.calls}")
    parts = list(dict.fromkeys(parts))
    return _joined(*parts[:_MOST_NAMED], _count(max(len(parts) - _MOST_NAMED, 0), "more program"))


def _cached_calls(evidence: Evidence) -> str:
    looked_at = sum(function.looked_at for function in evidence.functions)
    cached = _count(sum(function.cached_calls for function in evidence.functions), "cached call")
    fresh = "a fresh trace beside the cached one" if evidence.as_found else ""
    return _joined(cached and f"{looked_at} of {cached}", fresh)


def _steps(evidence: Evidence) -> str:
    return _calls((f, (step.call for step in f.steps)) for f in evidence.programs)


def _draws(evidence: Evidence) -> str:
    watcher = evidence.watcher
    first = "the first " * bool(watcher.draws_missed)
    eager = _count(len(watcher.draws), "draw")
    return _joined(_steps(evidence), eager and f"{first}{eager} outside them")


def _indices(evidence: Evidence) -> str:
    is_rerun = evidence.is_compared and "tensorflow" in evidence.frameworks
    return _joined(_calls(evidence.indices_checked.items()), "the run without tracing" * is_rerun)


def _results(evidence: Evidence) -> str:
    whole = {f: [call for call, ok in f.searched.items() if ok] for f in evidence.functions}
    gradients = sum(len(calls) for f, calls in whole.items() if f.kind == "gradient")
    return _joined(_calls((f, whole[f]) for f in evidence.programs), _count(gradients, "gradient"))


def _inputs(evidence: Evidence) -> str:
    return _calls((f, (s.call for s in f.samples if s.is_fresh)) for f in evidence.programs)


def _compared(evidence: Evidence) -> str:
    return _count(evidence.compared_calls if evidence.is_compared else 0, "call")


def _counting(noun: str, things: Callable[[Evidence], Sized]) -> Callable[[Evidence], str]:
    return lambda evidence: _count(len(things(evidence)), noun)


_traces = _counting("trace", lambda e: e.traces)
_objects = _counting("object", lambda e: e.round_trips)
_gradients = _counting("gradient", lambda e: e.gradients)
_rules = _counting("rule", lambda e: e.derivatives)
_programs = _counting("program", lambda e: e.distinct_programs)
_narrow = _counting("program", lambda e: [s for s in e.distinct_programs if s.program.has_16_bits])
_donating = _counting("program", lambda e: [s for s in e.distinct_programs if s.program.donations])
_callbacks = _counting("callback", lambda e: e.operations("pure_callback", *PRINTS))
_loops = _counting("loop", lambda e: [loop for seen in e.gradients for loop in seen.trace.kept])

COMPARED = Check("results with tracing against results without", _compared)
EFFECTS = Check("Python effects, random draws and clocks while tracing", _traces)
CAPTURES = Check("captured values and static objects that change", _cached_calls)
PYTREES = Check("pytrees that do not survive being rebuilt", _objects, "jax pytrees")
KEYS = Check("keys that are used twice", _draws, "jax programs")
STATE = Check("state that is not passed on", _steps, "jax programs")
NANS = Check("NaN in results", _results, "jax replays")
INDICES = Check("indices out of bounds", _indices, "jax replays")
GRADIENTS = Check("gradients that are cut off", _gradients, "jax gradients")
RULES = Check("custom derivatives against automatic ones", _rules, "jax gradients")
WIDTHS = Check("64-bit values that are spoilt as they enter JAX", _inputs, "jax conversions")
BROADCASTS = Check("errors that are broadcast over all pairs", _programs, "jax programs")
CALLBACKS = Check("callbacks that are dropped or lose their condition", _callbacks, "jax callbacks")
SUMS = Check("16-bit sums that lose terms", lambda e: _calls(e.sums_checked.items()), "jax replays")
PROMOTIONS = Check("16-bit values that are widened", _narrow, "jax programs")
KEPT = Check("values that are kept for a backward pass", _loops, "jax gradients")
DONATIONS = Check("donations to an inner `jit`", _donating, "jax programs")
SPEED = Check("repeated traces, unrolled loops and large constants", _traces, "jax compilations")
ALL = (
    *(EFFECTS, CAPTURES, PYTREES, KEYS, STATE, NANS, INDICES, GRADIENTS, RULES, WIDTHS),
    *(BROADCASTS, CALLBACKS, SUMS, PROMOTIONS, KEPT, DONATIONS, SPEED),
)
