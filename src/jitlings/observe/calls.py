"""Watch the calls of compiled functions, and keep some of them with their values."""

import sys
import time
import weakref
from collections import deque
from contextlib import suppress
from typing import Any

from jitlings.frameworks.events import Call, Execution
from jitlings.frameworks.jax_nans import has_nan, is_float
from jitlings.frameworks.jax_replay import Gone
from jitlings.frameworks.jaxprs import Program
from jitlings.frameworks.stack import current_traceback
from jitlings.lazy import jax, np, tf
from jitlings.observe.draws import DrawWatcher
from jitlings.observe.samples import (
    EVERY_CALL_UP_TO,
    FIRST_STEPS,
    STEPS_IN_A_ROW,
    THEN_ONE_IN,
    Compiled,
    Sample,
    held,
    is_step,
)
from jitlings.values import is_traced

MOST_SAMPLED_BYTES = 500_000_000
MOST_RECENT_BYTES = 100_000_000
SMALL_BYTES = 1_000_000
"""Once the room is used up, a sample keeps only the identity of an array that is larger."""
PATIENCE_S = 3
TINY_STEP_BYTES, SLOW_STEP_BYTES = 20_000, 5_000_000


class CallWatcher(DrawWatcher):
    def __init__(self) -> None:
        super().__init__()
        self.functions: dict[int, Compiled] = {}
        self.unfinished: Program | None = None
        """The last program to run for the first time."""
        self._bytes = 0
        self._programs: dict[int, Program] = {}
        self._stand_ins: dict[int, tuple[weakref.ref[Any], Gone]] = {}

    def finish(self) -> None:
        """Look at the last call of each function. This waits for it to end."""
        for compiled in self.functions.values():
            with self.guarded():
                if compiled.recent:
                    self._sample_late(compiled, compiled.calls, compiled.recent[-1])
                    self._search_for_nan(compiled)

    def is_stuck(self) -> bool:
        """Whether a program that has been started does not end within a little while."""
        deadline = time.monotonic() + PATIENCE_S
        results = (_leaves(f.recent[-1].result) for f in self.functions.values() if f.recent)
        arrays = [x for leaves in results for x in held(leaves) if hasattr(x, "is_ready")]
        while not all(array.is_ready() for array in arrays):
            if time.monotonic() > deadline:
                return True
            time.sleep(0.05)
        return False

    def program(self, jaxpr: Any) -> Program:
        if id(jaxpr) not in self._programs:
            self._programs[id(jaxpr)] = Program(jaxpr)
        return self._programs[id(jaxpr)]

    def _of(self, function: object, name: str) -> Compiled:
        if id(function) not in self.functions:
            self.functions[id(function)] = Compiled(function, name)
        return self.functions[id(function)]

    def starting(self, jaxpr: Any) -> None:
        if id(jaxpr) not in self._programs:
            self.unfinished = self.program(jaxpr)

    def called(self, call: Call) -> None:
        compiled = self._of(call.function, call.name)
        compiled.calls = count = compiled.calls + 1
        if count == 1:
            self._meet(compiled, call)
        compiled.recent.append(call)
        is_due = count <= EVERY_CALL_UP_TO or not count % THEN_ONE_IN
        if compiled.traces and not compiled.is_just_traced:
            compiled.cached_calls += 1
            if is_due:
                compiled.find_stale_reads()
        compiled.is_just_traced = False
        if call.kind != "gradient" and (count <= EVERY_CALL_UP_TO or is_step(count)):
            self._sample_now(compiled, call)
        every = compiled.glimpse_every
        is_glimpsed = every and not (count % every or compiled.first_nan)
        if call.kind == "gradient" or (is_glimpsed and self._glimpses_nan(compiled)):
            self._search_for_nan(compiled)
        self._moment += 1
        self._turn += 1

    def _meet(self, compiled: Compiled, call: Call) -> None:
        compiled.kind, compiled.file, compiled.traceback = call.kind, call.file, current_traceback()
        # To hold or to read the results of a step of middling size would slow it by a quarter.
        size = _size(_leaves(call.result))
        is_tiny, is_slow = size <= TINY_STEP_BYTES, size >= SLOW_STEP_BYTES
        room = THEN_ONE_IN if is_tiny else 1 + (is_slow and size < MOST_RECENT_BYTES)
        compiled.recent = deque(maxlen=room)
        compiled.glimpse_every = THEN_ONE_IN // 2 if is_tiny else int(is_slow)

    def _sample_now(self, compiled: Compiled, call: Call) -> None:
        if not (execution := call.execution()):
            return
        compiled.traceback = current_traceback() if is_step(compiled.calls) else compiled.traceback
        program = self.program(execution.jaxpr)
        for name, value in zip(program.names, execution.inputs, strict=True):
            if isinstance(value, np.ndarray | np.generic):
                self.converted(value, name)
        # Numbers too large for a fraction, such as times, are spoilt only beside each other.
        given = [x for s in compiled.samples[:STEPS_IN_A_ROW] for x in s.inputs] + execution.inputs
        self.converted([float(x) for x in given if isinstance(x, float) and abs(x) > 2**24])
        size = program.bytes
        # A function's first steps must be compared with each other, so all of them fit or none.
        if compiled.calls == 1:
            compiled.is_large = self._bytes + FIRST_STEPS * size > MOST_SAMPLED_BYTES
        if compiled.is_large or self._bytes + size > MOST_SAMPLED_BYTES:
            inputs = [self._stand_in(x) for x in execution.inputs]
            outputs = [self._stand_in(x) for x in execution.outputs]
            execution = execution._replace(inputs=inputs, outputs=outputs)
            size = _size(inputs + outputs)
        self._bytes += size
        sample = self._sample(compiled, compiled.calls, execution)
        sample.is_fresh = True
        compiled.samples.append(sample)
        if is_step(sample.call):
            sample.numbers = self._numbers(sample.inputs)
            if sample.call <= STEPS_IN_A_ROW and sample.draws:
                self._follow(call.result)

    def _sample_late(self, compiled: Compiled, number: int, call: Call) -> None:
        """With all its values, which the latest calls still hold."""
        earlier = next((sample for sample in compiled.samples if sample.call == number), None)
        is_kept = earlier and not any(isinstance(value, Gone) for value in earlier.values)
        if is_kept or (call.kind == "gradient" and number != compiled.first_nan):
            return
        # By now its arguments or JAX's settings may no longer lead to its trace.
        with suppress(Exception):
            if execution := call.execution():
                late = self._sample(compiled, number, execution)
                if earlier:
                    earlier.values = late.values
                else:
                    compiled.samples.append(late)

    def _sample(self, compiled: Compiled, number: int, execution: Execution) -> Sample:
        jaxpr, inputs, outputs, donated = execution
        values = [x.copy() if type(x) is np.ndarray else x for x in inputs]
        where, when = compiled.traceback, (self._moment, self._turn)
        program = self.program(jaxpr)
        return Sample(number, program, inputs, outputs, values, where, None, *when, donated)

    def _glimpses_nan(self, compiled: Compiled) -> bool:
        """It reads the smallest results of an earlier call, so that the latest goes on running."""
        leaves = _leaves(compiled.recent[(len(compiled.recent) - 1) // 2].result)
        if compiled.smallest is None:
            floats = [i for i, x in enumerate(leaves) if is_float(x)]
            compiled.smallest = sorted(floats, key=lambda i: _size([leaves[i]]))[:2]
        smallest = [leaves[i] for i in compiled.smallest if i < len(leaves)]
        with self.relay.muted():
            return any(map(has_nan, held(smallest)))

    def _search_for_nan(self, compiled: Compiled) -> None:
        """In the calls that were sampled, and in the latest."""
        latest = dict(enumerate([*compiled.recent], compiled.calls - len(compiled.recent) + 1))
        results = {sample.call: sample.outputs for sample in compiled.samples}
        results |= {number: _leaves(call.result) for number, call in latest.items()}
        with self.relay.muted():
            for number in [] if compiled.first_nan else sorted(results.keys() - compiled.searched):
                floats = [x for x in results[number] if is_float(x)]
                still_there = held(floats)
                compiled.searched[number] = len(still_there) == len(floats)
                if any(map(has_nan, still_there)):
                    compiled.first_nan = number
                    if compiled.kind == "gradient":
                        compiled.traceback = current_traceback() or compiled.traceback
                    if number in latest:
                        self._sample_late(compiled, number, latest[number])
                    return

    def _stand_in(self, value: Any) -> Any:
        if _size([value]) <= SMALL_BYTES:
            return value
        known = self._stand_ins.get(id(value))
        if not known or known[0]() is not value:
            known = self._stand_ins[id(value)] = weakref.ref(value), Gone(value.shape, value.dtype)
        return known[1]


def _leaves(result: Any) -> list[Any]:
    return jax.tree.leaves(result) if sys.modules.get("jax") else tf.nest.flatten(result)


def _size(values: list[Any]) -> int:
    return sum(getattr(value, "nbytes", 0) for value in values if not is_traced(value))
