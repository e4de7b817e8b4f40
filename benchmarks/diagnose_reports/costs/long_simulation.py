# source: https://github.com/jax-ml/jax/issues/27748
# symptom: the gradient of a long scan takes hundreds of times the memory of the scan
# mistake: every step keeps its (particles, features) intermediates for the backward pass
import jax
import jax.numpy as jnp


def energy(frequencies, positions):
    def step(x, _):
        phases = x[:, None] * frequencies
        force = (jnp.sin(phases) * jnp.exp(-(phases**2))).mean(axis=1)
        return x + 0.01 * force, None

    return jnp.sum(jax.lax.scan(step, positions, length=500)[0] ** 2)  # <- culprit


print(jax.jit(jax.grad(energy))(jnp.linspace(0, 1, 100), jnp.linspace(-1, 1, 1000)).sum())
