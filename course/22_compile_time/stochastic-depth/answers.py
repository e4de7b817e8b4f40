# %% right: draws every decision before the loop
import jax
import jax.numpy as jnp
from jax import lax


def drop_layers(block, stack, x, key, last_rate):
    depth = jax.tree.leaves(stack)[-1].shape[0]
    rates = jnp.linspace(0, last_rate, depth + 1)[1:]
    factors = (jax.random.uniform(key, (depth,)) >= rates) / (1 - rates)

    def body(i, x):
        return x + factors[i] * block(jax.tree.map(lambda leaf: leaf[i], stack), x)

    return lax.fori_loop(0, depth, body, x)


# %% wrong, key-reuse: mends only the depth
import jax
import jax.numpy as jnp
from jax import lax


def drop_layers(block, stack, x, key, last_rate):
    depth = len(jax.tree.leaves(stack)[0])
    rates = last_rate * jnp.arange(1, depth + 1) / depth

    def body(x, item):
        weights, rate = item
        kept = jax.random.bernoulli(key, 1 - rate)
        return x + jnp.where(kept, block(weights, x) / (1 - rate), 0), None

    return lax.scan(body, x, (stack, rates))[0]


# %% wrong, key-reuse: splits the key inside the body, and does not carry it
import jax
import jax.numpy as jnp
from jax import lax


def drop_layers(block, stack, x, key, last_rate):
    depth = len(jax.tree.leaves(stack)[0])
    rates = last_rate * jnp.arange(1, depth + 1) / depth

    def body(x, item):
        weights, rate = item
        kept = jax.random.bernoulli(jax.random.split(key)[1], 1 - rate)
        return x + jnp.where(kept, block(weights, x) / (1 - rate), 0), None

    return lax.scan(body, x, (stack, rates))[0]


# %% wrong: decides for each entry, and not for the whole layer
import jax
import jax.numpy as jnp
from jax import lax


def drop_layers(block, stack, x, key, last_rate):
    depth = len(jax.tree.leaves(stack)[0])
    rates = last_rate * jnp.arange(1, depth + 1) / depth

    def body(x, item):
        weights, rate, layer_key = item
        kept = jax.random.bernoulli(layer_key, 1 - rate, x.shape)
        return x + jnp.where(kept, block(weights, x) / (1 - rate), 0), None

    return lax.scan(body, x, (stack, rates, jax.random.split(key, depth)))[0]


# %% wrong: keeps a layer at the rate at which it should leave it out
import jax
import jax.numpy as jnp
from jax import lax


def drop_layers(block, stack, x, key, last_rate):
    depth = len(jax.tree.leaves(stack)[0])
    rates = last_rate * jnp.arange(1, depth + 1) / depth

    def body(x, item):
        weights, rate, layer_key = item
        kept = jax.random.bernoulli(layer_key, rate)
        return x + jnp.where(kept, block(weights, x) / (1 - rate), 0), None

    return lax.scan(body, x, (stack, rates, jax.random.split(key, depth)))[0]


# %% wrong, unrolled-loop: unrolls the whole scan
import jax
import jax.numpy as jnp
from jax import lax


def drop_layers(block, stack, x, key, last_rate):
    depth = len(jax.tree.leaves(stack)[0])
    rates = last_rate * jnp.arange(1, depth + 1) / depth

    def body(x, item):
        weights, rate, layer_key = item
        kept = jax.random.bernoulli(layer_key, 1 - rate)
        return x + jnp.where(kept, block(weights, x) / (1 - rate), 0), None

    return lax.scan(body, x, (stack, rates, jax.random.split(key, depth)), unroll=True)[0]
