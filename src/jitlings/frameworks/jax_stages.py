"""Hear JAX lower and compile, and hear the calls of what was compiled ahead of time."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from jitlings.frameworks.events import Call, Compilation, Execution, Relay, intercepted
from jitlings.frameworks.jax_program import EVENTS
from jitlings.frameworks.jaxprs import input_names, opened
from jitlings.lazy import jax


@contextmanager
def listening(relay: Relay, running: Callable[[], Any]) -> Iterator[None]:
    """`running` gives the function that is being called, its jaxpr and its inputs, if any is."""
    stages: Any = {event: stage for stage, event in EVENTS.items() if stage != "trace"}
    jaxprs: dict[Any, Any] = {}

    def hear(event: str, start: float, end: float, **details: Any) -> None:
        if event in stages:
            with relay.to.guarded():
                name = str(details.get("fun_name")).removeprefix("jit(").removesuffix(")")
                function, jaxpr, inputs = running() or (None, None, ())
                names = input_names(jaxpr, len(inputs)) if function else ()
                placement = {name: _placement(x) for name, x in zip(names, inputs, strict=False)}
                relay.to.compiled(Compilation(stages[event], name, function, start, end, placement))

    def around_stage(advance: Callable[..., Any], stage: Any, *args: Any, **kwargs: Any) -> Any:
        following = advance(stage, *args, **kwargs)
        jaxprs[following] = jaxprs.get(stage) or getattr(stage, "jaxpr", None)
        return following

    def around_call(run: Callable[..., Any], compiled: Any, *args: Any, **kwargs: Any) -> Any:
        result, jaxpr = run(compiled, *args, **kwargs), jaxprs.get(compiled)

        def execution() -> Execution | None:
            inputs, outputs = jax.tree.leaves((args, kwargs)), jax.tree.leaves(result)
            is_whole = len(inputs) == len(opened(jaxpr).invars)
            return Execution(jaxpr, inputs, outputs) if is_whole else None

        with relay.to.guarded():
            if jaxpr is None:
                relay.to.missed("a function that was compiled before the watching began")
            else:
                about = opened(jaxpr).debug_info
                key, name, file = about.func_src_info, about.func_name, about.func_filename or ""
                relay.to.called(Call("function", key, name, file, result, execution))
        return result

    listener: Any = hear
    jax.monitoring.register_event_time_span_listener(listener)
    with ExitStack() as stack:
        stack.callback(jax.monitoring.unregister_event_time_span_listener, listener)
        stack.enter_context(intercepted(jax.stages.Traced, "lower", around_stage))
        stack.enter_context(intercepted(jax.stages.Lowered, "compile", around_stage))
        stack.enter_context(intercepted(jax.stages.Compiled, "__call__", around_call))
        yield


def _placement(value: Any) -> str:
    if not isinstance(value, jax.Array) or isinstance(value, jax.core.Tracer):
        return "no fixed device"
    if spec := getattr(value.sharding, "spec", None):
        return f"{spec} over {len(value.sharding.device_set)} devices"
    devices = ", ".join(sorted(map(str, value.sharding.device_set)))
    return devices if value.committed else "no fixed device"
