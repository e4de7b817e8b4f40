"""Watch one ordinary run: its traces, its calls and its draws."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any

from jitlings.frameworks import jax_hooks, tf_hooks
from jitlings.frameworks.events import Call, Compilation, Trace, on_import
from jitlings.frameworks.jax_nans import has_nan
from jitlings.frameworks.jax_widths import spoilt_by_narrowing
from jitlings.frameworks.jaxprs import opened
from jitlings.frameworks.stack import library_of, outwards
from jitlings.lazy import jax, np
from jitlings.observe.calls import CallWatcher
from jitlings.observe.frames import Place, is_users
from jitlings.observe.traces import SeenTrace, TraceWatcher


class RunWatcher(CallWatcher):
    def __init__(self) -> None:
        super().__init__()
        self.start = time.time()
        self.traces: list[SeenTrace] = []
        """Of every kind and every thread, in the order of their start."""
        self.compilations: list[Compilation] = []
        self.was_mapped = False
        self.narrowed: dict[Place | None, tuple[str, float, float]] = {}
        """By line: the argument's name, a 64-bit number, and what JAX made of it."""
        self.numpy_operands_at: set[Place | None] = set()
        """The lines that hand JAX a float of NumPy's default width."""
        self.nan_read_at: Place | None = None
        self.custom_rules: dict[Any, Any] = {}
        """Each of the user's functions that has one, with the types of its first arguments."""
        self.old_stages: list[tuple[str, Callable[[], None]]] = []
        """Each function of a dataset that was traced before we came, and how to trace it again."""
        self.unseen: dict[str, None] = {}
        self._by_source: dict[str, object] = {}
        self._thread = threading.local()

    @contextmanager
    def watching(self) -> Iterator[None]:
        with ExitStack() as stack:

            def listen(framework: str) -> None:
                with self.guarded():
                    hooks = jax_hooks if framework == "jax" else tf_hooks
                    stack.enter_context(hooks.listening(self.relay))

            for framework in ("jax", "tensorflow"):
                stack.enter_context(on_import(framework, partial(listen, framework)))
            yield

    @property
    def lines(self) -> TraceWatcher:
        if not hasattr(self._thread, "lines"):
            self._thread.lines, self._thread.bare = TraceWatcher(self), []
        return self._thread.lines

    @contextmanager
    def tracing(self, trace: Trace) -> Iterator[None]:
        if trace.file == "<string>":
            self.missed(f"`{trace.name}`, whose source cannot be read")
        with self.lines.following(trace) as seen:
            if seen:
                seen.turn = self._turn
                self.traces.append(seen)
            if seen and trace.kind == "function":
                compiled = self._of(trace.function, trace.name)
                compiled.traces.append(seen)
                compiled.is_just_traced = not seen.is_nested
            elif seen and trace.kind in ("loop", "branch") and not seen.is_nested:
                self._thread.bare.append(seen)
            yield
        if trace.kind == "function" and trace.jaxpr:
            self._by_source[opened(trace.jaxpr).debug_info.func_src_info] = trace.function

    def called(self, call: Call) -> None:
        """Join a call to its traces, where JAX knows them by different objects."""
        if type(call.function) is str:  # It was compiled ahead of time.
            call.function = self._by_source.get(call.function, call.function)
        elif call.kind == "control" and id(call.function) not in self.functions and self.lines:
            compiled = self._of(call.function, call.name)
            compiled.traces, self._thread.bare = self._thread.bare, []
            compiled.is_just_traced = True
            for seen in compiled.traces:
                seen.trace.function = call.function
        super().called(call)

    def paused(self) -> AbstractContextManager[None]:
        return self.lines.running(False) if self.lines.is_running else nullcontext()

    def compiled(self, compilation: Compilation) -> None:
        self.compilations.append(compilation)

    def mapped(self) -> None:
        self.was_mapped = True

    def customised(self, function: Any, arguments: tuple[Any, ...]) -> None:
        file = getattr(getattr(function.fun, "__code__", None), "co_filename", "<string>")
        if function not in self.custom_rules and is_users(file):
            self.custom_rules[function] = jax.tree.map(_type_of, arguments)

    def converted(self, value: object, name: str = "") -> None:
        if not name and isinstance(value, np.ndarray | np.generic) and value.dtype == "float64":
            self.numpy_operands_at.add(self.lines.nearest(sys._getframe()))
        if numbers := spoilt_by_narrowing(value):
            self.narrowed.setdefault(self.lines.nearest(sys._getframe()), (name, *numbers))

    def read(self, values: Any) -> None:
        if not self.nan_read_at and values.size <= 100_000 and has_nan(values):
            hooks = outwards(sys._getframe(2))
            frame = next(f for f in hooks if not library_of(f.f_code.co_filename))
            if is_users(frame.f_code.co_filename):
                self.nan_read_at = Place(frame.f_code.co_filename, frame.f_lineno)
                for compiled in [*self.functions.values()]:
                    self._search_for_nan(compiled)

    def reused(self, name: str, file: str, trace_again: Callable[[], None]) -> None:
        if not file or is_users(file):
            self.old_stages.append((name, trace_again))

    def missed(self, what: str) -> None:
        self.unseen[what] = None


def _type_of(value: Any) -> Any:
    is_jaxs = isinstance(value, jax.Array | jax.core.Tracer)
    return jax.ShapeDtypeStruct(value.shape, value.dtype) if is_jaxs else value
