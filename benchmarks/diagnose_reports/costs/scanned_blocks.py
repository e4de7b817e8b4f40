# source: https://github.com/apple/axlearn/pull/1171
# symptom: a training step needs far more memory than the forward pass
# mistake: the layers are scanned with no checkpoint, so each keeps its attention weights
import jax
import jax.numpy as jnp


def block(x, weights):
    q, k, v = x @ weights[0], x @ weights[1], x @ weights[2]
    return x + jax.nn.softmax(q @ k.T / 6) @ v, None


def loss(layers, x):
    return jnp.mean(jax.lax.scan(block, x, layers)[0] ** 2)  # <- culprit


a, b = jax.random.split(jax.random.key(0))
layers, x = jax.random.normal(a, (24, 3, 32, 32)) / 30, jax.random.normal(b, (1536, 32))
print(jax.jit(jax.grad(loss))(layers, x).std())
