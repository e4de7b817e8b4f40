# %% right: pads, and leaves the water alone in the padding
import jax
import jax.numpy as jnp
from jax import lax


def river_gauge(step, water, rain):
    @jax.checkpoint
    def hour(water, given):
        new, reading = step(water, given[0])
        return jnp.where(given[1], new, water), reading

    padded = jnp.pad(rain, (0, -len(rain) % 128))
    real = jnp.arange(len(padded)) < len(rain)
    stretch = jax.checkpoint(lambda water, given: lax.scan(hour, water, given))
    water, readings = lax.scan(stretch, water, (padded.reshape(-1, 128), real.reshape(-1, 128)))
    return water, readings.ravel()[: len(rain)]


# %% wrong: pads with dry hours
import jax
import jax.numpy as jnp
from jax import lax


def river_gauge(step, water, rain):
    stretch = jax.checkpoint(lambda water, rain: lax.scan(jax.checkpoint(step), water, rain))
    water, readings = lax.scan(stretch, water, jnp.pad(rain, (0, -len(rain) % 96)).reshape(-1, 96))
    return water, readings.ravel()[: len(rain)]


# %% wrong, kept-for-backward: stretches with no checkpoint
import math

import jax
import jax.numpy as jnp
from jax import lax


def river_gauge(step, water, rain):
    def stretch(water, rain):
        return lax.scan(jax.checkpoint(step), water, rain)

    length = math.isqrt(len(rain))
    whole = len(rain) - len(rain) % length
    water, early = lax.scan(stretch, water, rain[:whole].reshape(-1, length))
    water, late = stretch(water, rain[whole:])
    return water, jnp.concatenate([early.ravel(), late])


# %% wrong, kept-for-backward: looks for a length that divides the record
import math

import jax
import jax.numpy as jnp
from jax import lax


def river_gauge(step, water, rain):
    @jax.checkpoint
    def stretch(water, rain):
        return lax.scan(jax.checkpoint(step), water, rain)

    length = max(n for n in range(1, math.isqrt(len(rain)) + 1) if len(rain) % n == 0)
    whole = len(rain) - len(rain) % length
    water, early = lax.scan(stretch, water, rain[:whole].reshape(-1, length))
    water, late = stretch(water, rain[whole:])
    return water, jnp.concatenate([early.ravel(), late])


# %% wrong: cuts the gradient between stretches
import math

import jax
import jax.numpy as jnp
from jax import lax


def river_gauge(step, water, rain):
    @jax.checkpoint
    def stretch(water, rain):
        return lax.scan(jax.checkpoint(step), lax.stop_gradient(water), rain)

    length = math.isqrt(len(rain))
    whole = len(rain) - len(rain) % length
    water, early = lax.scan(stretch, water, rain[:whole].reshape(-1, length))
    water, late = stretch(water, rain[whole:])
    return water, jnp.concatenate([early.ravel(), late])
