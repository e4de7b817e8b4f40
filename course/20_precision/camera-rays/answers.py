# %% right: turns the waves, and names the precision
import jax.numpy as jnp


def shade(points, rotation, waves, weights):
    turned = jnp.dot(rotation.T, waves, precision="float32")
    return jnp.sin(jnp.dot(points, turned, precision="F32_F32_F32")) @ weights


# %% right: finds the angles with no matrix product
import jax.numpy as jnp


def shade(points, rotation, waves, weights):
    world = (points[:, None] * rotation).sum(-1)
    return jnp.sin((world[..., None] * waves).sum(1)) @ weights


# %% wrong, rounding-differs: mends only the einsum
import jax
import jax.numpy as jnp


def shade(points, rotation, waves, weights):
    world = jax.vmap(lambda point: rotation @ point)(points)
    features = jnp.sin(jnp.einsum("pd,dw->pw", world, waves, precision="highest"))
    return features @ weights


# %% wrong, rounding-differs: asks for high, which is still TF32
import jax
import jax.numpy as jnp


def shade(points, rotation, waves, weights):
    with jax.default_matmul_precision("high"):
        world = jax.vmap(lambda point: rotation @ point)(points)
        features = jnp.sin(jnp.einsum("pd,dw->pw", world, waves))
    return features @ weights


# %% wrong: makes every product slow
import jax
import jax.numpy as jnp


@jax.default_matmul_precision("highest")
def shade(points, rotation, waves, weights):
    world = jax.vmap(lambda point: rotation @ point)(points)
    features = jnp.sin(jnp.einsum("pd,dw->pw", world, waves))
    return features @ weights


# %% wrong, rounding-differs: sets the precision while the function is defined
import jax
import jax.numpy as jnp

with jax.default_matmul_precision("highest"):

    def shade(points, rotation, waves, weights):
        return jnp.sin(points @ rotation.T @ waves) @ weights


# %% wrong, rounding-differs: asks for a float32 result
import jax
import jax.numpy as jnp


def shade(points, rotation, waves, weights):
    world = jax.vmap(lambda point: rotation @ point)(points)
    features = jnp.sin(jnp.einsum("pd,dw->pw", world, waves, preferred_element_type="float32"))
    return features @ weights
