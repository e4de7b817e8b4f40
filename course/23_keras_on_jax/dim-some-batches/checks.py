from typing import Any

import jax
import numpy as np

from jitlings.grading.kit import Checks, Failure, Labelled, brief, call, jit, matches

checks = Checks()

_IMAGES = np.float32([[3, -5, 0.25], [7, 1.5, -6]])
# The answer chooses its own seed. With this many steps, each margin is over six standard errors.
_STEPS = 8000


def _factors(RandomDim: Any, chance: float) -> Any:
    """For each step, what each pixel was multiplied by."""
    (layer := RandomDim(chance))(_IMAGES)
    trainable = [variable.value for variable in layer.trainable_variables]

    def steps(images: Any) -> Any:
        def step(state: Any, _: None) -> tuple[Any, Any]:
            output, state = layer.stateless_call(trainable, state, images, training=True)
            return state, output

        first = [variable.value for variable in layer.non_trainable_variables]
        return jax.lax.scan(step, first, length=_STEPS)[1]

    outputs = np.asarray(
        call(jit(Labelled(f"training_steps(RandomDim({chance}))", steps)), _IMAGES)
    )
    if outputs.shape[1:] != _IMAGES.shape:
        raise Failure(f"a batch of shape {_IMAGES.shape} comes back with shape {outputs.shape[1:]}")
    return (outputs / _IMAGES).reshape(_STEPS, -1)


def _dims_by_chance(RandomDim: Any, chance: float) -> None:
    pixels, story = _factors(RandomDim, chance), f"{_STEPS} training steps of RandomDim({chance})"
    if not np.allclose(pixels, pixels[:, :1], atol=1e-5):
        raise Failure("the pixels of one batch do not share one factor", story)
    factors = pixels[:, 0]
    dimmed = factors[np.abs(factors - 1) > 1e-6]
    if len(set(dimmed)) <= 1:
        found = f"only {brief(np.unique(factors))}"
        raise Failure(
            "the steps repeat one draw", story, "many factors", found, "frozen-randomness"
        )
    if abs((share := len(dimmed) / _STEPS) - chance) > 0.04:
        raise Failure(
            "the wrong share of steps is dimmed", story, f"about {chance}", f"{share:.2f}"
        )
    even, found = np.linspace(0.5, 1, 5), np.quantile(dimmed, np.linspace(0, 1, 5))
    if not np.allclose(found, even, rtol=0, atol=[0.01, 0.04, 0.04, 0.04, 0.01]):
        problem = "the factors are not uniform between 0.5 and 1; these are their quartiles"
        raise Failure(problem, story, f"about {brief(even)}", brief(found.round(2)))


@checks.add("outside training")
def _(RandomDim: Any) -> None:
    layer = Labelled("RandomDim(1.0)", RandomDim(1.0))
    matches(layer, lambda images: images, lambda draw: (draw.floats(2, 3),), trials=2)


@checks.add("in training, from step to step")
def _(RandomDim: Any) -> None:
    _dims_by_chance(RandomDim, 0.25)


@checks.add("with another chance")
def _(RandomDim: Any) -> None:
    _dims_by_chance(RandomDim, 0.875)
