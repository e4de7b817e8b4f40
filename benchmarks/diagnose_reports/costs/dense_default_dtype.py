# source: https://github.com/google/flax/pull/1776
# symptom: the batch is cast to bfloat16, and every layer still computes in float32
# mistake: a layer with no dtype promotes its input to the dtype of its float32 parameters
import flax.linen as nn
import jax
import jax.numpy as jnp


class Encoder(nn.Module):
    @nn.compact
    def __call__(self, x):
        x = x.astype(jnp.bfloat16)
        x = nn.relu(nn.Dense(128)(x))  # <- culprit
        return nn.Dense(32)(x)


a, b = jax.random.split(jax.random.key(0))
batch = jax.random.normal(a, (64, 48))
params = Encoder().init(b, batch)
print(jax.jit(Encoder().apply)(params, batch).dtype)
