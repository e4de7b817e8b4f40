from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Failure, expect_run, fits_in, operations

from ..common import shaped

checks = Checks()


def _step(water: Any, rainfall: Any) -> tuple[Any, Any]:
    flow = 0.02 * jnp.sin(water) * jnp.tanh(water) * jnp.cos(0.5 * water)
    water = 0.99 * water - flow + jnp.roll(flow, 1) + rainfall
    return water, water[0]


def _results(run: Any, water: Any, rain: Any) -> dict[str, Any]:
    last, readings = run(_step, water, rain)
    return {"final water": last, "gauge": readings}


def _gradients(run: Any, water: Any, rain: Any) -> dict[str, Any]:
    results, backward = jax.vjp(partial(_results, run), water, rain)
    for_water, for_rain = backward(results)
    return results | {"gradient for water": for_water, "gradient for rain": for_rain}


_RIGHT = {part: jax.jit(partial(part, jax.lax.scan)) for part in (_results, _gradients)}


def _agrees(river_gauge: Any, part: Any, hours: int, story: str) -> None:
    args = np.float32([3, 1.5]), np.random.default_rng(hours).random(hours, "float32") / 50
    run = partial(jax.jit(partial(part, river_gauge)), *args)
    expect_run(story, run, equals=_RIGHT[part](*args), rtol=1e-3, atol=1e-4)


@checks.add("short records")
def _(river_gauge: Any) -> None:
    for hours in (1, 7):
        story = f"river_gauge(step, water, rain), where len(rain) is {hours}"
        _agrees(river_gauge, _results, hours, story)


@checks.add("the program's size", cause="unrolled-loop")
def _(river_gauge: Any) -> None:
    steps = operations(partial(river_gauge, _step), shaped(2), shaped(307)).count("tanh")
    if steps >= 307:
        story = "river_gauge(step, water, rain), for 307 hours"
        raise Failure(f"the traced program holds {steps} copies of the step", story)


@checks.add("a longer record, and the gradients")
def _(river_gauge: Any) -> None:
    story = "river_gauge(step, water, rain) and its gradients, for 607 hours"
    _agrees(river_gauge, _gradients, 607, story)


@checks.add("the gradient's memory", cause="kept-for-backward")
def _(river_gauge: Any) -> None:
    story = "the gradient of river_gauge, for 8,761 hours and a map of 1 MiB"
    fits_in(600, story, partial(_gradients, river_gauge), shaped(2**18), shaped(8761))
