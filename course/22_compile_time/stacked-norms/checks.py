from typing import Any

import jax
import numpy as np

from jitlings.grading.kit import Checks, Draw, does_not_grow, jit, matches

checks = Checks()


def _shrunk(w: Any, limit: float) -> Any:
    norm = np.sqrt(np.sum(w**2))
    return w * limit / norm if w.ndim > 1 and norm > limit else w


def _reference(model: Any, limit: float) -> Any:
    result = jax.tree.map(lambda w: _shrunk(w, limit), model)
    layers = jax.tree.map(lambda ws: np.stack([_shrunk(w, limit) for w in ws]), model["layers"])
    return result | {"layers": layers}


def _plain(draw: Draw, depth: int) -> tuple[Any, float]:
    return {"layers": {"b": draw.floats(depth, 2), "w": draw.floats(depth, 2, 2)}}, 5.0


def _whole(draw: Draw, depth: int) -> tuple[Any, float]:
    layers = {"conv": [draw.floats(depth, 2, 1, 2)], "gain": draw.floats(depth)}
    ends = {"embedding": draw.floats(depth, 2), "head": (draw.floats(2, 1, 2), draw.floats(2))}
    return {"layers": layers, **ends}, draw.number(1, 12)


@checks.add("with matrices and biases", cause="stack-taken-for-layer")
def _(limit_norms: Any) -> None:
    # One layer is zero, one is within the limit, and one is far above it.
    w = np.float32([0, 1, 100])[:, None, None] * np.float32([[3, 0], [0, 1]])
    mixed = {"layers": {"b": np.zeros((3, 2), "float32"), "w": w}}, 5.0
    matches(jit(limit_norms), _reference, _plain, sizes=[3], edges=[mixed])


@checks.add("with kernels, and parts that are not stacked")
def _(limit_norms: Any) -> None:
    matches(jit(limit_norms), _reference, _whole, sizes=[2])


@checks.add("the size of the program")
def _(limit_norms: Any) -> None:
    does_not_grow(limit_norms, {f"{depth} layers": _whole(Draw(), depth) for depth in (2, 12)})
