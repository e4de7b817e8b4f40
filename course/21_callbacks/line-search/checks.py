from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Draw, Failure, Labelled, expect, jit, matches, vmap

checks = Checks()

_WEIGHTS = np.float32([1, 8])
# Rows of x and of direction: a tie at the first try, a long search, no step that is short enough,
# a minimum, uphill, and level.
_EDGES = (
    np.float32([[1, 0], [1, 0], [1e-12, 0], [0, 0], [1, 1], [1, 0]]),
    np.float32([[-2, 0], [-1e7, 0], [-1, 0], [0, 0], [1, 1], [0, 1]]),
)


def _loss(x: Any) -> Any:
    return (_WEIGHTS * x**2).sum()


def _step(x: Any, direction: Any) -> float:
    if (_WEIGHTS * x) @ direction >= 0:
        return 0.0
    steps = [0.5**halvings for halvings in range(31)]
    return next((step for step in steps if _loss(x + step * direction) < _loss(x)), steps[-1])


def _steps(xs: Any, directions: Any) -> Any:
    return np.array(list(map(_step, xs, directions)))


def _inputs(draw: Draw, *shape: int) -> tuple[Any, Any]:
    return draw.floats(*shape), draw.floats(*shape)


def _on(backtrack: Any, loss: Any) -> Labelled:
    return Labelled("partial(backtrack, loss)", partial(backtrack, loss))


@checks.add("one problem, with the loss x[0]**2 + 8 * x[1]**2")
def _(backtrack: Any) -> None:
    edges = zip(*_EDGES, strict=True)
    matches(jit(_on(backtrack, _loss)), _step, _inputs, sizes=[2], edges=edges, atol=0)


@checks.add("a batch of problems")
def _(backtrack: Any) -> None:
    batched = jit(vmap(_on(backtrack, _loss)))
    matches(batched, _steps, _inputs, sizes=[(6, 2)], edges=[_EDGES], atol=0)


@checks.add("how often the loss runs")
def _(backtrack: Any) -> None:
    runs: list[Any] = []

    def counted(x: Any) -> Any:
        jax.debug.callback(runs.append, x)
        return _loss(jnp.asarray(x))

    batched = jit(vmap(_on(backtrack, counted)))
    for name, row in [("at its minimum", 3), ("pointing uphill", 4), ("pointing along a level", 5)]:
        xs, directions = (rows[[0, row]] for rows in _EDGES)
        runs.clear()
        expect(batched, xs, directions, equals=np.float32([0.5, 0]))
        jax.effects_barrier()
        if len(runs) > 2 * 20:
            raise Failure(
                "the batch goes on searching after every row has its answer",
                f"vmap of backtrack, on a row that needs two tries and a row {name}",
                "20 runs of `loss` for each row, at most",
                f"{len(runs) // 2} for each row",
                "costly-branch-in-batch",
            )
