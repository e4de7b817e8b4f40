"""What the hooks of both frameworks report, and how a hook is put in place."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import WRAPPER_ASSIGNMENTS, wraps
from importlib.util import find_spec
from threading import get_ident
from typing import Any, Literal, NamedTuple

from jitlings.frameworks.stack import Traceback
from jitlings.values import error_headline

Kind = Literal["function", "branch", "loop", "pipeline", "gradient", "map", "remat"]


@dataclass(eq=False)
class Trace:
    """A framework runs some Python in order to record it."""

    framework: str
    kind: Kind
    name: str = ""
    file: str = ""
    function: object = None
    """For a compiled function, the object that its calls are reported with."""
    arguments: tuple[Any, ...] = ()
    uses_xla: bool = False
    jaxpr: Any = None
    """As it was recorded, before JAX transformed it."""
    operations: list[str] = field(default_factory=list)
    constant_bytes: int = 0
    """These two are of a graph, once it is finished."""
    is_cut_off: list[bool] = field(default_factory=list)
    """Of a gradient: for each input, whether no derivative reaches it."""
    cuts: list[tuple[str, Traceback]] = field(default_factory=list)
    """Where they end: at a "stop", a "comparison" or another "flat" operation, or "unused"."""
    kept: list[tuple[int, int, Traceback]] = field(default_factory=list)
    """For each `scan`, the bytes that it keeps for the backward pass, and that its passes get."""


class Execution(NamedTuple):
    """One call of a jaxpr, with its flat inputs and outputs."""

    jaxpr: Any
    inputs: list[Any]
    outputs: list[Any]
    donated: tuple[bool, ...] = ()
    """For each input, if that is known."""


@dataclass(eq=False, slots=True)
class Call:
    """A program has run, started from plain Python.

    It is a compiled "function", a loop or a branch with no `jit` round it ("control"), what `vmap`
    or `grad` made of a compiled function ("derived"), or a backward pass that is not compiled.
    """

    kind: Literal["function", "control", "derived", "gradient"]
    function: object
    name: str
    file: str
    result: Any
    execution: Callable[[], Execution | None] = lambda: None


@dataclass(frozen=True)
class Compilation:
    """One stage of turning a trace into machine code. The times are those of `time.time`."""

    stage: Literal["lower", "compile"]
    name: str
    function: object
    """Whose call set it off. None if no call did, as when compiling ahead of time."""
    start: float
    end: float
    placement: dict[str, str]
    """Where each input lies."""


class Listener:
    follows_values = False
    """Whether to hear through `computed` of every operation outside a trace."""

    def tracing(self, trace: Trace) -> AbstractContextManager[None]:
        return nullcontext()

    def paused(self) -> AbstractContextManager[None]:
        """Round a framework's own work, which calls none of the user's code."""
        return nullcontext()

    def starting(self, jaxpr: Any) -> None:
        """A program is about to run for the first time. It may never end."""

    def called(self, call: Call) -> None:
        pass

    def compiled(self, compilation: Compilation) -> None:
        pass

    def computed(self, arguments: Any, result: Any) -> None:
        pass

    def drew(self, key: Any, result: Any) -> None:
        """`jax.random` has drawn from a key outside any trace."""

    def seeded(self, key: Any) -> None:
        """A key has been made from a seed outside any trace."""

    def cloned(self, key: Any) -> None:
        pass

    def waited(self, result: Any) -> None:
        """The program has waited for a result without reading it, as one does to time it."""

    def read(self, values: Any) -> None:
        """An array's numbers have gone to Python, as for `print` or `float`."""

    def mapped(self) -> None:
        """`vmap` or `jvp` has run a function. That builds no program."""

    def customised(self, function: Any, arguments: tuple[Any, ...]) -> None:
        """A `custom_jvp` or a `custom_vjp` has been called."""

    def converted(self, value: Any, name: str = "") -> None:
        """JAX has made an array from a value of Python's or NumPy's, and chosen its width."""

    def reused(self, name: str, file: str, trace_again: Callable[[], None]) -> None:
        """A dataset is about to run a function that was traced before the listening began."""

    def missed(self, what: str) -> None:
        """Something happened that the hooks could not see."""

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Watching must never break the program that is watched."""
        try:
            yield
        except Exception as error:
            self.failed(error)

    def failed(self, error: Exception) -> None:
        self.missed(f"a part of the run, where watching it raised {error_headline(error)}")


class Relay:
    """Passes all on to a listener, for which a deaf one can stand in while the hooks stay."""

    def __init__(self, listener: Listener) -> None:
        self.listener = listener
        self._muted: dict[int | None, int] = {}

    @property
    def to(self) -> Listener:
        is_muted = self._muted and (None in self._muted or get_ident() in self._muted)
        return _DEAF if is_muted else self.listener

    @contextmanager
    def muted(self, everywhere: bool = False) -> Iterator[None]:
        """In this thread, or in all."""
        thread = None if everywhere else get_ident()
        self._muted[thread] = self._muted.get(thread, 0) + 1
        try:
            yield
        finally:
            if count := self._muted.pop(thread) - 1:
                self._muted[thread] = count


_DEAF = Listener()


@contextmanager
def intercepted(owner: Any, name: str, hook: Callable[..., Any]) -> Iterator[None]:
    """Send calls of `owner.name` to `hook`, which gets the original as its first argument."""
    original = getattr(owner, name)
    about = [field for field in WRAPPER_ASSIGNMENTS if getattr(original, field, None)]
    stand_in = wraps(original, about, ())(lambda *args, **kwargs: hook(original, *args, **kwargs))
    setattr(owner, name, stand_in)
    try:
        yield
    finally:
        setattr(owner, name, original)


@contextmanager
def on_import(name: str, act: Callable[[], None]) -> Iterator[None]:
    """Act now if a package is loaded, or else when the block has imported it.

    Importing it for the block would come before the settings that a program makes first.
    """

    class Finder:
        is_searching = False

        def find_spec(self, wanted: str, *_: Any) -> Any:
            if wanted != name or self.is_searching:
                return None
            self.is_searching = True
            spec: Any = find_spec(name)
            self.is_searching = False
            if spec:
                load = spec.loader.exec_module

                def load_and_act(module: Any) -> None:
                    load(module)
                    if self in sys.meta_path:
                        act()

                spec.loader.exec_module = load_and_act
            return spec

    if sys.modules.get(name):
        act()
    sys.meta_path.insert(0, finder := Finder())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
