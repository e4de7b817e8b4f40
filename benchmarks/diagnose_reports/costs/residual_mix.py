# source: https://github.com/trevin-creator/autoresearch-mlx/issues/3
# symptom: the hidden state is float32 in every block, though the weights are bfloat16
# mistake: each block's learned scalar is float32, and multiplies the hidden state
import jax
import jax.numpy as jnp


def loss(params, x):
    for gain, weights in zip(params["gains"], params["blocks"]):
        x = gain * x  # <- culprit
        x = x + jax.nn.gelu(x @ weights)
    return jnp.mean(x.astype(jnp.float32) ** 2)


a, b = jax.random.split(jax.random.key(0))
blocks = list(jax.random.normal(a, (3, 96, 96), jnp.bfloat16) / 10)
params = {"gains": jnp.ones(3), "blocks": blocks}
x = jax.random.normal(b, (64, 96), jnp.bfloat16)
print(jax.jit(jax.value_and_grad(loss))(params, x)[0])
