"""What is kept of a compiled function: its traces, and some of its calls with their values."""

from collections import deque
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from jitlings.frameworks.events import Call
from jitlings.frameworks.jax_keys import KeyUse, key_uses
from jitlings.frameworks.jaxprs import Program
from jitlings.frameworks.stack import Traceback
from jitlings.observe.frames import Place, users_line
from jitlings.observe.reads import Read
from jitlings.observe.traces import SeenTrace
from jitlings.values import is_traced

EVERY_CALL_UP_TO, THEN_ONE_IN = 50, 25
"""How often captured values are looked at again."""
FIRST_STEPS, STEPS_IN_A_ROW = 8, 3


def is_step(call: int) -> bool:
    """Keys and state are followed through the first calls, and a few from each power of two."""
    return call <= FIRST_STEPS or call - (1 << call.bit_length() - 1) < STEPS_IN_A_ROW


@dataclass(eq=False)
class Sample:
    """One call of a JAX program."""

    call: int
    """Which call of its function it is, from 1."""
    program: Program
    inputs: list[Any]
    outputs: list[Any]
    values: list[Any]
    """The inputs as they were: NumPy's arrays may change later."""
    traceback: Traceback
    numbers: list[int] | None = None
    """Of a step: two inputs have the same number only if they are equal."""
    moment: int = 0
    """How many calls and draws came before it."""
    turn: int = 0
    """How many calls came before it."""
    donated: tuple[bool, ...] = ()
    is_fresh: bool = False
    """Whether it was looked at as it was made, and not later."""

    @cached_property
    def caller(self) -> Place | None:
        return users_line(self.traceback)

    @cached_property
    def draws(self) -> list[KeyUse]:
        uses = key_uses(self.program, self.numbers) if self.numbers is not None else []
        return [use for use in uses if use.is_draw and use.matters]


@dataclass(frozen=True)
class StaleRead:
    read: Read
    trace: SeenTrace
    path: str
    then: str
    now: str


@dataclass(eq=False)
class Compiled:
    """A jitted function, a tf.function, or another kind of `Call`."""

    function: object
    name: str
    kind: str = "function"
    file: str = ""
    traces: list[SeenTrace] = field(default_factory=list)
    traceback: Traceback = ()
    """Of the latest call that was looked at."""
    calls: int = 0
    cached_calls: int = 0
    looked_at: int = 0
    """After how many of those the values that its traces read were looked at again."""
    is_just_traced: bool = False
    is_large: bool = False
    samples: list[Sample] = field(default_factory=list)
    recent: deque[Call] = field(default_factory=deque)
    """The calls since the last search for NaN, in one of which it may have begun."""
    searched: dict[int, bool] = field(default_factory=dict)
    """For each call that was searched for NaN, whether all its results were still there."""
    glimpse_every: int = 0
    """After the first calls, how often its smallest results are searched for NaN."""
    smallest: list[int] | None = None
    """The places of its two smallest float results, such as a loss."""
    first_nan: int = 0
    """The first call that is known to give NaN."""
    stale: list[StaleRead] = field(default_factory=list)

    @property
    def steps(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.numbers is not None]

    def find_stale_reads(self) -> None:
        """A call was served from the cache. It was stale if no trace fits what Python holds now."""
        self.looked_at += 1
        found: list[StaleRead] = []
        traces = [trace for trace in self.traces if trace.scopes and not trace.is_nested]
        for trace in reversed(traces[-FIRST_STEPS:]):
            changes = ((read, read.change()) for read in trace.reads)
            stale = [StaleRead(read, trace, *change) for read, change in changes if change]
            if not stale:
                return
            found = found or stale
        known = {stale.read.place for stale in self.stale}
        self.stale += [stale for stale in found if stale.read.place not in known]


def held(leaves: list[Any]) -> list[Any]:
    """Those that are real arrays, and are not gone."""
    arrays = (x for x in leaves if hasattr(x, "dtype") and not is_traced(x))
    return [x for x in arrays if not getattr(x, "is_deleted", bool)()]
