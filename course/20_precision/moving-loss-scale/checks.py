from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Draw, Failure, expect_run, jit, matches

checks = Checks()

_ONES = {"b": np.float32([1]), "w": np.float32([1, 1])}
_ZEROS = {"b": np.float32([0]), "w": np.float32([0, 0])}
_SLOPES = {"b": np.float32([3]), "w": np.float32([-1, 5])}
_STORY = "a step from {0} with scale={2}, streak={3} and rate={4}, where the gradient is {1}"


def _step(scaled_step: Any, size: float = 1.0) -> Any:
    """A jitted step, on a loss whose gradient is `size` times `slopes`."""

    def step(weights: Any, slopes: Any, scale: Any, streak: Any, rate: Any) -> Any:
        def loss_fn(given: Any) -> Any:
            if (dtypes := {leaf.dtype.name for leaf in jax.tree.leaves(given)}) != {"float16"}:
                problem, actual = "`loss_fn` is not given float16", ", ".join(sorted(dtypes))
                raise Failure(problem, "", "float16", actual, "unwanted-promotion")
            terms = [given[name] * slopes[name].astype("float16") for name in slopes]
            return size * jnp.concatenate(terms).astype("float32").sum()

        return scaled_step(loss_fn, weights, scale, streak, rate)

    return jit(step)


def _inputs(draw: Draw) -> tuple[Any, ...]:
    weights, slopes = ({"b": draw.floats(1), "w": draw.floats(2)} for _ in range(2))
    return weights, slopes, draw.choice([4.0, 64.0]), draw.integer(0, 90), draw.number(0, 1)


def _reference(weights: Any, slopes: Any, scale: float, streak: int, rate: float) -> Any:
    if not all(abs(scale * entry) <= 65504 for leaf in slopes.values() for entry in leaf):
        return weights, scale / 2, 0
    moved = {name: weights[name] - rate * slopes[name] for name in weights}
    return (moved, scale * 2, 0) if streak == 99 else (moved, scale, streak + 1)


@checks.add("an ordinary step")
def _(scaled_step: Any) -> None:
    matches(_step(scaled_step), _reference, _inputs, trials=3, story=_STORY, rtol=2e-3, atol=1e-2)


@checks.add("a tiny gradient", cause="lost-in-low-precision")
def _(scaled_step: Any) -> None:
    size, scale = 2.0**-30, 2.0**20
    expect_run(
        "a step from zero with scale=2.0**20 and rate=1.0, where the gradient is near 1e-9",
        partial(_step(scaled_step, size), _ZEROS, _SLOPES, scale, 0, 1.0),
        equals=({name: -size * leaf for name, leaf in _SLOPES.items()}, scale, 1),
        atol=0,
    )


@checks.add("a tiny update", cause="lost-in-low-precision")
def _(scaled_step: Any) -> None:
    case = _ONES, _SLOPES, 8.0, 0, 0.00005
    expect_run(_STORY.format(*case), partial(_step(scaled_step), *case), equals=_reference(*case))


@checks.add("the hundredth good step")
def _(scaled_step: Any) -> None:
    edges = [(_ONES, _SLOPES, 8.0, streak, 0.25) for streak in [98, 99]]
    matches(_step(scaled_step), _reference, _inputs, edges=edges, trials=1, story=_STORY)


@checks.add("a scaled gradient that is not finite in float16")
def _(scaled_step: Any) -> None:
    # At this scale, only the 5 overflows. After that, the other leaf is the one at fault.
    cases = [(_SLOPES, 16384.0, streak) for streak in [7, 99]]
    cases += [(_SLOPES | {"b": np.float32([bad])}, 8.0, 7) for bad in [np.nan, -np.inf]]
    edges = [(_ONES, *case, 0.25) for case in cases]
    matches(_step(scaled_step), _reference, _inputs, edges=edges, trials=1, story=_STORY)
