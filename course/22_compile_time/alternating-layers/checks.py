from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Draw, Labelled, does_not_grow, expect, jit, matches

checks = Checks()


def block(weights: Any, x: Any, window: int) -> Any:
    return x * weights["gain"] + weights["shift"] + jnp.ones(window) @ x[:window]


def _inputs(draw: Draw, depth: int) -> tuple[Any, Any]:
    stack = {"gain": draw.floats(depth, low=-1, high=1), "shift": draw.floats(depth, 4)}
    return stack, draw.floats(4)


def _reference(windows: tuple[int, ...], stack: Any, x: Any) -> Any:
    for gain, shift, window in zip(stack["gain"], stack["shift"], windows * 9, strict=False):
        x = x * gain + shift + np.sum(x[:window])
    return x


def _with_windows(run_pattern: Any, windows: tuple[int, ...]) -> Labelled:
    def patterned(stack: Any, x: Any) -> Any:
        return run_pattern(block, stack, x, windows)

    return Labelled(f"partial(run_pattern, block, windows={windows})", patterned)


def _matches(run_pattern: Any, windows: tuple[int, ...], *depths: int) -> None:
    jitted = jit(_with_windows(run_pattern, windows))
    matches(jitted, partial(_reference, windows), _inputs, sizes=depths, trials=3, atol=1e-2)


@checks.add("with two windows")
def _(run_pattern: Any) -> None:
    _matches(run_pattern, (1, 3), 4)


@checks.add("when the last turn is not complete")
def _(run_pattern: Any) -> None:
    _matches(run_pattern, (2, 2, 1), 1, 8)


@checks.add("with one window, and a stack that is one array")
def _(run_pattern: Any) -> None:
    def repeated(gains: Any, x: Any) -> Any:
        return run_pattern(lambda gain, x, window: gain * x + window, gains, x, (7,))

    story = "partial(run_pattern, lambda gain, x, window: gain * x + window, windows=(7,))"
    expect(jit(Labelled(story, repeated)), np.float32([3, 5]), np.float32(1), equals=57.0)


@checks.add("the size of the program")
def _(run_pattern: Any) -> None:
    cases = {f"{depth} layers": _inputs(Draw(), depth) for depth in (8, 38)}
    does_not_grow(_with_windows(run_pattern, (3, 1, 2)), cases)
