import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Failure, expect_run, fits_in, program

from ..common import runs, shaped

checks = Checks()

_WIDTH = 7  # No other size is a multiple of it, so it marks the products with the weights.


def _shapes(layers: int, tokens: int, width: int, heads: int, each: int) -> tuple[Any, Any]:
    stack = {"in": shaped(layers, width, 3, heads, each), "out": shaped(layers, heads, each, width)}
    return stack, shaped(tokens, width)


def _reference(stack: Any, x: Any) -> Any:
    def layer(x: Any, weights: Any) -> Any:
        q, k, v = jnp.einsum("td,dphf->phtf", x, weights["in"])
        return x + jnp.einsum("htf,hfd->td", jax.nn.softmax(q @ k.mT) @ v, weights["out"]), None

    return jax.lax.scan(layer, x, stack)[0]


def _with_gradients(run: Any) -> Any:
    def both(stack: Any, x: Any) -> dict[str, Any]:
        result, backward = jax.vjp(run, stack, x)
        for_stack, for_x = backward(result)
        return {"final x": result, "gradient for stack": for_stack, "gradient for x": for_x}

    return jax.jit(both)


_RIGHT = _with_gradients(_reference)
_SMALL = _shapes(layers=3, tokens=5, width=_WIDTH, heads=2, each=4)


def _multiplications_by_weights(both: Any) -> int:
    total = 0
    for product, times in runs(program(both, *_SMALL), "dot_general"):
        (summed, _), _ = product.params["dimension_numbers"]
        terms = math.prod(product.invars[0].aval.shape[axis] for axis in summed)
        if (count := terms * product.outvars[0].aval.size) % _WIDTH == 0:
            total += times * count
    return total


@checks.add("the results and the gradients")
def _(attention_stack: Any) -> None:
    rng = np.random.default_rng(0)
    args = jax.tree.map(lambda like: rng.normal(0, 0.4, like.shape).astype("float32"), _SMALL)
    story = "attention_stack(stack, x) and its gradients, for 3 layers and 5 tokens"
    answer = _with_gradients(attention_stack)
    expect_run(story, lambda: answer(*args), equals=_RIGHT(*args), rtol=1e-3, atol=1e-3)


@checks.add("the products with the weights")
def _(attention_stack: Any) -> None:
    done = _multiplications_by_weights(_with_gradients(attention_stack))
    if done > (needed := _multiplications_by_weights(_RIGHT)):
        raise Failure(
            "the backward pass computes a product with the weights again",
            "the gradient of attention_stack, for 3 layers and 5 tokens",
            f"{needed:,} multiplications in such products, as with no checkpoint",
            f"{done:,}",
        )


@checks.add("the gradient's memory", cause="kept-for-backward")
def _(attention_stack: Any) -> None:
    gradient = jax.grad(lambda stack, x: attention_stack(stack, x).sum())
    story = "the gradient of attention_stack, for 24 layers, 16 heads and 2,048 tokens"
    fits_in(3072, story, gradient, *_shapes(layers=24, tokens=2048, width=1024, heads=16, each=64))
