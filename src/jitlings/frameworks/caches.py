"""Give a widget a cache of its own, and hear which program each compiled call takes from it.

The user's function is called as it is. Its usual cache is neither read nor changed.
"""

import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from jitlings.frameworks.events import intercepted
from jitlings.frameworks.settings import usual_settings
from jitlings.frameworks.stack import framework_of
from jitlings.frameworks.switches import CACHE_KEYS, cache_context
from jitlings.frameworks.tf_source import graph_text
from jitlings.lazy import jax, tf

Hear = Callable[[Any, bool], None]
"""Gets a program that is about to run, and whether the function is the framework's own."""


class JaxCache:
    def __init__(self) -> None:
        self._key = next(CACHE_KEYS)

    @contextmanager
    def used(self, hear: Hear) -> Iterator[None]:
        from jax._src import core, pjit

        def run(original: Any, traced: Any, flat: Any, fun: Any, *rest: Any) -> Any:
            if not core.unsafe_am_i_under_a_jit():
                hear(traced.params["jaxpr"], _is_jaxs(fun) and _is_jaxs(inspect.unwrap(fun)))
            ran = original(traced, flat, fun, *rest)
            return (*ran[:5], None, *ran[6:])  # With no executable, the next call comes here too.

        hook = intercepted(pjit, "_run_python_pjit", run)
        with jax.disable_jit(False), cache_context()(self._key), hook:
            yield

    @staticmethod
    def listing(jaxpr: Any) -> str:
        text = jaxpr.pretty_print(use_color=False)
        # JAX runs a short program together. An equation a line is easier to set against the source.
        if short := re.fullmatch(r"(\{ lambda [^{}\n]*? let) (.+) (in \(.*)", text):
            return "\n    ".join([short[1], *short[2].split("; ")]) + f"\n  {short[3]}"
        return text


class TensorFlowCache:
    def __init__(self) -> None:
        from tensorflow.core.function.polymorphism.function_cache import FunctionCache

        self._stand_ins: dict[Any, Any] = defaultdict(FunctionCache)

    @contextmanager
    def used(self, hear: Hear) -> Iterator[None]:
        from tensorflow.python.eager.polymorphic_function import tracing_compilation

        def look_up(original: Any, args: Any, kwargs: Any, options: Any) -> Any:
            if options.function_cache is None:  # The graph that initialises new variables.
                return original(args, kwargs, options)
            own = replace(options, function_cache=self._stand_ins[options.function_cache])
            function = original(args, kwargs, own)
            if tf.executing_eagerly():
                hear(function, False)
            return function

        hook = intercepted(tracing_compilation, "_maybe_define_function", look_up)
        with usual_settings(["tensorflow"]), hook:
            yield

    @staticmethod
    def listing(function: Any) -> str:
        return graph_text(function.graph)


def _is_jaxs(fun: Any) -> bool:
    return hasattr(fun, "__code__") and framework_of(fun.__code__.co_filename) == "jax"
