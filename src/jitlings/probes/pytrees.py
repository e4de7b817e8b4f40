"""How the user's classes are registered as pytrees."""

import ast
import sys
from dataclasses import dataclass
from types import CodeType
from typing import Any

from jitlings.probes import source
from jitlings.probes.frames import Place, is_users
from jitlings.probes.state import is_users_class


@dataclass(frozen=True)
class Registration:
    kind: type
    flatten: CodeType | None
    """The user's own function. A dataclass or a library's base class has none."""
    unflatten: CodeType | None

    @property
    def flatten_line(self) -> Place | None:
        return _return_line(self.flatten)

    @property
    def unflatten_line(self) -> Place | None:
        return _return_line(self.unflatten)

    @property
    def constructor_line(self) -> Place | None:
        """Where the user's own `__post_init__` or `__init__` first stores something."""
        for name in ("__post_init__", "__init__"):
            code = _code(getattr(self.kind, name, None))
            if function := code and source.function_at(source.start_of(code)):
                stores = source.within(function, (ast.Assign, ast.AugAssign))
                return source.place_of((stores or [function])[0])
        return None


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


def _return_line(code: CodeType | None) -> Place | None:
    function = source.function_at(source.start_of(code)) if code else None
    results = source.returns(function) if function else []
    return source.place_of(results[-1]) if results else None


def _code(function: object) -> CodeType | None:
    code = getattr(function, "__code__", None)
    return code if code and is_users(code.co_filename) else None
