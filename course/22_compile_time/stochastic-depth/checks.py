import operator
from functools import partial
from itertools import product
from typing import Any

import jax
import numpy as np

from jitlings.grading.kit import (
    Checks,
    Draw,
    Failure,
    Labelled,
    call,
    does_not_grow,
    expect,
    jit,
    matches,
    uses_keys_once,
)

checks = Checks()

_KEYS = 4000


def block(weights: Any, x: Any) -> Any:
    return x * weights["gain"] + weights["bias"]["shift"]


def _inputs(draw: Draw, depth: int) -> tuple[Any, ...]:
    stack = {"bias": {"shift": draw.floats(depth, 2)}, "gain": draw.floats(depth, low=0, high=2)}
    return stack, draw.floats(2), draw.key()


def _at_rate(drop_layers: Any, last_rate: float) -> Labelled:
    def dropping(stack: Any, x: Any, key: Any) -> Any:
        return drop_layers(block, stack, x, key, last_rate)

    return Labelled(f"partial(drop_layers, block, last_rate={last_rate})", dropping)


def _through(stack: Any, x: Any, factors: Any) -> Any:
    for i, factor in enumerate(factors):
        x = x + factor * block(jax.tree.map(partial(np.take, indices=i, axis=0), stack), x)
    return x


@checks.add("with no layer left out")
def _(drop_layers: Any) -> None:
    def reference(stack: Any, x: Any, key: Any) -> Any:
        return _through(stack, x, np.ones_like(stack["gain"]))

    matches(jit(_at_rate(drop_layers, 0.0)), reference, _inputs, sizes=[4], trials=3, atol=1e-3)


@checks.add("with a stack that is one array")
def _(drop_layers: Any) -> None:
    def scaled(gains: Any, x: Any, key: Any) -> Any:
        return drop_layers(operator.mul, gains, x, key, 0.0)

    named = jit(Labelled("partial(drop_layers, operator.mul, last_rate=0.0)", scaled))
    expect(named, np.float32([3]), np.float32([1, 5]), Draw().key(), equals=np.float32([4, 20]))


@checks.add("the use of keys")
def _(drop_layers: Any) -> None:
    uses_keys_once(_at_rate(drop_layers, 0.6), *_inputs(Draw(), 3))


@checks.add("which layers are left out")
def _(drop_layers: Any) -> None:
    stack, x, _ = _inputs(Draw(), 3)
    story = f"drop_layers(block, stack, x, key, 0.6), for 3 layers and each of {_KEYS:,} keys"
    many = jax.jit(jax.vmap(_at_rate(drop_layers, 0.6).fn, in_axes=(None, None, 0)))
    results = np.asarray(call(Labelled("vmap(drop_layers)", many), stack, x, Draw().key(_KEYS)))

    rates, patterns = np.array([0.2, 0.4, 0.6]), np.array(list(product([False, True], repeat=3)))
    possible = np.array([_through(stack, x, kept / (1 - rates)) for kept in patterns])
    fits = np.isclose(results[:, None], possible, rtol=1e-4, atol=1e-3).all(axis=-1)
    if not fits.any(axis=1).all():
        problem = "a result fits no choice of whole layers, with each kept one divided by 1 - rate"
        raise Failure(problem, story)
    shares = fits.mean(axis=0)
    if np.abs((seen := shares @ ~patterns) - rates).max() > 0.04:
        problem = "the layers are not left out at their own rates"
        raise Failure(problem, story, f"about {rates}", str(seen.round(2)))
    if np.abs(shares - np.where(patterns, 1 - rates, rates).prod(axis=1)).max() > 0.04:
        raise Failure("the layers are not left out independently", story, cause="key-reuse")


@checks.add("the size of the program")
def _(drop_layers: Any) -> None:
    cases = {f"{depth} layers": _inputs(Draw(), depth) for depth in (3, 12)}
    does_not_grow(_at_rate(drop_layers, 0.6), cases)
