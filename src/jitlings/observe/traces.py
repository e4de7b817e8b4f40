"""Follow the user's lines while they are traced, and only then."""

import ast
import linecache
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from jitlings.frameworks import objects, stack
from jitlings.frameworks.events import Listener, Trace
from jitlings.observe import source
from jitlings.observe.effects import ChangeTracker, impure_calls, may_write
from jitlings.observe.fingerprints import fingerprints
from jitlings.observe.frames import Place
from jitlings.observe.lines import LineTracer
from jitlings.observe.pytrees import role_of
from jitlings.observe.reads import Read
from jitlings.observe.scopes import Scope, SideEffect
from jitlings.observe.state import Walk, inside
from jitlings.observe.writes import last_name, root
from jitlings.values import is_traced

MOST_SCOPES = 40
"""Of one function, no more passes than this are looked into."""
MOST_HITS = 8
"""In one trace, a line's first few runs are enough."""
MOST_EAGER = 6
"""Outside a trace, a gradient or a `vmap` runs its Python every time."""
_EAGER = ("gradient", "map")


@dataclass(eq=False)
class SeenTrace:
    trace: Trace
    caller: Place | None
    depth: int
    is_nested: bool
    operations: int
    """How many it asked for, once it has ended."""
    scopes: list[Scope] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)
    hits: Counter[Place] = field(default_factory=Counter)
    loops: list[tuple[Place, int, Scope]] = field(default_factory=list)
    """Each Python loop that added to the program: its line, its passes and the function."""
    start: float = field(default_factory=time.time)
    end: float = 0
    turn: int = 0
    """How many calls of compiled functions came before it."""


@dataclass
class _Running:
    frame: FrameType
    scope: Scope | None
    place: Place | None = None
    may_write: bool = False
    passes: dict[Place, tuple[int, int]] = field(default_factory=dict)


