# Flax's own mixed precision: float32 parameters, bfloat16 layers and a float32 head.
import flax.linen as nn
import jax
import jax.numpy as jnp
import optax


class Classifier(nn.Module):
    @nn.compact
    def __call__(self, x):
        x = nn.Dense(64, dtype=jnp.bfloat16)(x)
        x = x + nn.SelfAttention(4, dtype=jnp.bfloat16)(nn.LayerNorm(dtype=jnp.bfloat16)(x))
        return nn.Dense(10, dtype=jnp.float32)(x.mean(axis=1))


def loss(params, x, labels):
    logits = Classifier().apply(params, x)
    return optax.softmax_cross_entropy_with_integer_labels(logits, labels).mean()


a, b = jax.random.split(jax.random.key(0))
x = jax.random.normal(a, (32, 16, 24))
params = jax.jit(Classifier().init)(b, x)
print(jax.jit(jax.value_and_grad(loss))(params, x, jnp.arange(32) % 10)[0])
