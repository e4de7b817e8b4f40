# source: https://github.com/jax-ml/ml_dtypes/issues/63
# symptom: the mean of stored activations is far too small
# mistake: the running total has the activations' dtype, bfloat16
import jax
import jax.numpy as jnp


@jax.jit
def centre(activations):
    def add_row(i, total):
        return total + activations[i]  # <- culprit

    total = jax.lax.fori_loop(0, len(activations), add_row, jnp.zeros_like(activations[0]))
    return total / len(activations)


print(centre(jax.random.uniform(jax.random.key(0), (5000, 8), jnp.bfloat16)))
