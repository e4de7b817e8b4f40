from typing import Any

import numpy as np

from jitlings.grading.kit import Checks, Draw, compiles_at_most, compiles_once, matches

checks = Checks()

_WEIGHTS = {"slope": np.float32([1, -2, 0.5]), "bias": np.float32(3)}
_X = np.random.default_rng(0).normal(size=(1099, 3)).round(1).astype("float32")
_Y = np.linspace(0, 9, 1099, dtype="float32")
_LIKE_PADDING = _WEIGHTS, np.float32([[0, 0, 0], [1, 2, 4], [0, 0, 0]]), np.float32([5, 0, 0])


def _inputs(draw: Draw, rows: int) -> tuple[Any, Any, Any]:
    weights = {"slope": draw.floats(3), "bias": np.float32(draw.number())}
    return weights, draw.floats(rows, 3), draw.floats(rows)


def _error(weights: Any, x: Any, y: Any) -> float:
    return np.mean((x @ weights["slope"] + weights["bias"] - y) ** 2)


@checks.add("the mean over the rows")
def _(held_out_error: Any) -> None:
    edges = [_LIKE_PADDING, (_WEIGHTS, _X, _Y)]
    # Most of these lengths end in a batch of three, so that the starter compiles less.
    matches(held_out_error, _error, _inputs, sizes=[1, 8, 19], edges=edges, trials=2)


@checks.add("the use of JAX, on a short batch")
def _(held_out_error: Any) -> None:
    def on(rows: int) -> Any:
        return held_out_error(_WEIGHTS, _X[:rows], _Y[:rows])

    # It fails an answer that compiles nothing. The limit is generous, for one that is eager.
    compiles_at_most(50, "held_out_error on 3 rows", on, [3])


@checks.add("compilations for other lengths")
def _(held_out_error: Any) -> None:
    compiles_once(
        "held_out_error on 16 rows, and then on 1, 19, 32 and 1,099",
        lambda: held_out_error(_WEIGHTS, _X[:16], _Y[:16]),
        lambda: [held_out_error(_WEIGHTS, _X[:rows], _Y[:rows]) for rows in [1, 19, 32, 1099]],
    )
