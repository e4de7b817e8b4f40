from typing import Any

import numpy as np
import tensorflow as tf

from jitlings.grading.kit import Checks, Draw, Failure, graph, matches, operations

checks = Checks()

_MINUTES = 200


def _drained(level: float, rate: float) -> tuple[float, float, bool]:
    slope = 0.0
    for _ in range(_MINUTES):
        slope -= level**0.5 + rate * slope / (2 * level**0.5)
        if (level := level - rate * level**0.5) <= 1:
            break
    return level, slope, level <= 1


def _tanks(*rows: tuple[float, float]) -> list[tuple[Any, ...]]:
    return [tuple(map(np.float32, row)) for row in rows]


def _drains(drain: Any, lowest: float, highest: float, edges: list[tuple[Any, ...]]) -> None:
    """Compare on `edges`, and on levels between `lowest` and `highest`."""

    def inputs(draw: Draw) -> tuple[Any, Any]:
        return np.float32(draw.number(lowest, highest)), np.float32(draw.number(0.25, 1))

    compiled = graph(drain, jit_compile=True)
    # Counted first, since an unrolled loop takes long to compile.
    if (size := len(operations(compiled, tf.constant(9.0), tf.constant(0.5)))) > 3 * _MINUTES:
        raise Failure(f"the loop is unrolled, into {size} operations", cause="unrolled-loop")
    matches(compiled, _drained, inputs, edges=edges, convert=tf.constant, rtol=1e-3, atol=1e-3)


@checks.add("a tank that drains in time")
def _(drain: Any) -> None:
    # After the first: at exactly 1 in a minute, below 0 in a minute, and in the very last minute.
    _drains(drain, 3, 90, _tanks((9, 0.75), (4, 1.5), (1.5, 1.75), (684, 0.25)))


@checks.add("a tank that does not")
def _(drain: Any) -> None:
    _drains(drain, 12_000, 20_000, _tanks((690, 0.25), (1.5, 0.001)))
