"""What several rules ask about calls that follow each other."""

import ast
from itertools import pairwise

from jitlings.diagnosis.evidence import Evidence
from jitlings.frameworks.jax_keys import is_typed_key
from jitlings.frameworks.stack import CallSite, Traceback
from jitlings.observe import source
from jitlings.observe.frames import Place, is_users, parting, place_of
from jitlings.observe.samples import Sample


def users_loop(one: Traceback, following: Traceback) -> CallSite | None:
    """The user's line that makes both calls. `diagnose` and libraries repeat calls too."""
    first, second = parting(one, following) or (None, None)
    return second if second and first == second and is_users(second.file) else None


def is_threaded(steps: list[Sample]) -> bool:
    """Whether something new that each call returns goes into the next."""
    return all(
        ({*map(id, one.outputs)} - {*map(id, one.inputs)}) & {*map(id, following.inputs)}
        for one, following in pairwise(steps)
    )


def is_sweep(steps: list[Sample]) -> bool:
    """Whether only single numbers change from call to call. A sweep starts afresh on purpose."""
    columns = zip(*(step.inputs for step in steps), strict=False)
    changing = [values[0] for values in columns if any(v is not values[0] for v in values)]
    return bool(changing) and not any(getattr(x, "shape", ()) or is_typed_key(x) for x in changing)


def is_meant(evidence: Evidence, loop: CallSite, moment: int) -> bool:
    """Whether a loop repeats a call in order to time it or to test it."""
    return moment in evidence.watcher.waited_for or evidence.is_drivers(place_of(loop))


def call_at(place: Place | None) -> source.Node | None:
    """The call on a line that names its arguments, and whose result is assigned or dropped."""
    statement = source.statement_at(place)
    call = statement.value if isinstance(statement, ast.Assign | ast.Expr) else None
    is_plain = isinstance(call, ast.Call) and call.args and not source.within(call, ast.Starred)
    return call if is_plain else None
