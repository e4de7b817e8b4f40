from typing import Any

import jax
import numpy as np
from jax import export

from jitlings.grading.kit import Checks, Draw, Failure, Labelled, expect, jit, matches

checks = Checks()


def _exported(reading_trend: Any) -> Labelled:
    any_length = jax.ShapeDtypeStruct(export.symbolic_shape("n"), "float32")
    jitted: Any = jit(reading_trend).fn
    try:
        with jax.set_mesh(None):
            call = export.export(jitted)(any_length).call
    except Exception as error:
        raise Failure("", "export(jit(reading_trend)) for float32[n]") from error

    def with_no_mesh(readings: Any) -> Any:
        with jax.set_mesh(None):
            return call(readings)

    return Labelled("exported.call", with_no_mesh)


def _readings(draw: Draw, n: int) -> tuple[Any]:
    return (draw.floats(n),)


def _slope(readings: Any) -> float:
    return np.polyfit(range(len(readings)), readings, 1)[0]


@checks.add("with a few readings")
def _(reading_trend: Any) -> None:
    steady = (np.float32([3, 3]),)
    matches(_exported(reading_trend), _slope, _readings, sizes=[2, 5], edges=[steady], trials=3)


@checks.add("with a single reading")
def _(reading_trend: Any) -> None:
    expect(_exported(reading_trend), np.float32([5]), equals=0.0)


@checks.add("with a day of readings")
def _(reading_trend: Any) -> None:
    readings = np.float32(np.linspace(-1, 3, 86_400) ** 2 * 100)
    try:
        expect(_exported(reading_trend), readings, equals=_slope(readings), rtol=1e-2, atol=0)
    except Failure as failure:
        if not failure.__cause__:
            failure.problem += ". Does a product of sizes overflow? In the program they are int32"
        raise
