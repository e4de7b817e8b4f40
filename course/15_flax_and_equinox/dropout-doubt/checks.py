from typing import Any

import equinox as eqx
import jax
import numpy as np

from jitlings.grading.kit import Checks, Draw, Failure, expect_run, require

checks = Checks()

_OUTPUTS = 40
_DRAW = Draw()
_WEIGHT, _BIAS = _DRAW.floats(_OUTPUTS, 3, low=1), _DRAW.floats(_OUTPUTS, low=1)
_XS = _DRAW.floats(5, 3, low=1)
_BEST = _XS @ _WEIGHT.T + _BIAS


def _net(inference: bool) -> Any:
    """Dropout comes last, so it moves each prediction up or down by its whole size."""
    empty = eqx.filter_eval_shape(lambda: eqx.nn.Linear(3, _OUTPUTS, key=jax.random.key(0)))
    linear = eqx.tree_at(lambda layer: (layer.weight, layer.bias), empty, (_WEIGHT, _BIAS))
    return eqx.nn.Sequential([linear, eqx.nn.Dropout(0.5, inference=inference)])


def _masks(predict_with_doubt: Any, inference: bool, rows: int, seeds: list[int]) -> list[Any]:
    """Check both results for each seed, and return which entries dropout kept."""
    net, best, masks = _net(inference), _BEST[:rows], []
    jitted = eqx.filter_jit(lambda *args: predict_with_doubt(*args))
    mode = "inference" if inference else "training"
    story = (
        f"predict_with_doubt(net, float32[{rows},3], key), for Linear and Dropout in {mode} mode"
    )
    for seed in seeds:
        try:
            first, moved = map(np.asarray, jitted(net, _XS[:rows], jax.random.key(seed)))
        except Exception as error:
            raise Failure("", story) from error
        expect_run(f"the first result of {story}", first.copy, equals=best, rtol=1e-3)
        if np.allclose(moved, 0, atol=1e-2):
            raise Failure("the second result is zero, so dropout was off for it too", story)
        if moved.shape != best.shape or not np.allclose(abs(moved), best, rtol=1e-3):
            raise Failure(
                "the second result is not a prediction with dropout less the first", story
            )
        masks.append(moved > 0)
    return masks


@checks.add("with a model in training mode")
def _(predict_with_doubt: Any) -> None:
    first, again, other = _masks(predict_with_doubt, False, 5, [0, 0, 1])
    require(np.array_equal(first, again), "the same key gives two different results")
    if len(np.unique(first, axis=0)) < len(first):
        raise Failure("two rows have the same mask: give each a key of its own", cause="key-reuse")
    rows = np.concatenate([first, other])
    require(len(np.unique(rows, axis=0)) == len(rows), "two different keys give the same mask")


@checks.add("with a model in inference mode")
def _(predict_with_doubt: Any) -> None:
    _masks(predict_with_doubt, True, 3, [0])


@checks.add("the sign of the second result")
def _(predict_with_doubt: Any) -> None:
    net = eqx.nn.Dropout(1.0)
    story = "predict_with_doubt(net, [[3.0, 5.0]], key), for a Dropout that drops everything"
    xs = np.float32([[3, 5]])
    jitted = eqx.filter_jit(lambda *args: predict_with_doubt(*args))
    expect_run(story, lambda: tuple(jitted(net, xs, jax.random.key(0))), equals=(xs, -xs))
