# %% right: changes a private copy, with no inner jit
from dataclasses import dataclass, replace

import jax
import jax.numpy as jnp


@jax.tree_util.register_dataclass
@dataclass
class WaterButt:
    level: float
    capacity: float

    def pour(self, amount):
        spill = jnp.maximum(self.level + amount - self.capacity, 0.0)
        self.level = self.level + amount - spill
        return spill


def weather(butt, showers):
    butt, spilt = replace(butt), 0.0
    for amount in showers:
        spilt += butt.pour(amount)
    return butt.level, spilt


# %% wrong: takes jit off, and changes the caller's butt
from dataclasses import dataclass

import jax
import jax.numpy as jnp


@jax.tree_util.register_dataclass
@dataclass
class WaterButt:
    level: float
    capacity: float

    def pour(self, amount):
        spill = jnp.maximum(self.level + amount - self.capacity, 0.0)
        self.level = self.level + amount - spill
        return spill


def weather(butt, showers):
    spilt = 0.0
    for amount in showers:
        spilt += butt.pour(amount)
    return butt.level, spilt


# %% wrong: drops the butt that pour returns
from dataclasses import dataclass, replace

import jax
import jax.numpy as jnp


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class WaterButt:
    level: float
    capacity: float

    @jax.jit
    def pour(self, amount):
        spill = jnp.maximum(self.level + amount - self.capacity, 0.0)
        return replace(self, level=self.level + amount - spill), spill


def weather(butt, showers):
    spilt = 0.0
    for amount in showers:
        _, spill = butt.pour(amount)
        spilt += spill
    return butt.level, spilt


# %% wrong, branch-on-tracer: plain Python throughout
from dataclasses import dataclass, replace

import jax


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class WaterButt:
    level: float
    capacity: float

    def pour(self, amount):
        spill = max(self.level + amount - self.capacity, 0.0)
        return replace(self, level=self.level + amount - spill), spill


def weather(butt, showers):
    spilt = 0.0
    for amount in showers:
        butt, spill = butt.pour(amount)
        spilt += spill
    return butt.level, spilt
