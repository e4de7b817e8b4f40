from typing import Any

import jax.numpy as jnp

from jitlings.grading.kit import Checks, Labelled, call, difference, does_not_grow, jit, require

from ..common import (
    Magnet,
    drawn,
    expect_one_sweep,
    random_noise,
    random_spins,
    shown_as,
    single_sweeps,
)

checks = Checks()


def _sweeping(sweep_magnet: Any) -> Labelled:
    def chance(cost: Any, temperature: Any) -> Any:
        return jnp.exp(jnp.where(cost > 0, -jnp.divide(cost, temperature), 0.0))

    def swept(temperature: Any, spins: Any, noise: Any) -> Any:
        magnet = sweep_magnet(Magnet(temperature, spins), noise, chance)
        return (magnet.temperature, magnet.spins) if hasattr(magnet, "spins") else None

    return Labelled("sweep_magnet", swept)


def _expect_one_size(sweep_magnet: Any) -> None:
    inputs = {f"{n * n} sites": (2.0, random_spins(n), random_noise(1, n)[0]) for n in (2, 4)}
    with shown_as("sweep_magnet(magnet, noise, chance), traced for sides of 2 and 4"):
        does_not_grow(_sweeping(sweep_magnet), inputs)


def _expect_sweeps(sweep_magnet: Any, side: int) -> None:
    jitted = jit(_sweeping(sweep_magnet))
    for temperature, start, noise in single_sweeps(side):
        with shown_as(f"sweep_magnet under jit, at temperature {temperature}, on {drawn(start)}"):
            result = call(jitted, temperature, start, noise)
            require(result is not None, "the result should be a magnet, and has no `spins`")
            require(not difference(result[0], temperature), "the temperature has changed")
            expect_one_sweep(result[1], temperature, start, noise)


@checks.add("program size")
def _(sweep_magnet: Any) -> None:
    _expect_one_size(sweep_magnet)


@checks.add("one sweep, under jit")
def _(sweep_magnet: Any) -> None:
    _expect_sweeps(sweep_magnet, 4)


@checks.add("a larger lattice, with a program that does not grow")
def _(sweep_magnet: Any) -> None:
    _expect_one_size(sweep_magnet)  # First, because 36 unrolled sites take seconds to compile.
    _expect_sweeps(sweep_magnet, 6)
