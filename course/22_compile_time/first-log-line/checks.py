from dataclasses import replace
from typing import Any

import jax
import numpy as np

from jitlings.grading.kit import (
    Checks,
    Draw,
    Failure,
    call,
    compiles_at_most,
    compiles_once,
    matches,
    require,
)

checks = Checks()


def _small(draw: Draw) -> tuple[Any, Any]:
    weights, updates = ({"b": draw.floats(2), "conv": [draw.floats(2, 1, 2)]} for _ in range(2))
    return weights, updates


def _ratio(weight: Any, update: Any) -> float:
    return float(np.sqrt(np.sum(update**2) / max(np.sum(weight**2), 1e-6)))


def _network(value: float) -> tuple[Any, Any]:
    weights = [np.full((width, 2), value, "float32") for width in range(1, 5)]
    return jax.device_put(weights), jax.device_put(weights)


@checks.add("the ratios")
def _(update_ratios: Any) -> None:
    def reference(weights: Any, updates: Any) -> Any:
        return jax.tree.map(_ratio, weights, updates)

    weights, updates = _small(Draw())
    new_bias = weights | {"b": np.zeros(2, "float32")}, updates
    matches(update_ratios, reference, _small, edges=[new_bias], trials=3, convert=jax.device_put)


@checks.add("the type of the results")
def _(update_ratios: Any) -> None:
    for leaf in jax.tree.leaves(call(update_ratios, *jax.device_put(_small(Draw())))):
        require(isinstance(leaf, float), "a ratio is not a Python float")


@checks.add("compilations in the first call")
def _(update_ratios: Any) -> None:
    story = "update_ratios(weights, updates), for arrays of 4 shapes"
    try:
        compiles_at_most(2, story, lambda trees: call(update_ratios, *trees), [_network(1)])
    except Failure as failure:
        if failure.cause != "retracing":
            raise
        actual = failure.actual.replace(" in the first 1 calls", "")
        raise replace(failure, actual=actual, cause="compiled-op-by-op") from None


@checks.add("compilations in a later call")
def _(update_ratios: Any) -> None:
    first, later = _network(1), _network(3)
    story = "update_ratios(weights, updates), twice with the same shapes"
    compiles_once(story, lambda: update_ratios(*first), lambda: update_ratios(*later))
