from functools import cache
from typing import Any

import jax
import numpy as np
from flax import linen as nn

from jitlings.grading.kit import Checks, Draw, Failure, difference, expect_run

checks = Checks()

# These keys and this initialiser are quicker to compile than the usual ones.
_KEYS = [jax.random.key(seed, impl="unsafe_rbg") for seed in range(3)]
_BATCHES = Draw().floats(2, 4, 3)


def _drawn(key: Any, shape: tuple[int, ...], dtype: Any) -> Any:
    return jax.random.uniform(key, shape, dtype)


class Net(nn.Module):
    @nn.compact
    def __call__(self, x: Any, train: bool) -> Any:
        if train:
            x = x + nn.Dense(x.shape[1], kernel_init=_drawn, name="extra")(x)
        x = nn.BatchNorm(use_running_average=not train, momentum=0.5)(x)
        return nn.Dropout(0.5, deterministic=not train)(x)


@cache
def _reference() -> tuple[Any, list[Any]]:
    """The first variables, and the output and variables after each batch."""

    def run(variables: Any, key: Any, x: Any) -> Any:
        return Net().apply(variables, x, True, rngs={"dropout": key}, mutable=True)

    start = jax.jit(lambda key: Net().init(key, _BATCHES[0], True))(_KEYS[0])
    first = jax.jit(run)(start, _KEYS[1], _BATCHES[0])
    return jax.device_get((start, [first, jax.jit(run)(first[1], _KEYS[2], _BATCHES[1])]))


@checks.add("a first batch, on new variables")
def _(start_linen: Any, run_linen: Any) -> None:
    def output(key: Any, x: Any) -> Any:
        return run_linen(Net(), start_linen(Net(), key, x), key, x)[0]

    expect_run(
        "run_linen(net, start_linen(net, key, x), key, x)[0].shape, for x of shape (2, 5)",
        lambda: jax.eval_shape(output, _KEYS[0], Draw().floats(2, 5)).shape,
        equals=(2, 5),
    )


@checks.add("the new variables")
def _(start_linen: Any) -> None:
    start = jax.jit(lambda key, x: start_linen(Net(), key, x))

    def layout(variables: Any) -> Any:
        return jax.tree.map(lambda leaf: str(jax.typeof(leaf)), nn.FrozenDict(variables).unfreeze())

    story = "the types in start_linen(net, key, x)"
    expect_run(story, lambda: layout(start(_KEYS[0], _BATCHES[0])), equals=layout(_reference()[0]))
    first, second = (start(key, _BATCHES[0])["params"]["extra"]["kernel"] for key in _KEYS[:2])
    if np.array_equal(first, second):
        raise Failure("two different keys give the same weights", "start_linen(net, key, x)")


@checks.add("two batches in a row", cause="state-not-threaded")
def _(run_linen: Any) -> None:
    run = jax.jit(lambda *args: run_linen(Net(), *args))
    variables, steps = _reference()
    story = "run_linen(net, variables, key, x)"
    for key, x, (y, wanted) in zip(_KEYS[1:], _BATCHES, steps, strict=True):
        try:
            actual, after = run(variables, key, x)
        except Exception as error:
            raise Failure("", story) from error
        after = nn.FrozenDict(after).unfreeze()
        if not difference(after, variables):
            raise Failure("it returns the variables as they came, with the old statistics", story)
        expect_run(f"the variables from {story}", after.copy, equals=wanted, rtol=1e-3, atol=1e-4)
        expect_run(f"the output of {story}", actual.copy, equals=y, rtol=1e-3, atol=1e-4)
        variables = wanted
