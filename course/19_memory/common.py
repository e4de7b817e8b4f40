"""What the checks on memory share."""

from collections.abc import Iterator
from typing import Any

import jax
from jax.extend.core import jaxprs_in_params


def shaped(*shape: int, dtype: str = "float32") -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(shape, dtype)


def runs(jaxpr: Any, name: str, times: int = 1) -> Iterator[tuple[Any, int]]:
    """Each operation of that name, and how often the loops around it run it."""
    for equation in jaxpr.eqns:
        if equation.primitive.name == name:
            yield equation, times
        for inner in jaxprs_in_params(equation.params):
            yield from runs(inner, name, times * equation.params.get("length", 1))
