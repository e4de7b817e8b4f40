# %% right: binds the flag, and wraps the layer
from functools import partial

import jax
from jax import lax


def run_layers(layer, stack, x, key, train):
    def body(x, weights_and_key):
        weights, key = weights_and_key
        return jax.remat(partial(layer, train=train))(weights, x, key), None

    keys = jax.random.split(key, len(stack))
    return lax.scan(body, x, (stack, keys))[0]


# %% wrong, static-value-needed: passes the flag through the checkpoint
import jax
from jax import lax


def run_layers(layer, stack, x, key, train):
    def body(x, weights_and_key):
        weights, key = weights_and_key
        return jax.checkpoint(layer)(weights, x, key, train=train), None

    keys = jax.random.split(key, len(stack))
    return lax.scan(body, x, (stack, keys))[0]


# %% wrong, bad-static-argument: gives a keyword a number
import jax
from jax import lax


def run_layers(layer, stack, x, key, train):
    def body(x, weights_and_key):
        weights, key = weights_and_key
        return jax.checkpoint(layer, static_argnums=3)(weights, x, key, train=train), None

    keys = jax.random.split(key, len(stack))
    return lax.scan(body, x, (stack, keys))[0]


# %% wrong, static-value-needed: static_argnames has no effect
import jax
from jax import lax


def run_layers(layer, stack, x, key, train):
    def body(x, weights_and_key):
        weights, key = weights_and_key
        return jax.checkpoint(layer, static_argnames="train")(weights, x, key, train=train), None

    keys = jax.random.split(key, len(stack))
    return lax.scan(body, x, (stack, keys))[0]


# %% wrong: always trains
import jax
from jax import lax


def run_layers(layer, stack, x, key, train):
    @jax.checkpoint
    def body(x, weights_and_key):
        weights, key = weights_and_key
        return layer(weights, x, key, train=True), None

    keys = jax.random.split(key, len(stack))
    return lax.scan(body, x, (stack, keys))[0]


# %% wrong: saves memory by cutting the gradient
import jax
from jax import lax


def run_layers(layer, stack, x, key, train):
    @jax.checkpoint
    def body(x, weights_and_key):
        weights, key = weights_and_key
        return layer(weights, lax.stop_gradient(x), key, train=train), None

    keys = jax.random.split(key, len(stack))
    return lax.scan(body, x, (stack, keys))[0]
