from collections.abc import Iterator
from functools import partial
from typing import Any

import jax
import numpy as np

from jitlings.grading.kit import Checks, Draw, Failure, Labelled, call, jit, matches, vmap

checks = Checks()


def _model(heights: Any, temperature: Any) -> Any:
    heights, temperature = np.asarray(heights), np.asarray(temperature)
    return np.float32(1013 * np.exp(-heights / (29 * (273 + temperature))))


def _each_with_its_own(heights: Any, temperatures: Any) -> Any:
    return _model(heights, np.asarray(temperatures)[..., None])


def _every_pair(heights: Any, temperatures: Any) -> Any:
    return np.array([_model(heights, temperature) for temperature in temperatures])


def _inputs(draw: Draw, heights: tuple[int, ...], temperatures: tuple[int, ...]) -> tuple[Any, Any]:
    return draw.floats(*heights, low=0, high=9000), draw.floats(*temperatures, low=-40, high=40)


def _uses(air_pressure: Any, model: Any) -> Iterator[tuple[Labelled, Any, Any]]:
    """Each way to call the answer, with its reference and the shapes of its arguments.

    A square batch comes first: there a misplaced axis gives wrong numbers, which say more than
    NumPy's error does.
    """
    one = Labelled("partial(air_pressure, model)", partial(air_pressure, model))

    def over(fn: Labelled, *axes: int | None) -> Labelled:
        return Labelled(f"vmap({fn.label}, {axes})", jax.vmap(fn.fn, axes))

    yield jit(one), _each_with_its_own, ((3,), ())
    yield jit(vmap(one)), _each_with_its_own, ((3, 3), (3,))
    yield jit(over(one, None, 0)), _each_with_its_own, ((4,), (2,))
    yield jit(over(one, 0, None)), _each_with_its_own, ((2, 4), ())
    yield jit(over(over(one, 0, None), None, 0)), _every_pair, ((2, 4), (3,))
    yield jit(vmap(vmap(one))), _each_with_its_own, ((2, 3, 4), (2, 3))


@checks.add("the pressures", cause="callback-under-transform")
def _(air_pressure: Any) -> None:
    for fn, reference, shapes in _uses(air_pressure, _model):
        matches(fn, reference, _inputs, sizes=[shapes], trials=2, callbacks=True)


@checks.add("the calls of the model")
def _(air_pressure: Any) -> None:
    calls = []

    def counted(heights: Any, temperature: Any) -> Any:
        calls.append(heights)
        return _model(heights, temperature)

    for fn, _, shapes in _uses(air_pressure, counted):
        calls.clear()
        args = [np.ones(shape, "float32") for shape in shapes]
        jax.block_until_ready(call(fn, *args, callbacks=True))
        if len(calls) != 1:
            raise Failure(
                "`model` is not called exactly once",
                f"{fn.label}, on shapes {shapes[0]} and {shapes[1]}",
                "1 call",
                f"{len(calls)} calls",
                "too-many-round-trips",
            )
