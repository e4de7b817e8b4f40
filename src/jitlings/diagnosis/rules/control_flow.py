"""Branches and loops that are part of the program."""

import ast
import math
import re
from collections.abc import Iterator

from jitlings.diagnosis import checks
from jitlings.diagnosis.caught import CaughtError
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules import writes
from jitlings.diagnosis.rules.rule import on_error, on_run
from jitlings.frameworks.stack import is_graph_branch
from jitlings.observe import source
from jitlings.observe.frames import users_line
from jitlings.observe.scopes import Scope, SideEffect
from jitlings.observe.source import Node

_BRANCHES = ("cond", "switch", "switch_case", "case")
_ENLARGES = "append|concat|stack|pad|tile|repeat|insert|outer|convolve|kron"
_BODY_AND_START = {"scan": (0, 1), "fori_loop": (2, 3), "while_loop": (1, 2)}


@on_error("branch-mismatch", before=("carry-mismatch",))
def branch_mismatch(caught: CaughtError) -> Clue | None:
    tf_cond = caught.framework == "tensorflow" and _call(caught, _BRANCHES)
    bare_assertion = tf_cond and isinstance(caught.error, AssertionError)
    if not (caught.says("branch-mismatch") or bare_assertion or _fails_in(caught, _BRANCHES)):
        return None
    name = caught.find(r"'([\w.]+)' (?:must|has|is)")
    if isinstance(caught.statement, ast.If):
        function = source.around(caught.statement, source.FUNCTIONS)
        results = source.stores(caught.statement, name) or source.returns(function)
    else:
        named = caught.mentioned(r"(?m) is \S+ at (.+?):(\d+)$")
        functions = filter(None, map(source.function_at, named))
        results = [result for function in functions for result in source.returns(function)]
    what = f"`{name}`" if name and name != "retval_" else "what they return"
    if re.search("also be initialized|also have a return|is None at the end", caught.text):
        subject = f"`{name}` is set" if name else "A value is returned"
        return Clue(f"{subject} on one side of this `if` only.", caught.place)
    message = f"The branches differ in {what}{_difference(caught)}."
    # The branch that computes least is usually the placeholder, and so the one to change.
    results.sort(key=_effort)
    places = [*map(source.place_of, results), caught.place]
    others = tuple(("the other branch", place) for place in places[1:-1][-1:])
    return Clue(message, places[0], (*others, ("compared here", caught.place)))


@on_error("carry-mismatch")
def carry_mismatch(caught: CaughtError) -> Clue | None:
    if not (caught.says("carry-mismatch") or _fails_in(caught, ("while_loop",))):
        return None
    name = caught.find(r"'([\w.]+)' (?:has|must|is|does)") or caught.find(r"initialize (\w+)")
    name = name or caught.find(
        r"input carry (?:component )?(?!loop_carry|component)(\S+) (?:is|has)"
    )
    start, updates = _start_and_updates(caught, name)
    subject = f"`{name}`" if name else "The loop's state"
    if "must be a pair" in caught.text:
        message = "The body of a `scan` must return a pair, `(carry, output)`."
    elif re.search("(defined|None) before the loop|at least once", caught.text):
        message = f"{subject} has no value before the loop, so its type is unknown."
    else:
        message = f"{subject} leaves the body with another type than it had{_difference(caught)}."
    # A wrong dtype, a None or a bare scalar is the start's fault; growing is the body's.
    bad_start = re.search(
        r"dtypes? (do|\w+ before)|None\b|NoneType|varying|carry[^\n]*? has type \w+\[\] but",
        caught.text,
    )
    update = source.place_of(updates[-1]) if updates else None
    begins = source.place_of(start) if start else None
    is_bad_start = bad_start or _is_broadcast(caught, updates)
    place = (begins if is_bad_start else update) or update or caught.place
    return Clue(message, place, (("starts here", begins), ("the loop", caught.place)))


def _is_broadcast(caught: CaughtError, updates: list[Node]) -> bool:
    """Whether plain arithmetic has spread a start that was too small over a larger shape."""
    shapes = re.findall(r"has type \w+\[([\d,]+)\]", caught.text)[:2]
    body = source.around(updates[0], source.FUNCTIONS) if updates else None
    if len(shapes) < 2 or body is None:
        return False
    before, after = (math.prod(map(int, shape.split(","))) for shape in shapes)
    calls = map(source.called, source.within(body, ast.Call))
    return after > before and not any(re.search(_ENLARGES, name) for name in calls)


@on_error("grad-through-while")
def grad_through_while(caught: CaughtError) -> Clue | None:
    if not caught.says("grad-through-while"):
        return None
    kind = "this loop" if caught.origin else "a loop"
    message = f"The number of passes of {kind} is not known while tracing, and `grad` needs it."
    related = (("differentiated here", caught.place),)
    return Clue(message, [caught.place, *caught.origin][-1], related)


@on_error("both-branches-traced")
def both_branches_traced(caught: CaughtError) -> Clue | None:
    """A guarded line fails for the very input that the guard was meant to keep from it."""
    raised = isinstance(caught.statement, ast.Raise | ast.Assert)
    is_guardable = caught.find("(out of (?:bounds|range)|by zero|[Cc]annot reshape)")
    return fails_in_a_branch(caught) if raised or is_guardable else None


def fails_in_a_branch(caught: CaughtError) -> Clue | None:
    raised = isinstance(caught.statement, ast.Raise | ast.Assert)
    guard = _guard(caught)
    if guard is None:
        return None
    message = f"`{source.text(getattr(guard, 'test', None) or guard.args[0])}` is traced, so the"
    message += " branch runs even when it would not be taken, and it fails."
    related = (("the condition", source.place_of(guard)), ("fails here", caught.place))
    return Clue(message, caught.place if raised else source.place_of(guard), related)


