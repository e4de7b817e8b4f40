"""Values that were read while tracing, and have changed since."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from jitlings.diagnosis import checks
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules.rule import on_run
from jitlings.frameworks.jax_keys import content
from jitlings.observe import source
from jitlings.observe.fingerprints import fingerprints, in_words
from jitlings.observe.frames import Place, users_places
from jitlings.observe.pytrees import registrations
from jitlings.observe.reads import Read
from jitlings.observe.scopes import Scope
from jitlings.observe.state import inside
from jitlings.observe.writes import last_name, root


@dataclass(frozen=True)
class Stale:
    scope: Scope
    read: Read
    path: str
    story: str

    @property
    def parameter(self) -> str:
        """The static argument, or the argument with static data, that the value belongs to."""
        chain = {id(owner) for owner in self.read.owners or [self.read.first]}
        paths = (path for path, value in self.scope.objects if id(value) in chain)
        return next((root(path) for path in paths if root(path) in self.scope.passed), "")


@on_run("stale-static-object", checks.CAPTURES)
def stale_static_object(evidence: Evidence) -> Iterator[Clue]:
    """Needs a cached call after the change, or a fresh trace. It misses what a library reads."""
    for stale in _stale(evidence):
        if stale.parameter:
            message = f"`{stale.path}` belongs to a static object. {stale.story}"
            yield Clue(message, _made_static(stale), (("read here", stale.read.place),))


@on_run("stale-capture", checks.CAPTURES, explains=("key-reuse", "state-not-threaded"))
def stale_capture(evidence: Evidence) -> Iterator[Clue]:
    """Needs the same. Without the run with tracing off, a change that alters no result counts."""
    for stale in _stale(evidence):
        if not stale.parameter:
            message = f"`{stale.path}` became a constant of `{stale.scope.name}`. {stale.story}"
            # In TensorFlow the cure for an attribute is to create it as a tf.Variable.
            created = _created(stale) if stale.scope.framework == "tensorflow" else None
            related = (("read here", stale.read.place),)
            yield Clue(message, created or stale.read.place, related)
    if evidence.stale_results and not any(_stale(evidence)):
        yield Clue("why a fresh trace gives other results than the cached one", standing="doubt")


def _stale(evidence: Evidence) -> Iterator[Stale]:
    found = [stale for function in evidence.functions for stale in function.stale]
    for stale in [] if evidence.is_unchanged_by_tracing else found:
        scopes = [scope for scope in stale.trace.scopes if stale.read.place in scope.lines]
        story = f"It changed to {stale.now}, but the trace made with {stale.then} was used."
        yield Stale(scopes[0].top, stale.read, stale.path, story)
    if not found and evidence.as_found and evidence.stale_results:
        yield from _stale_before_we_came(evidence, evidence.as_found)


def _stale_before_we_came(fresh: Evidence, as_found: Evidence) -> Iterator[Stale]:
    """The cached trace and a fresh one disagree, so something changed after the first was made."""
    old, new, [path, *_] = as_found.run.results, fresh.run.results, fresh.stale_results
    reads = ((seen.scopes[0], read) for seen in fresh.traces for read in seen.reads)
    suspects = [(scope, read) for scope, read in reads if fingerprints(inside(read.first))]
    changed_at = _first_difference(fresh, as_found)
    located = [suspect for suspect in suspects if suspect[1].place in changed_at]
    suspects = sorted(located or suspects, key=lambda suspect: callable(suspect[1].first))
    if suspects:
        then, now = in_words(old.get(path)), in_words(new.get(path))
        others = ", ".join(f"`{read.text}`" for _, read in suspects[1:4])
        story = f"The cached trace gives {then} and a fresh one {now}, so something has changed."
        story += f" The trace also read {others}." if others else ""
        yield Stale(*suspects[0], suspects[0][1].text, story)


def _first_difference(fresh: Evidence, as_found: Evidence) -> list[Place]:
    """The lines at which a program that was traced again first uses another constant."""
    for key, function in fresh.watcher.functions.items():
        cached = as_found.watcher.functions.get(key)
        if cached and cached.samples and function.samples:
            old, new = cached.samples[0].program.constants, function.samples[0].program.constants
            for (then, _), (now, operation) in zip(old, new, strict=False):
                if content(then.constant) != content(now.constant):
                    return users_places(operation.traceback)
    return []


def _made_static(stale: Stale) -> Place:
    if stale.parameter in stale.scope.copied:
        kinds = {type(value) for _, value in stale.scope.objects}
        for entry in registrations():
            if entry.kind in kinds and entry.flatten_line:
                return entry.flatten_line
    decorators = source.decorators(source.function_of(stale.scope.code))
    if any("static" in source.text(node, 200) for node in decorators):
        return stale.scope.start
    for node in source.nodes(stale.scope.start.file):  # As in `jax.jit(f, static_argnums=1)`.
        is_static = isinstance(node, ast.keyword) and str(node.arg).startswith("static_arg")
        if is_static and stale.scope.name in map(source.name_of, node.parent.args):
            return source.place_of(node)
    return stale.read.place


def _created(stale: Stale) -> Place | None:
    """Where the constructor of the class that reads the attribute sets it."""
    owner = source.around(source.statement_at(stale.read.place), ast.ClassDef)
    stores = source.stores(owner, last_name(stale.path)) if "." in stale.path else []
    return source.place_of(stores[0]) if stores else None
