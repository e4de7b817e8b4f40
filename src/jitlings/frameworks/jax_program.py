"""What is in a JAX program, and when one is traced or compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from jitlings.lazy import jax

# The debug callbacks are left out: they return nothing, so they cannot compute an answer.
HOST_CALLBACKS = frozenset({"pure_callback", "io_callback", "buffer_callback"})
PRINTS = ("debug_callback", "debug_print")
# What passing a value to JAX can cost, before any work is done on it.
HANDING_OVER = ("convert_element_type", "device_put", "copy")
JITTED_CALL = "jit"

EVENTS = {
    "trace": "/jax/core/compile/jaxpr_trace_duration",
    "lower": "/jax/core/compile/jaxpr_to_mlir_module_duration",
    "compile": "/jax/core/compile/backend_compile_duration",
}


def is_jitted(fn: object) -> bool:
    return hasattr(fn, "lower") and hasattr(fn, "trace")


def undecorated(fn: Any) -> Any:
    """The function inside a `jax.jit`. Anything else comes back as it is."""
    return vars(fn)["__wrapped__"] if hasattr(fn, "_jit_info") else fn


def static_names(fn: Any) -> frozenset[str]:
    return frozenset(fn._jit_info.static_argnames if hasattr(fn, "_jit_info") else ())


def weakly_typed(values: Any) -> Any:
    from jax._src.lax.lax import _convert_element_type

    return _convert_element_type(jax.numpy.asarray(values), weak_type=True)


def program(fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """The jaxpr of one call. A jitted function keeps its static arguments."""
    return _traced(fn, *args, **kwargs).jaxpr


def working_bytes(fn: Callable[..., Any], *args: Any) -> int:
    """What one call needs beyond its arguments, by the compiler's plan. Nothing is run."""
    plan = _traced(fn, *args).lower().compile().memory_analysis()
    return plan.temp_size_in_bytes + plan.output_size_in_bytes - plan.alias_size_in_bytes


def _traced(fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    jitted: Any = fn if is_jitted(fn) else jax.jit(lambda *a, **k: fn(*a, **k))
    if hasattr(jitted, "__self__"):  # A bound method forwards `trace`, but not `self`.
        args = (jitted.__self__, *args)
    return jitted.trace(*args, **kwargs)


def equations(jaxpr: Any) -> Iterator[Any]:
    """Every equation, those inside calls, branches and loops included."""
    from jax.extend.core import jaxprs_in_params

    for equation in jaxpr.eqns:
        yield equation
        for inner in jaxprs_in_params(equation.params):
            yield from equations(inner)


def operations(fn: Callable[..., Any], *args: Any, **kwargs: Any) -> list[str]:
    """As XLA gets them: the body of a `scan` is there once for each pass that is unrolled."""
    from jax.extend.core import jaxprs_in_params

    def names(jaxpr: Any) -> Iterator[str]:
        for equation in jaxpr.eqns:
            yield equation.primitive.name
            for inner in jaxprs_in_params(equation.params):
                yield from [*names(inner)] * max(equation.params.get("unroll", 1), 1)

    return list(names(program(fn, *args, **kwargs)))


@contextmanager
def recording(event: str) -> Iterator[list[str]]:
    """Collect the function's name at each "trace" or each "compile" inside the block."""
    names: list[str] = []

    def listen(event_name: str, _seconds: float, **details: Any) -> None:
        if event_name == EVENTS[event]:
            names.append(str(details.get("fun_name")))

    listener: Any = listen
    jax.monitoring.register_event_duration_secs_listener(listener)
    try:
        yield names
    finally:
        jax.monitoring.unregister_event_duration_listener(listener)
