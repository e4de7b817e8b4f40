# %% right: ndtri, and a select afterwards
import jax.numpy as jnp
from jax.scipy.special import ndtri


def safety_stock(mean, spread, level):
    is_valid = (level > 0) & (level < 1)
    factor = jnp.where(is_valid, ndtri(level), 0)
    return mean + spread * factor, is_valid


# %% wrong, not-exportable: keeps the print
import jax
import jax.numpy as jnp
from jax.scipy.stats import norm


def safety_stock(mean, spread, level):
    is_valid = (level > 0) & (level < 1)
    jax.lax.cond(is_valid.all(), lambda: None, lambda: jax.debug.print("bad level in {}", level))
    factor = norm.ppf(jnp.where(is_valid, level, 0.5))
    return mean + spread * factor, is_valid


# %% wrong, not-exportable: keeps SciPy
import jax
import jax.numpy as jnp
import numpy as np
from scipy import stats


def quantile(level):
    return stats.norm.ppf(np.asarray(level)).astype("float32")


def safety_stock(mean, spread, level):
    is_valid = (level > 0) & (level < 1)
    factor = jax.pure_callback(quantile, level, jnp.where(is_valid, level, 0.5))
    return mean + spread * factor, is_valid


# %% wrong, numpy-on-tracer: calls SciPy without a callback
import jax.numpy as jnp
import numpy as np
from scipy import stats


def quantile(level):
    return stats.norm.ppf(np.asarray(level)).astype("float32")


def safety_stock(mean, spread, level):
    is_valid = (level > 0) & (level < 1)
    factor = quantile(jnp.where(is_valid, level, 0.5))
    return mean + spread * factor, is_valid


# %% wrong: one flag for all the products
import jax.numpy as jnp
from jax.scipy.stats import norm


def safety_stock(mean, spread, level):
    is_valid = (level > 0) & (level < 1)
    factor = norm.ppf(jnp.where(is_valid, level, 0.5))
    return mean + spread * factor, is_valid.all()


# %% wrong: mends NaN, and not the levels 0 and 1
import jax.numpy as jnp
from jax.scipy.stats import norm


def safety_stock(mean, spread, level):
    is_valid = (level > 0) & (level < 1)
    factor = jnp.nan_to_num(norm.ppf(level))
    return mean + spread * factor, is_valid


# %% wrong: clips a bad level
import jax.numpy as jnp
from jax.scipy.stats import norm


def safety_stock(mean, spread, level):
    is_valid = (level > 0) & (level < 1)
    factor = norm.ppf(jnp.clip(level, 1e-7, 1 - 1e-7))
    return mean + spread * factor, is_valid


# %% wrong: multiplies by the mask, and an infinite quantile gives NaN
import jax
import jax.numpy as jnp
from jax.scipy.special import ndtri


def quantile(level):
    return ndtri(level)


def safety_stock(mean, spread, level):
    is_valid = (level > 0) & (level < 1)
    return mean + spread * quantile(level) * is_valid.astype(level.dtype), is_valid


# %% wrong: goes through erfinv, where a very small level rounds away
import jax
import jax.numpy as jnp
from jax.scipy.special import erfinv


def quantile(level):
    return 2**0.5 * erfinv(2 * level - 1)


def safety_stock(mean, spread, level):
    is_valid = (level > 0) & (level < 1)
    return mean + spread * quantile(jnp.where(is_valid, level, 0.5)), is_valid
