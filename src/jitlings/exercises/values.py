"""Compare an answer's result with a plain-Python one, and write either down briefly."""

import dataclasses
import textwrap
from collections.abc import Mapping
from functools import partial
from typing import Any

from jitlings.lazy import np


def difference(actual: Any, expected: Any, rtol: float, atol: float) -> str | None:
    """Say how `actual` differs, if it does. Tuples and dicts are structure; lists are arrays."""
    if isinstance(expected, tuple):
        if not isinstance(actual, tuple | list) or len(actual) != len(expected):
            return f"the result should be a tuple of {len(expected)}"
        found = (difference(*pair, rtol, atol) for pair in zip(actual, expected, strict=True))
        return next(filter(None, found), None)
    if isinstance(expected, dict):
        if not isinstance(actual, Mapping) or set(actual) != set(expected):
            return f"the result should be a dict with the keys {', '.join(map(repr, expected))}"
        return difference(tuple(actual[k] for k in expected), tuple(expected.values()), rtol, atol)
    if expected is None or isinstance(expected, str):
        return None if type(actual) is type(expected) and actual == expected else "wrong value"
    got, wanted = _numbers(actual), np.asarray(expected)
    if got is None:
        return "the result should be a number or an array of numbers"
    if got.shape != wanted.shape:
        return f"the result has shape {got.shape} and should have shape {wanted.shape}"
    if wanted.dtype.kind != "f":
        rtol = 0  # Large whole numbers that differ by one are different.
    return None if np.allclose(got, wanted, rtol, atol, equal_nan=True) else "wrong value"


def _numbers(value: Any) -> Any:
    try:
        array = np.asarray(value)
    except Exception:
        return None
    return array if array.dtype.kind in "biufc" else None


def brief(value: Any, depth: int = 3) -> str:
    """`value` as a learner would type it, cut short if it is long."""
    if depth < 0:  # Objects may refer to each other in a circle.
        return "..."
    inner = partial(brief, depth=depth - 1)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        named = (f"{name}={inner(item)}" for name, item in zip(value._fields, value, strict=True))
        return f"{type(value).__name__}({', '.join(named)})"
    if isinstance(value, tuple):
        return f"({', '.join(map(inner, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {inner(item)}" for key, item in value.items()) + "}"
    if (array := _numbers(value)) is not None:
        formatter: Any = {"float_kind": lambda x: repr(float(f"{x:.6g}")), "int_kind": str}
        text = np.array2string(array, separator=", ", threshold=36, formatter=formatter)
    elif callable(value) and hasattr(value, "__name__"):
        text = value.__name__
    elif dataclasses.is_dataclass(value) or " object at 0x" in repr(value):
        fields = getattr(value, "__dict__", {}).items()
        shown = (f"{name}={inner(item)}" for name, item in fields if name[0] != "_")
        text = f"{type(value).__name__}({', '.join(shown)})"
    else:
        text = repr(value)
    return textwrap.shorten(text, 240, placeholder=" ...")
