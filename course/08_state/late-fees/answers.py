# %% right: a running sum with no loop
import jax.numpy as jnp


def late_fees(overdue, fee):
    return fee * jnp.cumsum(overdue * jnp.arange(1, len(overdue) + 1))


# %% wrong, effect-runs-once: takes the day from an iterator
from jax import lax


def late_fees(overdue, fee):
    days = iter(range(1, len(overdue) + 1))

    def charge(owed, books):
        owed = owed + next(days) * fee * books
        return owed, owed

    return lax.scan(charge, 0.0, overdue)[1]


# %% wrong: counts the days from zero
import jax.numpy as jnp


def late_fees(overdue, fee):
    return fee * jnp.cumsum(overdue * jnp.arange(len(overdue)))


# %% wrong, unrolled-loop: goes back to a Python loop
import jax.numpy as jnp


def late_fees(overdue, fee):
    owed = [0.0]
    for day, books in enumerate(overdue, start=1):
        owed.append(owed[-1] + day * fee * books)
    return jnp.stack(owed[1:])


# %% wrong, scan-axes-mismatch: scans over the days too, and stops them one short
import jax.numpy as jnp
from jax import lax


def late_fees(overdue, fee):
    def charge(owed, item):
        day, books = item
        owed = owed + day * fee * books
        return owed, owed

    return lax.scan(charge, 0.0, (jnp.arange(1, len(overdue)), overdue))[1]
