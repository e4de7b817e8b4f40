from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Draw, Failure, call, expect_run, jit, matches

from ..common import multiplies_in

checks = Checks()

_NARROW = ["bfloat16", "float16"]


def _inputs(draw: Draw, length: int, width: int) -> tuple[Any, Any]:
    return draw.floats(length, width, low=-1, high=1), draw.floats(width, 2, low=-1, high=1)


def _reference(x: Any, weights: Any) -> Any:
    length, width = x.shape
    rates = np.geomspace(1, 0.01, width, endpoint=False)
    return (x + np.sin(np.outer(range(length), rates))) @ weights


def _short(dtype: str) -> list[Any]:
    return [array.astype(dtype) for array in _inputs(Draw(), 3, 4)]


@checks.add("a short text")
def _(with_positions: Any) -> None:
    fn, narrow = jit(with_positions), partial(jnp.asarray, dtype="bfloat16")
    matches(fn, _reference, _inputs, sizes=[(3, 4)], trials=3, convert=narrow, atol=0.05)


@checks.add("the dtypes")
def _(with_positions: Any) -> None:
    for dtype in [*_NARROW, "float32"]:
        story = f"with_positions(x, weights), both in {dtype}"
        result = call(jit(with_positions), *_short(dtype))
        multiplies_in(dtype, story, with_positions, *_short(dtype))
        if result.dtype != dtype:
            problem = "the result does not have the dtype of `x`"
            raise Failure(problem, story, dtype, result.dtype.name, "unwanted-promotion")


@checks.add("a long text", cause="lost-in-low-precision")
def _(with_positions: Any) -> None:
    x, weights = np.zeros((3000, 3)), np.eye(3)
    for dtype, atol in [("bfloat16", 0.02), ("float16", 0.005), ("float32", 0.002)]:
        expect_run(
            f"with_positions(x, weights) in {dtype}, for 3,000 rows of zeros and the identity",
            partial(jit(with_positions), x.astype(dtype), weights.astype(dtype)),
            equals=_reference(x, weights),
            atol=atol,
        )
