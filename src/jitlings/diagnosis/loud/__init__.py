"""Rules for code that raises. Each looks at a `Failure`, and gives a `Clue` or nothing."""

from collections.abc import Callable

from jitlings.diagnosis.catalogue import catalogue
from jitlings.diagnosis.failure import Failure
from jitlings.diagnosis.loud import concrete, control_flow, escapes, pytrees
from jitlings.diagnosis.matching import quoted_length
from jitlings.diagnosis.report import Clue, Finding

# The first to speak wins. A cause that explains another's message comes before it: a constructor
# that JAX runs again raises the same error as any other `if` on a tracer.
RULES: dict[str, Callable[[Failure], Clue | None]] = {
    "bad-flatten": pytrees.bad_flatten,
    "unflatten-runs-init": pytrees.unflatten_runs_init,
    "array-in-static-data": pytrees.array_in_static_data,
    "unregistered-class": pytrees.unregistered_class,
    "non-array-leaf": pytrees.non_array_leaf,
    "bad-static-argument": concrete.bad_static_argument,
    "hidden-write-in-branch": escapes.hidden_write_in_branch,
    "autograph-no-source": concrete.autograph_no_source,
    "python-in-graph-loop": escapes.python_in_graph_loop,
    "leaked-tracer": escapes.leaked_tracer,
    "variable-created-in-trace": escapes.variable_created_in_trace,
    "in-place-update": concrete.in_place_update,
    "branch-on-tracer": concrete.branch_on_tracer,
    "numpy-on-tracer": concrete.numpy_on_tracer,
    "value-dependent-shape": concrete.value_dependent_shape,
    "static-value-needed": concrete.static_value_needed,
    "branch-mismatch": control_flow.branch_mismatch,
    "carry-mismatch": control_flow.carry_mismatch,
    "grad-through-while": control_flow.grad_through_while,
    "both-branches-traced": control_flow.both_branches_traced,
}


def judge(failure: Failure) -> tuple[Finding, ...]:
    for cause, rule in RULES.items():
        if clue := rule(failure):
            return (clue.finding(cause, failure.framework),)
    # A cause that has no rule is still known by its messages.
    known = [c for c in catalogue().values() if c.id not in RULES and failure.says(c.id)]
    known.sort(key=lambda cause: -quoted_length(cause, failure.text))
    return tuple(Clue(c.summary, failure.place).finding(c.id, failure.framework) for c in known)
