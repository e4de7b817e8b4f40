from itertools import permutations
from typing import Any

import numpy as np

from jitlings.grading.kit import Checks, Draw, grad, jit, matches, vmap

checks = Checks()

# Both predictions are nearest to the first target.
_RIVALS = np.float32([[0, 0], [1, 0]]), np.float32([[0, 1], [7, 3]])


def _inputs(draw: Draw, *shape: int) -> tuple[Any, Any]:
    return draw.floats(*shape, 2), draw.floats(*shape, 2)


def _gaps(predicted: Any, targets: Any) -> Any:
    pairings = (predicted - np.array(order) for order in permutations(targets))
    return min(pairings, key=lambda gaps: np.sum(gaps**2))


def _loss(predicted: Any, targets: Any) -> Any:
    return np.sum(_gaps(predicted, targets) ** 2) / len(targets)


def _slopes(predicted: Any, targets: Any) -> Any:
    return 2 * _gaps(predicted, targets) / len(targets)


@checks.add("the loss under jit")
def _(matching_loss: Any) -> None:
    matches(jit(matching_loss), _loss, _inputs, sizes=[2, 4], edges=[_RIVALS], callbacks=True)


@checks.add("the gradient")
def _(matching_loss: Any) -> None:
    matches(jit(grad(matching_loss)), _slopes, _inputs, sizes=[3], callbacks=True)


@checks.add("the gradients of a batch", cause="callback-under-transform")
def _(matching_loss: Any) -> None:
    def each(predicted: Any, targets: Any) -> Any:
        return np.array(list(map(_slopes, predicted, targets)))

    matches(jit(vmap(grad(matching_loss))), each, _inputs, sizes=[(2, 3)], callbacks=True)
