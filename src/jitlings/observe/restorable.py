"""Which objects are known to be safe to use again. All others are taken to be unsafe."""

import re
import sys
from enum import Enum
from types import ModuleType

from jitlings.frameworks import objects
from jitlings.observe.frames import is_ours
from jitlings.observe.state import ATOMS, is_plain_iterator, is_users_class, is_users_module

# Their functions only compute, or else do what `observe.outside` hears of.
_PACKAGES = {
    *("jax", "jaxlib", "ml_dtypes", "chex", "equinox", "flax", "optax", "tensorflow", "keras"),
    *("numpy", "scipy", "argparse", "ml_collections", "jaxtyping", "__future__"),
    *("abc", "builtins", "cmath", "collections", "contextlib", "copy", "dataclasses", "datetime"),
    *("decimal", "enum", "fractions", "functools", "itertools", "math", "numbers", "operator"),
    *("random", "re", "statistics", "string", "time", "types", "typing", "warnings"),
    *("bisect", "heapq", "inspect", "pprint", "textwrap", "timeit"),
}
# Of Python's own types, those that cannot change or that a snapshot reads.
_PYTHONS_OWN = re.compile(
    r"object|type|module|function|method|builtin_function_or_method|.*(descriptor|wrapper)|code"
    r"|property|(class|static)method|cell|range|slice|ellipsis|frozenset|mappingproxy|dict_\w+"
    r"|dict|list|tuple|set|NotImplementedType|\w*(Error|Exception)"
)


def is_known_package(name: str) -> bool:
    package = name.partition(".")[0]
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    is_own = name in sys.modules and (is_users_module(name) or is_ours(file))
    return package.lstrip("_") in _PACKAGES or package in _PACKAGES or is_own


def is_restorable(value: object) -> bool:
    """Of the object itself. What it holds is asked about in its turn."""
    kind = type(value)
    if issubclass(kind, ModuleType):
        return is_known_package(value.__name__)  # type: ignore[attr-defined]
    if issubclass(kind, (*ATOMS, Enum)) or is_plain_iterator(value):
        return True
    if kind.__module__ == "builtins" and callable(value):  # A function or a class.
        return is_known_package(str(getattr(value, "__module__", None) or "builtins"))
    is_an_iterator = hasattr(kind, "__next__") and not is_users_class(kind)
    if is_an_iterator or objects.holds_outside_state(value):
        return False
    bases = [*kind.__mro__, *(value.__mro__ if isinstance(value, type) else ())]
    return all(map(_is_known_class, bases))


def _is_known_class(kind: type) -> bool:
    if kind.__module__ == "builtins":
        return bool(_PYTHONS_OWN.fullmatch(kind.__name__))
    return is_users_class(kind) or is_known_package(str(kind.__module__))
