from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, expect_run, fits_in

from ..common import shaped

checks = Checks()

_KEY = np.uint32([0, 7])


def _layer(weights: Any, x: Any, key: Any, *, train: bool) -> Any:
    hidden = jnp.tanh(x @ weights)
    if train:
        hidden = hidden * (jax.random.bits(key, hidden.shape[1:]) % 4 > 0)
    return x + hidden @ weights.T


def _reference(layer: Any, stack: Any, x: Any, key: Any, train: bool) -> Any:
    def body(x: Any, row: Any) -> Any:
        return layer(row[0], x, row[1], train=train), None

    return jax.lax.scan(body, x, (stack, jax.random.split(key, len(stack))))[0]


def _with_gradients(run: Any, train: bool) -> Any:
    def both(stack: Any, x: Any, key: Any) -> dict[str, Any]:
        result, backward = jax.vjp(lambda *args: run(_layer, *args, key, train), stack, x)
        for_stack, for_x = backward(result)
        return {"final x": result, "gradient for stack": for_stack, "gradient for x": for_x}

    return jax.jit(both)


_RIGHT = {train: _with_gradients(_reference, train) for train in (False, True)}


def _agrees(run_layers: Any, depth: int, train: bool) -> None:
    rng = np.random.default_rng(depth)
    args = *(rng.normal(0, 0.4, s).astype("float32") for s in [(depth, 2, 6), (3, 2)]), _KEY
    story = f"run_layers(layer, stack, x, key, {train}) and its gradients, for {depth} layers"
    answer = _with_gradients(run_layers, train)
    expect_run(story, lambda: answer(*args), equals=_RIGHT[train](*args), rtol=1e-3, atol=1e-4)


@checks.add("without dropout")
def _(run_layers: Any) -> None:
    _agrees(run_layers, 2, train=False)


@checks.add("with dropout")
def _(run_layers: Any) -> None:
    _agrees(run_layers, 5, train=True)


@checks.add("the gradient's memory", cause="kept-for-backward")
def _(run_layers: Any) -> None:
    def loss(stack: Any, x: Any, key: Any) -> Any:
        return run_layers(_layer, stack, x, key, True).sum()

    story = "the gradient of run_layers, for 48 layers and an x of 4 MiB"
    fits_in(600, story, jax.grad(loss), shaped(48, 128, 1024), shaped(8192, 128), _KEY)
