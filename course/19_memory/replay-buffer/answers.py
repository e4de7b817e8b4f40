# %% right: one row at a time
import jax


@jax.jit(donate_argnums=0)
def remember_frames(replay, cursor, previous, frames):
    def write(carry, row):
        replay, cursor = carry
        return (replay.at[cursor].set(row), (cursor + 1) % len(replay)), None

    return jax.lax.scan(write, (replay, cursor), frames - previous)[0]


# %% wrong, out-of-memory: donates, and still rolls
from functools import partial

import jax
import jax.numpy as jnp


@partial(jax.jit, donate_argnames="replay")
def store(replay, cursor, rows):
    from_cursor = jnp.roll(replay, -cursor, axis=0)
    return jnp.roll(from_cursor.at[: len(rows)].set(rows), cursor, axis=0)


@partial(jax.jit, donate_argnames="replay")
def remember_frames(replay, cursor, previous, frames):
    replay = store(replay, cursor, frames - previous)
    return replay, (cursor + len(frames)) % len(replay)


# %% wrong, unused-donation: writes in place, and donates to the inner jit
from functools import partial

import jax
import jax.numpy as jnp


@partial(jax.jit, donate_argnames="replay")
def store(replay, cursor, rows):
    return replay.at[(cursor + jnp.arange(len(rows))) % len(replay)].set(rows)


@jax.jit
def remember_frames(replay, cursor, previous, frames):
    replay = store(replay, cursor, frames - previous)
    return replay, (cursor + len(frames)) % len(replay)


# %% wrong, donated-array-reused: donates the cursor too
from functools import partial

import jax
import jax.numpy as jnp


def store(replay, cursor, rows):
    return replay.at[(cursor + jnp.arange(len(rows))) % len(replay)].set(rows)


@partial(jax.jit, donate_argnames=("replay", "cursor"))
def remember_frames(replay, cursor, previous, frames):
    replay = store(replay, cursor, frames - previous)
    return replay, (cursor + len(frames)) % len(replay)


# %% wrong: does not go around the end
from functools import partial

import jax
import jax.numpy as jnp


def store(replay, cursor, rows):
    return jax.lax.dynamic_update_slice(replay, rows, (cursor, 0))


@partial(jax.jit, donate_argnames="replay")
def remember_frames(replay, cursor, previous, frames):
    replay = store(replay, cursor, frames - previous)
    return replay, (cursor + len(frames)) % len(replay)
