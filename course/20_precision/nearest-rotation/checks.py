from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Draw, jit, matches

checks = Checks()

_QUARTER_TURN = np.float32([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
_TURN = np.float32([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3
_AT_REST = np.eye(3, dtype="float32")
_EXTREME = _TURN * np.float32([0.1, 1, 10])
_PULL = np.float32([[1, 2, 0], [-1, 0, 3], [4, 1, -2]])
_STORY = "value_and_grad of sum(nearest_rotation(f) * pull), for\nf = {0}\npull = {1}"


def _matrix(draw: Draw) -> tuple[Any]:
    return (_QUARTER_TURN @ (3 * _AT_REST + draw.floats(3, 3, low=-0.9, high=0.9)),)


def _rotation(f: Any) -> Any:
    u, _, vt = np.linalg.svd(f)
    return u @ vt


def _value_and_slopes(f: Any, pull: Any) -> Any:
    steps = 1e-6 * np.eye(9).reshape(9, 3, 3)
    changes = (_rotation(f + steps) - _rotation(f - steps)) / 2e-6
    slopes = np.sum(changes * pull, axis=(1, 2)).reshape(3, 3)
    return np.sum(_rotation(f) * pull), slopes.round(6) + 0.0


def _inputs(draw: Draw) -> tuple[Any, Any]:
    return *_matrix(draw), draw.floats(3, 3)


@checks.add("the rotation")
@jax.default_matmul_precision("highest")  # So that a GPU gives the same verdict.
def _(nearest_rotation: Any) -> None:
    matches(jit(nearest_rotation), _rotation, _matrix, edges=[(_AT_REST,), (_EXTREME,)], trials=3)


@checks.add("the gradient")
@jax.default_matmul_precision("highest")
def _(nearest_rotation: Any) -> None:
    def weighted_sum(f: Any, pull: Any) -> Any:
        return jnp.sum(nearest_rotation(f) * pull)

    both = jit(jax.value_and_grad(weighted_sum))
    ties = [_AT_REST, 2 * _QUARTER_TURN, _QUARTER_TURN * np.float32([1, 1, 3])]
    nearly = [_TURN, _TURN * np.float32([1, 1 + 1e-6, 3])]
    edges = [(f, _PULL) for f in [*ties, *nearly, _EXTREME]]
    matches(
        both, _value_and_slopes, _inputs, edges=edges, trials=3, story=_STORY, rtol=1e-3, atol=1e-3
    )
