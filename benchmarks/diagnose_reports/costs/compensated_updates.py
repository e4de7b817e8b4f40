# Bfloat16 weights, with Kahan's summation to carry what each update loses.
import jax
import jax.numpy as jnp


@jax.jit
def step(weights, owed, target):
    owed = owed + 0.001 * (target - weights)
    moved = weights + owed
    return moved, owed + (weights - moved)


weights = jax.random.normal(jax.random.key(0), (32, 32), jnp.bfloat16)
owed, target = jnp.zeros_like(weights), weights * 1.5
for _ in range(200):
    weights, owed = step(weights, owed, target)
print(jnp.abs(weights - target).mean())
