"""Find the running totals that a program keeps in 16 bits, and measure what they lose."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from jitlings.frameworks.jax_replay import Marked, Replay
from jitlings.frameworks.jaxprs import (
    Operation,
    Program,
    Value,
    has_16_bit_dtype,
    is_16_bit,
    uncopied,
)
from jitlings.lazy import jax, np

FEWEST_TERMS = 50
"""A shorter loop is not replayed, unless it trains."""
_UNROUNDED = ("add", "sub", "mul", "scatter-add")


class Total(NamedTuple):
    operation: Operation
    old: Value
    """The operand that is added to."""
    dtype: Any
    learns: bool = False
    """Whether a gradient is taken beside it."""
    ends: tuple[int, int] | None = None
    """Unless a loop holds it, its places among the program's inputs and outputs."""


def totals(program: Program) -> list[Total]:
    found = list(_passed_through(program))
    for operation, _ in program.walk():
        if operation.name == "scatter-add" and is_16_bit(old := operation.operands[0]):
            is_long = np.prod(operation.operands[1].aval.shape[:-1]) >= FEWEST_TERMS
            found += [Total(operation, old, old.aval.dtype)] * bool(is_long)
        for body in operation.bodies if operation.name in ("scan", "while") else ():
            fixed, carried, _ = map(len, operation.loop_parts(operation.operands))
            is_long = operation.params.get("length", FEWEST_TERMS) >= FEWEST_TERMS
            state = [(fixed + index, index) for index in range(carried)]
            kept = (total for total in _passed_through(body) if total.ends in state)
            found += [total._replace(ends=None) for total in kept if is_long or total.learns]
    return found


def _passed_through(program: Program) -> Iterator[Total]:
    """The outputs that are an input, or a multiple of one, with something added."""
    inputs = {value: index for index, value in enumerate(program.inputs) if is_16_bit(value)}
    if not inputs:
        return
    learns = any(operation.is_backward for operation, _ in program.walk())
    differences = [{*map(uncopied, op.operands)} for op in program.operations if op.name == "sub"]
    for place, output in enumerate(program.outputs):
        new = uncopied(output)
        if not (is_16_bit(output) and new.source and new.source.name in ("add", "sub")):
            continue
        # Compensated summation takes a term from the new total, and so recovers what was lost.
        if any({new, uncopied(term)} in differences for term in new.source.operands):
            continue
        for term in new.source.operands:
            made = uncopied(term).source
            for factor in map(uncopied, made.operands if made and made.name == "mul" else [term]):
                if factor in inputs and factor.aval.shape == output.aval.shape:
                    ends = inputs[factor], place
                    yield Total(new.source, term, output.aval.dtype, learns, ends)


def losses(program: Program, suspects: list[Total], calls: list[list[Any]]) -> Any:
    """For each call and total, the size of the terms that left it unchanged, and of all its terms.

    They are infinite if they depend on a callback.
    """
    replay = _Losses(suspects)

    def measure(inputs: list[Any]) -> Any:
        outputs = replay.run(program, list(map(Marked, inputs)))
        return replay.joined(replay.blank, *(output.mark for output in outputs))

    return np.array(list(map(jax.jit(measure), calls)))


def rounding_error(program: Program, total: Total, inputs: list[Any]) -> float:
    """By what share the outputs that a total reaches change, at most, if sums are not rounded."""

    def both(inputs: list[Any]) -> Any:
        runs = (how.run(program, list(map(Marked, inputs))) for how in (_Losses([total]), _Wide()))
        outputs = zip(*runs, strict=True)
        return [(x.value, wide.value) for x, wide in outputs if x.mark is not None]

    arrays = (pair for pair in jax.jit(both)(inputs) if "float" in str(pair[0].dtype))
    pairs = ([np.asarray(x, "float64") for x in pair] for pair in arrays)
    return max((abs(x - wide).sum() / (abs(wide).sum() or 1) for x, wide in pairs), default=0)


class _Losses(Replay):
    """A mark has the two sizes for each total. They only grow, so the maximum is the latest."""

    def __init__(self, suspects: list[Total]) -> None:
        self.suspects = suspects
        self.blank = np.zeros((len(suspects), 2), "float32")
        self.unknown = self.blank + np.inf

    def apply(self, operation: Operation, operands: list[Marked]) -> list[Marked]:
        results = super().apply(operation, operands)
        for index, total in enumerate(self.suspects):
            if total.operation is operation:
                [(new, mark)] = results
                sizes = _sizes(total, [x.value for x in operands], new)
                mark = jax.numpy.asarray(self.joined(self.blank, mark))
                results = [Marked(new, mark.at[index].add(sizes))]
        return results


def _sizes(total: Total, operands: list[Any], new: Any) -> Any:
    jnp, side = jax.numpy, total.operation.operands.index(total.old)
    old, exact = _widened(operands[side]), _unrounded(total.operation, operands)
    if total.operation.name == "scatter-add":
        terms, lost = abs(exact - old), abs(exact - _widened(new))
    else:  # XLA may skip the rounding of a cast, but never that of `reduce_precision`.
        rounded = jax.lax.reduce_precision(exact, 8, jnp.finfo(total.dtype).nmant)
        terms = jnp.broadcast_to(abs(_widened(operands[1 - side])), exact.shape)
        lost = terms * (rounded == old)
    return jnp.array([lost.sum(), terms.sum()], "float32")


class _Wide(Replay):
    """Sums, their factors and the state of loops have 32 bits. All else is as it was."""

    def apply(self, operation: Operation, operands: list[Marked]) -> list[Marked]:
        values, is_narrow = [x.value for x in operands], any(map(is_16_bit, operation.results))
        if is_narrow and operation.name in _UNROUNDED:
            return [Marked(_unrounded(operation, values))]
        if is_narrow and operation.name == "convert_element_type":
            return [Marked(jax.numpy.asarray(values[0], "float32"))]
        if operation.name != "convert_element_type":
            pairs = zip(values, operation.operands, strict=True)
            values = [jax.numpy.asarray(x, v.aval.dtype) if is_16_bit(v) else x for x, v in pairs]
        return list(map(Marked, operation.apply(values)))

    def filled(self, values: list[Marked]) -> list[Marked]:
        return [Marked(_widened(value), self.blank) for value, _ in values]


def _unrounded(operation: Operation, values: list[Any]) -> Any:
    if operation.name != "scatter-add":
        return getattr(jax.lax, operation.name)(*map(_widened, values))
    numbers, mode = operation.params["dimension_numbers"], operation.params["mode"]
    array, indices, terms = map(_widened, values)
    return jax.lax.scatter_add(array, indices, terms, numbers, mode=mode)


def _widened(value: Any) -> Any:
    return jax.numpy.asarray(value, "float32") if has_16_bit_dtype(value) else value
