from typing import Any

import jax
import numpy as np

from jitlings.grading.kit import Checks, Draw, Labelled, does_not_grow, jit, matches

checks = Checks()

_ALL_ALIKE = np.int32([5, 0, 7]), np.float32([[1, 3, 2], [0, 1, 0]]), np.ones((4, 2), "float32")


def _inputs(draw: Draw, tokens: int, features: int, experts: int) -> tuple[Any, Any, Any]:
    load = draw.integers(experts, low=0)
    return load, draw.floats(features, experts), draw.floats(tokens, features)


def _routed(load: Any, gate: Any, tokens: Any) -> dict[str, Any]:
    experts = np.argmax(tokens @ gate, axis=1)
    return {"returned": experts, "load": load + np.bincount(experts, minlength=len(load))}


def _with_a_ref(route_tokens: Any) -> Labelled:
    def routed(counts: Any, gate: Any, tokens: Any) -> dict[str, Any]:
        load = jax.new_ref(counts)
        return {"returned": route_tokens(load, gate, tokens), "load": load[...]}

    return Labelled("route_tokens", routed)


@checks.add("the experts, and the load afterwards")
def _(route_tokens: Any) -> None:
    routed = jit(_with_a_ref(route_tokens))
    matches(routed, _routed, _inputs, sizes=[(4, 2, 3), (7, 3, 5)], edges=[_ALL_ALIKE], trials=4)


@checks.add("program size")
def _(route_tokens: Any) -> None:
    inputs = {f"{tokens} tokens": _inputs(Draw(), tokens, 2, 3) for tokens in (2, 8)}
    does_not_grow(_with_a_ref(route_tokens), inputs)
