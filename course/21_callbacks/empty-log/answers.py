# %% right: one trip at the end
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import io_callback


def logged_descent(weights, xs, ys, record):
    def batch_loss(weights, x, y):
        return jnp.mean((x @ weights - y) ** 2)

    def step(weights, batch):
        loss, gradient = jax.value_and_grad(batch_loss)(weights, *batch)
        return weights - 0.01 * gradient, loss

    def record_all(losses):
        for loss in np.asarray(losses):
            record(loss)

    weights, losses = jax.lax.scan(step, weights, (xs, ys))
    io_callback(record_all, None, losses)
    return weights


# %% right: stays inside the loss, behind stop_gradient
import jax
import jax.numpy as jnp
from jax.experimental import io_callback


def logged_descent(weights, xs, ys, record):
    def batch_loss(weights, x, y):
        loss = jnp.mean((x @ weights - y) ** 2)
        io_callback(record, None, jax.lax.stop_gradient(loss), ordered=True)
        return loss

    def step(weights, batch):
        gradient = jax.grad(batch_loss)(weights, *batch)
        return weights - 0.01 * gradient, None

    return jax.lax.scan(step, weights, (xs, ys))[0]


# %% wrong, callback-under-transform: io_callback inside the gradient
import jax
import jax.numpy as jnp
from jax.experimental import io_callback


def logged_descent(weights, xs, ys, record):
    def batch_loss(weights, x, y):
        loss = jnp.mean((x @ weights - y) ** 2)
        io_callback(record, None, loss, ordered=True)
        return loss

    def step(weights, batch):
        gradient = jax.grad(batch_loss)(weights, *batch)
        return weights - 0.01 * gradient, None

    return jax.lax.scan(step, weights, (xs, ys))[0]


# %% wrong, effect-in-pure-callback: moves the pure callback out of the gradient
import jax
import jax.numpy as jnp


def logged_descent(weights, xs, ys, record):
    def batch_loss(weights, x, y):
        return jnp.mean((x @ weights - y) ** 2)

    def step(weights, batch):
        loss, gradient = jax.value_and_grad(batch_loss)(weights, *batch)
        jax.pure_callback(record, None, loss)
        return weights - 0.01 * gradient, None

    return jax.lax.scan(step, weights, (xs, ys))[0]


# %% wrong: a debug callback
import jax
import jax.numpy as jnp


def logged_descent(weights, xs, ys, record):
    def batch_loss(weights, x, y):
        return jnp.mean((x @ weights - y) ** 2)

    def step(weights, batch):
        loss, gradient = jax.value_and_grad(batch_loss)(weights, *batch)
        jax.debug.callback(record, loss, ordered=True)
        return weights - 0.01 * gradient, None

    return jax.lax.scan(step, weights, (xs, ys))[0]


# %% wrong: promises no order
import jax
import jax.numpy as jnp
from jax.experimental import io_callback


def logged_descent(weights, xs, ys, record):
    def batch_loss(weights, x, y):
        return jnp.mean((x @ weights - y) ** 2)

    def step(weights, batch):
        loss, gradient = jax.value_and_grad(batch_loss)(weights, *batch)
        io_callback(record, None, loss)
        return weights - 0.01 * gradient, None

    return jax.lax.scan(step, weights, (xs, ys))[0]


# %% wrong: records the loss after the step
import jax
import jax.numpy as jnp
from jax.experimental import io_callback


def logged_descent(weights, xs, ys, record):
    def batch_loss(weights, x, y):
        return jnp.mean((x @ weights - y) ** 2)

    def step(weights, batch):
        gradient = jax.grad(batch_loss)(weights, *batch)
        io_callback(record, None, batch_loss(weights - 0.01 * gradient, *batch), ordered=True)
        return weights - 0.01 * gradient, None

    return jax.lax.scan(step, weights, (xs, ys))[0]


# %% wrong, unrolled-loop: a Python loop
import jax
import jax.numpy as jnp
from jax.experimental import io_callback


def logged_descent(weights, xs, ys, record):
    def batch_loss(weights, x, y):
        return jnp.mean((x @ weights - y) ** 2)

    def step(weights, batch):
        loss, gradient = jax.value_and_grad(batch_loss)(weights, *batch)
        io_callback(record, None, loss, ordered=True)
        return weights - 0.01 * gradient, None

    for batch in zip(xs, ys, strict=True):
        weights, _ = step(weights, batch)
    return weights
