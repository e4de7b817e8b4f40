"""Checks for an answer that must do its own jitting. Plain NumPy and eager JAX fail them."""

from collections.abc import Sequence
from typing import Any

from jitlings.exercises.kit import Failure, Function, describe, stays_traced
from jitlings.lazy import jax
from jitlings.probes import jax_program

# What passing a value to JAX can cost, before any work is done on it.
_HANDING_OVER = ("convert_element_type", "device_put", "copy")


def is_one_jitted_call(fn: Function, *args: Any) -> None:
    """`fn` does all its work on `args` in one call of a jitted function, with no host callback."""
    stays_traced(fn, *args)
    caller = jax_program.program(lambda *given: fn(*given), *args)
    names = [equation.primitive.name for equation in caller.eqns]
    if (steps := [name for name in names if name not in _HANDING_OVER]) != ["jit"]:
        raise Failure(
            "the work is not done in one jitted call",
            describe(fn, *args),
            "one call of a jitted function",
            ", ".join(steps[:8]) or "no JAX operation",
        )


def compiles_at_most(limit: int, story: str, fn: Function, inputs: Sequence[Any]) -> None:
    """From empty caches, `fn` on each input makes JAX compile between one and `limit` programs."""
    jax.clear_caches()
    with jax_program.recording("compile") as compiled:
        for done, x in enumerate(inputs, 1):
            fn(x)
            if len(compiled) > limit:  # Stop here: an answer that fails this is a slow one.
                names = ", ".join(sorted(set(compiled))[:3])
                raise Failure(
                    "it compiles too often",
                    story,
                    f"{limit} compilations at most",
                    f"{len(compiled)} in the first {done} calls ({names})",
                    "retracing",
                )
    if all(any(step in name for step in _HANDING_OVER) for name in compiled):
        raise Failure("nothing was compiled, so the work was not done by a jitted function", story)
