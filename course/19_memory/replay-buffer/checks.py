from typing import Any

import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Draw, Failure, call, fits_in, is_jitted, matches, require

from ..common import shaped

checks = Checks()


def _inputs(draw: Draw, rows: int, new: int) -> tuple[Any, ...]:
    cursor = np.array(draw.integer(0, rows - 1), "int32")
    return draw.floats(rows, 2), cursor, draw.floats(new, 2), draw.floats(new, 2)


def _remembered(replay: Any, cursor: Any, previous: Any, frames: Any) -> tuple[Any, int]:
    replay, cursor = replay.copy(), int(cursor)
    for row in frames - previous:
        replay[cursor] = row
        cursor = (cursor + 1) % len(replay)
    return replay, cursor


def _deleted(remember_frames: Any) -> list[str]:
    frames = np.ones((2, 3), "float32")
    values = {"replay": np.ones((5, 3), "float32"), "cursor": np.int32(1)}
    given = {
        name: jnp.array(x) for name, x in (values | {"previous": frames, "frames": frames}).items()
    }
    call(remember_frames, *given.values())
    return [name for name, array in given.items() if array.is_deleted()]


@checks.add("the buffer and the cursor")
def _(remember_frames: Any) -> None:
    matches(remember_frames, _remembered, _inputs, sizes=[(3, 2), (5, 3), (4, 4)])


@checks.add("the use of jit")
def _(remember_frames: Any) -> None:
    require(is_jitted(remember_frames), "`remember_frames` is not itself a jitted function")


@checks.add("the donation", cause="unused-donation")
def _(remember_frames: Any) -> None:
    problem = "the old `replay` still exists after the call, so the new one is a second buffer"
    require("replay" in _deleted(remember_frames), problem)


@checks.add("the other arguments", cause="donated-array-reused")
def _(remember_frames: Any) -> None:
    if lost := [name for name in _deleted(remember_frames) if name != "replay"]:
        raise Failure(f"the call deletes `{lost[0]}`, which the caller still needs")


@checks.add("the call's memory", cause="out-of-memory")
def _(remember_frames: Any) -> None:
    args = shaped(2**18, 1024), shaped(dtype="int32"), shaped(32, 1024), shaped(32, 1024)
    fits_in(16, "remember_frames, for a buffer of 1 GiB and 32 frames", remember_frames, *args)
