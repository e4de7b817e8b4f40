# %% right: scans over whole groups, and then runs the rest
import jax
from jax import lax


def run_pattern(block, stack, x, windows):
    def group(x, layers):
        for i, window in enumerate(windows[: len(jax.tree.leaves(layers)[0])]):
            x = block(jax.tree.map(lambda leaf, i=i: leaf[i], layers), x, window)
        return x, None

    size = len(windows)
    count = len(jax.tree.leaves(stack)[0]) // size
    whole = jax.tree.map(lambda a: a[: count * size].reshape(count, size, *a.shape[1:]), stack)
    x, _ = lax.scan(group, x, whole)
    return group(x, jax.tree.map(lambda leaf: leaf[count * size :], stack))[0]


# %% wrong: forgets the layers after the last whole group
import jax
from jax import lax


def run_pattern(block, stack, x, windows):
    def group(x, layers):
        for i, window in enumerate(windows[: len(jax.tree.leaves(layers)[0])]):
            x = block(jax.tree.map(lambda leaf, i=i: leaf[i], layers), x, window)
        return x, None

    size = len(windows)
    count = len(jax.tree.leaves(stack)[0]) // size
    whole = jax.tree.map(lambda a: a[: count * size].reshape(count, size, *a.shape[1:]), stack)
    x, _ = lax.scan(group, x, whole)
    return x


# %% wrong, static-value-needed: scans over the windows
import jax
import jax.numpy as jnp
from jax import lax


def run_pattern(block, stack, x, windows):
    depth = len(jax.tree.leaves(stack)[0])
    items = stack, jnp.resize(jnp.array(windows), depth)
    return lax.scan(lambda x, item: (block(item[0], x, item[1]), None), x, items)[0]


# %% wrong: every branch has the last window
import jax
import jax.numpy as jnp
from jax import lax


def run_pattern(block, stack, x, windows):
    depth = len(jax.tree.leaves(stack)[0])
    kinds = [lambda weights, x: block(weights, x, window) for window in windows]  # noqa: B023

    def body(x, item):
        weights, kind = item
        return lax.switch(kind, kinds, weights, x), None

    return lax.scan(body, x, (stack, jnp.arange(depth) % len(windows)))[0]


# %% wrong, unrolled-loop: jits the block
import jax


def run_pattern(block, stack, x, windows):
    for i in range(len(jax.tree.leaves(stack)[0])):
        weights = jax.tree.map(lambda leaf, i=i: leaf[i], stack)
        x = jax.jit(block, static_argnums=2)(weights, x, windows[i % len(windows)])
    return x
