# Float16 with a loss scale, as JMP describes it. The scale is a float32 array.
import jax
import jax.numpy as jnp


def scaled_loss(weights, x, y, scale):
    predicted = x.astype(jnp.float16) @ weights.astype(jnp.float16)
    return jnp.mean((predicted - y) ** 2) * scale


@jax.jit
def step(weights, x, y, scale):
    grads = jax.grad(scaled_loss)(weights, x, y, scale) / scale
    return jnp.where(jnp.isfinite(grads).all(), weights - 0.05 * grads, weights)


a, b = jax.random.split(jax.random.key(0))
x, y = jax.random.normal(a, (256, 32)), jax.random.normal(b, (256, 16))
weights = jnp.zeros((32, 16))
for _ in range(20):
    weights = step(weights, x, y, jnp.float32(1024))
print(weights.std())
