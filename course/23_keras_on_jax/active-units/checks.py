from typing import Any

import keras
import numpy as np

from jitlings.grading.kit import Checks, Draw, matches, require

from ..restart import restarter

checks = Checks()

_BIAS, _HEAD = np.float32([2**-9, -1.5, 3, -0.125]), np.float32([[0.5], [-0.25], [0.125], [-1]])
_ROWS = "the rows {0} in batches of 3, with sample weights"


def _inputs(draw: Draw) -> tuple[Any, Any, Any, Any]:
    return draw.floats(5, 2), draw.floats(2, 4), draw.floats(5, 1), draw.floats(5, low=0, high=3)


def _reference(x: Any, kernel: Any, y: Any, weights: Any) -> dict[str, float]:
    features = np.maximum(x @ kernel + _BIAS, 0)
    errors = np.abs(features @ _HEAD - y)[:, 0]
    return {"active": np.mean(features > 0), "loss": np.mean(weights * errors)}


def _runner(WatchedNet: Any, is_fit: bool) -> tuple[Any, Any]:
    """A model, and a function that gives the logs of one pass over the rows."""
    model = WatchedNet()
    model(np.ones((3, 2), "float32"))
    model.compile(keras.optimizers.SGD(0.0), "mae")
    restart = restarter(model)

    def run(x: Any, kernel: Any, y: Any, weights: Any, rate: float = 0) -> dict[str, float]:
        restart()
        model.optimizer.learning_rate = rate
        model.hidden.set_weights([kernel, _BIAS])
        model.head.set_weights([_HEAD, np.zeros(1)])
        options = {"sample_weight": weights, "batch_size": 3, "verbose": 0}
        if is_fit:
            history = model.fit(x, y, shuffle=False, **options).history
            logs = {name: values[0] for name, values in history.items()}
        else:
            logs = model.evaluate(x, y, return_dict=True, **options)
        require("active" in logs, f"the logs have no `active`, only {sorted(logs)}")
        return {name: logs[name] for name in ("active", "loss")}

    return model, run


@checks.add("in fit")
def _(WatchedNet: Any) -> None:
    model, fit = _runner(WatchedNet, is_fit=True)
    story = f"the logs of fit at a learning rate of 0, on {_ROWS}"
    barely_active = tuple(np.zeros(shape, "float32") for shape in [(5, 2), (2, 4), (5, 1), (5,)])
    matches(fit, _reference, _inputs, edges=[barely_active], trials=3, story=story)

    ones, kernel = np.ones((3, 2), "float32"), np.ones((2, 4), "float32")
    fit(ones, kernel, ones[:, :1], ones[:, 0], rate=0.125)
    require((model.hidden.kernel.numpy() != kernel).all(), "the hidden layer is no longer trained")


@checks.add("in evaluate")
def _(WatchedNet: Any) -> None:
    _, evaluate = _runner(WatchedNet, is_fit=False)
    matches(evaluate, _reference, _inputs, trials=3, story=f"the logs of evaluate, on {_ROWS}")
