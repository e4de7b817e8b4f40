"""The walker of user state: arguments, closures, globals and their insides."""

import dataclasses
import dis
import gc
import random
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from types import (
    BuiltinMethodType,
    CodeType,
    FrameType,
    FunctionType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from jitlings.frameworks import objects
from jitlings.observe import holders
from jitlings.observe.frames import is_users
from jitlings.observe.holders import Holder
from jitlings.values import extends, is_array, is_traced

MOST_OBJECTS = 20_000
MOST_ITEMS = 1_000
"""Of a longer container, only a thorough walk enters the items."""
LARGEST_BUFFER = 100_000
SETTINGS = ("argparse", "ml_collections")
"""Libraries whose objects hold nothing but the user's own values."""

PathValue = tuple[str, Any]
ATOMS = (str, bytes, int, float, complex, type(None))


class Walk:
    """What lies behind some named values, nearest first.

    Of libraries' objects, only those that hold the user's state are entered. To be `thorough` is
    to note all that a run could change, and not only what is cheap to look at again and again.
    """

    def __init__(
        self,
        roots: Iterable[PathValue],
        first: Iterable[Holder] = (),
        follow_code: bool = True,
        thorough: bool = False,
    ) -> None:
        self._follows_code, self._is_thorough = follow_code, thorough
        self.values: list[PathValue] = []
        self.holders: list[Holder] = []
        self.codes: set[CodeType] = set()
        """The user's functions that were entered."""
        self._queue = deque(roots)
        self._seen: set[Any] = set()
        for holder in first:
            self._add(holder)
        while self._queue and len(self.values) < MOST_OBJECTS:
            path, value = self._queue.popleft()
            self.values.append((path, value))
            if not issubclass(type(value), ATOMS) and self._is_new(id(value)):
                with suppress(Exception):  # Any hook of the user's may raise when we look.
                    self._enter(path, value)
        self.is_whole = not self._queue

    @classmethod
    def of_frame(cls, frame: FrameType) -> "Walk":
        code = frame.f_code
        is_module = frame.f_locals is frame.f_globals
        own = {} if is_module else dict(frame.f_locals)
        first = [
            holders.FreeVariables("", frame, code.co_freevars),
            holders.Globals("", frame.f_globals, globals_in(code)),
        ]
        return cls([item for item in own.items() if item[0] not in code.co_freevars], first)

    def _is_new(self, key: object) -> bool:
        new = key not in self._seen
        self._seen.add(key)
        return new

    def _add(self, holder: Holder) -> None:
        items = list(holder.read().items())
        if len(items) > MOST_ITEMS:
            items = [i for i in items if self._is_thorough and not issubclass(type(i[1]), ATOMS)]
        self._queue += [(holder.path_to(key), value) for key, value in items]
        self.holders.append(holder)

    def _enter(self, path: str, value: Any) -> None:
        kind = type(value)
        if issubclass(kind, FunctionType | ModuleType | type) and not self._follows_code:
            return
        if issubclass(kind, FunctionType):
            self._enter_function(path, value)
        elif issubclass(kind, ModuleType):
            if is_users_module(value.__name__):
                names = [name for name in vars(value) if not name.startswith("__")]
                self._add(holders.Globals(path, vars(value), names))
        elif issubclass(kind, type):
            if is_users_class(value):
                self._add(holders.Attributes(value.__name__, value, objects.bookkeeping(value)))
                self._queue += [(base.__name__, base) for base in value.__bases__]
                is_code = lambda member: hasattr(type(member), "__get__")  # noqa: E731
                self._queue += [item for item in vars(value).items() if is_code(item[1])]
        elif is_plain_iterator(value):
            self._queue += [(path, held) for held in gc.get_referents(value)] * self._is_thorough
        elif is_generator(value):
            self.holders += [holders.RandomState(path, value)] * self._is_thorough
        elif kind.__name__ == "ndarray":
            if (self._is_thorough or value.size <= LARGEST_BUFFER) and not value.dtype.hasobject:
                self.holders.append(holders.Buffer(path, value))
        elif objects.is_nnx(value) or not (is_array(value) or is_traced(value)):
            self._enter_instance(path, value)

    def _enter_instance(self, path: str, value: Any) -> None:
        kind = type(value)
        is_container = issubclass(kind, dict | list | tuple | set | deque)
        if is_container and (self._is_thorough or len(value) <= MOST_ITEMS):
            self._add(holders.Items(path, value))
        holds_state = kind is SimpleNamespace or extends(kind, *SETTINGS) or objects.is_nnx(value)
        if holds_state or is_users_class(kind):
            self._add(holders.Attributes(path, value, objects.bookkeeping(value)))
            if self._follows_code:
                self._queue += [*_inherited(path, value), (kind.__name__, kind)]
        elif self._is_thorough and objects.is_nnx_container(value):
            self._add(holders.Attributes(path, value))
        elif self._follows_code:
            self._queue += _wrapped(path, value)
            self._queue += _callables_in(path, value) if self._is_thorough else ()

    def _enter_function(self, path: str, function: FunctionType) -> None:
        code = function.__code__
        named_cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        cells = [holders.Cell(name, cell) for name, cell in named_cells if self._is_new(id(cell))]
        if not is_users(code.co_filename):
            self._queue += [item for cell in cells for item in cell.read().items()]
            self._queue += [(path, getattr(function, "__wrapped__", None))]
            return
        self.codes.add(code)
        home = function.__globals__
        names = [name for name in globals_in(code) if self._is_new((id(home), name))]
        own = [holders.Globals("", home, names), holders.Attributes(path, function)]
        for holder in [*cells, *own]:
            self._add(holder)
        defaults = function.__defaults__ or ()
        last = code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]
        self._queue += zip(last, defaults, strict=False)
        self._queue += (function.__kwdefaults__ or {}).items()


