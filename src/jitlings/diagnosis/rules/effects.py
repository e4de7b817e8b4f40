"""Python that does something while it is traced, and so does it at the wrong times."""

import ast
from collections.abc import Iterator

from jitlings.diagnosis import checks
from jitlings.diagnosis.evidence import Evidence, reads
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules import writes
from jitlings.diagnosis.rules.rule import on_run
from jitlings.frameworks.objects import is_nnx
from jitlings.observe import source
from jitlings.observe.frames import Place
from jitlings.observe.scopes import Scope, SideEffect
from jitlings.observe.writes import accumulates, last_name, root


@on_run("frozen-randomness", checks.EFFECTS, before=("both-branches-traced", "effect-runs-once"))
def frozen_randomness(evidence: Evidence) -> Iterator[Clue]:
    """Needs a trace that is used twice. It misses a draw that a library makes for the user."""
    for scope, effect in evidence.effects("draw", "clock"):
        # A generator that is seeded in the same trace gives the same numbers untraced too.
        is_reseeded = effect.kind == "draw" and any(e.kind == "reseed" for e in scope.effects)
        is_for_all_rows = scope.kind == "map" and effect.kind == "draw"
        is_reused = evidence.is_replayed(scope) or is_for_all_rows
        if is_reused and not (is_reseeded or _guard(scope, effect)):
            what = "is drawn from" if effect.kind == "draw" else "is called"
            message = f"`{effect.path}` {what} once, while tracing, and the number is then reused."
            if effect.kind == "draw" and "seed=" in effect.place.source:
                message = f"`{effect.path}` has a fixed seed, so every call draws the same numbers."
            yield Clue(message, effect.place)


@on_run("first-call-guard", checks.EFFECTS, before=("effect-runs-once",))
def first_call_guard(evidence: Evidence) -> Iterator[Clue]:
    """Needs a flag that the trace sets, round an assignment to a variable."""
    for scope, effect in writes.lasting(evidence):
        guard = _guard(scope, effect)
        if scope.framework != "tensorflow" or not (guard and isinstance(effect.value, bool)):
            continue
        assigns = any(source.called(n).startswith("assign") for n in source.within(guard, ast.Call))
        if assigns and evidence.is_replayed(scope) and not evidence.is_unchanged_by_tracing:
            message = f"`{effect.path}` is tested only while tracing, so what it guards runs on"
            message += f" every call of `{scope.top.name}`.{evidence.contrast}"
            yield Clue(message, effect.place, (("tested here", source.place_of(guard)),))


@on_run("effect-runs-once", checks.EFFECTS)
def effect_runs_once(evidence: Evidence) -> Iterator[Clue]:
    """Needs a trace that is used twice. A counter of traces, kept on purpose, is accused too."""
    for scope, effect in [*writes.lasting(evidence), *evidence.effects("next", "print")]:
        if not evidence.is_replayed(scope):
            continue
        each = "pass of the loop" if scope.kind == "loop" else f"call of `{scope.top.name}`"
        message = f"{writes.deed(effect)} only while tracing, not on each {each}."
        is_repeatable = effect.kind != "write" or accumulates(effect.statement)
        if effect.kind == "print" and not effect.stores_tracer:
            # What it prints is true, and it may be there to announce each trace.
            yield Clue(message, effect.place, standing="note")
        elif is_repeatable and not _guard(scope, effect):
            yield Clue(message + evidence.contrast, effect.place)
        elif _is_remembered(scope, effect):
            # Doing it once may be all that is wanted, as for a table that is made on first use.
            if evidence.differences:
                yield Clue(message + evidence.contrast, effect.place, needs_no_other=True)
            elif not evidence.is_compared and isinstance(effect.value, int | float | str):
                doubt = f"whether it matters that `{effect.path}` is set only once"
                yield Clue(f"{doubt}: {evidence.why_not_compared}", effect.place, standing="doubt")


@on_run(
    "mutated-copy",
    checks.EFFECTS,
    before=("frozen-randomness", "hidden-write-in-branch", "leaked-tracer"),
    explains=("state-not-threaded", "key-reuse"),
)
def mutated_copy(evidence: Evidence) -> Iterator[Clue]:
    """Needs a write to an argument that is not returned. It is not seen under `grad`."""
    for scope, effect in evidence.effects("write"):
        if scope.kind not in ("function", "map") or root(effect.path) not in scope.copied:
            continue
        is_state_returned = is_nnx(effect.owner) and id(effect.value) in scope.returned
        if id(effect.owner) in scope.returned or is_state_returned:
            continue
        message = f"`{scope.name}` changes its own copy of `{effect.path}`, and the caller's stays"
        later = writes.after(scope, effect)
        # A change that the function goes on to use may be meant for this call alone.
        is_used = reads(later, effect.path) or _is_passed_on(root(effect.path), later)
        if is_nnx(effect.owner):
            message += " as it was. `jax.jit` does not copy a module's changes back."
            yield Clue(message, source.wrapped_at(scope.start, scope.caller))
        elif evidence.differences or not is_used:
            subject = root(effect.path)
            yield Clue(f"{message} as it was.{evidence.contrast}", effect.place, subject=subject)
        elif not evidence.is_compared and accumulates(effect.statement):
            doubt = f"whether the change to `{effect.path}` is meant to last"
            yield Clue(f"{doubt}: {evidence.why_not_compared}", effect.place, standing="doubt")


def _is_passed_on(name: str, later: list[Place]) -> bool:
    """Whether the changed object goes whole to another function, which may be a library's."""
    nodes = (node for place in later for node in source.starting_at(place))
    given = (node for node in nodes if getattr(node, "id", "") == name)
    return any(isinstance(node.parent, ast.Call | ast.keyword) for node in given)


def _is_remembered(scope: Scope, effect: SideEffect) -> bool:
    """A value that is only read after it is set, in the same call, is scratch space."""
    is_read_first = reads(writes.before(scope, effect), effect.path)
    return is_read_first or not reads(writes.after(scope, effect), effect.path)


def _guard(scope: Scope, effect: SideEffect) -> source.Node | None:
    """The `if`, round an effect or the call that leads to it, that tests what the trace sets."""
    written = {last_name(other.path) for other in scope.effects if other.kind == "write"}
    for statement in (effect.statement, source.statement_at(effect.via)):
        guard = source.around(statement, ast.If)
        if guard and written.intersection(map(source.name_of, source.within(guard.test, ast.expr))):
            return guard
    return None
