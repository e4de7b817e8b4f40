"""State that a step works out anew, and that never reaches the next step."""

import ast
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from jitlings.diagnosis import checks
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules import steps
from jitlings.diagnosis.rules.rule import on_run
from jitlings.frameworks.jax_keys import content
from jitlings.frameworks.jax_updates import Update, bypassed, handed_back, restarts, updates
from jitlings.frameworks.jaxprs import Program, uncopied
from jitlings.observe import source
from jitlings.observe.frames import Place, is_users, parting, place_of, users_line, users_places
from jitlings.observe.samples import STEPS_IN_A_ROW, Compiled, Sample
from jitlings.observe.scopes import Scope
from jitlings.observe.writes import root


@on_run("state-not-threaded", checks.STATE, before=("key-reuse",))
def state_not_threaded(evidence: Evidence) -> Iterator[Clue]:
    """Needs three calls in a row, or a loop's body. It knows state only by what is added to it."""
    for scope in evidence.scopes:
        if scope.kind == "loop" and scope.trace.jaxpr and is_users(scope.trace.file):
            yield from _in_a_loop_body(evidence.watcher.program(scope.trace.jaxpr), scope)
    for function in evidence.programs:
        for calls in _calls_in_a_row(function):
            yield from _between_calls(evidence, function, calls)


def _in_a_loop_body(body: Program, scope: Scope) -> Iterator[Clue]:
    found = updates(body)
    dropped = [i for i in handed_back(body) if i in found and not found[i].is_returned]
    for index in [index for index in dropped if not found[index].is_used][:1]:
        yield _dropped(scope, body.names[index], found[index], "returns the old one")
    for index, update in bypassed(body)[:1]:
        message = f"`{scope.name}` does not use `{_shown(body.names[index], scope)}`, so every pass"
        made = users_places(update.operation.traceback)
        place = made[-1] if made else scope.start
        yield Clue(f"{message} updates the same value from outside the loop.", place)
    yield from _started_afresh(body)


def _calls_in_a_row(function: Compiled) -> Iterator[list[Sample]]:
    runs = groupby(enumerate(function.steps), lambda p: (p[1].call - p[0], p[1].program))
    calls = ([step for _, step in run] for _, run in runs)
    return (run for run in calls if len(run) >= STEPS_IN_A_ROW)


def _between_calls(evidence: Evidence, function: Compiled, calls: list[Sample]) -> Iterator[Clue]:
    program, is_threaded = calls[0].program, steps.is_threaded(calls)
    scopes = [scope for seen in function.traces for scope in seen.scopes]
    found = {i: update for i, update in updates(program).items() if program.names[i]}
    stuck = {i: update for i, update in found.items() if _is_stuck(i, update, calls)}
    running = Counter(root(program.names[i]) for i, update in stuck.items() if update.is_running)
    returned = set(map(uncopied, program.outputs))
    for index, update in stuck.items() if scopes else ():
        name, is_old_returned = program.names[index], update.old in returned
        # A multiple of a frozen weight, or of the input, is added to as well.
        is_state = update.is_running and (not update.is_used or running[root(name)] > 1)
        is_state |= is_old_returned and not update.is_used
        if is_state and not update.is_returned and (is_old_returned or is_threaded):
            fate = "returns the old one" if is_old_returned else "does not return it"
            yield _dropped(scopes[0], name, update, fate)
            return
    yield from _started_afresh(program) if is_threaded else ()
    loop = steps.users_loop(calls[1].traceback, calls[2].traceback)
    if not (loop and steps.call_at(calls[1].caller)):
        return
    learns = any(operation.is_backward for operation in program.operations)
    is_meant = steps.is_sweep(calls) or steps.is_meant(evidence, loop, calls[1].moment)
    for index, update in stuck.items() if is_threaded or (learns and not is_meant) else ():
        if update.is_returned and (update.is_running or learns):
            name = _shown(program.names[index], scopes[0] if scopes else None)
            message = f"`{scopes[0].name if scopes else function.name}` returns a new `{name}`, and"
            message += f" {len(calls)} calls in a row are given the first one."
            yield Clue(message, _to_mend(index, calls, scopes), (("called here", calls[1].caller),))
            return


def _is_stuck(index: int, update: Update, calls: list[Sample]) -> bool:
    """Whether each call gets what the one before got, and not what that one made of it."""
    outputs = [uncopied(value) for value in calls[0].program.outputs]

    def is_unchanged(one: Sample, following: Sample) -> bool:
        old, given = one.inputs[index], following.inputs[index]
        sources = [value for value, x in zip(outputs, one.outputs, strict=False) if x is given]
        if given is old or sources:
            return given is old or update.old in sources
        made = [x for value, x in zip(outputs, one.outputs, strict=False) if value is update.new]
        is_remade = update.is_running and content(old) == content(given) != b""
        is_remade = is_remade and steps.is_threaded(calls)  # Or these are several models.
        return is_remade and any(content(x) not in (b"", content(old)) for x in made)

    return all(is_unchanged(*pair) for pair in pairwise(calls))


def _dropped(scope: Scope, name: str, update: Update, fate: str) -> Clue:
    message = f"`{scope.name}` computes a new `{_shown(name, scope)}`, and {fate}."
    made = users_line(update.operation.traceback)
    place = source.last_return(source.function_of(scope.code)) or made
    return Clue(message, place, (("computed here", made),))


def _started_afresh(step: Program) -> Iterator[Clue]:
    """An optimizer's state that is made inside the step, and so is always at its start."""
    for update in restarts(step):
        zeros = update.old.source.traceback if update.old.source else ()
        made, used = parting(zeros, update.operation.traceback) or (None, None)
        if made and used and made != used and is_users(made.file):
            what = source.quoted((made,)).replace("this line", "This line")
            message = f"{what} starts a running average from zero on every step."
            yield Clue(message, place_of(made), (("updated once here", place_of(used)),))


def _to_mend(index: int, calls: list[Sample], scopes: list[Scope]) -> Place | None:
    """The call, unless the same loop makes this argument anew for each one."""
    call, name = steps.call_at(calls[1].caller), root(calls[1].program.names[index])
    names = list(scopes[0].arguments) if scopes else []
    is_remade = calls[1].inputs[index] is not calls[2].inputs[index] and name in names
    given = source.argument(call, names.index(name), name) if is_remade else None
    made = source.origin(given) if given else None
    is_in_loop = isinstance(made, ast.Call) and source.around(made, source.LOOPS)
    return source.place_of(made) if is_in_loop else calls[1].caller


def _shown(name: str, scope: Scope | None) -> str:
    """A library's wrapper may have names of its own for the arguments."""
    return name if not scope or root(name) in scope.arguments else "state"
