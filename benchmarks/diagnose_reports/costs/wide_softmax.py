# Attention in bfloat16, with a float32 mask and softmax.
import jax
import jax.numpy as jnp


@jax.jit
def attend(q, k, v):
    mask = jnp.where(jnp.tri(len(q), dtype=bool), jnp.float32(0), jnp.float32(-1e9))
    weights = jax.nn.softmax(q @ k.T / 8 + mask)
    return weights.astype(v.dtype) @ v


print(attend(*jax.random.normal(jax.random.key(0), (3, 128, 64), jnp.bfloat16)).dtype)
