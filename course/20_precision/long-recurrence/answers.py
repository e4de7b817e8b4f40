# %% right: stacks the states, and sums them afterwards
import jax
import jax.numpy as jnp


def total_activity(weights, inputs):
    def step(hidden, x):
        hidden = jnp.tanh(jnp.dot(hidden, jnp.bfloat16(weights)) + x)
        return hidden, hidden

    return jax.lax.scan(step, jnp.zeros(len(weights), jnp.bfloat16), inputs)[1].sum()


# %% wrong, lost-in-low-precision: widens only the total
import jax
import jax.numpy as jnp


def total_activity(weights, inputs):
    narrow = weights.astype(inputs.dtype)

    def step(carry, x):
        hidden, total = carry
        hidden = jnp.tanh(hidden @ narrow + x)
        return (hidden, total + hidden.sum()), None

    start = jnp.zeros_like(inputs[0]), jnp.zeros((), "float32")
    (_, total), _ = jax.lax.scan(step, start, inputs)
    return total


# %% wrong, lost-in-low-precision: moves only the cast
import jax
import jax.numpy as jnp


def total_activity(weights, inputs):
    def step(carry, x):
        hidden, total = carry
        hidden = jnp.tanh(hidden @ weights.astype(x.dtype) + x)
        return (hidden, total + hidden.sum()), None

    start = jnp.zeros_like(inputs[0]), jnp.zeros((), inputs.dtype)
    (_, total), _ = jax.lax.scan(step, start, inputs)
    return total


# %% wrong, lost-in-low-precision: widens the result of the product
import jax
import jax.numpy as jnp


def total_activity(weights, inputs):
    narrow = weights.astype(inputs.dtype)

    def step(carry, x):
        hidden, total = carry
        mixed = jnp.dot(hidden, narrow, preferred_element_type="float32")
        hidden = jnp.tanh(mixed + x).astype(x.dtype)
        return (hidden, total + hidden.sum()), None

    start = jnp.zeros_like(inputs[0]), jnp.zeros((), "float32")
    (_, total), _ = jax.lax.scan(step, start, inputs)
    return total


# %% wrong, unwanted-promotion: does everything in float32
import jax
import jax.numpy as jnp


def total_activity(weights, inputs):
    inputs = inputs.astype("float32")
    narrow = weights.astype(inputs.dtype)

    def step(carry, x):
        hidden, total = carry
        hidden = jnp.tanh(hidden @ narrow + x)
        return (hidden, total + hidden.sum()), None

    start = jnp.zeros_like(inputs[0]), jnp.zeros((), inputs.dtype)
    (_, total), _ = jax.lax.scan(step, start, inputs)
    return total


# %% wrong, unwanted-promotion: leaves the weights wide
import jax
import jax.numpy as jnp


def total_activity(weights, inputs):
    def step(carry, x):
        hidden, total = carry
        hidden = jnp.tanh(hidden @ weights + x).astype(x.dtype)
        return (hidden, total + hidden.sum()), None

    start = jnp.zeros_like(inputs[0]), jnp.zeros((), "float32")
    (_, total), _ = jax.lax.scan(step, start, inputs)
    return total


# %% wrong, unrolled-loop: a Python loop
import jax.numpy as jnp


def total_activity(weights, inputs):
    hidden, total = jnp.zeros_like(inputs[0]), jnp.float32(0)
    for x in inputs:
        hidden = jnp.tanh(hidden @ weights.astype(x.dtype) + x)
        total += hidden.sum()
    return total
