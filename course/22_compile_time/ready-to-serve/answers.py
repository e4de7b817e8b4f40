# %% right: warms up the jitted function with zeros
import jax
import jax.numpy as jnp
import numpy as np


def make_server(model, weight_types, sizes):
    jitted = jax.jit(model)
    zeros = jax.tree.map(lambda leaf: jnp.zeros(leaf.shape, leaf.dtype), weight_types)
    for size in sizes:
        jitted(zeros, np.zeros((size, 4), "float32"))

    def serve(weights, rows):
        batch = np.zeros((next(n for n in sorted(sizes) if n >= len(rows)), 4), "float32")
        batch[: len(rows)] = rows
        return jax.device_get(jitted(weights, batch))[: len(rows)]

    return serve


# %% wrong, compiled-op-by-op: pads with JAX
import jax
import jax.numpy as jnp
import numpy as np


def make_server(model, weight_types, sizes):
    compiled = {}
    for size in sizes:
        batch = jax.ShapeDtypeStruct((size, 4), "float32")
        compiled[size] = jax.jit(model).lower(weight_types, batch).compile()

    def serve(weights, rows):
        size = min(size for size in sizes if size >= len(rows))
        padded = jnp.pad(rows, [(0, size - len(rows)), (0, 0)])
        return np.asarray(compiled[size](weights, padded))[: len(rows)]

    return serve


# %% wrong, compiled-op-by-op: slices before it converts
import jax
import numpy as np


def make_server(model, weight_types, sizes):
    compiled = {}
    for size in sizes:
        batch = jax.ShapeDtypeStruct((size, 4), "float32")
        compiled[size] = jax.jit(model).lower(weight_types, batch).compile()

    def serve(weights, rows):
        size = min(size for size in sizes if size >= len(rows))
        padded = np.pad(rows, [(0, size - len(rows)), (0, 0)])
        return np.asarray(compiled[size](weights, padded)[: len(rows)])

    return serve


# %% wrong, retracing: lowers, but does not compile
import jax
import numpy as np


def make_server(model, weight_types, sizes):
    compiled = {}
    for size in sizes:
        batch = jax.ShapeDtypeStruct((size, 4), "float32")
        compiled[size] = jax.jit(model).lower(weight_types, batch)

    def serve(weights, rows):
        size = min(size for size in sizes if size >= len(rows))
        padded = np.pad(rows, [(0, size - len(rows)), (0, 0)])
        return np.asarray(compiled[size].compile()(weights, padded))[: len(rows)]

    return serve


# %% wrong: always runs the largest size
import jax
import numpy as np


def make_server(model, weight_types, sizes):
    compiled = {}
    for size in sizes:
        batch = jax.ShapeDtypeStruct((size, 4), "float32")
        compiled[size] = jax.jit(model).lower(weight_types, batch).compile()

    def serve(weights, rows):
        size = max(sizes)
        padded = np.pad(rows, [(0, size - len(rows)), (0, 0)])
        return np.asarray(compiled[size](weights, padded))[: len(rows)]

    return serve


# %% wrong: returns the padding too
import jax
import numpy as np


def make_server(model, weight_types, sizes):
    compiled = {}
    for size in sizes:
        batch = jax.ShapeDtypeStruct((size, 4), "float32")
        compiled[size] = jax.jit(model).lower(weight_types, batch).compile()

    def serve(weights, rows):
        size = min(size for size in sizes if size >= len(rows))
        padded = np.pad(rows, [(0, size - len(rows)), (0, 0)])
        return np.asarray(compiled[size](weights, padded))

    return serve
