"""How the user's classes are registered as pytrees."""

import sys
from dataclasses import dataclass
from types import CodeType
from typing import Any

from jitlings.probes.frames import is_users
from jitlings.probes.state import is_users_class


@dataclass(frozen=True)
class Registration:
    kind: type
    flatten: CodeType | None
    """The user's own function. A dataclass or a library's base class has none."""
    unflatten: CodeType | None


def registrations() -> list[Registration]:
    """Those of the user's classes, latest first."""
    if "jax" not in sys.modules:
        return []
    from jax._src.tree_util import _registry

    return [
        Registration(
            kind,
            _code(entry.to_iter) or _code(getattr(kind, "tree_flatten", None)),
            _code(entry.from_iter),
        )
        for kind, entry in reversed(list(_registry.items()))
        if is_users_class(kind)
    ]


def static_parts(node: object) -> list[Any]:
    """What a registered object puts in its aux data."""
    from jax._src.tree_util import _registry

    parts, aux = [], [_registry[type(node)].to_iter(node)[1]]
    while aux:
        part = aux.pop()
        if isinstance(part, dict | tuple | list):
            aux += part.values() if isinstance(part, dict) else part
        else:
            parts.append(part)
    return parts


def _code(function: object) -> CodeType | None:
    code = getattr(function, "__code__", None)
    return code if code and is_users(code.co_filename) else None
