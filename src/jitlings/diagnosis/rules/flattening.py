"""Objects that do not survive being taken apart and put together again."""

import ast
import dataclasses
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType

from jitlings.diagnosis import checks
from jitlings.diagnosis.caught import CaughtError
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules.leaves import at_hand, field_line
from jitlings.diagnosis.rules.rule import on_error, on_run
from jitlings.frameworks.stack import framework_of
from jitlings.lazy import jax
from jitlings.observe import source
from jitlings.observe.fingerprints import in_words
from jitlings.observe.frames import Place
from jitlings.observe.pytrees import Registration, registrations, static_arrays
from jitlings.observe.reads import resolve
from jitlings.observe.rebuilds import RoundTrip
from jitlings.observe.writes import last_name
from jitlings.values import is_array

_CONSTRUCTS = ("cls", "replace", "__init__")
_RAISED_IN_A_CONSTRUCTOR = (
    *("array-in-static-data", "unregistered-class", "bad-static-argument", "tree-mismatch"),
    *("hidden-write-in-branch", "autograph-no-source", "bad-custom-rule", "grad-of-integer"),
    *("in-place-update", "unknown-static-shape", "value-dependent-shape"),
)
_WRONG_CALL = r"([\w.<>]+)\(\) (?:takes|got|missing|argument after)"


@on_error("bad-flatten", before=("unflatten-runs-init",))
def bad_flatten(caught: CaughtError) -> Clue | None:
    if caught.find("(to_iterable function|flatten_with_keys function)"):
        entry = next((r for r in at_hand(caught) if _flattens_badly(caught, r)), None)
        who = f"The flatten function of `{entry.kind.__name__}`" if entry else "A flatten function"
        message = f"{who} must return a pair: a tuple of children, and the aux data."
        return Clue(message, entry.flatten_line if entry else caught.place)
    innermost = caught.frames[-1].f_code if caught.frames else None
    callee = caught.find(_WRONG_CALL)
    for entry in registrations():
        name = entry.kind.__name__
        if entry.unflatten and entry.unflatten is innermost:
            if _builds_from(caught, entry):
                return None
            return _unflatten_fails(caught, entry, entry.unflatten)
        if entry.flatten and entry.flatten is innermost:
            return Clue(f"The flatten function of `{name}` fails on this object.", caught.place)
        if entry.unflatten and entry.unflatten.co_qualname == callee:
            message = f"JAX rebuilds `{name}` with `{entry.unflatten.co_name}(aux_data, children)`"
            return Clue(f"{message}, and its parameters do not fit.", _def_line(entry.unflatten))
    return None


def _unflatten_fails(caught: CaughtError, entry: Registration, unflatten: CodeType) -> Clue:
    name, flatten = entry.kind.__name__, entry.flatten_line
    related = (("taken apart here", flatten), ("rebuilt here", caught.place))
    start = f"Flatten and unflatten of `{name}` disagree:"
    if twice := caught.find(r"multiple values for argument '(\w+)'"):
        detail = f"the first child lands in `{twice}` by position, and the aux data sets it again."
        return Clue(f"{start} {detail}", caught.place, related)
    if missing := caught.find(r"missing \d+ required .*?: '(\w+)'"):
        is_kept = entry.flatten and missing in entry.flatten.co_names
        detail = f"the constructor needs `{missing}`, which does not come back."
        return Clue(f"{start} {detail}", caught.place if is_kept else flatten, related)
    parameters = unflatten.co_varnames[: unflatten.co_argcount]
    if parameters and re.search("aux|static|meta", parameters[-1]):
        detail = "unflatten is given the aux data first and the children second."
        return Clue(f"{start} {detail}", _def_line(unflatten), related)
    return Clue(f"{start} {caught.quoted} fails on what flatten gave.", caught.place, related)


