# Inference wholly in bfloat16, with small biases, an epsilon and scanned residual layers.
import jax
import jax.numpy as jnp


def layer(x, params):
    weights, bias = params
    normed = x / jnp.sqrt(jnp.mean(x * x, axis=-1, keepdims=True) + 1e-6)
    return x + jax.nn.gelu(normed @ weights + bias), None


@jax.jit
def forward(x, layers):
    return jax.lax.scan(layer, x, layers)[0]


a, b, c = jax.random.split(jax.random.key(0), 3)
weights = jax.random.normal(a, (12, 64, 64), jnp.bfloat16) / 8
biases = jax.random.normal(b, (12, 64), jnp.bfloat16) / 1000
print(forward(jax.random.normal(c, (32, 64), jnp.bfloat16), (weights, biases)).std())
