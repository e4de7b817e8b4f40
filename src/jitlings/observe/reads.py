"""The Python values that a trace reads, such as `config.rates["tax"]`, and whether they change."""

import ast
import builtins
import gc
import os
from collections import deque
from contextlib import suppress
from inspect import getattr_static
from types import FrameType, FunctionType, ModuleType
from typing import Any

from jitlings.frameworks import objects
from jitlings.observe import holders, source, state
from jitlings.observe.fingerprints import exactly, fingerprints, in_words
from jitlings.observe.frames import Place
from jitlings.observe.source import Node
from jitlings.values import extends, is_array, is_traced

MISSING: Any = object()
_PLAIN_DESCRIPTORS = ("member_descriptor", "_tuplegetter")


def resolve(node: Node, frame: FrameType) -> Any:
    """The object behind a dotted name, found without running any of the user's code."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        spaces = [frame.f_locals]
        # A comprehension shares its line with the function round it, but not its variables.
        if node.id in state.globals_in(frame.f_code):
            spaces += [frame.f_globals, vars(builtins)]
        return next((space[node.id] for space in spaces if node.id in space), MISSING)
    if isinstance(node, ast.Attribute):
        return _attribute(resolve(node.value, frame), node.attr)
    if isinstance(node, ast.Subscript):
        return _item(resolve(node.value, frame), resolve(node.slice, frame))
    return MISSING


def _attribute(owner: Any, name: str) -> Any:
    if type(owner) is ModuleType:
        return vars(owner).get(name, MISSING)
    with suppress(Exception):
        is_size = name in ("shape", "ndim", "size", "dtype") and is_array(owner)
        if is_size or extends(type(owner), "absl", *state.SETTINGS):
            return getattr(owner, name)
        found = getattr_static(owner, name)
        return getattr(owner, name) if type(found).__name__ in _PLAIN_DESCRIPTORS else found
    return MISSING


def _item(owner: Any, key: Any) -> Any:
    with suppress(LookupError, TypeError):
        if isinstance(key, str | int) and (isinstance(owner, dict) or owner is os.environ):
            return owner.get(key)  # type: ignore[arg-type]
        if isinstance(key, int) and isinstance(owner, list | tuple):
            return owner[key]
    return MISSING


class Read:
    """A variable, followed through as many attributes and items as are plain data."""

    def __init__(self, name: ast.Name, frame: FrameType, place: Place) -> None:
        self.place, self.name, self.text = place, name.id, name.id
        self.root = value = resolve(name, frame)
        self.owners: list[Any] = []
        self._steps: list[tuple[Any, Any]] = []
        self._frame = frame if name.id in frame.f_code.co_freevars else None
        self.is_local = name.id in frame.f_locals and not self._frame
        home = {name.id: value} if name.id in frame.f_locals else frame.f_globals
        self._home: holders.Holder = holders.Globals("", home, [name.id])
        node: Node = name
        while (step := _step(node, frame)) and not is_traced(value):
            node, take, key = step
            inner = take(value, key)
            is_own = type(inner) is FunctionType and key in getattr(value, "__dict__", ())
            is_computed = hasattr(type(inner), "__get__") and not is_own
            if inner is MISSING or is_computed or _is_librarys_code(inner):
                break
            self.owners.append(value)
            self._steps.append((take, key))
            self.text += f".{key}" if take is _attribute else f"[{key!r}]"
            value = inner
        self.first = value
        self._contents: list[tuple[holders.Holder, holders.Contents]] = []

    @property
    def can_change(self) -> bool:
        if self.first is MISSING or is_traced(self.first) or _is_librarys_code(self.first):
            return False
        return bool(self._steps) or not self.is_local or _changes_in_place(self.first)

    def settle(self, is_read_whole: bool) -> None:
        """Note the value as the trace left it. Call this once the frame has returned."""
        if self._frame:
            # A frame shows its closure's values but not its cells. Its function has those.
            code, held = self._frame.f_code, gc.get_referents(self._frame)
            # A generator that is only suspended has no function to give, but its frame is live.
            self._home, self._frame = holders.FreeVariables("", self._frame, [self.name]), None
            for function in (f for f in held if type(f) is FunctionType and f.__code__ is code):
                cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
                self._home = holders.Cell(self.name, cells[self.name])
        self.first = self._now()
        if is_read_whole and _changes_in_place(self.first):
            walk = state.Walk([(self.text, self.first)], follow_code=False)
            self._contents = [(holder, holder.read()) for holder in walk.holders]

    def _now(self) -> Any:
        value = self._home.read().get(self.name, MISSING)
        for take, key in self._steps:
            value = take(value, key)
        return value

    def change(self) -> tuple[str, str, str] | None:
        """A part that is no longer what the trace read: its path, then and now, in words."""
        now = self._now()
        if now is not self.first:
            return _difference(self.text, self.first, now)
        for holder, before in self._contents:
            after = holder.read()
            for key in holder.changed_keys(before, after):
                path = self.text if objects.is_nnx(self.first) else holder.path_to(key)
                if found := _difference(path, before.get(key), after.get(key)):
                    return (path, *found[1:])
        return None


def _step(node: Node, frame: FrameType) -> tuple[Node, Any, Any] | None:
    """The next node outwards, how it is reached from this one, and by what key."""
    outer = node.parent
    if getattr(outer, "value", None) is not node or isinstance(getattr(outer, "ctx", 0), ast.Store):
        return None
    if isinstance(outer, ast.Subscript):
        return outer, _item, resolve(outer.slice, frame)
    if source.called(outer.parent) == "get" == source.name_of(outer) and outer.parent.args:
        return outer.parent, _item, resolve(outer.parent.args[0], frame)
    return (outer, _attribute, outer.attr) if isinstance(outer, ast.Attribute) else None


def _is_librarys_code(value: Any) -> bool:
    if type(value) is ModuleType:
        return value is not os and not state.is_users_module(value.__name__)
    return issubclass(type(value), type) and not state.is_users_class(value)


def _changes_in_place(value: Any) -> bool:
    """Whether a library may read all of it. What the user's own methods read is seen there."""
    kind = type(value)
    is_data = issubclass(kind, dict | list | set | deque) or kind.__name__ == "ndarray"
    is_a_librarys = objects.is_nnx(value) and not state.is_users_class(kind)
    return is_data or is_a_librarys or objects.is_nnx_variable(value)


def _difference(path: str, old: Any, new: Any) -> tuple[str, str, str] | None:
    if new is MISSING:
        return None
    is_a_layer = objects.is_tracked(old) and not isinstance(old, list | dict)
    if is_a_layer and not fingerprints([("", old)]):
        return path, "the old one", f"another `{type(new).__name__}`"
    before, after = fingerprints(state.inside(old)), fingerprints(state.inside(new))
    if any(is_traced(value) for thing in (old, new) for _, value in state.inside(thing)):
        return None
    for part in before | after:
        then, now = before.get(part, "nothing"), after.get(part, "nothing")
        if exactly(then) != exactly(now):
            return path, in_words(then), in_words(now)
    return None
