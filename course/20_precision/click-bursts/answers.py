# %% right: turns 64 bits on for the call
import jax
import jax.numpy as jnp


@jax.jit
def fading_counts(times, half_life):
    def step(count, gap):
        count = count * 0.5 ** (gap / half_life) + 1
        return count, count

    gaps = jnp.diff(times, prepend=times[0])
    return jax.lax.scan(step, 0.0, gaps)[1]


def recent_clicks(times, half_life):
    with jax.enable_x64(True):
        return fading_counts(times, half_life)


# %% wrong, narrowed-to-32-bits: measures from the first click
import jax
import jax.numpy as jnp


@jax.jit
def fading_counts(times, half_life):
    def step(count, gap):
        count = count * 0.5 ** (gap / half_life) + 1
        return count, count

    gaps = jnp.diff(times, prepend=times[0])
    return jax.lax.scan(step, 0.0, gaps)[1]


def recent_clicks(times, half_life):
    return fading_counts(times - times[0], half_life)


# %% wrong, narrowed-to-32-bits: subtracts inside jit
import jax
import jax.numpy as jnp


@jax.jit
def recent_clicks(times, half_life):
    def step(count, gap):
        count = count * 0.5 ** (gap / half_life) + 1
        return count, count

    times = times - times[0]
    gaps = jnp.diff(times, prepend=times[0])
    return jax.lax.scan(step, 0.0, gaps)[1]


# %% wrong, narrowed-to-32-bits: takes the gaps with JAX
import jax
import jax.numpy as jnp


@jax.jit
def fading_counts(gaps, half_life):
    def step(count, gap):
        count = count * 0.5 ** (gap / half_life) + 1
        return count, count

    return jax.lax.scan(step, 0.0, gaps)[1]


def recent_clicks(times, half_life):
    return fading_counts(jnp.diff(times, prepend=times[0]), half_life)


# %% wrong: counts whole milliseconds, which overflow int32 in 25 days
import jax
import numpy as np


@jax.jit
def fading_counts(gaps, half_life):
    def step(count, gap):
        count = count * 0.5 ** (gap / half_life) + 1
        return count, count

    return jax.lax.scan(step, 0.0, gaps)[1]


def recent_clicks(times, half_life):
    gaps = np.round(1000 * np.diff(times, prepend=times[0])).astype(int)
    return fading_counts(gaps, 1000 * half_life)


# %% wrong, retracing: takes jit off
import jax
import numpy as np


def fading_counts(gaps, half_life):
    def step(count, gap):
        count = count * 0.5 ** (gap / half_life) + 1
        return count, count

    return jax.lax.scan(step, 0.0, gaps)[1]


def recent_clicks(times, half_life):
    return fading_counts(np.diff(times, prepend=times[0]), half_life)


# %% wrong: a loop in Python
import numpy as np


def recent_clicks(times, half_life):
    counts = [1.0]
    for gap in np.diff(times):
        counts.append(counts[-1] * 0.5 ** (gap / half_life) + 1)
    return np.array(counts)
