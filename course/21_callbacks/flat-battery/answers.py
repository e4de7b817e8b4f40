# %% right: the guard is in the check
import jax
from jax import lax
from jax.experimental import checkify


def one_van(charge, loads, in_use):
    def draw(charge, load):
        checkify.check(~in_use | (charge >= load), "flat battery")
        return charge - load, None

    def drive():
        return lax.scan(draw, charge, loads)[0]

    return lax.cond(in_use, drive, lambda: charge)


all_vans = jax.jit(checkify.checkify(jax.vmap(one_van)))


def fleet_charges(charges, loads, in_use):
    error, charges = all_vans(charges, loads, in_use)
    error.throw()
    return charges


# %% right: returns a flag, and raises in Python
import jax
import jax.numpy as jnp


def one_van(charge, loads, in_use):
    levels = charge - jnp.cumsum(jnp.where(in_use, loads, 0))
    return levels[-1], levels.min() < 0


all_vans = jax.jit(jax.vmap(one_van))


def fleet_charges(charges, loads, in_use):
    charges, is_flat = all_vans(charges, loads, in_use)
    if is_flat.any():
        raise ValueError("flat battery")
    return charges


# %% wrong: never throws
import jax
from jax import lax
from jax.experimental import checkify


def one_van(charge, loads, in_use):
    def draw(charge, load):
        checkify.check(charge >= load, "flat battery")
        return charge - load, None

    def drive():
        return lax.scan(draw, charge, loads)[0]

    return lax.cond(in_use, drive, lambda: charge)


all_vans = jax.jit(jax.vmap(checkify.checkify(one_van)))


def fleet_charges(charges, loads, in_use):
    _, charges = all_vans(charges, loads, in_use)
    return charges


# %% wrong, effect-in-untaken-branch: checkify outside vmap
import jax
from jax import lax
from jax.experimental import checkify


def one_van(charge, loads, in_use):
    def draw(charge, load):
        checkify.check(charge >= load, "flat battery")
        return charge - load, None

    def drive():
        return lax.scan(draw, charge, loads)[0]

    return lax.cond(in_use, drive, lambda: charge)


all_vans = jax.jit(checkify.checkify(jax.vmap(one_van)))


def fleet_charges(charges, loads, in_use):
    error, charges = all_vans(charges, loads, in_use)
    error.throw()
    return charges


# %% wrong: asks for other checks in place of its own
import jax
from jax import lax
from jax.experimental import checkify


def one_van(charge, loads, in_use):
    def draw(charge, load):
        checkify.check(charge >= load, "flat battery")
        return charge - load, None

    def drive():
        return lax.scan(draw, charge, loads)[0]

    return lax.cond(in_use, drive, lambda: charge)


all_vans = jax.jit(jax.vmap(checkify.checkify(one_van, errors=checkify.float_checks)))


def fleet_charges(charges, loads, in_use):
    error, charges = all_vans(charges, loads, in_use)
    error.throw()
    return charges


# %% wrong, check-without-checkify: throws inside jit
import jax
from jax import lax
from jax.experimental import checkify


def one_van(charge, loads, in_use):
    def draw(charge, load):
        checkify.check(charge >= load, "flat battery")
        return charge - load, None

    def drive():
        return lax.scan(draw, charge, loads)[0]

    return lax.cond(in_use, drive, lambda: charge)


all_vans = jax.jit(jax.vmap(checkify.checkify(one_van)))


@jax.jit
def fleet_charges(charges, loads, in_use):
    error, charges = all_vans(charges, loads, in_use)
    error.throw()
    return charges


# %% wrong, retracing: jits a new function on each call
import jax
from jax import lax
from jax.experimental import checkify


def one_van(charge, loads, in_use):
    def draw(charge, load):
        checkify.check(charge >= load, "flat battery")
        return charge - load, None

    def drive():
        return lax.scan(draw, charge, loads)[0]

    return lax.cond(in_use, drive, lambda: charge)


def fleet_charges(charges, loads, in_use):
    error, charges = jax.jit(jax.vmap(checkify.checkify(one_van)))(charges, loads, in_use)
    error.throw()
    return charges


# %% wrong: looks only at the end of the day
import jax
from jax import lax


def one_van(charge, loads, in_use):
    def draw(charge, load):
        return charge - load, None

    def drive():
        return lax.scan(draw, charge, loads)[0]

    return lax.cond(in_use, drive, lambda: charge)


all_vans = jax.jit(jax.vmap(one_van))


def fleet_charges(charges, loads, in_use):
    charges = all_vans(charges, loads, in_use)
    if min(charges.tolist()) < 0:
        raise ValueError("flat battery")
    return charges
