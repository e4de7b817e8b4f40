"""What several rules ask about a write that Python made while it was traced."""

import ast
from collections.abc import Iterator

from jitlings.diagnosis.evidence import Evidence, reads
from jitlings.observe.frames import Place
from jitlings.observe.scopes import Scope, SideEffect
from jitlings.observe.writes import accumulates, root


def lasting(evidence: Evidence) -> Iterator[tuple[Scope, SideEffect]]:
    """Writes that outlast their scope, and that AutoGraph does not turn into graph outputs."""
    for scope, effect in evidence.effects("write"):
        is_assignment = not isinstance(effect.statement, ast.Expr)
        is_seen = scope.is_converted and is_assignment and not effect.in_callee
        if not (is_seen or root(effect.path) in scope.copied):
            yield scope, effect


def matters(evidence: Evidence, scope: Scope, effect: SideEffect) -> bool:
    """Whether a write in a branch or a loop is of any use outside it."""
    inner = {line for other in evidence.scopes if other.parent for line in other.lines}
    outside = [line for line in after(scope.top, effect) if line not in inner]
    is_missed = bool(evidence.differences) and not reads(after(scope, effect), effect.path)
    return reads(outside, effect.path) or accumulates(effect.statement) or is_missed


def before(scope: Scope, effect: SideEffect) -> list[Place]:
    lines = list(scope.lines)
    return lines[: lines.index(effect.place)] if effect.place in lines else []


def after(scope: Scope, effect: SideEffect) -> list[Place]:
    return list(scope.lines)[len(before(scope, effect)) + 1 :]


def deed(effect: SideEffect) -> str:
    return f"`{effect.path}` {'changes' if effect.kind == 'write' else 'runs'}"
