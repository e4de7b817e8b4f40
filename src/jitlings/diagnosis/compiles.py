"""The table of compilations: which function was traced and compiled, how often, and why."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from types import FunctionType
from typing import Any

from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Compiles, Span
from jitlings.frameworks.events import Compilation
from jitlings.frameworks.jaxprs import opened
from jitlings.observe.fingerprints import exactly, in_words
from jitlings.observe.frames import Place, users_line
from jitlings.observe.scopes import Scope
from jitlings.observe.state import is_users_class
from jitlings.observe.traces import SeenTrace
from jitlings.observe.writes import root
from jitlings.values import Abstract

JAXS_OWN = "JAX's own operations"


@dataclass(frozen=True)
class Change:
    kind: str
    """A "shape", a "number", an "other" static value, or only an "identity"."""
    text: str
    path: str = ""


@dataclass
class Row:
    name: str
    place: Place | None
    traces: list[SeenTrace] = field(default_factory=list)
    stages: list[Compilation] = field(default_factory=list)

    @property
    def compilations(self) -> list[Compilation]:
        return [stage for stage in self.stages if stage.stage == "compile"]

    @property
    def moves(self) -> list[str]:
        """For each compilation that only a change of placement explains, that change."""
        found = []
        for old, new in pairwise(self.compilations):
            is_retraced = any(old.end <= seen.start <= new.start for seen in self.traces)
            then, now = old.placement, new.placement
            moved = [name for name in now if name and then.get(name, now[name]) != now[name]]
            for name in [] if is_retraced else moved[:1]:
                found.append(f"`{name}` changed, from {then[name]} to {now[name]}")
        return found

    @property
    def changed(self) -> str:
        reasons = []
        if len(self.traces) > 1:
            scopes = main_scopes(self.traces)
            reasons.append(what_changed(scopes).text if scopes else _of_a_librarys(self.traces))
        reasons += [f"the placement of {move}" for move in self.moves[:1]]
        if not reasons and len(self.compilations) > 1 and self.name != JAXS_OWN:
            reasons.append("it was compiled ahead of time, or for `vmap` or `grad`, as well")
        return "; ".join(reasons)


def rows(evidence: Evidence) -> list[Row]:
    """A function that is made many times from one definition has one row."""
    found: dict[tuple[str, Place | None], Row] = {}
    by_function: dict[int, Row] = {}

    def row_of(name: str, place: Place | None) -> Row:
        return found.setdefault((name, place), Row(name, place))

    for seen in evidence.traces:
        if title := _title(evidence, seen):
            row = by_function[id(seen.trace.function)] = row_of(*title)
            row.traces.append(seen)
    for stage in evidence.watcher.compilations:
        function = stage.function or _last_traced(evidence, stage)
        if function and id(function) in by_function:
            row = by_function[id(function)]
        elif compiled := evidence.watcher.functions.get(id(function)):
            row = row_of(compiled.name, users_line(compiled.traceback))
        else:
            row = row_of(JAXS_OWN, None)
        row.stages.append(stage)
    return list(found.values())


def _title(evidence: Evidence, seen: SeenTrace) -> tuple[str, Place | None] | None:
    """None for a trace that is only a part of a program, as a second branch is."""
    compiled = evidence.watcher.functions.get(id(seen.trace.function))
    if seen.trace.kind == "pipeline" and not seen.is_nested:
        return (seen.scopes[0].name if seen.scopes else "a dataset's function"), seen.caller
    if seen.is_nested or not compiled:
        return None
    if compiled.kind == "control":
        return (compiled.name, seen.caller) if seen is compiled.traces[0] else None
    own = ((scope.name, scope.start) for scope in seen.scopes)
    return next(own, (seen.trace.name, seen.caller))


def _last_traced(evidence: Evidence, stage: Compilation) -> object:
    """No call sets off a compilation ahead of time, or one for a backward pass."""
    earlier = [seen.trace for seen in evidence.traces if seen.start <= stage.start]
    return next((trace.function for trace in reversed(earlier) if trace.name == stage.name), None)


def table(evidence: Evidence) -> tuple[tuple[Compiles, ...], tuple[Span, ...]]:
    """The costliest first, and the same on a timeline."""
    entries = []
    for row in rows(evidence):
        spans = list(_spans(row, evidence.watcher.start))
        # To trace a tf.function is to build its graph, and nothing else is done that we can see.
        graphs = sum(seen.trace.framework == "tensorflow" for seen in row.traces)
        traces, compilations = len(row.traces), len(row.compilations) + graphs
        file, line = (row.place.file, row.place.line) if row.place else (None, None)
        seconds = round(sum(length for *_, length in spans), 4)
        entry = Compiles(row.name, file, line, traces, compilations, seconds, row.changed)
        entries.append((entry, spans))
    entries.sort(key=lambda entry: (entry[0].function == JAXS_OWN, -entry[0].seconds))
    timeline = (Span(i, *span) for i, (_, spans) in enumerate(entries) for span in spans)
    return tuple(entry for entry, _ in entries), tuple(timeline)


def _spans(row: Row, zero: float) -> Iterator[tuple[str, float, float]]:
    times = [("trace", seen.start, seen.end or seen.start) for seen in row.traces]
    for stage, start, end in [*times, *((s.stage, s.start, s.end) for s in row.stages)]:
        yield stage, round(start - zero, 4), round(end - start, 4)


def main_scopes(traces: list[SeenTrace]) -> list[Scope]:
    """The user's outermost function in each trace. Of very many, the later have no arguments."""
    scopes = [seen.scopes[0] for seen in traces if seen.scopes]
    return [scope for scope in scopes if scope.objects] or scopes


