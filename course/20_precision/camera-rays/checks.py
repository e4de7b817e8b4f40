from typing import Any

import jax
import numpy as np
from jax.lax import DotAlgorithmPreset, Precision

from jitlings.grading.kit import Checks, Draw, Failure, jit, matches

from ..common import products

checks = Checks()

_WAVES = 5
_STORY = "shade(points, rotation, waves, weights), for 4 points and 5 waves"
_FULL = [
    (Precision.HIGHEST, Precision.HIGHEST),
    DotAlgorithmPreset.F32_F32_F32,
    DotAlgorithmPreset.TF32_TF32_F32_X3,
    DotAlgorithmPreset.BF16_BF16_F32_X6,
    DotAlgorithmPreset.BF16_BF16_F32_X9,
]


def _inputs(draw: Draw, points: int = 4, waves: int = _WAVES) -> tuple[Any, ...]:
    rotation = np.linalg.qr(draw.floats(3, 3))[0]
    return draw.floats(points, 3), rotation, draw.floats(3, waves), draw.floats(waves, 2)


def _colours(points: Any, rotation: Any, waves: Any, weights: Any) -> Any:
    return np.sin(points @ rotation.T @ waves) @ weights


def _shapes(product: Any) -> str:
    return " and ".join(str(operand.aval.shape) for operand in product.invars)


def _is_the_layer(product: Any) -> bool:
    """Whether it sums over the waves, as only the product with `weights` does."""
    (summed, _), _ = product.params["dimension_numbers"]
    return any(product.invars[0].aval.shape[axis] == _WAVES for axis in summed)


@checks.add("the colours")
def _(shade: Any) -> None:
    with jax.default_matmul_precision("highest"):  # So that a GPU gives the same verdict.
        matches(jit(shade), _colours, _inputs, sizes=[(1, 2), (4, _WAVES)], trials=2, atol=2e-3)


@checks.add("the precision of the angles", cause="rounding-differs")
def _(shade: Any) -> None:
    for product in products(shade, *_inputs(Draw())):
        if not _is_the_layer(product) and (precision := product.params["precision"]) not in _FULL:
            problem = f"a GPU may round the product of shapes {_shapes(product)} to TF32"
            raise Failure(problem, _STORY, "the highest precision", str(precision or "the default"))


@checks.add("the precision of the layer")
def _(shade: Any) -> None:
    layers = [product for product in products(shade, *_inputs(Draw())) if _is_the_layer(product)]
    if not layers:
        raise Failure("the program has no matrix product with `weights`", _STORY)
    if any(product.params["precision"] in _FULL for product in layers):
        problem = "the product with `weights` gives up the GPU's fast arithmetic"
        raise Failure(problem, _STORY, "the default precision", "the highest")
