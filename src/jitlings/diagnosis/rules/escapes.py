"""Things that are made in one trace, branch or loop, and used outside it."""

import ast
from collections.abc import Iterator

from jitlings.diagnosis import checks
from jitlings.diagnosis.caught import CaughtError
from jitlings.diagnosis.evidence import Evidence, reads
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules import writes
from jitlings.diagnosis.rules.rule import on_error, on_run
from jitlings.diagnosis.rules.transforms import applied
from jitlings.observe import source
from jitlings.observe.frames import Place
from jitlings.observe.scopes import Scope, SideEffect
from jitlings.observe.source import Node
from jitlings.observe.writes import last_name, outward_writes, target_of
from jitlings.values import Abstract


@on_error("leaked-tracer", before=("branch-on-tracer", "numpy-on-tracer", "static-value-needed"))
def leaked_tracer(caught: CaughtError) -> Clue | None:
    # `float` or NumPy on a leaked value raises the same error as it would inside the trace.
    is_met_outside = caught.find("([Tt]race[dr]|[Ss]ymbolic)") and not caught.while_tracing
    is_explained = caught.says("bad-static-argument") or caught.says("bad-custom-rule")
    is_explained |= bool(caught.find("(Tracer has no attribute)"))  # Nor would a real array.
    is_stray = is_met_outside and not is_explained and caught.tracers
    if not (caught.says("leaked-tracer") or _out_of_scope(caught) or is_stray):
        return None
    store = _store(caught)
    name = f"`{target_of(store)}`" if store else "Something outside the function"
    message = f"{name} keeps a traced value, which means nothing once its trace has ended."
    return _blame(caught, store, message)


@on_error("hidden-write-in-branch", before=("python-in-graph-loop",))
def hidden_write_in_branch(caught: CaughtError) -> Clue | None:
    graph = _out_of_scope(caught)
    if not graph.startswith(("cond", "while")):
        return None
    store = _store(caught)
    in_loop = graph.startswith("while")
    if in_loop and not (store and _is_in_callee(caught, store)):
        return None
    name = f"`{target_of(store)}`" if store else "A value"
    where = "loop" if in_loop else "branch"
    message = f"{name} is written where AutoGraph cannot see it"
    return _blame(caught, store, f"{message}, so the tensor never leaves the {where}.")


@on_error("python-in-graph-loop", before=("leaked-tracer",))
def python_in_graph_loop(caught: CaughtError) -> Clue | None:
    if _out_of_scope(caught).startswith("while"):
        store = _store(caught)
        name = f"`{target_of(store)}`" if store else "A Python container"
        message = f"{name} is filled in a graph loop, whose body is traced once"
        return _blame(caught, store, f"{message} and keeps its tensors.")
    if not caught.says("python-in-graph-loop"):
        return None
    exits = source.within(caught.statement, (ast.Break, ast.Return))
    message = "A tensor decides when this loop ends, and Python cannot act on that while tracing."
    place = source.place_of(exits[0]) if exits else caught.place
    return Clue(message, place, (("the loop", caught.place),))


@on_error("variable-created-in-trace")
def variable_created_in_trace(caught: CaughtError) -> Clue | None:
    if not caught.says("variable-created-in-trace"):
        return None
    calls = source.calls_at(caught.place)
    function: Node = source.around(caught.statement, source.FUNCTIONS)
    for call in calls:  # A layer makes its variables when it is called, not where it is made.
        made = source.origin(getattr(call.func, "value", call.func))
        if isinstance(made, ast.Call) and source.around(made, source.FUNCTIONS) is function:
            message = f"`{source.text(made)}` is made anew, with new variables, by every trace."
            return Clue(message, source.place_of(made), (("first used here", caught.place),))
        name = source.name_of(made)
        if source.decorators(function) and name != "self" and name in source.parameters(function):
            message = f"Each new `{name}` creates variables, and one graph function may do so only"
            message += " on its first trace. Make a `tf.function` for each, or build them first."
            place = source.place_of(function.decorator_list[0])
            return Clue(message, place, (("created here", caught.place),))
    message = f"{caught.quoted} creates a variable, and not only on the function's first trace."
    return Clue(message, caught.place)


@on_run(
    "hidden-write-in-branch",
    checks.EFFECTS,
    before=("python-in-graph-loop", "both-branches-traced"),
)
def write_that_autograph_misses(evidence: Evidence) -> Iterator[Clue]:
    """Needs the lines of the trace. A write that nothing outside reads is taken for scratch."""
    for scope, effect in writes.lasting(evidence):
        if scope.is_converted and effect.in_callee and writes.matters(evidence, scope, effect):
            message = f"`{effect.path}` is written in a function called from a graph {scope.kind}."
            message += " AutoGraph cannot see that, so the last write made while tracing stays."
            yield Clue(message + evidence.contrast, effect.place, (("called here", effect.via),))


