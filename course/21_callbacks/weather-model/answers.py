# %% right: broadcasts both first
import jax
import jax.numpy as jnp


def air_pressure(model, heights, temperature):
    both = jnp.broadcast_arrays(heights, temperature)
    result = jax.ShapeDtypeStruct(heights.shape, jnp.float32)
    return jax.pure_callback(model, result, *both, vmap_method="broadcast_all")


# %% right: adds the axis on the host
import jax
import jax.numpy as jnp
import numpy as np


def air_pressure(model, heights, temperature):
    def on_host(heights, temperature):
        return model(heights, np.asarray(temperature)[..., None])

    result = jax.ShapeDtypeStruct(heights.shape, jnp.float32)
    return jax.pure_callback(on_host, result, heights, temperature, vmap_method="expand_dims")


# %% wrong, callback-under-transform: only changes the method to expand_dims
import jax
import jax.numpy as jnp


def air_pressure(model, heights, temperature):
    result = jax.ShapeDtypeStruct(heights.shape, jnp.float32)
    return jax.pure_callback(model, result, heights, temperature, vmap_method="expand_dims")


# %% wrong, callback-under-transform: only changes the method to broadcast_all
import jax
import jax.numpy as jnp


def air_pressure(model, heights, temperature):
    result = jax.ShapeDtypeStruct(heights.shape, jnp.float32)
    return jax.pure_callback(model, result, heights, temperature, vmap_method="broadcast_all")


# %% wrong, too-many-round-trips: unrolls the loop of calls
import jax
import jax.numpy as jnp


def air_pressure(model, heights, temperature):
    result = jax.ShapeDtypeStruct(heights.shape, jnp.float32)
    return jax.pure_callback(model, result, heights, temperature, vmap_method="sequential_unrolled")


# %% wrong, numpy-on-tracer: calls the model while tracing
import jax
import jax.numpy as jnp


def air_pressure(model, heights, temperature):
    return jnp.asarray(model(heights, temperature))


# %% wrong: allows for one vmap and no more
import jax
import jax.numpy as jnp
import numpy as np


def air_pressure(model, heights, temperature):
    def on_host(heights, temperature):
        return model(heights, np.reshape(temperature, (-1, 1)) if heights.ndim > 1 else temperature)

    result = jax.ShapeDtypeStruct(heights.shape, jnp.float32)
    return jax.pure_callback(on_host, result, heights, temperature, vmap_method="broadcast_all")


# %% wrong: gives the temperature its new axis in second place, and not last
import numpy as np
import jax
import jax.numpy as jnp


def air_pressure(model, heights, temperature):
    result = jax.ShapeDtypeStruct(heights.shape, jnp.float32)

    def on_host(h, t):
        h, t = np.asarray(h), np.asarray(t)
        return np.asarray(model(h, t[:, None] if t.ndim else t), "float32")

    return jax.pure_callback(on_host, result, heights, temperature, vmap_method="expand_dims")
