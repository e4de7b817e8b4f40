"""Use one model for several trials, so that its step is compiled only once."""

from collections.abc import Callable
from typing import Any


def restarter(model: Any) -> Callable[[], None]:
    """A function that gives every variable its present value again. A failed `fit` empties them."""
    model.optimizer.build(model.trainable_variables)
    variables = model.variables + model.optimizer.variables
    values = [variable.numpy() for variable in variables]

    def restart() -> None:
        for variable, value in zip(variables, values, strict=True):
            variable.assign(value)
        model.reset_metrics()

    return restart
