"""Rules for code that raises nothing. Each looks at a `Trial`, and gives a `Clue` or nothing."""

from collections.abc import Callable

from jitlings.diagnosis.report import Clue, Finding
from jitlings.diagnosis.silent import captures, effects, numbers, pytrees, speed
from jitlings.diagnosis.trial import Trial

# Likeliest first: wrong answers come before slow ones, and of two rules that blame one line, the
# earlier is the more particular.
RULES: dict[str, Callable[[Trial], Clue | None]] = {
    "bad-flatten": pytrees.bad_flatten,
    "unflatten-runs-init": pytrees.unflatten_runs_init,
    "mutated-copy": pytrees.mutated_copy,
    "frozen-randomness": effects.frozen_randomness,
    "hidden-write-in-branch": effects.hidden_write_in_branch,
    "python-in-graph-loop": effects.python_in_graph_loop,
    "both-branches-traced": effects.both_branches_traced,
    "leaked-tracer": effects.leaked_tracer,
    "effect-runs-once": effects.effect_runs_once,
    "stale-static-object": captures.stale_static_object,
    "stale-capture": captures.stale_capture,
    "array-in-static-data": pytrees.array_in_static_data,
    "nan-gradient": numbers.nan_gradient,
    "index-out-of-bounds": numbers.index_out_of_bounds,
    "retracing": speed.retracing,
    "unrolled-loop": speed.unrolled_loop,
}

CHECKED = (
    "results with tracing against results without",
    "Python effects, random draws and clocks while tracing",
    "captured values and static objects that change between calls",
    "pytrees that do not survive being rebuilt",
    "NaN gradients and indices out of bounds",
    "repeated traces and unrolled loops",
)


def judge(trial: Trial) -> tuple[Finding, ...]:
    findings: dict[object, Finding] = {}
    for cause, rule in RULES.items():
        if clue := rule(trial):
            findings.setdefault(clue.place or cause, clue.finding(cause, trial.framework))
    return tuple(findings.values())
