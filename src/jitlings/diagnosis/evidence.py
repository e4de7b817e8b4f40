"""What a watched run and the experiments after it showed. Rules read it, and change nothing."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType

from jitlings.diagnosis.runs import Run
from jitlings.frameworks.jaxprs import Operation, Program
from jitlings.frameworks.stack import CallSite, Traceback
from jitlings.observe import source
from jitlings.observe.fingerprints import in_words
from jitlings.observe.frames import Place, is_users, users_line
from jitlings.observe.rebuilds import RoundTrip
from jitlings.observe.run import RunWatcher
from jitlings.observe.samples import Compiled, Sample
from jitlings.observe.scopes import Scope, SideEffect
from jitlings.observe.traces import SeenTrace
from jitlings.observe.untraced import UntracedWatcher
from jitlings.observe.writes import last_name, root


@dataclass(frozen=True)
class Comparison:
    traced: Run
    untraced: Run
    watcher: UntracedWatcher
    differences: list[str]
    """The results that tracing changes."""


@dataclass(frozen=True)
class Nan:
    """A NaN in results."""

    where: str
    """Which results, in words."""
    place: Place | None
    is_traced_back: bool = False
    """Whether `place` is where it was made, and not only where it was seen."""
    is_in_gradient: bool = False
    framework: str = "jax"


@dataclass(frozen=True)
class StrayIndex:
    site: CallSite
    shape: tuple[int, ...]
    fate: str
    call: str
    """Which call had it, in words."""


@dataclass(frozen=True)
class LostSum:
    traceback: Traceback
    dtype: str
    call: str
    share: float | None
    """Of the size of its terms. None if the call could not be replayed."""


@dataclass(frozen=True)
class Derivative:
    """What a custom rule gives at one input, and what its function's own operations give."""

    rule: CodeType
    name: str
    point: str
    custom: str
    automatic: str
    agree: bool


