from typing import Any

from jitlings.chapters import Section
from jitlings.exercises import Exercise
from jitlings.exercises.kit import expect, jit

first_repair = Exercise(
    id="first-repair",
    title="Your first repair",
    section=Section("00_start_here", "The whole course in one function"),
    minutes=2,
    defines=("cap_speed",),
    causes=("branch-on-tracer",),
    hints=(
        "Python's `min` compares its arguments and picks one, so it needs their values now. "
        "While `jit` traces, `speed` has none.",
        "`jax.numpy` has a function that records the comparison and makes it later.",
        "Return `jnp.minimum(speed, limit)`.",
    ),
)

_SPEEDS = [(80.0, 50.0), (30.0, 50.0), (50.0, 50.0), (-5.0, 0.0), (120.5, 110.0)]


@first_repair.check("right values")
def _(cap_speed: Any) -> None:
    for speed, limit in _SPEEDS:
        expect(cap_speed, speed, limit, equals=min(speed, limit))


@first_repair.check("under jit")
def _(cap_speed: Any) -> None:
    jitted = jit(cap_speed)
    for speed, limit in _SPEEDS:
        expect(jitted, speed, limit, equals=min(speed, limit))
