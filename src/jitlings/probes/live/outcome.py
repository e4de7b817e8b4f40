"""Run the user's code once, and keep what it returned, raised and printed."""

import io
import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any

from jitlings.lazy import jax, np


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: Exception | None = None
    printed: str = ""


def attempt(run: Callable[[], Any]) -> Outcome:
    printed = io.StringIO()
    value, error = None, None
    with _redirect_logs(printed), redirect_stdout(printed), redirect_stderr(printed):
        try:
            value = run()
            if "jax" in sys.modules:
                jax.effects_barrier()  # Or jax.debug.print may write after we stop listening.
        except Exception as raised:
            error = raised
    return Outcome(value, error, printed.getvalue())


@contextmanager
def _redirect_logs(printed: io.StringIO) -> Iterator[None]:
    """A log handler keeps the stream that it began with, so redirecting sys.stderr misses it."""
    with ExitStack() as stack:
        for name in ("", "jax", "tensorflow"):
            for handler in logging.getLogger(name).handlers:
                if type(handler) is logging.StreamHandler and (was := handler.setStream(printed)):
                    stack.callback(handler.setStream, was)
        yield


def concrete(value: Any) -> Any:
    """The NumPy array for a number, array or tensor. None for anything else, tracers included."""
    if not isinstance(value, int | float | complex) and not hasattr(value, "dtype"):
        return None
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, NotImplementedError):
        return None
    return None if array.dtype == object else array


def same(a: Any, b: Any) -> bool:
    """Whether two results agree: floats to float32 accuracy, and a list with an array."""
    if a is b:
        return True
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    x, y = concrete(a), concrete(b)
    if x is not None and y is not None:
        kinds = {x.dtype.kind, y.dtype.kind}
        if x.shape != y.shape or kinds <= set("biu") or kinds & set("SU"):
            return bool(np.array_equal(x, y))
        return bool(np.allclose(x, y, rtol=1e-5, atol=1e-12, equal_nan=True))
    a, b = (a if x is None else x.tolist()), (b if y is None else y.tolist())
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    return not (hasattr(a, "dtype") or hasattr(b, "dtype")) and bool(a == b)
