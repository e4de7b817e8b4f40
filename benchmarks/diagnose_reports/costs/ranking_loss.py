# A loss over all pairs, which broadcasts a column against a vector on purpose.
import jax
import jax.numpy as jnp


def loss(weights, x, grades):
    scores = x @ weights
    is_better = grades[:, None] > grades
    return jnp.mean(is_better * jax.nn.softplus(scores[:, 0] - scores))


x = jax.random.normal(jax.random.key(0), (40, 3))
print(jax.jit(jax.grad(loss))(jnp.ones((3, 1)), x, x[:, 0]))
