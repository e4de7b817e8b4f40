# An RMS norm whose statistics and gain are float32, between bfloat16 layers.
import jax
import jax.numpy as jnp


def norm(x, gain):
    variance = jnp.mean(jnp.square(x.astype(jnp.float32)), axis=-1, keepdims=True)
    return (x * jax.lax.rsqrt(variance + 1e-6) * gain).astype(x.dtype)


def loss(params, x):
    for gain, weights in params:
        x = x + jax.nn.silu(norm(x, gain) @ weights)
    return jnp.mean(x**2, dtype=jnp.float32)


a, b = jax.random.split(jax.random.key(0))
params = [(jnp.ones(96), w) for w in jax.random.normal(a, (3, 96, 96), jnp.bfloat16) / 10]
print(jax.jit(jax.value_and_grad(loss))(params, jax.random.normal(b, (64, 96), jnp.bfloat16))[0])
