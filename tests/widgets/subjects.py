"""Small JAX programs for the widgets to look at, here and in the browser."""

import jax
import jax.numpy as jnp
from jax import lax

STATE = jnp.array([2, 1, 3, 4, 1, 2, 3, 4, 4, 1, 2, 3, 4, 2, 1, 3])
SLIDERS = {"z": (0, 2, 20), "z1": (0.5, 1, 4), "z2": (4, 5, 9), "z3": (9, 10, 15)}


def power(x, n):
    print("tracing with", x)
    if n < 0:
        x, n = 1 / x, -n
    result = x
    for _ in range(n - 1):
        result = result * x
    return result


def with_cond(z, z1, z2, z3):
    def upper():
        return lax.cond(z > z3, lambda: 3 * z3 / z, lambda: jnp.nan)

    def middle():
        return lax.cond(z <= z2, lambda: 3 * z1**2 / z - z2, upper)

    return lax.cond(z < z1, lambda: 3 * jnp.sqrt(z) / (z + z1), middle)


def with_select(z, z1, z2, z3):
    values = [3 * jnp.sqrt(z) / (z + z1), 3 * z1**2 / z - z2, 3 * z3 / z]
    return jnp.select([z < z1, z <= z2, z > z3], values, jnp.nan)


def keep(found, state):
    return found


def add_raised(found, state):
    found.append(state.at[0].set(4))
    return found


def add_lowered(found, state):
    return [*found, state.at[0].set(2)]


def flips(state):
    rows = jnp.where(jnp.eye(len(state), dtype=bool), 6 - state, state)
    return rows, (state == 2) | (state == 4)


class Positional:
    @classmethod
    def tree_unflatten(cls, aux, children):
        return cls(*children)


@jax.tree_util.register_pytree_node_class
class Plant(Positional):
    def __init__(self, bias, gain):
        self.bias, self.gain = bias, gain

    def tree_flatten(self):
        return (self.bias, self.gain), None


@jax.tree_util.register_pytree_node_class
class Controller(Positional):
    def __init__(self, plant, offset):
        self.plant, self.offset = plant, offset

    def tree_flatten(self):
        return (self.plant, self.offset), None


@jax.tree_util.register_pytree_node_class
class Muddled(Controller):
    def tree_flatten(self):
        return (self.offset,), {"plant": self.plant}

    @classmethod
    def tree_unflatten(cls, aux, children):
        return cls(*children, **aux)


@jax.tree_util.register_pytree_node_class
class Frozen(Muddled):
    @classmethod
    def tree_unflatten(cls, aux, children):
        return cls(aux["plant"], *children)