class TraceWatcher(LineTracer):
    """Notes what each trace of one thread read, what Python did in it, and how its loops ran."""

    def __init__(self, listener: Listener) -> None:
        super().__init__()
        self.listener = listener
        self._tracing: list[SeenTrace] = []
        self._differentiating: list[SeenTrace] = []
        self._open: list[Scope] = []
        self._stack: list[_Running] = []
        self._trackers: dict[Scope, tuple[ChangeTracker, ChangeTracker]] = {}
        self._counts: Counter[object] = Counter()
        self._nodes: dict[tuple[Place, CodeType], list[source.Node]] = {}

    @contextmanager
    def following(self, trace: Trace) -> Iterator[SeenTrace | None]:
        is_gradient, builds_a_program = trace.kind == "gradient", trace.kind not in _EAGER
        caller, outer = self.nearest(sys._getframe()), (self._tracing, self._open)
        is_nested = any(seen.trace.kind != "map" for seen in self._tracing)
        self._counts[caller, trace.kind] += 1
        if not (builds_a_program or is_nested) and self._counts[caller, trace.kind] > MOST_EAGER:
            yield None
            return
        if not (is_gradient or is_nested):  # A `vmap` round a trace is no part of its program.
            self._tracing, self._open = [], []
        seen = SeenTrace(trace, caller, len(self._stack), is_nested, self.operations)
        active = self._differentiating if is_gradient else self._tracing
        active.append(seen)
        try:
            with self.running():
                yield seen
        finally:
            active.pop()
            seen.operations, seen.end = self.operations - seen.operations, time.time()
            for running in self._stack[seen.depth :]:  # After a RecursionError, for one.
                self._open = [scope for scope in self._open if scope is not running.scope]
            del self._stack[seen.depth :]
            if not (is_gradient or is_nested):
                self._tracing, self._open = outer
            with self.listener.guarded():
                _settle(seen)

    def on_call(self, frame: FrameType) -> None:
        self._stack.append(running := _Running(frame, None))
        with self.listener.guarded():
            if stack.is_converted_loop(frame.f_code) and self._stack[1:]:
                self._count_pass(self._stack[-2])
            is_first = self._tracing and len(self._stack) == self._tracing[-1].depth + 1
            if is_first and not _is_on_the_way(frame):
                running.scope = self._start(frame)

    def _start(self, frame: FrameType) -> Scope:
        seen, parent = self._tracing[-1], self._open[-1] if self._open else None
        code = self.source_map.code(frame)
        scope = Scope(code, seen.trace, self._tracing[0].trace, seen.caller, parent)
        scope.note_parameters(frame, self)
        self._counts[code] += 1
        if self._counts[code] <= MOST_SCOPES:
            walk = Walk.of_frame(frame)
            scope.objects = walk.values
            if parent is None:
                names = scope.arguments
                given = [(at, x) for at, x in walk.values if root(at) in names or is_traced(x)]
                scope.on_entry = fingerprints(given)
                scope.weak_types = {path: objects.is_weakly_typed(x) for path, x in given}
            # A library changes its own objects on any line, so they are compared only at the end.
            theirs = [holder for holder in walk.holders if objects.is_nnx_variable(holder.owner)]
            ours = [holder for holder in walk.holders if not objects.is_nnx_variable(holder.owner)]
            self._trackers[scope] = ChangeTracker(ours), ChangeTracker(theirs)
        self._open.append(scope)
        self._tracing[0].scopes.append(scope)
        return scope

    def on_line(self, frame: FrameType, place: Place) -> None:
        if self._stack and self._stack[-1].frame is frame:
            with self.listener.guarded():
                self._on_line(self._stack[-1], place)

    def _on_line(self, running: _Running, place: Place) -> None:
        frame, nodes = running.frame, self._nodes_at(place, running.frame)
        is_same_line = place == running.place
        if not is_same_line:
            self._note_writes(running)
        running.place = place
        for gradient in self._differentiating:
            gradient.hits[place] += 1
        if not self._open:
            return
        is_converted = stack.is_generated(frame.f_code.co_filename)
        if not is_converted and any(isinstance(n, source.LOOPS) for n in nodes):
            self._count_pass(running)
        if is_same_line:
            return
        for scope in self._open:
            scope.lines[place] = None
        outermost = self._tracing[0]
        outermost.hits[place] += 1
        if outermost.hits[place] > MOST_HITS:
            return
        running.may_write = may_write(nodes, frame)
        if running.may_write:
            for scope in filter(self._trackers.__contains__, self._open):
                self._trackers[scope][0].changes()
        for kind, name, thing, has_tracer in impure_calls(nodes, frame):
            for scope in self._open:
                # What is made inside the trace starts afresh on every call.
                if thing is None or any(thing is value for _, value in scope.objects):
                    self._note(scope, kind, name, has_tracer)
        names = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
        reads = (Read(name, frame, place) for name in names)
        outermost.reads += [read for read in reads if read.can_change]

    def _nodes_at(self, place: Place, frame: FrameType) -> list[source.Node]:
        """The nodes on a line that this function runs, and not a lambda in it or round it."""
        code = frame.f_code
        if (place, code) not in self._nodes:
            if not linecache.getlines(place.file) and not _is_on_the_way(frame):
                self.listener.missed(f"`{code.co_name}`, whose source cannot be read")
            nodes, statement = source.starting_at(place), source.statement_at(place)
            is_simple = statement and not hasattr(statement, "body")
            if is_simple and stack.is_generated(code.co_filename):
                nodes = source.within(statement, (ast.expr, ast.stmt))
            is_lambda = code.co_name == "<lambda>"
            is_comprehension = code.co_name.endswith(("comp>", "<genexpr>"))
            if any(isinstance(node, ast.Lambda) for node in nodes) and not is_comprehension:
                nodes = [n for n in nodes if bool(source.around(n.parent, ast.Lambda)) == is_lambda]
            self._nodes[place, code] = nodes
        return self._nodes[place, code]

    def on_return(self, frame: FrameType, result: Any) -> None:
        if not self._stack or self._stack[-1].frame is not frame:
            return
        running = self._stack[-1]
        with self.listener.guarded():
            self._note_writes(running)
            if self._open and self._open[0].kind != "map":
                loops = ((at, n, self._open[0]) for at, (n, _) in running.passes.items() if n > 1)
                self._tracing[0].loops += loops
            if running.scope in self._trackers:
                self._finish(running.scope, result)
        if self._stack.pop().scope:
            self._open.pop()

    def _finish(self, scope: Scope, result: Any) -> None:
        returned = Walk([("", result)], follow_code=False, thorough=True).values
        scope.returned = frozenset(id(value) for _, value in returned)
        ours, theirs = self._trackers.pop(scope)
        # A write that was undone before the end, such as a push with its pop, is no effect.
        untouched = ours.untouched() if scope.effects else set()
        scope.effects = [e for e in scope.effects if id(e.owner) not in untouched]
        for change in theirs.changes():
            path, start = change.path.rpartition(".")[0], scope.start
            write = SideEffect("write", start, path, start, True, True, change.owner, change.value)
            scope.effects.append(write)

    def _count_pass(self, running: _Running) -> None:
        if running.place:
            passes, before = running.passes.get(running.place, (0, self.operations))
            running.passes[running.place] = passes + (before < self.operations), self.operations

    def _note_writes(self, running: _Running) -> None:
        """Put down what has changed to the line that has just run."""
        for scope in filter(self._trackers.__contains__, self._open) if running.may_write else ():
            for change in self._trackers[scope][0].changes():
                is_tracer = any(is_traced(value) for _, value in inside(change.value))
                self._note(scope, "write", change.path, is_tracer, change.owner, change.value)
        running.may_write = False

    def _note(self, scope: Scope, kind: Any, path: str, *details: Any) -> None:
        start = next(i for i, running in enumerate(self._stack) if running.scope is scope)
        own, *deeper = self._stack[start:]
        codes, place = [running.frame.f_code for running in deeper], self._stack[-1].place
        if place and not stack.is_building_a_layer(self._stack[-1].frame):
            in_callee = not all(map(stack.is_converted_body, codes))
            effect = SideEffect(kind, place, path, own.place or place, in_callee, *details)
            scope.effects += [effect] * (effect not in scope.effects)


def _is_on_the_way(frame: FrameType) -> bool:
    """Whether a framework calls this before or after the function that it traces."""
    name = frame.f_code.co_name
    is_protocol = name.startswith("__") and name.endswith("__") and name != "__call__"
    return is_protocol or stack.is_flattening(frame.f_back) or bool(role_of(frame.f_code))


def _settle(seen: SeenTrace) -> None:
    """Keep one of each read, but none of what the trace itself wrote."""
    writes = [e for scope in seen.scopes for e in scope.effects if e.kind == "write"]
    written, changed = {last_name(e.path) for e in writes}, {id(e.owner) for e in writes}
    entered = {id(owner) for read in seen.reads for owner in read.owners}
    distinct = {(read.text, id(read.root)): read for read in reversed(seen.reads)}
    unwritten = (read for read in reversed(distinct.values()) if id(read.first) not in changed)
    seen.reads = [read for read in unwritten if last_name(read.text) not in written]
    for read in seen.reads:
        read.settle(is_read_whole=id(read.first) not in entered)
