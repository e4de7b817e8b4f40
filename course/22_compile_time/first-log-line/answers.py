# %% right: one vector of ratios, fetched at once
import jax
import jax.numpy as jnp


@jax.jit
def ratio_vector(weights, updates):
    norms = [jnp.array([jnp.sqrt(jnp.sum(a * a)) for a in arrays]) for arrays in (weights, updates)]
    return norms[1] / jnp.clip(norms[0], min=1e-3)


def update_ratios(weights, updates):
    leaves, structure = jax.tree.flatten(weights)
    return structure.unflatten(ratio_vector(leaves, jax.tree.leaves(updates)).tolist())


# %% wrong, compiled-op-by-op: jits the work on one array
import jax
import jax.numpy as jnp


@jax.jit
def ratio(weight, update):
    return jnp.linalg.norm(update) / jnp.maximum(jnp.linalg.norm(weight), 0.001)


def update_ratios(weights, updates):
    return jax.tree.map(lambda *pair: float(ratio(*pair)), weights, updates)


# %% wrong: jits the floats too
import jax
import jax.numpy as jnp


def ratio(weight, update):
    return jnp.linalg.norm(update) / jnp.maximum(jnp.linalg.norm(weight), 0.001)


@jax.jit
def update_ratios(weights, updates):
    return jax.tree.map(lambda *pair: float(ratio(*pair)), weights, updates)


# %% wrong: returns arrays
import jax
import jax.numpy as jnp


def ratio(weight, update):
    return jnp.linalg.norm(update) / jnp.maximum(jnp.linalg.norm(weight), 0.001)


@jax.jit
def all_ratios(weights, updates):
    return jax.tree.map(ratio, weights, updates)


def update_ratios(weights, updates):
    return all_ratios(weights, updates)


# %% wrong, retracing: jits a new function on each call
from functools import partial

import jax
import jax.numpy as jnp


def ratio(weight, update):
    return jnp.linalg.norm(update) / jnp.maximum(jnp.linalg.norm(weight), 0.001)


def update_ratios(weights, updates):
    return jax.tree.map(float, jax.jit(partial(jax.tree.map, ratio))(weights, updates))


# %% wrong: fetches every array, and uses NumPy
import jax
import numpy as np


def ratio(weight, update):
    return np.linalg.norm(update) / np.maximum(np.linalg.norm(weight), 0.001)


def update_ratios(weights, updates):
    return jax.tree.map(lambda *pair: float(ratio(*pair)), weights, updates)
