# %% right: one trip, with the loop on the host
import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import linear_sum_assignment


def best_partners(costs):
    solve = np.vectorize(lambda one: linear_sum_assignment(one)[1], signature="(n,n)->(n)")
    return solve(np.asarray(costs)).astype("int32")


def matching_loss(predicted, targets):
    costs = jnp.sum((predicted[:, None] - targets) ** 2, axis=-1)
    indices = jax.ShapeDtypeStruct((len(costs),), jnp.int32)
    fixed = jax.lax.stop_gradient(costs)
    partners = jax.pure_callback(best_partners, indices, fixed, vmap_method="expand_dims")
    return jnp.sum((predicted - targets[partners]) ** 2) / len(targets)


# %% wrong: stops the gradient of the loss too
import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import linear_sum_assignment


def best_partners(costs):
    return linear_sum_assignment(np.asarray(costs))[1].astype("int32")


def matching_loss(predicted, targets):
    costs = jnp.sum((predicted[:, None] - targets) ** 2, axis=-1)
    indices = jax.ShapeDtypeStruct((len(costs),), jnp.int32)
    fixed = jax.lax.stop_gradient(costs)
    partners = jax.pure_callback(best_partners, indices, fixed, vmap_method="sequential")
    return fixed[jnp.arange(len(costs)), partners].mean()


# %% wrong, callback-under-transform: stops the gradient after the callback
import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import linear_sum_assignment


def best_partners(costs):
    return linear_sum_assignment(np.asarray(costs))[1].astype("int32")


def matching_loss(predicted, targets):
    costs = jnp.sum((predicted[:, None] - targets) ** 2, axis=-1)
    indices = jax.ShapeDtypeStruct((len(costs),), jnp.int32)
    partners = jax.pure_callback(best_partners, indices, costs, vmap_method="sequential")
    partners = jax.lax.stop_gradient(partners)
    return costs[jnp.arange(len(costs)), partners].mean()


# %% wrong, callback-under-transform: says nothing about vmap
import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import linear_sum_assignment


def best_partners(costs):
    return linear_sum_assignment(np.asarray(costs))[1].astype("int32")


def matching_loss(predicted, targets):
    costs = jnp.sum((predicted[:, None] - targets) ** 2, axis=-1)
    indices = jax.ShapeDtypeStruct((len(costs),), jnp.int32)
    fixed = jax.lax.stop_gradient(costs)
    partners = jax.pure_callback(best_partners, indices, fixed)
    return costs[jnp.arange(len(costs)), partners].mean()


# %% wrong: hands SciPy a stack of matrices
import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import linear_sum_assignment


def best_partners(costs):
    return linear_sum_assignment(np.asarray(costs))[1].astype("int32")


def matching_loss(predicted, targets):
    costs = jnp.sum((predicted[:, None] - targets) ** 2, axis=-1)
    indices = jax.ShapeDtypeStruct((len(costs),), jnp.int32)
    fixed = jax.lax.stop_gradient(costs)
    partners = jax.pure_callback(best_partners, indices, fixed, vmap_method="broadcast_all")
    return costs[jnp.arange(len(costs)), partners].mean()


# %% wrong: takes the nearest target, even if it is taken
import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import linear_sum_assignment


def best_partners(costs):
    return linear_sum_assignment(np.asarray(costs))[1].astype("int32")


def matching_loss(predicted, targets):
    costs = jnp.sum((predicted[:, None] - targets) ** 2, axis=-1)
    partners = jnp.argmin(costs, axis=1)
    return costs[jnp.arange(len(costs)), partners].mean()