@on_run("both-branches-traced", checks.EFFECTS, before=("first-call-guard", "leaked-tracer"))
def effect_in_a_branch(evidence: Evidence) -> Iterator[Clue]:
    """Without the run with tracing off, it takes it that the branch is sometimes not taken."""
    untraced = evidence.comparison.watcher if evidence.comparison else None
    for scope, effect in [*writes.lasting(evidence), *evidence.effects("print", "next")]:
        if scope.kind != "branch":
            continue
        calls = max(untraced.calls[scope.top.code], 1) if untraced else 1
        is_passed_over = not untraced or untraced.hits[effect.via] < calls
        is_passed_over = is_passed_over or _is_overwritten(evidence, scope, effect)
        if is_passed_over and (effect.kind != "write" or writes.matters(evidence, scope, effect)):
            message = f"{writes.deed(effect)} while this branch is traced, even if it is not taken."
            related = (("the condition", scope.caller),)
            yield Clue(message + evidence.contrast, effect.place, related, subject=effect.path)


def _is_overwritten(evidence: Evidence, scope: Scope, effect: SideEffect) -> bool:
    """Whether another branch of the same condition writes there too, and it changes the result."""
    return any(
        other.caller == scope.caller and other is not scope and rival.path == effect.path
        for other, rival in writes.lasting(evidence)
    ) and bool(evidence.differences)


@on_run("costly-branch-in-batch", checks.SPEED)
def loop_that_lost_its_guard(evidence: Evidence) -> Iterator[Clue]:
    """Needs a run that was stopped in a program. That loop may only have been slow."""
    if not (evidence.stuck_at and evidence.watcher.unfinished):
        return
    program = evidence.watcher.unfinished
    unguarded = (op for op, outer in program.walk() if all(o.name != "cond" for o in outer))
    bodies = (op for loop in unguarded if loop.name == "while" for op, _ in loop.bodies[0].walk())
    running = {users_line(operation.traceback) for operation in bodies}
    for scope in evidence.scopes:
        if scope.parent and scope.parent.kind == "branch" and running.intersection(scope.lines):
            message = "The run was stopped in a loop that is written inside this branch. Under"
            message += " `vmap` every row runs every branch, so the condition no longer guards it."
            yield Clue(message, scope.parent.caller, (("the loop", scope.caller),))


def _guard(caught: CaughtError) -> Node | None:
    """The traced `if`, `cond` or `switch` in whose branch the error was raised."""
    in_graph_if = any(map(is_graph_branch, caught.frames))
    for place in reversed(caught.places):
        nodes = source.starting_at(place)
        calls = [node for node in nodes if source.called(node) in _BRANCHES and node.args]
        if calls and (place is not caught.place or source.called(caught.node) not in _BRANCHES):
            return calls[0]
        if in_graph_if and nodes and (guard := source.around(nodes[0], ast.If)):
            return guard
    return None


def _fails_in(caught: CaughtError, names: tuple[str, ...]) -> bool:
    """Whether TensorFlow objected to a structure in its own `cond` or `while_loop`."""
    call = _call(caught, names)
    return bool(call and caught.find("(same nested structure|same sequence length|same type)"))


def _call(caught: CaughtError, names: tuple[str, ...]) -> Node | None:
    nearby = [caught.node, *source.starting_at(caught.place)]
    return next((node for node in nearby if source.called(node) in names), None)


def _effort(result: Node) -> tuple[int, int]:
    """How much goes into a result: its operations and variables, and then its length."""
    value = result.value if isinstance(result, ast.Assign) else result
    parts = source.within(value, (ast.BinOp, ast.Name))
    used = [part for part in parts if getattr(part, "id", "") not in ("jax", "jnp", "np", "tf")]
    return len(used), len(ast.unparse(value))


def _difference(caught: CaughtError) -> str:
    array = r"\w+\[[\w,@]*\](?:\{.*?\})?"  # With any sharding: float32[8@data], float32[2]{V:data}.
    types = re.findall(rf"(?:has type|dtype|shape) ({array}|\w+\d+|\([\d, ]*\))", caught.text)
    if len(types) >= 2:
        return f": `{types[0]}` against `{types[1]}`"
    if keys := caught.find(r"key sets: \{(.+?)\}"):
        return f": only one has the key {keys}"
    lengths = re.findall(r"a (\w+ of length \d+)", caught.text)
    return f": a {lengths[0]} against a {lengths[1]}" if len(lengths) >= 2 else ""


def _start_and_updates(caught: CaughtError, name: str) -> tuple[Node | None, list[Node]]:
    """Where a loop's state gets its first value, and where the body gives it the next."""
    loop = caught.statement
    if isinstance(loop, ast.For | ast.While) and not _call(caught, tuple(_BODY_AND_START)):
        name = name.rpartition(".")[2]
        stores = source.stores(source.around(loop, source.SCOPES), name)
        before = [store for store in stores if store.lineno < loop.lineno]
        return (before or [None])[-1], source.stores(loop, name)
    call = _call(caught, tuple(_BODY_AND_START))
    if call is None:
        return None, []
    body_at, start_at = _BODY_AND_START[source.called(call)]
    body = source.argument(call, body_at, "f", "body_fun", "body")
    start = source.argument(call, start_at, "init", "init_val", "loop_vars")
    function = source.origin(body) if body else None
    results = source.returns(function)
    if source.called(call) == "scan":
        results = [getattr(result, "elts", [result])[0] for result in results]
    if "must be a pair" not in caught.text:
        results = [_made_in(function, result) for result in results]
    return source.origin(start) if start else None, results


def _made_in(function: Node, result: Node) -> Node:
    made = source.origin(result)
    return made if function.lineno <= made.lineno <= function.end_lineno else result