@on_run("python-in-graph-loop", checks.EFFECTS, before=("leaked-tracer",))
def container_filled_in_a_graph_loop(evidence: Evidence) -> Iterator[Clue]:
    """Needs the lines of the trace, and goes by the same test of scratch."""
    for scope, effect in writes.lasting(evidence):
        in_graph_loop = scope.framework == "tensorflow" and scope.kind == "loop"
        is_collection = isinstance(effect.statement, ast.Expr)
        if in_graph_loop and is_collection and writes.matters(evidence, scope, effect):
            message = f"`{effect.path}` is filled in a graph loop, whose body is traced only once."
            yield Clue(message + evidence.contrast, effect.place, (("the loop", scope.caller),))


@on_run("leaked-tracer", checks.EFFECTS, before=("effect-runs-once",), explains=("key-reuse",))
def tracer_left_behind(evidence: Evidence) -> Iterator[Clue]:
    """Needs a write of a tracer, or one among the results. It misses one in a library's object."""
    is_handed_back = any(isinstance(mark, Abstract) for mark in evidence.run.results.values())
    clues = []
    for scope, effect in writes.lasting(evidence):
        if not effect.stores_tracer or (scope.parent and not is_handed_back):
            continue
        # An attribute that the function itself goes on to read is scratch space. If results
        # differ although no tracer is among them, what is missed is the effect itself.
        if is_handed_back or not (_is_read_later(evidence, scope, effect) or evidence.differences):
            message = f"`{effect.path}` is left holding a traced value instead of numbers."
            clues.append(Clue(message, effect.place))
    yield from clues or ([*_unseen_leaks(evidence)][:1] if is_handed_back else [])


def _unseen_leaks(evidence: Evidence) -> Iterator[Clue]:
    """`grad` and `vmap` leak too, although they build no program and so open no scope."""
    lines = (place for gradient in evidence.gradients for place in gradient.hits)
    functions = [source.around(source.statement_at(place), source.FUNCTIONS) for place in lines]
    codes = evidence.comparison.watcher.transformed if evidence.comparison else ()
    functions += map(source.function_of, codes)
    for function in filter(None, functions):
        for store in outward_writes(function):
            message = f"`{target_of(store)}` is left holding a traced value instead of numbers."
            yield Clue(message, source.place_of(store))
    for scope in evidence.scopes[-1:]:
        message = f"A traced value from `{scope.name}` is among the results, instead of numbers."
        yield Clue(message, scope.start if scope.kind == "function" else scope.caller)


def _is_read_later(evidence: Evidence, scope: Scope, effect: SideEffect) -> bool:
    """Also by another function that a library calls in the same trace."""
    later = evidence.scopes[evidence.scopes.index(scope) + 1 :]
    lines = [line for other in later if other.outermost is scope.outermost for line in other.lines]
    return reads([*writes.after(scope, effect), *lines], effect.path)


def _blame(caught: CaughtError, store: Node | None, message: str) -> Clue:
    """The store if it was found, or else the line that made the value."""
    places: list[Place | None] = [source.place_of(store)] if store else [*_made_at(caught)]
    if not places and (transformation := caught.find(r"traced for (\w+)")):
        places = [applied(caught, (transformation,))]  # A library made it, and keeps it.
    return Clue(message, places[-1] if places else caught.place, (("used here", caught.place),))


def _out_of_scope(caught: CaughtError) -> str:
    """The name of the graph that kept the value. A `for` over a dataset counts as a `while`."""
    graph = caught.find(r"defined in FuncGraph\(name=(\w+)")
    return "while" if graph.endswith(("scan_body", "reduce_body")) else graph


def _made_at(caught: CaughtError) -> list[Place]:
    """The user's lines on the way to the making of the value, outermost first."""
    _, _, stack = caught.text.partition("was defined here")
    in_tensorflow = caught.mentioned(r'File "(.+?)", line (\d+)')[-stack.count('File "') :]
    return in_tensorflow if stack else caught.mentioned(r"created on line (.+?):(\d+)")


def _store(caught: CaughtError) -> Node | None:
    """The statement that put the value outside its trace."""
    made = _made_at(caught)
    traced = caught.mentioned(r"(?:leaked was|tracing the function) \S+ at (.+?):(\d+)")
    statements = list(filter(None, map(source.statement_at, reversed(made))))[:3]
    nearest = [*statements[:1], *filter(None, map(source.function_at, traced))]
    nearest += [source.around(node, source.FUNCTIONS) or node for node in statements[:1]]
    callees = [source.origin(call.func) for f in nearest for call in source.within(f, ast.Call)]
    scopes = [*nearest[:1], *callees[:1], *nearest, *callees, *caught.functions()]
    stores = [store for scope in scopes for store in outward_writes(scope)]
    names = {last_name(path) for path in caught.tracers}
    known = [store for store in stores if last_name(target_of(store)) in names]
    return (known or stores or [None])[0]


def _is_in_callee(caught: CaughtError, store: Node) -> bool:
    """Whether `store` is an assignment outside the function that has the loop."""
    function = source.around(store, source.FUNCTIONS)
    loop = source.around(store, (ast.For, ast.While, *source.FUNCTIONS))
    explicit = any("while_loop" in place.source for place in _made_at(caught))
    return loop is function and not explicit
