"""The rules, in a module for each family of causes."""

import traceback
from collections.abc import Iterator
from dataclasses import replace

from jitlings.diagnosis.catalogue import catalogue
from jitlings.diagnosis.caught import CaughtError
from jitlings.diagnosis.matching import library_errors, quoted_length, with_fitting_fix
from jitlings.diagnosis.report import Clue, Finding
from jitlings.diagnosis.rules import (  # noqa: F401  Each declares its rules.
    callbacks,
    captures,
    concrete,
    control_flow,
    effects,
    escapes,
    flattening,
    graphs,
    keys,
    leaves,
    numbers,
    precision,
    speed,
    state,
    transforms,
)
from jitlings.diagnosis.rules.rule import DECLARED, in_order
from jitlings.frameworks.objects import library_in_use

ON_ERROR = in_order([rule for rule in DECLARED if not rule.check])
ON_RUN = in_order([rule for rule in DECLARED if rule.check])


def cause_of(caught: CaughtError) -> Finding | None:
    library = library_in_use(value for _, value in caught.values)
    for cause, clue in _clues(caught):
        finding = replace(clue.finding(cause, caught.framework, library), kind="error")
        return with_fitting_fix(finding, caught.text, clue.framework or caught.framework, library)
    return None


def _clues(caught: CaughtError) -> Iterator[tuple[str, Clue]]:
    """Likeliest first."""
    place, related = [caught.place, *caught.origin][-1], (("raised here", caught.place),)
    for cause, error in library_errors(caught.error):
        is_generic = set(error.messages) & set(cause.generic_messages)
        if caught.involves_tracing or error.traceback or not is_generic:
            is_misplaced = cause.id == "leaked-tracer"
            own = transforms.plain_transformation(caught) if is_misplaced else place
            yield cause.id, Clue(error.advice, own, related)
    yield from ((rule.cause, clue) for rule in ON_ERROR if (clue := rule.find(caught)))
    # A cause that has no rule is still known by the messages that mean nothing else.
    others = [
        replace(cause, messages=tuple(set(cause.messages) - set(cause.generic_messages)))
        for cause in catalogue().values()
        if all(cause.id != rule.cause for rule in ON_ERROR)
    ]
    said = "".join(traceback.format_exception_only(caught.error))  # With the error's class.
    best = max(others, key=lambda cause: quoted_length(cause, said))
    if quoted_length(best, said):
        yield best.id, Clue(best.summary, place, related)
