# source: the rule for NumPy scalars in the type promotion of JAX, and no thread
# symptom: a bfloat16 model with no jit gives float32 logits
# mistake: a NumPy scalar is not weakly typed, as a Python number is
import jax
import jax.numpy as jnp
import numpy as np

table = jax.random.normal(jax.random.key(0), (500, 64), jnp.bfloat16)
tokens = jnp.arange(256).reshape(8, 32)
hidden = table[tokens] * np.sqrt(table.shape[1])  # <- culprit
logits = jax.jit(lambda hidden, table: hidden @ table.T)(hidden, table)
print(logits.dtype)
