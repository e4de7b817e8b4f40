# %% right: iterates, with no svd
import jax
import jax.numpy as jnp


def nearest_rotation(f):
    return jax.lax.fori_loop(0, 10, lambda _, r: (r + jnp.linalg.inv(r).T) / 2, f)


# %% wrong, nan-gradient: adds a bit of the identity
import jax.numpy as jnp


def nearest_rotation(f):
    u, _, vt = jnp.linalg.svd(f + 1e-6 * jnp.eye(3))
    return u @ vt


# %% wrong: nudges the singular values apart
import jax.numpy as jnp


def nearest_rotation(f):
    u, _, vt = jnp.linalg.svd(f + jnp.diag(jnp.array([0, 1e-6, 2e-6])))
    return u @ vt


# %% wrong: stops the gradient
import jax
import jax.numpy as jnp


def nearest_rotation(f):
    u, _, vt = jnp.linalg.svd(jax.lax.stop_gradient(f))
    return u @ vt


# %% wrong: a rule that is right only at rest
import jax
import jax.numpy as jnp


@jax.custom_jvp
def nearest_rotation(f):
    u, _, vt = jnp.linalg.svd(f)
    return u @ vt


@nearest_rotation.defjvp
def nearest_rotation_jvp(primals, tangents):
    u, _, vt = jnp.linalg.svd(*primals)
    m = u.T @ tangents[0] @ vt.T
    return u @ vt, u @ ((m - m.T) / 2) @ vt


# %% wrong: too few steps for a large stretch
import jax
import jax.numpy as jnp


def nearest_rotation(f):
    return jax.lax.fori_loop(0, 4, lambda _, r: (r + jnp.linalg.inv(r).T) / 2, f)


# %% wrong: turns NaN into zero
import jax
import jax.numpy as jnp


def plain(f):
    u, _, vt = jnp.linalg.svd(f)
    return u @ vt


nearest_rotation = jax.custom_vjp(plain)
nearest_rotation.defvjp(
    lambda f: (plain(f), f), lambda f, g: (jnp.nan_to_num(jax.vjp(plain, f)[1](g)[0]),)
)
