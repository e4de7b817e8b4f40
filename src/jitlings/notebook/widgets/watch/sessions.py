"""Call one function again and again, and see which of its calls trace."""

import inspect
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import Any

from jitlings.errors import JitlingsError
from jitlings.frameworks import jax_program, tf_source
from jitlings.frameworks.caches import JaxCache, TensorFlowCache
from jitlings.frameworks.stack import Location
from jitlings.frameworks.tf_program import is_tf_function
from jitlings.lazy import jax
from jitlings.notebook.widgets.watch.copies import Copy
from jitlings.notebook.widgets.watch.lines import recording_lines, source_of
from jitlings.notebook.widgets.watch.outcome import Outcome, attempt
from jitlings.notebook.widgets.watch.round_trip import Part, parts
from jitlings.observe.state import Walk, is_users_class, is_users_module
from jitlings.values import Abstract, brief, extends, is_array

_PACKAGES = ("jax", "tensorflow")


@dataclass(frozen=True)
class Lookup:
    """A call asked the cache for a program. Trace `number` made it, now if `is_new`."""

    number: int
    is_new: bool
    lines: frozenset[int]  # Those that ran in that trace.
    listing: str  # Empty if the trace failed.
    ran_python: bool = True  # On a hit, a wrapper may still have called the plain function.


class Session:
    """`fn` with a cache of its own. It is compiled only if no decorator of its own does that."""

    def __init__(self, fn: Any, framework: str | None, arguments: Iterable[Any]) -> None:
        layers = list(_layers(fn))
        compiled = next((f for f in layers if _is_compiled(f)), None)
        if compiled is None:
            used = _packages(list(arguments)) or _packages(fn)
            self.is_tf = framework != "jax" if framework else used == {"tensorflow"}
        else:
            self.is_tf = is_tf_function(compiled)
            if framework and self.is_tf == (framework == "jax"):
                raise JitlingsError(f"The function's decorator is not one of {framework}'s.")
        self.is_plain, self.source = compiled is None, source_of(layers[-1])
        self.name = getattr(layers[-1], "__name__", "function")
        self.fn = tf_source.graph_function(fn) if self.is_tf and self.is_plain else fn
        # Other decorators, such as `eqx.filter_jit`, have rules of their own for what is static.
        self.is_known = self.is_plain or is_tf_function(fn) or _is_jit(fn)
        self.cache = TensorFlowCache() if self.is_tf else JaxCache()
        self._body = wraps(fn, updated=())(lambda *args, **kwargs: fn(*args, **kwargs))
        self._traces: list[tuple[Any, Lookup]] = []

    def call(
        self, args: list[tuple[str, Any]], kwargs: Mapping[str, Any], static: Collection[str]
    ) -> tuple[Outcome, list[Lookup]]:
        """`args` are the positional arguments, each with the name of its parameter."""
        fn = self.fn
        if self.is_plain and not self.is_tf:
            positions = [i for i, (name, _) in enumerate(args) if name in static]
            names = [name for name in kwargs if name in static]
            fn = jax.jit(self._body, static_argnums=positions, static_argnames=names)
        ran: set[Location] = set()
        lookups: list[Lookup] = []

        def hear(program: Any, is_frameworks: bool = False) -> None:
            earlier = next((a for b, a in self._traces if program is b is not None), None)
            lines = self.source.statements(ran)
            if earlier:
                lookups.append(replace(earlier, is_new=False, ran_python=bool(lines)))
            elif lines or not is_frameworks:
                listing = "" if program is None else self.cache.listing(program)
                lookups.append(Lookup(len(self._traces) + 1, True, lines, listing))
                self._traces.append((program, lookups[-1]))
            ran.clear()

        with self.cache.used(hear), recording_lines(ran, self.source.file):
            outcome = attempt(lambda: fn(*(value for _, value in args), **kwargs))
        if outcome.error and not lookups and self.source.statements(ran):
            hear(None)
        return outcome, lookups

    def key(self, value: Any, static: bool) -> dict[str, Copy]:
        """What the cache can see of an argument, by path in it."""
        if self.is_tf:
            return dict(_tensorflow_key("", value))
        found = [Part((), "static", value)] if static else parts(value)
        return {"".join(p.path): self._jax_key(p) for p in found if p.role != "left out"}

    def _jax_key(self, part: Part) -> Copy:
        value = part.value
        if part.role == "static":
            return Copy(value, f"static {brief(value)}")
        if part.role == "leaf" and not (self.is_known or is_array(value)):
            return Copy(value, f"Python {brief(value)}")
        typed = attempt(lambda: jax.typeof(value)).value if part.role == "leaf" else None
        if typed is None:
            return Copy(type(value), type(value).__name__)
        weak, abstract = getattr(typed, "weak_type", False), Abstract.of(typed)
        sharding = str(typed.sharding.spec) if any(typed.sharding.spec) else ""
        return Copy((weak, abstract, sharding), f"{'weak ' * weak}{abstract} {sharding}".strip())


def _tensorflow_key(path: str, value: Any) -> Iterator[tuple[str, Copy]]:
    if is_array(value):
        yield path, Copy(Abstract.of(value), str(Abstract.of(value)))
    elif isinstance(value, Mapping | tuple | list):
        yield path, Copy(type(value), type(value).__name__)
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _tensorflow_key(f"{path}[{key!r}]", item)
    else:
        yield path, Copy(value, f"Python {brief(value)}")


def _is_compiled(fn: Any) -> bool:
    """What JAX, Equinox and Flax compile has a method `lower`."""
    return is_tf_function(fn) or (hasattr(fn, "lower") and not is_users_class(type(fn)))


def _is_jit(fn: Any) -> bool:
    return jax_program.undecorated(fn) is not fn and hasattr(type(fn), "lower")


def _layers(fn: Any) -> Iterator[Any]:
    """`fn`, what it wraps, and so on down to the plain function."""
    yield fn
    if is_tf_function(fn):
        yield from _layers(tf_source.undecorated(fn))
    elif hasattr(fn, "__func__"):
        yield from _layers(fn.__func__)
    elif hasattr(fn, "keywords") or hasattr(fn, "__wrapped__"):
        yield from _layers(fn.func if hasattr(fn, "keywords") else fn.__wrapped__)
    elif is_users_module(getattr(type(fn).__call__, "__module__", "builtins")):
        yield from _layers(type(fn).__call__)


def signature_of(fn: Callable[..., Any]) -> inspect.Signature:
    given: Any = tf_source.undecorated(fn)
    if hasattr(given, "keywords"):  # Equinox has a `partial` of its own, for methods.
        given = partial(given.func, *given.args, **given.keywords)
    return inspect.signature(given)


def _packages(value: Any) -> set[str]:
    """The frameworks met in `value`, in what it holds and in the user's code that it names."""
    found = set()
    for _, held in Walk([("", value)]).values:
        home = held.__name__ if inspect.ismodule(held) else getattr(held, "__module__", "")
        found |= {p for p in _PACKAGES if str(home).startswith(p) or extends(type(held), p)}
    return found
