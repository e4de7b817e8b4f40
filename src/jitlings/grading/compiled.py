"""Keep the machine code of JAX's own operations from one file to the next.

Outside `jit`, every `sqrt` or `where` is a program of its own, and compiling those is much of the
cost of a check. JAX's cache finds a program by a hash of its content, so a hit changes no result.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

_HOLD_THE_ANSWERS_CODE = ("cond", "switch", "scan", "map", "while_loop", "fori_loop")


def keep_in(folder: Path) -> None:
    """Call this before JAX is imported."""
    os.environ["JAX_COMPILATION_CACHE_DIR"] = str(folder)
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"


def forget_answers(folder: Path) -> None:
    """Remove every program but the library's, so that nothing a learner wrote is left."""
    modules = [sys.modules.get(name) for name in ("jax.numpy", "jax.lax")]
    operations = {name for module in modules if module for name in dir(module)}
    operations -= set(_HOLD_THE_ANSWERS_CODE)
    for file in folder.glob("*"):
        if file.name.removeprefix("jit_").partition("-")[0].lstrip("_") not in operations:
            with suppress(OSError):
                file.unlink()