@on_error("unflatten-runs-init", before=_RAISED_IN_A_CONSTRUCTOR)
def unflatten_runs_init(caught: CaughtError) -> Clue | None:
    running = [frame.f_code for frame in caught.frames]
    for entry in registrations():
        start = f"JAX rebuilds `{entry.kind.__name__}` through its constructor"
        checks = f"{start}, with tracers or placeholders for numbers, and the constructor fails."
        init = getattr(entry.kind.__init__, "__code__", None)  # type: ignore[misc]
        if entry.unflatten and any(code is entry.unflatten for code in running[:-1]):
            calls = [place for place in caught.places if place.function == entry.unflatten.co_name]
            if init not in running:
                checks = f"JAX rebuilds `{entry.kind.__name__}` with tracers or placeholders for"
                checks += " numbers, and its unflatten function fails on them."
            return Clue(checks, calls[-1], (("fails here", caught.place),))
        if entry.unflatten in running[-1:] and (parameter := _builds_from(caught, entry)):
            message = f"{start}, which takes `{parameter}` and not the finished arrays."
            return Clue(message, caught.place)
        if entry.unflatten or not init or not dataclasses.is_dataclass(entry.kind):
            continue
        if any(code is init for code in running) and not _constructs(caught, entry.kind, init):
            return Clue(checks, caught.place)
        is_miscalled = caught.find(_WRONG_CALL) == f"{entry.kind.__qualname__}.__init__"
        is_rebuilt = is_miscalled and not _constructs(caught, entry.kind, init)
        if is_rebuilt and not _takes_its_fields(entry.kind):
            message = f"{start}, passing each field by name, but it takes other parameters."
            return Clue(message, _def_line(init) or caught.place)
    return None


def _takes_its_fields(kind: type) -> bool:
    with suppress(TypeError):
        inspect.signature(kind).bind(**{f.name: None for f in dataclasses.fields(kind) if f.init})
        return True
    return False


def _builds_from(caught: CaughtError, entry: Registration) -> str:
    """A parameter that unflatten lacks, if the constructor works from it and does not keep it."""
    missing = caught.find(r"missing \d+ required .*?: '(\w+)'")
    init = source.function_of(getattr(entry.kind.__init__, "__code__", None))  # type: ignore[misc]
    if not init or source.stores(init, missing):
        return ""
    uses = [name.parent for name in source.within(init, ast.Name) if name.id == missing]
    return missing if uses and not any(isinstance(use, ast.Assign) for use in uses) else ""


@on_error("array-in-static-data", before=("bad-static-argument",))
def array_in_static_data(caught: CaughtError) -> Clue | None:
    is_compared = "equality of metadata fields" in caught.text
    # A dataclass's static fields are compared with no word from JAX, so NumPy's error is all.
    is_ambiguous = "truth value of an array" in caught.text and _raised_by_jax(caught)
    is_unhashable = caught.find(r"(unhashable type: '\w*rray)")
    is_hashed = is_unhashable and not caught.says("bad-static-argument")
    if not (is_compared or is_hashed or is_ambiguous):
        return None
    for entry in at_hand(caught):
        fields = dataclasses.fields(entry.kind) if dataclasses.is_dataclass(entry.kind) else ()
        static = _listed_as_static(caught, entry.kind)
        static += [field.name for field in fields if field.metadata.get("static")]
        names = [f.name for f in fields if f.name in static and "rray" in str(f.type)]
        for node in caught.instances(entry.kind):
            names = static_arrays(node) or names
        if names or (is_compared and entry.flatten and not caught.instances(entry.kind)):
            name = ".".join([entry.kind.__name__, *filter(None, names[:1])])
            place = entry.flatten_line or field_line(caught, name) or caught.place
            message = f"`{name}` puts an array in static data, which the cache must compare."
            return Clue(message, place, (("compared here", caught.place),))
    message = "An array is in static data, which the cache must compare."
    return Clue(message, caught.place) if is_compared else None


def _listed_as_static(caught: CaughtError, kind: type) -> list[str]:
    keywords = source.within(caught.definition(kind.__qualname__), ast.keyword)
    listed = [keyword for keyword in keywords if keyword.arg == "meta_fields"]
    return [name.value for keyword in listed for name in source.within(keyword, ast.Constant)]


