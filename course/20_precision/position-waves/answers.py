# %% right: a table made with NumPy, and a sum in float32
import numpy as np


def with_positions(x, weights):
    length, width = x.shape
    waves = np.sin(np.outer(np.arange(length), 100.0 ** (-np.arange(width) / width)))
    return (x + waves).astype(x.dtype) @ weights


# %% wrong, unwanted-promotion: casts the result
import jax.numpy as jnp


def with_positions(x, weights):
    length, width = x.shape
    rates = 100.0 ** (-jnp.arange(width) / width)
    waves = jnp.sin(jnp.arange(length)[:, None] * rates)
    return ((x + waves) @ weights).astype(x.dtype)


# %% wrong, lost-in-low-precision: casts the rates
import jax.numpy as jnp


def with_positions(x, weights):
    length, width = x.shape
    rates = 100.0 ** (-jnp.arange(width) / width)
    waves = jnp.sin(jnp.arange(length)[:, None] * rates.astype(x.dtype))
    return (x + waves) @ weights


# %% wrong, lost-in-low-precision: casts the angles
import jax.numpy as jnp


def with_positions(x, weights):
    length, width = x.shape
    rates = 100.0 ** (-jnp.arange(width) / width)
    waves = jnp.sin((jnp.arange(length)[:, None] * rates).astype(x.dtype))
    return (x + waves) @ weights


# %% wrong, unwanted-promotion: always casts to bfloat16
import jax.numpy as jnp


def with_positions(x, weights):
    length, width = x.shape
    rates = 100.0 ** (-jnp.arange(width) / width)
    waves = jnp.sin(jnp.arange(length)[:, None] * rates)
    return (x + waves.astype(jnp.bfloat16)) @ weights


# %% wrong, unwanted-promotion: returns float32
import jax.numpy as jnp


def with_positions(x, weights):
    length, width = x.shape
    rates = 100.0 ** (-jnp.arange(width) / width)
    waves = jnp.sin(jnp.arange(length)[:, None] * rates)
    return jnp.dot(x + waves.astype(x.dtype), weights, preferred_element_type="float32")
