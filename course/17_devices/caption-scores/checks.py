from typing import Any

import numpy as np
from jax import P

from jitlings.grading.kit import Checks, Draw, call, jit, matches, require

from ..mesh import on_devices, on_host, placed, require_split

checks = Checks()

_LARGE = 52, 3


def _drawn(draw: Draw, batch: int, features: int) -> tuple[Any, Any]:
    return draw.floats(batch, features, low=-2, high=2), draw.floats(batch, features)


_inputs = placed(_drawn, P("data"), P("data"))


def _losses(images: Any, captions: Any) -> Any:
    scores = np.float64(images) @ captions.T
    return np.logaddexp.reduce(scores, axis=1) - np.diagonal(scores)


@checks.add("the losses, on four devices")
def _(caption_losses: Any) -> None:
    jitted = jit(caption_losses)
    with on_devices(4):
        matches(jitted, on_host(_losses), _inputs, sizes=[(4, 2), (12, 3)], trials=2, atol=1e-4)
        require_split("the losses", call(jitted, *_inputs(Draw(), 4, 2)))


@checks.add("what each device computes")
def _(caption_losses: Any) -> None:
    jitted: Any = jit(caption_losses)
    with on_devices(4):
        arguments = _inputs(Draw(), *_LARGE)
        call(jitted, *arguments)
        # The compiled program is that of one device, and has the shapes of its pieces.
        compiled = jitted.fn.lower(*arguments).compile().as_text()
    rows, _ = _LARGE
    problem = f"for {rows} pairs, every device computes a whole table of {rows} by {rows}"
    require(f"[{rows},{rows}" not in compiled, problem)
