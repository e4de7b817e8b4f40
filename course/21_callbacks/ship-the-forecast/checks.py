from statistics import NormalDist
from typing import Any

import jax
import numpy as np

from jitlings.grading.kit import Checks, Draw, Labelled, call, jit, matches

checks = Checks()

_MEAN, _SPREAD = np.float32([40, 70, 25]), np.float32([3, 12, 5])
_LEVELS = [[0, 0.75, 1], [95, -0.25, 0.25], [1e-9, np.nan, 0.9999]]
_EDGES = [(_MEAN, _SPREAD, np.float32(levels)) for levels in _LEVELS]


def _inputs(draw: Draw, n: int) -> tuple[Any, Any, Any]:
    mean, spread = draw.floats(n, low=30, high=90), draw.floats(n, low=1, high=9)
    return mean, spread, draw.floats(n, low=0, high=1)


def _stock(mean: Any, spread: Any, level: Any) -> tuple[Any, Any]:
    factors = [NormalDist().inv_cdf(chance) if 0 < chance < 1 else 0 for chance in level]
    return mean + spread * np.array(factors), (level > 0) & (level < 1)


@checks.add("the export")
def _(safety_stock: Any) -> None:
    export = Labelled("export(jit(safety_stock))", jax.export.export(jit(safety_stock).fn))
    loaded = Labelled("exported.call", jax.jit(call(export, *_EDGES[0]).call))
    matches(loaded, _stock, _inputs, sizes=[3], edges=_EDGES, atol=1e-3)


@checks.add("another number of products")
def _(safety_stock: Any) -> None:
    matches(jit(safety_stock), _stock, _inputs, sizes=[5], atol=1e-3)


@checks.add("without jit")
def _(safety_stock: Any) -> None:
    # XLA turns a product with a mask into a select, which hides the NaN of `inf * 0`.
    matches(safety_stock, _stock, _inputs, sizes=[3], edges=_EDGES, trials=1, atol=1e-3)
