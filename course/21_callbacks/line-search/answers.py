# %% right: an unwanted row starts at a step of zero
import jax
import jax.numpy as jnp
from jax import lax


def backtrack(loss, x, direction):
    now, gradient = jax.value_and_grad(loss)(x)
    is_downhill = jnp.vdot(gradient, direction) < 0

    def too_long(step):
        return (step > 2**-30) & (loss(x + step * direction) >= now)

    return lax.while_loop(too_long, lambda step: step / 2, jnp.where(is_downhill, 1.0, 0.0))


# %% right: computes the present loss again on each pass
import jax
import jax.numpy as jnp
from jax import lax


def backtrack(loss, x, direction):
    gradient = jax.grad(loss)(x)
    is_downhill = jnp.vdot(gradient, direction) < 0

    def too_long(step):
        return is_downhill & (step > 2**-30) & (loss(x + step * direction) >= loss(x))

    def search():
        return lax.while_loop(too_long, lambda step: step / 2, 1.0)

    return lax.cond(is_downhill, search, lambda: 0.0)


# %% wrong, costly-branch-in-batch: where in place of cond
import jax
import jax.numpy as jnp
from jax import lax


def backtrack(loss, x, direction):
    now, gradient = jax.value_and_grad(loss)(x)
    is_downhill = jnp.vdot(gradient, direction) < 0

    def too_long(step):
        return (step > 2**-30) & (loss(x + step * direction) >= now)

    def search():
        return lax.while_loop(too_long, lambda step: step / 2, 1.0)

    return jnp.where(is_downhill, search(), 0.0)


# %% wrong: gives up sooner
import jax
import jax.numpy as jnp
from jax import lax


def backtrack(loss, x, direction):
    now, gradient = jax.value_and_grad(loss)(x)
    is_downhill = jnp.vdot(gradient, direction) < 0

    def too_long(step):
        return (step > 2**-6) & (loss(x + step * direction) >= now)

    def search():
        return lax.while_loop(too_long, lambda step: step / 2, 1.0)

    return lax.cond(is_downhill, search, lambda: 0.0)


# %% wrong, costly-branch-in-batch: guards only against a zero direction
import jax
import jax.numpy as jnp
from jax import lax


def backtrack(loss, x, direction):
    now, gradient = jax.value_and_grad(loss)(x)
    is_downhill = jnp.vdot(gradient, direction) < 0

    def too_long(step):
        return jnp.any(direction != 0) & (step > 2**-30) & (loss(x + step * direction) >= now)

    def search():
        return lax.while_loop(too_long, lambda step: step / 2, 1.0)

    return lax.cond(is_downhill, search, lambda: 0.0)


# %% wrong: accepts a step that leaves the loss as it is
import jax
import jax.numpy as jnp
from jax import lax


def backtrack(loss, x, direction):
    now, gradient = jax.value_and_grad(loss)(x)
    is_downhill = jnp.vdot(gradient, direction) < 0

    def too_long(step):
        return (step > 2**-30) & (loss(x + step * direction) > now)

    def search():
        return lax.while_loop(too_long, lambda step: step / 2, 1.0)

    return lax.cond(is_downhill, search, lambda: 0.0)


# %% wrong, costly-branch-in-batch: tries every step at once
import jax
import jax.numpy as jnp
from jax import lax


def backtrack(loss, x, direction):
    now, gradient = jax.value_and_grad(loss)(x)
    is_downhill = jnp.vdot(gradient, direction) < 0

    def too_long(step):
        return (step > 2**-30) & (loss(x + step * direction) >= now)

    def search():
        steps = jnp.array([0.5**halvings for halvings in range(31)])
        return steps[jnp.argmin(jax.vmap(too_long)(steps))]

    return lax.cond(is_downhill, search, lambda: 0.0)
