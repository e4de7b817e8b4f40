# %% right: widens the float16 gradient, and chooses with cond
import jax
import jax.numpy as jnp


def scaled_step(loss_fn, weights, scale, streak, rate):
    narrow = jax.tree.map(jnp.float16, weights)
    grads = jax.grad(lambda w: loss_fn(w) * scale)(narrow)
    grads = jax.tree.map(lambda g: g.astype(jnp.float32) / scale, grads)

    def accept():
        moved = jax.tree.map(lambda w, g: w - rate * g, weights, grads)
        return moved, jnp.where(streak >= 99, 2 * scale, scale), (streak + 1) % 100

    finite = jnp.isfinite(sum(g.sum() for g in jax.tree.leaves(grads)))
    return jax.lax.cond(finite, accept, lambda: (weights, scale / 2, 0 * streak))


# %% wrong, lost-in-low-precision: divides in float16
import jax
import jax.numpy as jnp


def scaled_step(loss_fn, weights, scale, streak, rate):
    def scaled_loss(weights):
        return scale * loss_fn(weights)

    grads = jax.grad(scaled_loss)(jax.tree.map(jnp.float16, weights))
    good = jnp.array([jnp.isfinite(g).all() for g in jax.tree.leaves(grads)]).all()
    weights = jax.tree.map(lambda w, g: jnp.where(good, w - rate * (g / scale), w), weights, grads)
    streak = jnp.where(good, streak + 1, 0)
    scale = jnp.where(good, jnp.where(streak == 100, scale * 2, scale), scale / 2)
    return weights, scale, streak % 100


# %% wrong, lost-in-low-precision: scales the finished gradient
import jax
import jax.numpy as jnp


def scaled_step(loss_fn, weights, scale, streak, rate):
    def scaled_loss(weights):
        return loss_fn(jax.tree.map(lambda w: w.astype("float16"), weights))

    grads = jax.tree.map(lambda g: scale * g, jax.grad(scaled_loss)(weights))
    good = jnp.array([jnp.isfinite(g).all() for g in jax.tree.leaves(grads)]).all()
    weights = jax.tree.map(lambda w, g: jnp.where(good, w - rate * (g / scale), w), weights, grads)
    streak = jnp.where(good, streak + 1, 0)
    scale = jnp.where(good, jnp.where(streak == 100, scale * 2, scale), scale / 2)
    return weights, scale, streak % 100


# %% wrong: multiplies a bad update by zero
import jax
import jax.numpy as jnp


def scaled_step(loss_fn, weights, scale, streak, rate):
    def scaled_loss(weights):
        return scale * loss_fn(jax.tree.map(lambda w: w.astype("float16"), weights))

    grads = jax.grad(scaled_loss)(weights)
    good = jnp.array([jnp.isfinite(g).all() for g in jax.tree.leaves(grads)]).all()
    weights = jax.tree.map(lambda w, g: w - rate * jnp.float32(good) * g / scale, weights, grads)
    streak = jnp.where(good, streak + 1, 0)
    scale = jnp.where(good, jnp.where(streak == 100, scale * 2, scale), scale / 2)
    return weights, scale, streak % 100


# %% wrong: skips only the entries that overflowed
import jax
import jax.numpy as jnp


def scaled_step(loss_fn, weights, scale, streak, rate):
    def scaled_loss(weights):
        return scale * loss_fn(jax.tree.map(lambda w: w.astype("float16"), weights))

    grads = jax.grad(scaled_loss)(weights)
    good = jnp.array([jnp.isfinite(g).all() for g in jax.tree.leaves(grads)]).all()
    weights = jax.tree.map(
        lambda w, g: jnp.where(jnp.isfinite(g), w - rate * g / scale, w), weights, grads
    )
    streak = jnp.where(good, streak + 1, 0)
    scale = jnp.where(good, jnp.where(streak == 100, scale * 2, scale), scale / 2)
    return weights, scale, streak % 100


# %% wrong: looks for NaN and not for inf
import jax
import jax.numpy as jnp


def scaled_step(loss_fn, weights, scale, streak, rate):
    def scaled_loss(weights):
        return scale * loss_fn(jax.tree.map(lambda w: w.astype("float16"), weights))

    grads = jax.grad(scaled_loss)(weights)
    good = jnp.array([~jnp.isnan(g).any() for g in jax.tree.leaves(grads)]).all()
    weights = jax.tree.map(lambda w, g: jnp.where(good, w - rate * (g / scale), w), weights, grads)
    streak = jnp.where(good, streak + 1, 0)
    scale = jnp.where(good, jnp.where(streak == 100, scale * 2, scale), scale / 2)
    return weights, scale, streak % 100


# %% wrong: never uses float16
import jax
import jax.numpy as jnp


def scaled_step(loss_fn, weights, scale, streak, rate):
    def scaled_loss(weights):
        return scale * loss_fn(jax.tree.map(lambda w: w.astype("bfloat16"), weights))

    grads = jax.grad(scaled_loss)(weights)
    good = jnp.array([jnp.isfinite(g).all() for g in jax.tree.leaves(grads)]).all()
    weights = jax.tree.map(lambda w, g: jnp.where(good, w - rate * (g / scale), w), weights, grads)
    streak = jnp.where(good, streak + 1, 0)
    scale = jnp.where(good, jnp.where(streak == 100, scale * 2, scale), scale / 2)
    return weights, scale, streak % 100


# %% wrong, branch-on-tracer: returns early
import jax
import jax.numpy as jnp


def scaled_step(loss_fn, weights, scale, streak, rate):
    def scaled_loss(weights):
        return scale * loss_fn(jax.tree.map(lambda w: w.astype("float16"), weights))

    grads = jax.grad(scaled_loss)(weights)
    good = jnp.array([jnp.isfinite(g).all() for g in jax.tree.leaves(grads)]).all()
    if not good:
        return weights, scale / 2, 0
    weights = jax.tree.map(lambda w, g: jnp.where(good, w - rate * (g / scale), w), weights, grads)
    streak = jnp.where(good, streak + 1, 0)
    scale = jnp.where(good, jnp.where(streak == 100, scale * 2, scale), scale / 2)
    return weights, scale, streak % 100
