"""Values in words that are the same on every machine: no addresses, no library reprs."""

import dataclasses
import re
from collections.abc import Mapping
from typing import Any

from jitlings.probes.live.outcome import concrete

_MOST = 16
_BOOKKEEPING = ("__", "_tf_", "_self_", "_name_scope", "_scope_name")


def is_array(value: Any) -> bool:
    return hasattr(value, "shape") and hasattr(value, "dtype") and not isinstance(value, type)


def type_of(array: Any) -> str:
    """Such as `float32[2,3]`."""
    shape = "…" if getattr(array.shape, "rank", 0) is None else ",".join(map(str, array.shape))
    return f"{array.dtype.name}[{shape}]"


def attributes(value: Any) -> dict[str, Any]:
    slots = [name for cls in type(value).__mro__ for name in vars(cls).get("__slots__", ())]
    filled = {name: getattr(value, name) for name in slots if hasattr(value, name)}
    held = {**getattr(value, "__dict__", {}), **filled}
    return {name: item for name, item in held.items() if not name.startswith(_BOOKKEEPING)}


def describe(value: Any, depth: int = 4) -> str:
    def items(pairs: Any) -> str:
        shown = [f"{label}{describe(item, depth - 1)}" for label, item in list(pairs)[: _MOST + 1]]
        return ", ".join(shown if len(shown) <= _MOST else [*shown[:_MOST], "…"])

    if depth < 0:
        return "…"
    if isinstance(value, float):
        return repr(float(f"{value:.5g}"))
    if is_array(value):
        array = concrete(value)
        if array is None:
            traced = re.search("Tracer|Symbolic", type(value).__name__)
            return f"<traced {type_of(value)}>" if traced else type_of(value)
        return describe(array.tolist(), array.ndim) if array.size <= _MOST else type_of(array)
    if isinstance(value, Mapping):
        return "{" + items((f"{describe(k, 1)}: ", item) for k, item in value.items()) + "}"
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        named = items((f"{k}=", item) for k, item in zip(value._fields, value, strict=True))
        return f"{type(value).__name__}({named})"
    if isinstance(value, list | tuple):
        inner = items(("", item) for item in value)
        return f"[{inner}]" if isinstance(value, list) else f"({inner}{',' * (len(value) == 1)})"
    if isinstance(value, set | frozenset):
        return "{" + items(("", item) for item in sorted(value, key=describe)) + "}"
    if callable(value) and hasattr(value, "__name__"):
        return value.__name__
    plain = dataclasses.is_dataclass(value) or type(value).__repr__ is object.__repr__
    if plain or (attributes(value) and re.search(r"Trace|Tensor|Array\(", repr(value))):
        named = items((f"{k}=", item) for k, item in attributes(value).items())
        return f"{type(value).__name__}({named})"
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