def arguments(scope: Scope) -> dict[str, Any]:
    return {path: mark for path, mark in scope.on_entry.items() if root(path) in scope.arguments}


def what_changed(traces: list[Scope]) -> Change:
    calls = [arguments(trace) for trace in traces]
    signatures = {tuple(map(exactly, given.values())) for given in calls}
    values: dict[str, dict[object, Any]] = defaultdict(dict)
    for given in calls:
        for path, mark in given.items():
            values[path].setdefault(exactly(mark), mark)
    if len(signatures) <= max(1, len(calls) // 3):
        return _identity(traces)
    path = max(values, key=lambda path: len(values[path]))
    marks = list(values[path].values())
    some = ", ".join(map(in_words, marks[:3])) + ", ..." * (len(marks) > 3)
    if len(marks) == 1:
        return Change("other", "the structure of its arguments changes")
    if isinstance(marks[0], Abstract):
        return Change("shape", f"the shape or dtype of `{path}` changes ({some})", path)
    # Where several arguments take turns, none of them is changing on every call.
    kind = "other" if isinstance(marks[0], str) or len(marks) < len(signatures) else "number"
    name = path.removesuffix("[:]")
    return Change(kind, f"`{name}` is in the cache key and changes ({some})", path)


def _of_a_librarys(traces: list[SeenTrace]) -> str:
    """None of the user's code ran, so only the recorded inputs are known."""
    if len({id(seen.trace.function) for seen in traces}) > 1:
        return "each trace had a new function"
    jaxprs = [opened(seen.trace.jaxpr) for seen in traces if seen.trace.jaxpr]
    types = {tuple(str(variable.aval) for variable in jaxpr.invars) for jaxpr in jaxprs}
    return f"{'the shape or dtype of an input' if len(types) > 1 else 'a static argument'} changes"


def _identity(traces: list[Scope]) -> Change:
    if traces and traces[0].outermost.kind != "function":
        return Change("identity", "it was made anew for each trace, and no `jit` is round it")
    if len({id(scope.outermost.function) for scope in traces}) != 1:
        text = "each trace had a new function, or a new object compared by identity"
        return Change("identity", text)
    for path in traces[0].weak_types:
        if len({scope.weak_types.get(path) for scope in traces}) > 1:
            return Change("other", f"`{path}` is weakly typed in one call and not in another", path)
    held = [dict(_compared_by_identity(scope)) for scope in traces]
    for path in held[0]:
        if len({id(objects.get(path)) for objects in held}) == len(traces):
            text = f"in each trace `{root(path)}` held a new function or object"
            return Change("identity", f"{text}, compared by identity", path)
    return Change("identity", "a static object or a setting of JAX's was not the same")


def _compared_by_identity(scope: Scope) -> Iterator[tuple[str, Any]]:
    for path, value in scope.objects:
        is_static = path in scope.arguments and path not in scope.copied
        is_held = root(path) in scope.arguments and type(value) in (FunctionType, partial)
        if is_held or (is_static and is_users_class(type(value))):
            yield path, value