@dataclass(frozen=True)
class Evidence:
    watcher: RunWatcher
    run: Run
    driver: CodeType | None = None
    """A test. What it repeats or sweeps, it does on purpose."""
    stuck_at: Place | None = None
    """Where the run was waiting for a program when it was stopped."""
    comparison: Comparison | None = None
    why_not_compared: str = "that takes another run, which `diagnose` can make"
    as_found: "Evidence | None" = None
    """If this run had empty caches, the one before it, which used the user's."""
    stale_results: tuple[str, ...] = ()
    """Those in which the two differ, every time."""
    replayed: frozenset[CodeType] = frozenset()
    """The functions that a second call of the user's function took from the cache."""
    nans: tuple[Nan, ...] = ()
    stray_indices: tuple[StrayIndex, ...] = ()
    indices_checked: Mapping[Compiled, list[int]] = field(default_factory=dict)
    lost_sums: tuple[LostSum, ...] = ()
    sums_checked: Mapping[Compiled, list[int]] = field(default_factory=dict)
    plain: Compiled | None = None
    """If no program ran, the user's call, recorded as one."""
    round_trips: tuple[RoundTrip, ...] = ()
    derivatives: tuple[Derivative, ...] = ()
    unchecked: tuple[str, ...] = ()

    @cached_property
    def functions(self) -> list[Compiled]:
        return list(self.watcher.functions.values())

    @cached_property
    def programs(self) -> list[Compiled]:
        """The functions that were compiled and called."""
        return [f for f in self.functions if f.calls and f.kind != "gradient"]

    @cached_property
    def samples(self) -> dict[tuple[Compiled, Program], list[Sample]]:
        """The sampled calls of each program of each function."""
        found = defaultdict(list)
        for function in [self.plain] if self.plain else self.programs:
            for sample in function.samples:
                found[function, sample.program].append(sample)
        return dict(found)

    @cached_property
    def distinct_programs(self) -> list[Sample]:
        return [samples[0] for samples in self.samples.values()]

    @cached_property
    def traces(self) -> list[SeenTrace]:
        return [seen for seen in self.watcher.traces if seen.trace.kind != "gradient"]

    @cached_property
    def gradients(self) -> list[SeenTrace]:
        return [seen for seen in self.watcher.traces if seen.trace.kind == "gradient"]

    @cached_property
    def scopes(self) -> list[Scope]:
        return [scope for seen in self.traces for scope in seen.scopes]

    @cached_property
    def frameworks(self) -> list[str]:
        drawn = ["jax"] * bool(self.watcher.draws)
        return list(dict.fromkeys([seen.trace.framework for seen in self.watcher.traces] + drawn))

    @property
    def saw_tracing(self) -> bool:
        ran = any(function.traces for function in self.programs)
        gradients = any(gradient.hits for gradient in self.gradients)
        return bool(self.scopes or ran or gradients or self.watcher.was_mapped)

    @cached_property
    def traced_earlier(self) -> list[Compiled]:
        """The programs that hold the user's code, from a trace that was made before we came."""
        seen = {place for scope in self.scopes for place in scope.lines}

        def is_unseen(function: Compiled) -> bool:
            operations = (op for s in function.samples[:1] for op, _ in s.program.walk())
            lines = {users_line(operation.traceback) for operation in operations} - {None}
            if function.kind == "control":
                return bool(lines) and not lines & seen
            return bool(lines or not function.file or is_users(function.file))

        return [f for f in self.programs if f.kind != "derived" and not f.traces and is_unseen(f)]

    @property
    def is_compared(self) -> bool:
        """Whether a run with tracing off came to its end as the traced one did."""
        return bool(self.comparison and not self.why_not_compared)

    @property
    def compared_calls(self) -> int:
        return self.comparison.untraced.calls if self.comparison else 0

    @property
    def differences(self) -> list[str]:
        return self.comparison.differences if self.comparison else []

    @property
    def is_unchanged_by_tracing(self) -> bool:
        """Whether there are results, and they are known to be the same with tracing off."""
        return bool(self.is_compared and self.run.results and not self.differences)

    @property
    def contrast(self) -> str:
        """A sentence on the first result that differs, with a space before it; or nothing."""
        if not self.comparison:
            return ""
        runs = self.comparison.traced, self.comparison.untraced
        for path in self.differences:
            traced, untraced = (run.results.get(path) for run in runs)
            if traced is not None and untraced is not None and not path.endswith("[:]"):
                call = int(path.partition(":")[0]) + 1
                what = f"Call {call} gives" if runs[0].calls > 1 else "It gives"
                return f" {what} {in_words(traced)} traced and {in_words(untraced)} untraced."
        return ""

    def operations(self, *names: str) -> list[tuple[Operation, tuple[Operation, ...]]]:
        """Those of these kinds in the programs that ran, with the loops and branches round them."""
        every = (entry for sample in self.distinct_programs for entry in sample.program.walk())
        return [(operation, holders) for operation, holders in every if operation.name in names]

    def effects(self, *kinds: str) -> Iterator[tuple[Scope, SideEffect]]:
        """What Python did while tracing, innermost scope first."""
        for scope in reversed(self.scopes):
            for effect in scope.effects:
                if effect.kind in kinds and root(effect.path) not in scope.managed:
                    yield scope, effect

    def is_replayed(self, scope: Scope) -> bool:
        """Whether what a scope recorded has run more often than its Python."""
        compiled = self.watcher.functions.get(id(scope.outermost.function))
        is_cached = bool(compiled and compiled.cached_calls) or scope.code in self.replayed
        return scope.kind in ("loop", "pipeline") or is_cached

    def is_drivers(self, place: Place | None) -> bool:
        """Whether a line is the test's own."""
        if not (place and (test := source.function_of(self.driver))):
            return False
        return bool(place.file == test.file and test.lineno <= place.line <= test.end_lineno)


def reads(lines: Iterable[Place], path: str) -> bool:
    """Whether one of `lines` uses the value at `path`."""
    nodes = [node for place in lines for node in source.starting_at(place)]
    named = [node for node in nodes if source.name_of(node) == last_name(path)]
    return any(isinstance(getattr(node, "ctx", None), ast.Load) for node in named)
