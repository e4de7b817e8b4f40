# %% right: works out each example's factor from the batched gradients
import jax
import jax.numpy as jnp


def private_gradient(example_loss, params, batch, limit):
    gradients = jax.vmap(jax.grad(example_loss), in_axes=(None, 0))(params, batch)
    rows = jnp.hstack([leaf.reshape(len(leaf), -1) for leaf in jax.tree.leaves(gradients)])
    factors = jnp.minimum(1, limit / jnp.linalg.norm(rows, axis=1)) / len(rows)
    return jax.tree.map(lambda leaf: jnp.tensordot(factors, leaf, 1), gradients)


# %% right: a compiled loop over chunks
import jax
import jax.numpy as jnp
from jax import lax


def private_gradient(example_loss, params, batch, limit):
    def one(example):
        gradient = jax.grad(example_loss)(params, example)
        length = jnp.sqrt(sum(jnp.vdot(leaf, leaf) for leaf in jax.tree.leaves(gradient)))
        return jax.tree.map(lambda leaf: leaf / jnp.maximum(1, length / limit), gradient)

    return jax.tree.map(lambda leaf: leaf.mean(axis=0), lax.map(one, batch, batch_size=4))


# %% wrong: shares the parameters, and still measures the batch as one
import jax
import jax.numpy as jnp


def private_gradient(example_loss, params, batch, limit):
    gradients = jax.vmap(jax.grad(example_loss), in_axes=(None, 0))(params, batch)
    length = jnp.sqrt(sum(jnp.sum(leaf**2) for leaf in jax.tree.leaves(gradients)))
    return jax.tree.map(lambda g: g.mean(axis=0) * jnp.minimum(1, limit / length), gradients)


# %% wrong: clips the gradient of the mean loss
import jax
import jax.numpy as jnp


def private_gradient(example_loss, params, batch, limit):
    gradient = jax.grad(lambda p: jax.vmap(example_loss, (None, 0))(p, batch).mean())(params)
    length = jnp.sqrt(sum(jnp.sum(leaf**2) for leaf in jax.tree.leaves(gradient)))
    return jax.tree.map(lambda leaf: leaf * jnp.minimum(1, limit / length), gradient)


# %% wrong: measures each leaf apart
import jax
import jax.numpy as jnp


def private_gradient(example_loss, params, batch, limit):
    def shorten(leaf):
        return leaf * limit / jnp.maximum(jnp.sqrt(jnp.sum(leaf**2)), limit)

    gradients = jax.vmap(jax.grad(example_loss), in_axes=(None, 0))(params, batch)
    return jax.tree.map(lambda leaf: jax.vmap(shorten)(leaf).mean(axis=0), gradients)


# %% wrong: divides by the length, which may be 0
import jax
import jax.numpy as jnp


def private_gradient(example_loss, params, batch, limit):
    def one(example):
        gradient = jax.grad(example_loss)(params, example)
        length = jnp.sqrt(sum(jnp.sum(leaf**2) for leaf in jax.tree.leaves(gradient)))
        return jax.tree.map(lambda leaf: leaf / length * jnp.minimum(length, limit), gradient)

    return jax.tree.map(lambda leaf: leaf.mean(axis=0), jax.vmap(one)(batch))


# %% wrong, grad-of-non-scalar: asks grad for the gradients of all the losses at once
import jax
import jax.numpy as jnp


def private_gradient(example_loss, params, batch, limit):
    def shorten(gradient):
        length = jnp.sqrt(sum(jnp.sum(leaf**2) for leaf in jax.tree.leaves(gradient)))
        return jax.tree.map(lambda leaf: leaf * limit / jnp.maximum(length, limit), gradient)

    gradients = jax.grad(jax.vmap(example_loss, in_axes=(None, 0)))(params, batch)
    return jax.tree.map(lambda leaf: leaf.mean(axis=0), jax.vmap(shorten)(gradients))
