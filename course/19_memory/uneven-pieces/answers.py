# %% right: slices in a fori_loop, and divides at the end
import jax
import jax.numpy as jnp
from jax import lax


def token_gradient(token_losses, weights, tokens, real, rows):
    def add(i, total):
        some, mask = (lax.dynamic_slice_in_dim(a, i * rows, rows) for a in (tokens, real))
        more = jax.grad(lambda w: (token_losses(w, some) * mask).sum())(weights)
        return jax.tree.map(jnp.add, total, more)

    total = lax.fori_loop(0, len(tokens) // rows, add, jax.tree.map(jnp.zeros_like, weights))
    return jax.tree.map(lambda leaf: leaf / real.sum(), total)


# %% wrong: a mean of means
import jax
import jax.numpy as jnp
from jax import lax


def token_gradient(token_losses, weights, tokens, real, rows):
    def share(weights, tokens, real_here):
        return jnp.sum(token_losses(weights, tokens), where=real_here) / (
            jnp.maximum(real_here.sum(), 1) * (len(real) // rows)
        )

    def add(total, piece):
        return jax.tree.map(jnp.add, total, jax.grad(share)(weights, *piece)), None

    pieces = [array.reshape(-1, rows, array.shape[1]) for array in (tokens, real)]
    return lax.scan(add, jax.tree.map(jnp.zeros_like, weights), pieces)[0]


# %% wrong, kept-for-backward: grad outside the loop
import jax
import jax.numpy as jnp
from jax import lax


def token_gradient(token_losses, weights, tokens, real, rows):
    def share(weights, tokens, real_here):
        return jnp.sum(token_losses(weights, tokens), where=real_here) / jnp.sum(real)

    pieces = [array.reshape(-1, rows, array.shape[1]) for array in (tokens, real)]

    def loss(weights):
        return lax.map(lambda piece: share(weights, *piece), pieces).sum()

    return jax.grad(loss)(weights)


# %% wrong: a checkpoint runs the model twice
import jax
import jax.numpy as jnp
from jax import lax


def token_gradient(token_losses, weights, tokens, real, rows):
    @jax.checkpoint
    def share(weights, tokens, real_here):
        return jnp.sum(token_losses(weights, tokens), where=real_here) / jnp.sum(real)

    pieces = [array.reshape(-1, rows, array.shape[1]) for array in (tokens, real)]

    def loss(weights):
        return lax.map(lambda piece: share(weights, *piece), pieces).sum()

    return jax.grad(loss)(weights)


# %% wrong, out-of-memory: stacks the gradients
import jax
import jax.numpy as jnp
from jax import lax


def token_gradient(token_losses, weights, tokens, real, rows):
    def share(weights, tokens, real_here):
        return jnp.sum(token_losses(weights, tokens), where=real_here) / jnp.sum(real)

    pieces = [array.reshape(-1, rows, array.shape[1]) for array in (tokens, real)]
    each = lax.map(lambda piece: jax.grad(share)(weights, *piece), pieces)
    return jax.tree.map(lambda leaf: leaf.sum(axis=0), each)
