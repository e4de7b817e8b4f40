# %% right: a cond on the size as an array
import jax.numpy as jnp
from jax import lax


def reading_trend(readings):
    times = jnp.arange(readings.size, dtype=float)
    times -= times.mean()
    single = jnp.asarray(readings.size) == 1
    return lax.cond(single, lambda: 0.0, lambda: times @ readings / (times @ times))


# %% right: a formula for the spread, with a floor
import jax.numpy as jnp


def reading_trend(readings):
    n = jnp.float32(readings.shape[0])
    times = jnp.cumsum(jnp.ones_like(readings)) - (n + 1) / 2
    return 12 * jnp.dot(times, readings) / jnp.maximum(n**3 - n, 1)


# %% wrong: mends len alone
import jax.numpy as jnp


def reading_trend(readings):
    n = readings.shape[0]
    if n == 1:
        return 0.0
    times = jnp.arange(n) - (n - 1) / 2
    return jnp.sum(times * readings) / jnp.sum(times**2)


# %% wrong: gives where a comparison that Python has made
import jax.numpy as jnp


def reading_trend(readings):
    n = readings.shape[0]
    times = jnp.arange(n) - (n - 1) / 2
    return jnp.where(n == 1, 0.0, jnp.sum(times * readings) / jnp.sum(times**2))


# %% wrong, symbolic-dimension: branches on an inequality
import jax.numpy as jnp


def reading_trend(readings):
    n = readings.shape[0]
    times = jnp.arange(n) - (n - 1) / 2
    return 0.0 if n < 2 else jnp.sum(times * readings) / jnp.sum(times**2)


# %% wrong: a floor that is too high for two readings
import jax.numpy as jnp


def reading_trend(readings):
    n = readings.shape[0]
    times = jnp.arange(n) - (n - 1) / 2
    return jnp.sum(times * readings) / jnp.maximum(jnp.sum(times**2), 1)


# %% wrong: a formula for the spread, which overflows int32
import jax.numpy as jnp


def reading_trend(readings):
    n = readings.shape[0]
    times = jnp.arange(n) - (n - 1) / 2
    return 12 * jnp.dot(times, readings) / jnp.maximum(n**3 - n, 1)
