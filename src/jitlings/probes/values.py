"""Tell traced values from real ones, without loading a framework that is not in use."""

import sys
from dataclasses import dataclass
from typing import Any

from jitlings.lazy import jax


def loaded_frameworks() -> list[str]:
    return [name for name in ("jax", "tensorflow") if sys.modules.get(name)]


def is_traced(value: object) -> bool:
    if "jax" in sys.modules and issubclass(type(value), jax.core.Tracer):
        return True
    return type(value).__name__ == "SymbolicTensor"


def is_variable(value: object) -> bool:
    """Whether `value` is state that a graph can read and write: a TensorFlow or Keras variable."""
    return any(
        kind.__name__ == "Variable" and kind.__module__.startswith(("tensorflow", "keras"))
        for kind in type(value).__mro__
    )


def is_array(value: object) -> bool:
    kind = type(value)
    return hasattr(kind, "__array__") and hasattr(kind, "shape") and hasattr(kind, "dtype")


@dataclass(frozen=True)
class Abstract:
    """All that a trace knows of a value."""

    shape: tuple[int | None, ...]
    dtype: str

    @classmethod
    def of(cls, traced: Any) -> "Abstract":
        known = getattr(traced.shape, "rank", 0) is not None
        return cls(tuple(traced.shape) if known else (), getattr(traced.dtype, "name", "?"))

    def __str__(self) -> str:
        return f"{self.dtype}[{','.join(map(str, self.shape))}]"
