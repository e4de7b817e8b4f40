from typing import Any

import jax
import numpy as np

from jitlings.grading.kit import (
    Checks,
    Draw,
    Failure,
    expect_run,
    fits_in,
    jit,
    matches,
    program,
    stays_traced,
)

from ..common import runs, shaped

checks = Checks()

_LARGE = shaped(32_768, 64), shaped(32_768, 64)


def _inputs(draw: Draw, pairs: int, width: int) -> tuple[Any, Any]:
    return draw.floats(pairs, width, low=-2, high=2), draw.floats(pairs, width, low=-2, high=2)


def _loss(images: Any, texts: Any) -> float:
    scores = images @ texts.T
    return np.mean(np.logaddexp.reduce(scores, axis=1) - np.diagonal(scores))


def _many_pairs() -> tuple[Any, Any, dict[str, Any]]:
    """A prime number of them, so that the last piece is short."""
    images, texts = np.random.default_rng(0).normal(size=(2, 2053, 3)).astype("float32")
    weights = np.exp(images @ texts.T)
    totals = weights.sum(axis=1, keepdims=True)
    weights /= totals
    right = {
        "loss": np.log(totals).mean() - (images * texts).sum(axis=1).mean(),
        "gradient for images": (weights @ texts - texts) / len(images),
        "gradient for texts": (weights.T @ images - images) / len(images),
    }
    return images, texts, right


_IMAGES, _TEXTS, _RIGHT = _many_pairs()


@checks.add("a few pairs")
def _(caption_loss: Any) -> None:
    loud = np.float32([[20, 0], [0, 20], [-9, -9]]), np.float32([[10, 15], [14, 15], [15, 16]])
    matches(jit(caption_loss), _loss, _inputs, sizes=[(3, 2)], edges=[loud])


@checks.add("many pairs, and the gradients")
def _(caption_loss: Any) -> None:
    both = jit(jax.value_and_grad(caption_loss, argnums=(0, 1)))

    def run() -> dict[str, Any]:
        loss, gradients = both(_IMAGES, _TEXTS)
        return dict(zip(_RIGHT, [loss, *gradients], strict=True))

    story = "caption_loss(images, texts) and its gradients, for 2,053 pairs"
    expect_run(story, run, equals=_RIGHT, rtol=1e-3, atol=1e-6)
    stays_traced(both, _IMAGES, _TEXTS)


@checks.add("the loss's memory", cause="out-of-memory")
def _(caption_loss: Any) -> None:
    fits_in(512, "caption_loss(images, texts), for 32,768 pairs", caption_loss, *_LARGE)


@checks.add("the gradient's memory", cause="kept-for-backward")
def _(caption_loss: Any) -> None:
    gradient = jax.grad(caption_loss, argnums=(0, 1))
    fits_in(512, "the gradient of caption_loss, for 32,768 pairs", gradient, *_LARGE)


@checks.add("the scores of a large batch")
def _(caption_loss: Any) -> None:
    traced = program(caption_loss, *_LARGE)
    exps = [*runs(traced, "exp"), *runs(traced, "exp2")]
    if (scores := sum(times * exp.outvars[0].aval.size for exp, times in exps)) < 32_768 * 32_767:
        raise Failure(
            "a picture is not scored against all the captions",
            "caption_loss(images, texts), for 32,768 pairs",
            f"{32_768**2:,} scores in the sums",
            f"{scores:,}",
        )
