"""Follow a NaN in a program's outputs back to the operation that made it."""

import re
from dataclasses import dataclass
from typing import Any

from jitlings.frameworks.jax_replay import Marked, Replay, is_gone
from jitlings.frameworks.jaxprs import Operation, Program
from jitlings.lazy import jax, np

# A mark is one of these ranks, plus twice the number of an operation, plus 1 if the value has
# been through a backward pass. Where marks meet, the highest rank goes on.
_RANK = 1 << 26
_GIVEN_INFINITY, _MADE_INFINITY, _GIVEN_NAN, _MADE_NAN = (_RANK * n for n in range(1, 5))


@dataclass(frozen=True)
class Origin:
    operation: Operation | None
    """The first whose result is not finite. None if the NaN is an input or a constant."""
    is_in_gradient: bool


def origins(program: Program, inputs: list[Any], is_backward: bool = False) -> list[Origin]:
    """One for each output that holds NaN. None are found if the call cannot be repeated.

    If the program `is_backward`, its inputs are derivatives, and the operation that uses one is
    the one that it is the derivative of.
    """
    if any(map(is_gone, inputs)):
        return []
    replay = _Origins()

    def marks(inputs: list[Any]) -> list[Any]:
        given = list(map(Marked if is_backward else replay.given, inputs))
        return [output.mark for output in replay.run(program, given)]

    found = [int(mark) for mark in jax.jit(marks)(inputs) if mark is not None]
    return [
        Origin(replay.operations[mark % _RANK // 2] if mark >= _MADE_NAN else None, mark % 2 == 1)
        for mark in dict.fromkeys(found)
        if mark >= _GIVEN_NAN
    ]


def has_nan(value: Any) -> bool:
    """A large array of JAX's is searched where it lies."""
    if not is_float(value):
        return False
    array = value if getattr(value, "nbytes", 0) > 1e6 else np.asarray(value)
    return bool((array != array).any())


class _Origins(Replay):
    def __init__(self) -> None:
        self.blank = np.int32(0)
        self.operations: list[Operation] = []

    def given(self, value: Any) -> Marked:
        return self._marked(value, _GIVEN_NAN, _GIVEN_INFINITY)

    def apply(self, operation: Operation, operands: list[Marked]) -> list[Marked]:
        where, own = jax.numpy.where, 2 * len(self.operations)
        self.operations.append(operation)
        worst = self.joined(self.blank, *(operand.mark for operand in operands))
        of_nan = where(worst >= _MADE_INFINITY, _MADE_NAN + worst % _RANK, _MADE_NAN + own)
        # A gap in the data that is masked out of a result is still in its gradient.
        is_passed_on = worst >= (_MADE_NAN if operation.is_backward else _GIVEN_NAN)
        is_a_gap = (worst >= _GIVEN_NAN) & (worst < _MADE_NAN)
        of_nan = where(is_passed_on, worst, where(is_a_gap, _MADE_NAN + own, of_nan))
        of_nan |= operation.is_backward
        is_infinite = (worst >= _GIVEN_INFINITY) & (worst < _GIVEN_NAN)
        of_infinity = where(is_infinite, worst, _MADE_INFINITY + own)
        values = operation.apply([operand.value for operand in operands])
        return [self._marked(value, of_nan, of_infinity) for value in values]

    def _marked(self, value: Any, of_nan: Any, of_infinity: Any) -> Marked:
        if not is_float(value):
            return Marked(value)
        jnp = jax.numpy
        otherwise = jnp.where(jnp.isinf(value).any(), of_infinity, 0)
        return Marked(value, jnp.where(jnp.isnan(value).any(), of_nan, otherwise).astype("int32"))


def is_float(value: Any) -> bool:
    return bool(re.search(r"float(?!0)|complex", str(getattr(value, "dtype", type(value)))))
