"""Errors from handing a transformation something that is neither an array nor a tree of them."""

import ast
import re

from jitlings.diagnosis.caught import CaughtError
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules.rule import on_error
from jitlings.observe import source
from jitlings.observe.frames import Place
from jitlings.observe.pytrees import Registration, registrations
from jitlings.observe.source import Node
from jitlings.observe.state import is_users_class
from jitlings.values import extends


@on_error("unregistered-class", before=("non-array-leaf",))
def unregistered_class(caught: CaughtError) -> Clue | None:
    if name := caught.find(r"found return value of type (\w+)"):
        return _returned_from_a_graph(caught, name)
    name, definition = _rejected_type(caught)
    if not definition or _is_enum(definition):
        return None
    is_self = caught.find(r"at path (self)\.?\s")
    subject = "`self`" if is_self else "The object"
    message = f"{subject} is a `{name}`, which is not registered as a pytree"
    if {*map(source.text, definition.bases)} & {entry.kind.__name__ for entry in registrations()}:
        message += " (registration is not inherited)"
    message += ", so JAX cannot find the arrays in it. Making it static would freeze its numbers."
    defined = source.place_of(definition)
    place = (_jitted_function(caught) if is_self else None) or defined
    return Clue(message, place, (("the class", defined), ("passed here", caught.place)))


def _returned_from_a_graph(caught: CaughtError, name: str) -> Clue | None:
    kinds = (value for _, value in caught.values if issubclass(type(value), type))
    kind = next((kind for kind in kinds if kind.__name__ == name and is_users_class(kind)), None)
    definition = caught.definition(kind.__qualname__ if kind else name)
    if not definition:
        return None
    message = f"A graph returns a `{name}`, and TensorFlow cannot find the tensors in that class."
    return Clue(message, source.place_of(definition), (("returned to here", caught.place),))


@on_error("non-array-leaf", before=("grad-of-integer", "carry-mismatch"))
def non_array_leaf(caught: CaughtError) -> Clue | None:
    if name := caught.find(r"found return value of type (\w+)"):
        message = f"A graph returns a `{name}`, and can return only tensors and containers of them."
        return Clue(message, source.last_return(_named_function(caught)) or caught.place)
    unconverted = caught.find(r"Failed to convert elements of (<.*?)(?: at 0x|>)")
    if unconverted and "while_loop" in map(source.called, source.starting_at(caught.place)):
        message = f"`{unconverted}>` is in the loop's state, which can hold only tensors."
        return Clue(message, caught.place)
    name, _ = _rejected_type(caught)
    if not name:
        return None
    path = caught.find(r"at path (\S+?)\.?\s")
    subject = f"`{path}`" if path else "One leaf"
    message = f"{subject} is a `{name}`, and only arrays and numbers can be traced."
    if any(extends(type(value), "equinox") for _, value in caught.values):
        message += " `eqx.filter_jit` keeps such leaves of a module static."
    # A path that ends in a number leads through the children of a flatten written by hand.
    by_hand = [entry.flatten_line for entry in at_hand(caught) if re.search(r"\[\d+\]$", path)]
    place = field_line(caught, path) or next(filter(None, by_hand), None)
    place = place or _jitted_function(caught) or _literal(caught)
    return Clue(message, place or caught.place, (("passed here", caught.place),))


def _rejected_type(caught: CaughtError) -> tuple[str, Node | None]:
    """The type that JAX would not take, and its definition if it is the user's."""
    if not caught.find("(as an abstract array|not a valid JAX type)"):
        return "", None
    return caught.type_name.rpartition(".")[2], caught.user_class()


def _is_enum(definition: Node) -> bool:
    return any(source.text(base).endswith("Enum") for base in definition.bases)


def _named_function(caught: CaughtError) -> Node | None:
    return caught.definition(caught.find(r"<function (\S+) at"))


def _jitted_function(caught: CaughtError) -> Place | None:
    """The decorator of the function that the message names."""
    return next(map(source.place_of, source.decorators(_named_function(caught))), None)


def field_line(caught: CaughtError, path: str) -> Place | None:
    """Where the last attribute in `path` is declared."""
    owner, _, name = path.rpartition(".")
    for _, kind in caught.values if owner else ():
        if issubclass(type(kind), type) and is_users_class(kind) and name in kind.__annotations__:
            declared = source.stores(caught.definition(kind.__qualname__), name)
            return source.place_of(declared[0]) if declared else None
    return None


def _literal(caught: CaughtError) -> Place | None:
    """Where the rejected string is written, if that is in a function at hand."""
    wanted = caught.find(r"Argument '(.*?)' of type")
    constants = (c for f in caught.functions() for c in source.within(f, ast.Constant))
    return next((source.place_of(c) for c in constants if wanted and c.value == wanted), None)


def at_hand(caught: CaughtError) -> list[Registration]:
    """The registered classes that the failing code can reach."""
    reached = {id(value) for _, value in caught.values}
    return [entry for entry in registrations() if id(entry.kind) in reached]
