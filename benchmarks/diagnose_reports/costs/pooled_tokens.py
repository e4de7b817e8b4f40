# source: https://github.com/apple/axlearn/pull/291
# symptom: pooling bfloat16 tokens gives float32, and so does the head after it
# mistake: one_hot makes float32 unless it is told otherwise
import jax
import jax.numpy as jnp


@jax.jit
def classify(tokens, lengths, head):
    last = jax.nn.one_hot(lengths - 1, tokens.shape[1])
    pooled = jnp.einsum("bt,btd->bd", last, tokens)  # <- culprit
    return jnp.tanh(pooled) @ head


a, b = jax.random.split(jax.random.key(0))
tokens = jax.random.normal(a, (16, 32, 128), jnp.bfloat16)
head = jax.random.normal(b, (128, 64), jnp.bfloat16)
print(classify(tokens, jnp.arange(16) + 5, head).dtype)
