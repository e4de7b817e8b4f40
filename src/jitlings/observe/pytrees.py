"""How the user's classes are registered as pytrees."""

import ast
import sys
from collections.abc import Hashable
from dataclasses import dataclass
from types import CodeType

from jitlings.frameworks.objects import registered_classes
from jitlings.lazy import jax
from jitlings.observe import source
from jitlings.observe.frames import Place, is_users
from jitlings.observe.state import inside, is_users_class
from jitlings.values import is_array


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
            if function := source.function_of(_code(getattr(self.kind, name, None))):
                stores = source.within(function, (ast.Assign, ast.AugAssign))
                return source.place_of((stores or [function])[0])
        return None


def registrations() -> list[Registration]:
    """Those of the user's classes."""
    return [
        Registration(kind, _code(flat) or _code(getattr(kind, "tree_flatten", None)), _code(unflat))
        for kind, flat, unflat in (registered_classes() if "jax" in sys.modules else ())
        if is_users_class(kind)
    ]


def role_of(code: CodeType) -> str:
    """Whether this is a registered class's "flatten" or "unflatten". Empty if it is neither."""
    for entry in registrations():
        if code in (entry.flatten, entry.unflatten):
            return "flatten" if code == entry.flatten else "unflatten"
    return ""


def static_arrays(node: object) -> list[str]:
    """For each array in a registered object's aux data, the attribute that holds it, if any."""
    try:
        aux = jax.tree_util.flatten_one_level(node)[1]
    except Exception:  # A flatten that fails is a fault of another kind.
        return []
    names = {id(value): name for name, value in getattr(node, "__dict__", {}).items()}
    # An object in between hides its arrays from the comparison, so only containers are entered.
    direct = [part for path, part in inside(aux) if "." not in path]
    # A `ShapeDtypeStruct` has a shape and a dtype too, but it hashes and compares.
    arrays = [part for part in direct if is_array(part) and not isinstance(part, Hashable)]
    return [names.get(id(array), "") for array in arrays if array.ndim]


def _return_line(code: CodeType | None) -> Place | None:
    function = source.function_of(code)
    return source.last_return(function) or (source.place_of(function) if function else None)


def _code(function: object) -> CodeType | None:
    code = getattr(function, "__code__", None)
    return code if code and is_users(code.co_filename) else None
