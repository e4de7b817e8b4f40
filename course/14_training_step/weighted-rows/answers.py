# %% right: maps over the rows
import jax
import jax.numpy as jnp


def row_weighted_loss(predicted, targets, weights):
    errors = jax.vmap(lambda row, target: jnp.mean((row - target) ** 2))(predicted, targets)
    return jnp.average(errors, weights=weights)


# %% right: adds the missing axes
import jax.numpy as jnp


def row_weighted_loss(predicted, targets, weights):
    if targets.ndim == 1:
        targets = targets[:, None]
    return jnp.mean(weights[:, None] * (predicted - targets) ** 2) / weights.mean()


# %% wrong, unwanted-broadcast: mends only the targets
import jax.numpy as jnp


def row_weighted_loss(predicted, targets, weights):
    errors = (predicted - targets.reshape(predicted.shape)) ** 2
    return jnp.mean(weights * errors) / jnp.mean(weights)


# %% wrong, unwanted-broadcast: squeezes, and weighs the outputs
import jax.numpy as jnp


def row_weighted_loss(predicted, targets, weights):
    errors = (predicted.squeeze() - targets.squeeze()) ** 2
    return jnp.mean(weights * errors) / jnp.mean(weights)


# %% wrong: takes every vector for a column of rows
import jax.numpy as jnp


def row_weighted_loss(predicted, targets, weights):
    errors = (predicted.squeeze() - targets.squeeze()) ** 2
    if errors.ndim == 2:
        errors = errors.mean(axis=1)
    return jnp.sum(weights * errors) / jnp.sum(weights)


# %% wrong: always adds an axis to the targets
import jax.numpy as jnp


def row_weighted_loss(predicted, targets, weights):
    return jnp.mean(weights[:, None] * (predicted - targets[:, None]) ** 2) / weights.mean()
