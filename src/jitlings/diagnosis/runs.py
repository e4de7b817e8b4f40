"""Run the user's code from the same starting state, in several ways, and keep what it gave."""

import io
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any

from jitlings.diagnosis.caught import CaughtError
from jitlings.frameworks.jaxprs import Program
from jitlings.frameworks.stack import framework_of, outwards
from jitlings.frameworks.switches import tracing
from jitlings.lazy import jax
from jitlings.observe.fingerprints import Fingerprints, fingerprints
from jitlings.observe.outside import outside_effects
from jitlings.observe.pytrees import role_of
from jitlings.observe.snapshot import Snapshot
from jitlings.observe.state import PathValue, inside
from jitlings.observe.untraced import CutShort
from jitlings.values import Abstract

_NUMBER = re.compile(r"(?<![\w.])-?(?:\d+\.?\d*(?:e[-+]?\d+)?|nan\b|inf\b)")


@dataclass
class Run:
    results: Fingerprints = field(default_factory=dict)
    """What each call returned and printed, under paths that start with its number."""
    calls: int = 0
    caught: CaughtError | None = None
    was_cut_short: bool = False

    def forget_last_call(self) -> None:
        self.calls -= 1
        self.results = {k: v for k, v in self.results.items() if not k.startswith(f"{self.calls}:")}


class Subject:
    """A function with its arguments. A run leaves its state in place, until the next starts."""

    def __init__(self, fn: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any]):
        self.fn, self.args, self.kwargs = fn, args, kwargs
        self.snapshot = Snapshot([("fn", fn), ("args", args), *kwargs.items()])
        self._deed = ""
        self._is_first_call = True
        self.is_restorable = not self.snapshot.shortfall
        """If not, the one call that was made stands, as if the user had made it."""

    @property
    def why_not_again(self) -> str:
        """What another run would repeat or spoil, or nothing."""
        return f"it {self._deed}" if self._deed else self.snapshot.shortfall

    def restore(self) -> None:
        if self.is_restorable:
            self.snapshot.restore()

    @cached_property
    def as_one_program(self) -> Program | None:
        """A whole call, plain operations included. None if it cannot be traced."""

        def arrays() -> list[Any]:
            leaves = jax.tree.leaves(self.fn(*self.args, **self.kwargs))
            return [x for x in leaves if isinstance(x, jax.Array | jax.core.Tracer)]

        recorded = []
        self.run(call=lambda: recorded.append(jax.make_jaxpr(arrays)()))
        return Program(recorded[0]) if recorded else None

    def _hear(self, deed: str) -> None:
        """The user asked for one call. Any other is stopped before it does lasting harm."""
        self._deed = self._deed or deed
        if not self._is_first_call:
            raise CutShort
        self.is_restorable = False

    def _covers(self, code: CodeType) -> bool:
        return code in self.snapshot.codes or bool(role_of(code))  # JAX flattens when it likes.

    def run(
        self,
        *hooks: AbstractContextManager[Any],
        traced: bool = True,
        calls: int = 1,
        call: Callable[[], None] | None = None,
    ) -> Run:
        self.restore()
        run, printer = Run(), _Printer()
        with ExitStack() as stack:
            contexts = (tracing(traced), redirect_stdout(printer), self.snapshot.arrays.protected())
            guard = outside_effects(self._covers, self._hear)
            for context in (*contexts, guard, *hooks):
                stack.enter_context(context)
            while run.calls < calls and not (run.caught or run.was_cut_short):
                if run.calls and self.why_not_again:
                    break
                gave = [*self._call(run, call), *self.snapshot.variable_values()]
                marks = fingerprints(gave) | printer.take()
                run.results |= {f"{run.calls}:{path}": mark for path, mark in marks.items()}
                run.calls += 1
                self._is_first_call = False
        return run

    def _call(self, run: Run, call: Callable[[], None] | None) -> list[PathValue]:
        fn, args, kwargs = self.fn, self.args, self.kwargs  # An error is searched by its frames.
        try:
            result = call() if call else fn(*args, **kwargs)
            if "jax" in sys.modules:
                jax.effects_barrier()
        except CutShort:
            run.was_cut_short = True
            return []
        except Exception as error:
            run.caught = CaughtError(error)
            return [("error", type(error).__name__)]
        finally:
            self.snapshot.arrays.spent.clear()
        return [] if result is None else inside(result, "result")


class _Printer(io.StringIO):
    """Keeps what is printed outside the traced functions, as part of the results."""

    def __init__(self) -> None:
        super().__init__()
        self._text = ""

    def write(self, text: str) -> int:
        if not any(framework_of(frame.f_code.co_filename) for frame in outwards(sys._getframe(1))):
            self._text += text
        return len(text)

    def take(self) -> Fingerprints:
        # Only the numbers count: an array and a Python float print differently.
        text, self._text = re.sub(r"shape=\(.*?\)|0x\w+", "", self._text), ""
        if re.search(r'Traced<|Tracer[<(]|Tensor\("|<tf.Tensor \'', text):
            return {"printed": Abstract((), "?")}
        numbers = _NUMBER.findall(text)[:1000]
        return fingerprints((f"printed {i}", float(number)) for i, number in enumerate(numbers))
