from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Draw, does_not_grow, expect_run, grad, jit, matches

from ..common import multiplies_in

checks = Checks()

# Positive numbers, so that nothing cancels and a relative tolerance means what it says.
_WEIGHTS = np.float32([[0.25, 0.125], [0.0625, 0.375]])
_LONG = (0.3 + 0.2 * np.sin(np.arange(6000.0))).reshape(-1, 2).astype(jnp.bfloat16)
_STORY = "{}(weights, inputs), for 3,000 steps of 2 units"


def _inputs(draw: Draw, steps: int, units: int) -> tuple[Any, Any]:
    weights = draw.floats(units, units, low=0, high=0.3)
    return weights, draw.floats(steps, units, low=0.1, high=0.6).astype(jnp.bfloat16)


def _states(weights: Any, inputs: Any) -> Any:
    states = [np.zeros(len(weights))]
    for x in inputs.astype(float):
        states.append(np.tanh(states[-1] @ weights + x))
    return np.array(states)


def _total(weights: Any, inputs: Any) -> float:
    return float(_states(weights, inputs).sum())


def _slopes(weights: Any, inputs: Any) -> Any:
    states = _states(weights, inputs)
    slopes, later = np.zeros(weights.shape), np.zeros(len(weights))
    for before, after in zip(states[-2::-1], states[:0:-1], strict=True):
        inner = (1 + later) * (1 - after**2)
        slopes += np.outer(before, inner)
        later = weights @ inner
    return slopes


def _is_a_loop(total_activity: Any) -> None:
    """Each check on a long recording starts here, or it might compile 3,000 unrolled steps."""
    cases = {f"{steps} steps": (_WEIGHTS, _LONG[:steps]) for steps in [4, 12]}
    does_not_grow(total_activity, cases)


@checks.add("a short recording")
def _(total_activity: Any) -> None:
    matches(jit(total_activity), _total, _inputs, sizes=[(4, 3)], trials=3, rtol=0.03)


@checks.add("the total of a long recording", cause="lost-in-low-precision")
def _(total_activity: Any) -> None:
    _is_a_loop(total_activity)
    run = partial(jit(total_activity), _WEIGHTS, _LONG)
    expect_run(_STORY.format("total_activity"), run, equals=_total(_WEIGHTS, _LONG), rtol=0.03)


@checks.add("the gradient of a long recording", cause="lost-in-low-precision")
def _(total_activity: Any) -> None:
    _is_a_loop(total_activity)
    run = partial(jit(grad(total_activity)), _WEIGHTS, _LONG)
    story = _STORY.format("grad(total_activity)")
    expect_run(story, run, equals=_slopes(_WEIGHTS, _LONG), rtol=0.03)


@checks.add("the dtype of the product")
def _(total_activity: Any) -> None:
    multiplies_in(
        "bfloat16", "total_activity(weights, inputs)", total_activity, _WEIGHTS, _LONG[:4]
    )
