# Ordinary backpropagation through an LSTM, with no checkpoint.
import jax
import jax.numpy as jnp


def loss(weights, sequence):
    def cell(state, x):
        h, c = state
        i, f, g, o = jnp.split(jnp.concatenate([h, x], axis=1) @ weights, 4, axis=1)
        c = jax.nn.sigmoid(f) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
        h = jax.nn.sigmoid(o) * jnp.tanh(c)
        return (h, c), h

    start = jnp.zeros((64, 128))
    return jnp.mean(jax.lax.scan(cell, (start, start), sequence)[1] ** 2)


a, b = jax.random.split(jax.random.key(0))
weights, sequence = jax.random.normal(a, (160, 512)) / 13, jax.random.normal(b, (400, 64, 32))
print(jax.jit(jax.grad(loss))(weights, sequence).std())
