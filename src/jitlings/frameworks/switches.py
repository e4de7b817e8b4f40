"""Run code traced, untraced or with empty caches, and leave the frameworks as they were."""

import itertools
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from jitlings.frameworks.events import intercepted
from jitlings.frameworks.settings import no_warnings, set_jax_options
from jitlings.lazy import jax, tf

CACHE_KEYS = itertools.count()


@contextmanager
def tracing(on: bool) -> Iterator[None]:
    """Turn `jit` and graphs on or off, with warnings silenced. The user's other settings hold."""
    with ExitStack() as stack:
        stack.enter_context(no_warnings())
        if "jax" in sys.modules:
            stack.callback(set_jax_options, dict(jax.config.values))
            stack.enter_context(jax.disable_jit(not on))
        if "tensorflow" in sys.modules:
            stack.callback(tf.config.run_functions_eagerly, tf.config.functions_run_eagerly())
            tf.config.run_functions_eagerly(not on)
        yield


@contextmanager
def empty_caches() -> Iterator[None]:
    """Make every function trace afresh. Clearing the caches would throw away the user's work."""
    with ExitStack() as stack:
        if "jax" in sys.modules:
            stack.enter_context(cache_context()(next(CACHE_KEYS)))
        if "tensorflow" in sys.modules:
            from tensorflow.core.function.polymorphism.function_cache import FunctionCache

            stand_ins: dict[Any, Any] = defaultdict(FunctionCache)

            def redirect(method: Any, cache: Any, *args: Any, **kwargs: Any) -> Any:
                return method(stand_ins[cache], *args, **kwargs)

            for name in ("lookup", "add", "generalize"):
                stack.enter_context(intercepted(FunctionCache, name, redirect))
        yield


@cache
def cache_context() -> Any:
    """A setting of our own, whose value is a part of the key of each of JAX's caches."""
    return jax.make_user_context()
