from typing import Any

import jax
import numpy as np

from jitlings.grading.kit import Checks, Draw, Labelled, jit, matches

checks = Checks()


def _inputs(draw: Draw) -> tuple[Any]:
    return (draw.floats(2, low=0.1, high=10),)


def _volts(supply: float, resistance: float) -> float:
    volts = np.log1p(supply / resistance)
    for _ in range(20):
        volts -= (volts + resistance * np.expm1(volts) - supply) / (1 + resistance * np.exp(volts))
    return volts


def _loss_and_gradient(x: Any) -> tuple[float, Any]:
    volts = _volts(*x)
    return volts**2, 2 * volts * np.array([1, -np.expm1(volts)]) / (1 + x[1] * np.exp(volts))


def _gradient(x: Any) -> Any:
    return _loss_and_gradient(x)[1]


def _hessian(x: Any) -> Any:
    return np.array([_gradient(x + step) - _gradient(x - step) for step in 1e-6 * np.eye(2)]) / 2e-6


def _expect(diode_voltage: Any, label: str, transform: Any, reference: Any) -> None:
    """The loss is not linear, so that the value which a rule returns is differentiated too."""
    derivative = transform(lambda x: diode_voltage(x[0], x[1]) ** 2)
    named = Labelled(label.format("lambda x: diode_voltage(*x) ** 2"), derivative)
    corners = [(np.float32([10, 0.1]),), (np.float32([0.1, 10]),)]
    matches(jit(named), reference, _inputs, edges=corners, rtol=1e-3, atol=1e-6)


@checks.add("the value and the gradient")
def _(diode_voltage: Any) -> None:
    _expect(diode_voltage, "value_and_grad({})", jax.value_and_grad, _loss_and_gradient)


@checks.add("the Hessian", cause="bad-custom-rule")
def _(diode_voltage: Any) -> None:
    _expect(diode_voltage, "hessian({})", jax.hessian, _hessian)


@checks.add("reverse mode twice", cause="bad-custom-rule")
def _(diode_voltage: Any) -> None:
    _expect(diode_voltage, "jacrev(jacrev({}))", lambda fn: jax.jacrev(jax.jacrev(fn)), _hessian)


@checks.add("forward mode")
def _(diode_voltage: Any) -> None:
    _expect(diode_voltage, "jacfwd({})", jax.jacfwd, _gradient)