def inside(value: Any, path: str = "") -> list[PathValue]:
    """A value and the data that it holds."""
    return Walk([(path, value)], follow_code=False).values


def _inherited(path: str, value: Any) -> Iterator[PathValue]:
    """The data that an object gets from its classes, until it is given its own."""
    for kind in filter(is_users_class, type(value).__mro__):
        for name, default in vars(kind).items():
            is_data = not (name.startswith("_") or hasattr(type(default), "__get__"))
            if is_data and name not in getattr(value, "__dict__", ()):
                yield f"{path}.{name}", default


def _wrapped(path: str, value: Any) -> Iterator[PathValue]:
    """What a method, a partial, a jitted function or a library's record stands for."""
    kind = type(value)
    if issubclass(kind, MethodType):
        yield from [("self", value.__self__), (path, value.__func__)]
    elif issubclass(kind, partial):
        yield from [(path, value.func), (path, value.args), *value.keywords.items()]
    elif issubclass(kind, BuiltinMethodType | MethodWrapperType):
        yield from [(path, value.__self__)] * (not isinstance(value.__self__, ModuleType))
    elif issubclass(kind, property):
        yield from [(path, value.fget), (path, value.fset)]
    elif issubclass(kind, cached_property):
        yield path, value.func
    elif issubclass(kind, classmethod | staticmethod):
        yield path, value.__func__
    elif dataclasses.is_dataclass(kind):
        for field in dataclasses.fields(kind):
            yield f"{path}.{field.name}", getattr(value, "__dict__", {}).get(field.name)
    else:
        yield from ((name or path, inner) for name, inner in objects.wrapped_by(value))


def _callables_in(path: str, value: Any) -> Iterator[PathValue]:
    """The layers and functions that a library's object holds, among which may be the user's."""
    for name, held in list(getattr(value, "__dict__", {}).items()) if callable(value) else ():
        for part in held if isinstance(held, list | tuple) else [held]:
            is_a_layer = callable(part) and objects.is_tracked(part) and not is_array(part)
            is_users_own = is_users_module(str(getattr(part, "__module__", "builtins")))
            if not isinstance(part, type) and (is_a_layer or is_users_own):
                yield f"{path}.{name}", part


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the functions inside it."""
    yield code
    for constant in code.co_consts:
        yield from codes_in(constant) if isinstance(constant, CodeType) else ()


def imports_in(code: CodeType) -> Iterator[str]:
    steps = dis.get_instructions(code)
    return (step.argval for step in steps if step.opname == "IMPORT_NAME")


@lru_cache(maxsize=1024)
def globals_in(code: CodeType) -> tuple[str, ...]:
    """The globals that a function, or one inside it, reads or assigns."""
    steps = dis.get_instructions(code)
    names = [step.argval for step in steps if step.opname.endswith(("_GLOBAL", "_NAME"))]
    inner = [name for c in code.co_consts if isinstance(c, CodeType) for name in globals_in(c)]
    return tuple(dict.fromkeys(names + inner))


def is_users_class(kind: type) -> bool:
    return is_users_module(str(kind.__module__))


def is_users_module(name: str) -> bool:
    package = name.partition(".")[0]
    if package in sys.stdlib_module_names:
        return False
    file = getattr(sys.modules.get(package), "__file__", None)
    file = file or getattr(sys.modules.get(name), "__file__", None)  # In a namespace package.
    return name == "__main__" or not file or is_users(file)


def is_plain_iterator(value: object) -> bool:
    kind = type(value)
    return kind.__module__ in ("builtins", "itertools") and hasattr(kind, "__next__")


def is_generator(value: object) -> bool:
    """Whether this is a random number generator of NumPy's or of the standard library's."""
    kind = type(value)
    from_numpy = str(kind.__module__).startswith("numpy.random")
    return kind is random.Random or (from_numpy and kind.__name__ in ("RandomState", "Generator"))


def shared_generators() -> list[PathValue]:
    """The generators behind `random.random` and `np.random.rand`."""
    from numpy.random import mtrand

    return [("random", vars(random)["_inst"]), ("np.random", vars(mtrand)["_rand"])]
