from functools import partial
from typing import Any

import keras
import numpy as np

from jitlings.grading.kit import Checks, Draw, Failure, brief, difference, matches

from ..restart import restarter

checks = Checks()

_RATE, _MOMENTUM, _EPSILON, _KERNEL, _BATCH = 0.125, 0.75, 0.25, 1.5, 6
_MODEL = f"BatchNormalization and a Dense, with SGD({_RATE}, momentum={_MOMENTUM})"


def _inputs(draw: Draw, rows: int) -> tuple[Any, Any]:
    return draw.floats(rows, 1), draw.floats(rows, 1)


def _reference(x: Any, y: Any, momentum: float = _MOMENTUM) -> dict[str, float]:
    kernel, velocity, moving_mean, total = _KERNEL, 0.0, 0.0, 0.0
    for start in range(0, len(x), _BATCH):
        gradient, batch = 0.0, np.hstack([x, y])[start : start + _BATCH]
        for half in np.split(batch, 2):
            inputs, targets = half.T
            moving_mean = (moving_mean + inputs.mean()) / 2
            normalised = (inputs - inputs.mean()) / np.sqrt(inputs.var() + _EPSILON)
            errors = kernel * normalised - targets
            gradient += np.mean(errors * normalised)
            total += np.sum(errors**2)
        velocity = momentum * velocity - _RATE * gradient
        kernel += velocity
    return {"kernel": kernel, "moving mean": moving_mean, "loss": total / len(x)}


def _trainer(InHalves: Any) -> Any:
    """A function that fits one model from its start, so that each shape is compiled only once."""
    normalise = keras.layers.BatchNormalization(-1, 0.5, _EPSILON, center=False, scale=False)
    dense = keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros")
    model = InHalves([keras.Input((1,)), normalise, dense])
    model.compile(keras.optimizers.SGD(_RATE, _MOMENTUM), "mse")
    dense.kernel.assign([[_KERNEL]])
    restart = restarter(model)

    def fit(x: Any, y: Any) -> dict[str, float]:
        restart()
        history = model.fit(x, y, batch_size=_BATCH, shuffle=False, verbose=0).history
        kernel, moving_mean = dense.kernel.numpy().item(), normalise.moving_mean.numpy().item()
        return {"kernel": kernel, "moving mean": moving_mean, "loss": history["loss"][0]}

    return fit


def _keeps_state(fit: Any, x: Any, y: Any) -> dict[str, float]:
    """Name the list that is lost, where the numbers show which it is."""
    found, right = fit(x, y), _reference(x, y)

    def agrees(name: str, other: dict[str, float]) -> bool:
        return not difference(found[name], other[name], 1e-4, 1e-4)

    def lost(name: str, problem: str) -> Failure:
        story = f"the {name} of {_MODEL}, after fit on x = {brief(x[:, 0])} in batches of {_BATCH}"
        wanted = brief(float(right[name]))
        return Failure(problem, story, wanted, brief(found[name]), "state-not-threaded")

    if agrees("kernel", right) and not agrees("moving mean", right):
        raise lost("moving mean", "the layers' state has not gone through each half in turn")
    if not agrees("kernel", right) and agrees("kernel", _reference(x, y, momentum=0)):
        raise lost("kernel", "the optimiser's momentum does not reach the next step")
    return found


def _trains(InHalves: Any, rows: int) -> None:
    story = f"fit {_MODEL} on x = {{0}} and y = {{1}}, in batches of {_BATCH}"
    fit = partial(_keeps_state, _trainer(InHalves))
    matches(fit, _reference, _inputs, sizes=[rows], trials=3, story=story, atol=1e-4)


@checks.add("one step")
def _(InHalves: Any) -> None:
    _trains(InHalves, _BATCH)


@checks.add("three steps, the last one short")
def _(InHalves: Any) -> None:
    _trains(InHalves, 2 * _BATCH + 4)
