"""Run a recorded program again with a mark beside each value. None of the user's code runs."""

from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, NamedTuple

from jitlings.frameworks.jax_program import HOST_CALLBACKS, equations
from jitlings.frameworks.jaxprs import Operation, Program, Value
from jitlings.lazy import jax


@dataclass(eq=False)
class Gone:
    """Stands for an array whose numbers were not kept."""

    shape: tuple[int, ...]
    dtype: Any

    def is_deleted(self) -> bool:
        return True


class Marked(NamedTuple):
    value: Any
    mark: Any = None


class Replay:
    """A subclass says what each operation does to the marks. Marks combine by their maximum."""

    blank: Any = 0
    unknown: Any = None
    """The mark of a value that is not to be had again, such as a callback's. Zeros stand in."""

    def given(self, value: Any) -> Marked:
        return Marked(value)

    def apply(self, operation: Operation, operands: list[Marked]) -> list[Marked]:
        mark = self.joined(*(operand.mark for operand in operands))
        return [Marked(value, mark) for value in operation.apply([o.value for o in operands])]

    def joined(self, *marks: Any) -> Any:
        distinct = list({id(mark): mark for mark in marks if mark is not None}.values())
        return reduce(jax.numpy.maximum, distinct) if distinct else None

    def run(self, program: Program, inputs: list[Marked]) -> list[Marked]:
        known = dict(zip(program.inputs, inputs, strict=True))

        def read(value: Value) -> Marked:
            return known[value] if value in known else self.given(value.constant)

        for operation in program.operations:
            if program.live.intersection(operation.results):
                results = self._step(operation, [read(value) for value in operation.operands])
                known.update(zip(operation.results, results, strict=True))
        return [read(value) for value in program.outputs]

    def _step(self, operation: Operation, operands: list[Marked]) -> list[Marked]:
        if operation.name == "cond":
            branches = [partial(self._run_filled, branch) for branch in operation.bodies]
            results = jax.lax.switch(operands[0].value, branches, self.filled(operands[1:]))
            return [Marked(value, self.joined(mark, operands[0].mark)) for value, mark in results]
        if operation.name in ("scan", "while"):
            return self._loop(operation, operands)
        if _leaves_the_program(operation):
            avals = [value.aval for value in operation.results]
            return [Marked(jax.numpy.zeros(a.shape, a.dtype), self.unknown) for a in avals]
        return self.apply(operation, operands)

    def _loop(self, loop: Operation, operands: list[Marked]) -> list[Marked]:
        fixed, start, stacked = loop.loop_parts(operands)

        def body(carry: list[Marked], slices: Any = ()) -> tuple[list[Marked], list[Marked]]:
            sliced = [Marked(x, whole.mark) for x, whole in zip(slices, stacked, strict=True)]
            results = self._run_filled(loop.bodies[0], [*fixed, *carry, *sliced])
            return results[: len(start)], results[len(start) :]

        if loop.name == "while":
            test, own = Program(loop.params["cond_jaxpr"]), operands[: loop.params["cond_nconsts"]]

            def goes_on(carry: list[Marked]) -> Any:
                return self.run(test, [*own, *carry])[0].value

            def step(carry: list[Marked]) -> list[Marked]:
                # Under `vmap` each row has a test of its own, and a row that has ended stays.
                rows = goes_on(carry)
                pairs = zip(body(carry)[0], carry, strict=True)
                return [Marked(_where(rows, new.value, old.value), new.mark) for new, old in pairs]

            is_running = lambda carry: jax.numpy.any(goes_on(carry))  # noqa: E731
            return jax.lax.while_loop(is_running, step, self.filled(start))
        options = {name: loop.params[name] for name in ("length", "reverse")}
        end, stacks = jax.lax.scan(body, self.filled(start), [x.value for x in stacked], **options)
        return [*end, *(Marked(value, marks.max(0, initial=0)) for value, marks in stacks)]

    def _run_filled(self, program: Program, inputs: list[Marked]) -> list[Marked]:
        return self.filled(self.run(program, inputs))

    def filled(self, values: list[Marked]) -> list[Marked]:
        """A loop or a branch needs the same structure whether or not there is a mark."""
        return [Marked(value, self.blank if mark is None else mark) for value, mark in values]


def _where(rows: Any, new: Any, old: Any) -> Any:
    if not jax.numpy.ndim(rows):
        return new
    return jax.numpy.where(rows.reshape(rows.shape + (1,) * (new.ndim - rows.ndim)), new, old)


def _leaves_the_program(operation: Operation) -> bool:
    from jax.extend.core import jaxprs_in_params

    inner = [e for jaxpr in jaxprs_in_params(operation.params) for e in equations(jaxpr)]
    names = {equation.primitive.name for equation in [operation.equation, *inner]}
    return bool(operation.equation.effects or names & HOST_CALLBACKS)


def is_replayed(holders: tuple[Operation, ...]) -> bool:
    """Whether a replay reaches the inside of these loops and branches. It runs a shard whole."""
    return all(holder.name != "shard_map" for holder in holders)


def is_gone(value: Any) -> bool:
    """Whether an input was donated, or was too large to keep."""
    return isinstance(value, jax.Array | Gone) and value.is_deleted()
