# source: https://github.com/lucidrains/rotary-embedding-torch/pull/9
# symptom: queries and keys are float32 after the rotation, and so is the attention
# mistake: the float32 sines and cosines are multiplied in, and nothing casts back
import jax
import jax.numpy as jnp


def rotate(x):
    half = x.shape[-1] // 2
    angles = jnp.arange(x.shape[0])[:, None] / 10000 ** (jnp.arange(half) / half)
    cos, sin = jnp.cos(angles), jnp.sin(angles)
    left, right = x[:, :half], x[:, half:]
    turned = [left * cos - right * sin, right * cos + left * sin]  # <- culprit
    return jnp.concatenate(turned, axis=-1)


@jax.jit
def attend(q, k, v):
    return jax.nn.softmax(rotate(q) @ rotate(k).T / 8) @ v


q, k, v = jax.random.normal(jax.random.key(0), (3, 128, 64), jnp.bfloat16)
print(attend(q, k, v).dtype)
