# %% right: one function for a row, mapped last
import equinox as eqx
import jax
import jax.numpy as jnp


def predict_with_doubt(net, xs, key):
    def one(x, row):
        best = eqx.nn.inference_mode(net, True)(x)
        noisy = eqx.nn.inference_mode(net, False)(x, key=jax.random.fold_in(key, row))
        return best, noisy - best

    return jax.vmap(one)(xs, jnp.arange(len(xs)))


# %% wrong, state-not-threaded: adds vmap, and still drops the new model
import equinox as eqx
import jax


def predict_with_doubt(net, xs, key):
    eqx.nn.inference_mode(net)
    best = jax.vmap(net)(xs)
    return best, jax.vmap(net)(xs, key=jax.random.split(key, len(xs))) - best


# %% wrong: gives the first call the keys that it asks for
import jax


def predict_with_doubt(net, xs, key):
    first, second = jax.random.split(key, (2, len(xs)))
    best = jax.vmap(net)(xs, key=first)
    return best, jax.vmap(net)(xs, key=second) - best


# %% wrong, key-reuse: one key for all the rows
import equinox as eqx
import jax


def predict_with_doubt(net, xs, key):
    best = jax.vmap(eqx.nn.inference_mode(net))(xs)
    noisy = eqx.nn.inference_mode(net, value=False)
    return best, jax.vmap(lambda x: noisy(x, key=key))(xs) - best


# %% wrong: takes the model to be in training mode
import equinox as eqx
import jax


def predict_with_doubt(net, xs, key):
    best = jax.vmap(eqx.nn.inference_mode(net))(xs)
    return best, jax.vmap(net)(xs, key=jax.random.split(key, len(xs))) - best
