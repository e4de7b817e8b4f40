# source: https://github.com/apache/mxnet/issues/17703
# symptom: the gradient of a small float16 table stops at 32, where it should be about 125
# mistake: thousands of small contributions are added to each row in float16
import jax
import jax.numpy as jnp


def loss(table, tokens):
    return (table[tokens] * 0.01).astype(jnp.float32).sum()  # <- culprit


tokens = jax.random.randint(jax.random.key(0), (100_000,), 0, 8)
print(jax.jit(jax.grad(loss))(jnp.ones((8, 1), jnp.float16), tokens))
