# %% right: reduces over every axis but the first
import jax
import jax.numpy as jnp


def limit_norms(model, limit):
    def shrink(w, first):
        if w.ndim - first < 2:
            return w
        norm = jnp.sqrt(jnp.sum(w * w, axis=tuple(range(first, w.ndim)), keepdims=True))
        return jnp.where(norm > limit, w * limit / norm, w)

    result = jax.tree.map(lambda w: shrink(w, 0), model)
    result["layers"] = jax.tree.map(lambda w: shrink(w, 1), model["layers"])
    return result


# %% wrong, stack-taken-for-layer: spares the biases, but keeps one norm for all layers
import jax
import jax.numpy as jnp


def limit_norms(model, limit):
    def shrink(w):
        if w.ndim < 3:
            return w
        return w * (limit / jnp.maximum(jnp.linalg.norm(w), limit))

    return jax.tree.map(shrink, model)


# %% wrong: takes every part for a stack
import jax
import jax.numpy as jnp


def limit_norms(model, limit):
    def shrink(w):
        if w.ndim < 2:
            return w
        return w * (limit / jnp.maximum(jnp.linalg.norm(w), limit))

    return jax.tree.map(jax.vmap(shrink), model)


# %% wrong: leaves the other parts alone
import jax
import jax.numpy as jnp


def limit_norms(model, limit):
    def shrink(w):
        if w.ndim < 2:
            return w
        return w * (limit / jnp.maximum(jnp.linalg.norm(w), limit))

    return model | {"layers": jax.tree.map(jax.vmap(shrink), model["layers"])}


# %% wrong, unrolled-loop: takes the stack apart
import jax
import jax.numpy as jnp


def limit_norms(model, limit):
    def shrink(w):
        if w.ndim < 2:
            return w
        return w * (limit / jnp.maximum(jnp.linalg.norm(w), limit))

    layers = jax.tree.map(lambda ws: jnp.stack([shrink(w) for w in ws]), model["layers"])
    return jax.tree.map(shrink, model) | {"layers": layers}
