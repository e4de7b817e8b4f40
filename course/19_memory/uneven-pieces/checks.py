from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Failure, expect_run, fits_in, program

from ..common import runs, shaped

checks = Checks()


def _token_losses(weights: Any, tokens: Any) -> Any:
    return jnp.tanh(weights["table"][tokens]) @ weights["out"]


def _gradient(weights: Any, tokens: Any, real: Any) -> dict[str, Any]:
    hidden = np.tanh(weights["table"])
    shares = np.bincount(tokens[real], minlength=len(hidden)) / real.sum()
    return {"out": shares @ hidden, "table": np.outer(shares, weights["out"]) * (1 - hidden**2)}


def _batch(lengths: list[int]) -> tuple[Any, Any, Any]:
    rng = np.random.default_rng(len(lengths))
    weights = {"table": rng.normal(size=(4, 2)).astype("float32"), "out": np.float32([1.5, -3])}
    tokens = rng.integers(4, size=(len(lengths), max(lengths)), dtype="int32")
    return weights, tokens, np.arange(max(lengths)) < np.array(lengths)[:, None]


def _bound(token_gradient: Any, rows: int) -> Any:
    return lambda *batch: token_gradient(_token_losses, *batch, rows)


def _agrees(token_gradient: Any, lengths: list[int], rows: int) -> None:
    story = (
        f"token_gradient with rows={rows}, for the weights 'table' and 'out', "
        f"and sentences with {lengths} real tokens"
    )
    run = partial(jax.jit(_bound(token_gradient, rows)), *_batch(lengths))
    expect_run(story, run, equals=_gradient(*_batch(lengths)), rtol=1e-4, atol=1e-5)


def _fits(token_gradient: Any, story: str, words: int, length: int) -> None:
    weights = {"table": shaped(words, 1024), "out": shaped(1024)}
    batch = shaped(256, length, dtype="int32"), shaped(256, length, dtype="bool")
    fits_in(400, f"token_gradient with rows=4, {story}", _bound(token_gradient, 4), weights, *batch)


@checks.add("sentences of different lengths")
def _(token_gradient: Any) -> None:
    _agrees(token_gradient, [5, 4, 1, 2, 3, 1], rows=2)


@checks.add("a piece that is all padding")
def _(token_gradient: Any) -> None:
    _agrees(token_gradient, [1, 0, 4, 0, 0, 0, 3, 4, 2], rows=3)


@checks.add("the model's runs")
def _(token_gradient: Any) -> None:
    weights, tokens, real = _batch([5, 4, 1, 2, 3, 1])
    traced = program(_bound(token_gradient, 2), weights, tokens, real)
    done = sum(times * tanh.outvars[0].aval.size for tanh, times in runs(traced, "tanh"))
    if (rows := done // (tokens.shape[1] * len(weights["out"]))) > len(tokens):
        story = "token_gradient with rows=2, for 6 sentences"
        raise Failure(
            "the model runs more than once on a sentence", story, "6 runs", f"{rows} runs"
        )


@checks.add("memory for long sentences", cause="kept-for-backward")
def _(token_gradient: Any) -> None:
    _fits(token_gradient, "for 256 sentences of 2,048 tokens and 1 MiB of weights", 256, 2048)


@checks.add("memory for large weights", cause="out-of-memory")
def _(token_gradient: Any) -> None:
    _fits(token_gradient, "for 256 sentences of 8 tokens and 32 MiB of weights", 8192, 8)
