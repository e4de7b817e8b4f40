from collections.abc import Callable
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Draw, matches

from ..model_calls import calls, stays_in_jit, traced_once

checks = Checks()

_X = np.float32([1.0, 3.0, 0.5, 2.0])


class Scorer(eqx.Module):
    offsets: jax.Array
    activation: Callable[[Any], Any]

    def __call__(self, x: Any) -> Any:
        calls.append("Scorer")
        return self.activation(self.offsets + x)


def _inputs(draw: Draw, words: int, count: int) -> tuple[Any, float, int]:
    return draw.floats(words), draw.number(0, 5), count


def _likeliest(scores: Any, temperature: float, count: int) -> tuple[Any, Any]:
    words = np.argsort(-scores)[:count]
    odds = np.exp((scores[words] - scores.max()) / temperature)
    return words, odds / odds.sum()


@checks.add("words and chances")
def _(likeliest_words: Any) -> None:
    def rank(scores: Any, temperature: float, count: int) -> Any:
        x = np.roll(scores, 1)  # Both the model and its input are new in each call.
        return likeliest_words(
            Scorer(jnp.asarray(-scores - x), jnp.negative), x, temperature, count
        )

    story = "likeliest_words(net, x, {1}, {2}), where net(x) is {0}"
    cold = np.float32([4, 4 + 1 / 64, -3, 4 - 1 / 64]), 0.013, 2
    sizes = [(4, 2), (7, 7)]  # Few, since each temperature costs the starter a compilation.
    matches(rank, _likeliest, _inputs, sizes=sizes, edges=[cold], trials=1, story=story, rtol=1e-3)


@checks.add("traces for other temperatures")
def _(likeliest_words: Any) -> None:
    net = Scorer(jnp.asarray(_X), jax.nn.relu)
    traced_once(
        "likeliest_words at the temperatures 0.9, 1.0, 0.05 and 2.5",
        lambda: likeliest_words(net, _X, 0.9, 2),
        lambda: [likeliest_words(net, _X, temperature, 2) for temperature in [1.0, 0.05, 2.5]],
    )


@checks.add("the use of jit")
def _(likeliest_words: Any) -> None:
    net = Scorer(jnp.asarray(_X), jax.nn.relu)
    story = "likeliest_words(net, x, 0.9, 2)"
    stays_in_jit(story, lambda: likeliest_words(net, _X, 0.9, 2), {"top_k", "exp"})
