# Bfloat16 gradients of small batches are added to a float32 total.
import jax
import jax.numpy as jnp


def loss(weights, x):
    return jnp.mean(jnp.tanh(x @ weights).astype(jnp.float32) ** 2)


@jax.jit
def step(master, batches):
    def add(total, x):
        return total + jax.grad(loss)(master.astype(jnp.bfloat16), x), None

    total, _ = jax.lax.scan(add, jnp.zeros_like(master), batches)
    return master - 0.1 * total / len(batches)


a, b = jax.random.split(jax.random.key(0))
master = jax.random.normal(a, (64, 64)) / 8
batches = jax.random.normal(b, (300, 8, 64), jnp.bfloat16)
for _ in range(3):
    master = step(master, batches)
print(master.std())
