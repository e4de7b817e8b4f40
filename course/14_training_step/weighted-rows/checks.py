from typing import Any

import numpy as np

from jitlings.grading.kit import Checks, Draw, jit, matches

checks = Checks()

_PERFECT = np.float32([[1], [4], [9]]), np.float32([1, 4, 9]), np.float32([1, 1, 1])
_PADDED = np.float32([[1, 2], [3, 3]]), np.float32([[2, 5], [0, 0]]), np.float32([0.25, 0])


def _tables(draw: Draw, rows: int, outputs: int) -> tuple[Any, Any, Any]:
    return draw.floats(rows, outputs), draw.floats(rows, outputs), draw.floats(rows, low=0)


def _flat(draw: Draw, rows: int) -> tuple[Any, Any, Any]:
    return draw.floats(rows, 1), draw.floats(rows), draw.floats(rows, low=0)


def _loss(predicted: Any, targets: Any, weights: Any) -> float:
    errors = [np.mean((row - target) ** 2) for row, target in zip(predicted, targets, strict=True)]
    return np.average(errors, weights=weights)


@checks.add("one output, with a vector of targets", cause="unwanted-broadcast")
def _(row_weighted_loss: Any) -> None:
    matches(jit(row_weighted_loss), _loss, _flat, sizes=[3], edges=[_PERFECT], trials=3)


@checks.add("several outputs, and padding", cause="unwanted-broadcast")
def _(row_weighted_loss: Any) -> None:
    sizes = [(2, 2), (4, 3)]
    matches(jit(row_weighted_loss), _loss, _tables, sizes=sizes, edges=[_PADDED], trials=3)


@checks.add("a column of targets, and a single row", cause="unwanted-broadcast")
def _(row_weighted_loss: Any) -> None:
    matches(jit(row_weighted_loss), _loss, _tables, sizes=[(3, 1), (1, 3)], trials=2)
