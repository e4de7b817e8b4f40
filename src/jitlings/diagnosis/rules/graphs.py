"""Operations that a TensorFlow graph, or XLA, leaves out without a word."""

import ast
from collections.abc import Iterator

from jitlings.diagnosis import checks
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules.rule import on_run
from jitlings.observe import source
from jitlings.observe.scopes import Scope


@on_run("dropped-write", checks.EFFECTS)
def dropped_write(evidence: Evidence) -> Iterator[Clue]:
    """Needs a `write` to a TensorArray that stands as a statement."""
    for _, effect in evidence.effects("dropped"):
        message = f"`{effect.path}` returns a new array, and nothing keeps it."
        yield Clue(message + evidence.contrast, effect.place)


@on_run("dropped-under-xla", checks.EFFECTS)
def dropped_under_xla(evidence: Evidence) -> Iterator[Clue]:
    """Needs the call in the user's own line. An array that grows needs the run with tracing off."""
    for scope, effect in evidence.effects("check", "seed"):
        if _uses_xla(scope):
            message = f"XLA leaves `{effect.path}` out of `{scope.top.name}`, so it never raises."
            if effect.kind == "seed":
                message = f"XLA ignores the seed of `{effect.path}`."
            yield Clue(message, effect.place, (("compiled here", scope.top.start),))
    for scope in filter(_uses_xla, evidence.scopes) if evidence.differences else ():
        for place in scope.lines:
            keywords = (node for node in source.starting_at(place) if isinstance(node, ast.keyword))
            if any(keyword.arg == "dynamic_size" for keyword in keywords):
                message = f"Under XLA this array cannot grow.{evidence.contrast}"
                yield Clue(message, place, (("compiled here", scope.top.start),))


def _uses_xla(scope: Scope) -> bool:
    return scope.top.trace.uses_xla or scope.outermost.uses_xla or scope.trace.uses_xla
