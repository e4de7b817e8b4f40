# Scanned attention layers, each under a checkpoint.
import jax
import jax.numpy as jnp


@jax.checkpoint
def block(x, weights):
    q, k, v = x @ weights[0], x @ weights[1], x @ weights[2]
    return x + jax.nn.softmax(q @ k.T / 6) @ v, None


def loss(layers, x):
    return jnp.mean(jax.lax.scan(block, x, layers)[0] ** 2)


a, b = jax.random.split(jax.random.key(0))
layers, x = jax.random.normal(a, (24, 3, 32, 32)) / 30, jax.random.normal(b, (1536, 32))
print(jax.jit(jax.grad(loss))(layers, x).std())