def _raised_by_jax(caught: CaughtError) -> bool:
    return bool(caught.frames) and framework_of(caught.frames[-1].f_code.co_filename) == "jax"


def _flattens_badly(caught: CaughtError, entry: Registration) -> bool:
    nodes = caught.instances(entry.kind)
    if not nodes:
        return bool(entry.flatten)
    with suppress(Exception):
        jax.tree.leaves(nodes[0], is_leaf=lambda child: child is not nodes[0])
        return False
    return True


def _constructs(caught: CaughtError, kind: type, init: CodeType) -> bool:
    """Whether it was the user's own line that called the constructor."""
    entry = caught.error.__traceback__
    while entry and entry.tb_next and entry.tb_next.tb_frame.f_code is not init:
        entry = entry.tb_next
    call = source.node_running(entry.tb_frame.f_code, entry.tb_lasti) if entry else None
    is_kind = entry and resolve(getattr(call, "func", None), entry.tb_frame) is kind
    return is_kind or source.called(call) in (kind.__name__, *_CONSTRUCTS)


def _def_line(code: CodeType) -> Place | None:
    function = source.function_of(code)
    return source.place_of(function) if function else None


@on_run("bad-flatten", checks.PYTREES, before=("unflatten-runs-init",))
def fields_come_back_changed(evidence: Evidence) -> Iterator[Clue]:
    """Needs an object that was passed. It cannot tell a field that is meant to be dropped."""
    for trip, path, change in _spoilt(evidence):
        if trip.leaves_survive:
            entry = trip.registration
            # Flatten is at fault if it never mentions the attribute.
            is_mentioned = entry.flatten and path[1:] in entry.flatten.co_names
            place = entry.unflatten_line if is_mentioned else entry.flatten_line
            message = f"Flatten and unflatten of `{entry.kind.__name__}` disagree: {change}."
            yield Clue(message, place, (("taken apart here", entry.flatten_line),))


@on_run("unflatten-runs-init", checks.PYTREES)
def constructor_runs_again(evidence: Evidence) -> Iterator[Clue]:
    """Needs an object that was passed, or for a spoilt gradient, the run without tracing."""
    changes = [(t.registration, how) for t, _, how in _spoilt(evidence) if not t.leaves_survive]
    # A constructor that tidies its numbers leaves a tidy object alone, and spoils its gradient.
    changes += evidence.comparison.watcher.rebuilds.altered() if evidence.comparison else []
    for entry, change in changes:
        message = f"Rebuilding `{entry.kind.__name__}` runs its constructor again: {change}."
        yield Clue(message, entry.unflatten_line or entry.constructor_line)


@on_run("array-in-static-data", checks.PYTREES)
def first_array_in_static_data(evidence: Evidence) -> Iterator[Clue]:
    """Needs an object that was passed. The error would come only with a second one."""
    for entry in (trip.registration for trip in evidence.round_trips if trip.has_static_array):
        message = f"`{entry.kind.__name__}` puts an array in static data. The cache will"
        yield Clue(f"{message} fail to compare it with the next one.", entry.flatten_line)


def _spoilt(evidence: Evidence) -> Iterator[tuple[RoundTrip, str, str]]:
    """Unless tracing is known to change the results, only a wrong number that is used counts."""
    ran = [(at, n) for s in evidence.scopes for at in s.lines for n in source.starting_at(at)]
    nodes = [n for at, n in ran if "lambda" not in at.source or source.around(n, ast.Lambda)]
    used = {n.attr for n in nodes if isinstance(n, ast.Attribute) and type(n.ctx) is ast.Load}
    used |= evidence.comparison.watcher.rebuilds.names_used if evidence.comparison else set()
    for trip in evidence.round_trips:
        for path, (before, after) in trip.changes.items():
            is_wrong_number = last_name(path) in used and is_array(before) and is_array(after)
            if evidence.differences or is_wrong_number:
                now = "is lost" if after is None else f"comes out as {in_words(after)}"
                yield trip, path, f"`{path[1:]}` goes in as {in_words(before)} and {now}"
                break
