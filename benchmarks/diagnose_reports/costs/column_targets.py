# source: https://github.com/jax-ml/jax/issues/2697
# symptom: the model learns to predict the mean of the targets
# mistake: predictions of shape (n, 1) and targets of shape (n,) broadcast to (n, n)
import jax
import jax.numpy as jnp


def loss(weights, x, y):
    return jnp.mean((x @ weights - y) ** 2)  # <- culprit


@jax.jit
def step(weights, x, y):
    return weights - 0.1 * jax.grad(loss)(weights, x, y)


x = jax.random.normal(jax.random.key(0), (40, 3))
y, weights = x @ jnp.array([1.0, -2.0, 0.5]), jnp.zeros((3, 1))
for _ in range(50):
    weights = step(weights, x, y)
print(weights)
