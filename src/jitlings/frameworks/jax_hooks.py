"""Hear every trace and every program that runs, while JAX runs at its usual speed."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from itertools import islice
from typing import Any

from jitlings.frameworks import jax_arrays, jax_gradients, jax_keys, jax_stages
from jitlings.frameworks.events import Call, Execution, Kind, Relay, Trace, intercepted
from jitlings.frameworks.stack import is_jaxs, outwards
from jitlings.lazy import jax, np
from jitlings.values import is_traced

_KINDS: dict[str, Kind] = {
    "jit": "function",
    "checkpoint / remat": "remat",
    **dict.fromkeys(["cond", "switch"], "branch"),
    **dict.fromkeys(["scan", "fori_loop", "while_body", "while_cond"], "loop"),
}
_CONTROL = ("scan", "while", "cond")
# JAX's functions in these files call a function that they are given.
_WRAPPERS = re.compile(r"control_flow|custom_|checkpoint|_map|pmap|api|_util|checkify|vectorize")


@contextmanager
def listening(relay: Relay) -> Iterator[None]:
    from jax._src import core, pjit, source_info_util
    from jax._src.interpreters import partial_eval

    hide_our_frames()
    hooks = _Hooks(relay)
    with (
        # Every trace runs inside JAX's check for leaks, whether or not that is switched on.
        intercepted(core, "ensure_no_leaks", hooks.around_trace),
        intercepted(partial_eval.JaxprStackFrame, "to_jaxpr", hooks.around_recording),
        intercepted(source_info_util, "transform_name_stack", hooks.around_map),
        intercepted(pjit, "_run_python_pjit", hooks.around_slow_call),
        intercepted(pjit.jit_p, "impl", hooks.around_derived_call),
        _after_fast_calls(hooks.after_fast_call),
        jax_arrays.listening(relay),
        jax_gradients.listening(relay),
        jax_stages.listening(relay, lambda: hooks.own.running),
    ):
        yield


@contextmanager
def _after_fast_calls(hook: Callable[..., None]) -> Iterator[None]:
    """This is how `debug_nans` hears the calls that never leave C++, and it must go on hearing."""
    from jax._src import api, config

    setting = api._post_hook_state
    others: dict[int | None, Any] = {None: setting.get_global()}
    is_on = True

    def ours(*call: Any) -> None:
        if other := others.get(threading.get_ident()) or others[None]:
            other(*call)
        if is_on:
            hook(*call)

    def stay(switch: Callable[[Any], None], value: Any) -> None:
        switch(value)
        others[threading.get_ident()] = setting.swap_local(ours)

    def stay_everywhere(switch: Callable[[Any], None], value: Any) -> None:
        switch(value)
        others[None] = setting.get_global()
        setting.set_global(ours)

    earlier = setting.swap_local(ours)
    others[threading.get_ident()] = earlier if callable(earlier) else None
    setting.set_global(ours)
    with ExitStack() as stack:
        stack.callback(setting.set_local, earlier)
        stack.callback(lambda: setting.set_global(others[None]))
        for option in (config.debug_nans, config.debug_infs):  # Switching one replaces the hook.
            stack.enter_context(intercepted(option, "_update_thread_local_hook", stay))
            stack.enter_context(intercepted(option, "_update_global_hook", stay_everywhere))
        try:
            yield
        finally:
            is_on = False


@cache
def hide_our_frames() -> None:
    """Or JAX's messages would say that a value was made in one of our hooks."""
    from jax.extend.source_info_util import register_exclusion

    register_exclusion(os.path.dirname(__file__))


@cache
def is_jaxs_own(file: str) -> bool:
    """Whether this is where `jnp.sum` and its like are, which are jitted too."""
    return is_jaxs(file) and not _WRAPPERS.search(file.rpartition("_src")[2])


def _file_of(fun: Any) -> str:
    inner = getattr(fun, "__wrapped__", fun)
    return getattr(getattr(inner, "__code__", None), "co_filename", "")


def _is_lowering(file: str) -> bool:
    """To lower a `scan`, JAX traces a `while_loop` of its own."""
    callers = (frame.f_code for frame in outwards(sys._getframe()))
    return is_jaxs(file) and any(code.co_name == "lower_jaxpr_to_module" for code in callers)


def _kind_of(fun: Any) -> Any:
    """The kind of `Call`, or None for one of JAX's own operations."""
    if not is_jaxs_own(_file_of(fun)):
        return "function"
    return "control" if fun.__name__ in _CONTROL and hasattr(fun, "_apply_primitive") else None


class _OwnThread(threading.local):
    depth = 0
    """How many traces are open."""
    derived_calls = 0
    running: Any = None
    """The function of the innermost call that went through Python, its jaxpr and its inputs."""


class _Hooks:
    def __init__(self, relay: Relay) -> None:
        self.relay, self.own = relay, _OwnThread()
        self.open: dict[int, Trace] = {}

    def around_trace(self, check: Callable[..., Any], trace: Any) -> Any:
        context: AbstractContextManager[None] | None = None
        with self.relay.to.guarded():
            if hasattr(trace, "frame"):
                context = self._context(trace.frame)
            elif not self.own.depth:
                self.relay.to.mapped()
        return self._traced(check(trace), context, id(trace.frame)) if context else check(trace)

    def _context(self, frame: Any) -> AbstractContextManager[None]:
        about, listener = frame.debug_info, self.relay.to
        file, kind = about.func_filename or "", _KINDS.get(about.traced_for)
        is_own = is_jaxs_own(file) if kind == "function" else _is_lowering(file)
        if about.traced_for == "lower_fun" or is_own:
            return listener.paused()
        if not kind or (kind == "remat" and self.own.depth):
            return nullcontext()
        trace = Trace("jax", kind, about.func_name, file)
        if kind == "function":
            # Otherwise JAX is transforming a jaxpr that it already has.
            callers = islice(outwards(sys._getframe()), 10)
            entry = next((f for f in callers if f.f_code.co_name == "_infer_params"), None)
            if entry is None:
                return listener.paused()
            given = entry.f_locals
            trace.function = given["fun"]
            trace.arguments = (*given["args"], *given["kwargs"].values())
        if jax.check_tracer_leaks.value:  # What we keep would count as a leak.
            listener.missed("traces under `checking_leaks`")
            return nullcontext()
        self.open[id(frame)] = trace
        return listener.tracing(trace)

    @contextmanager
    def _traced(self, check: Any, context: Any, frame_id: int) -> Iterator[None]:
        self.own.depth += 1
        try:
            with check, context:
                yield
        finally:
            self.own.depth -= 1
            self.open.pop(frame_id, None)

    def around_recording(self, finish: Callable[..., Any], frame: Any, *args: Any) -> Any:
        made = finish(frame, *args)
        if trace := self.open.get(id(frame)):
            trace.jaxpr = made[0] if isinstance(made, tuple) else made
        return made

    @contextmanager
    def around_map(self, naming: Callable[..., Any], transform: str) -> Iterator[None]:
        is_followed = transform == "vmap" and not (self.own.depth or jax.check_tracer_leaks.value)
        context = self.relay.to.tracing(Trace("jax", "map")) if is_followed else nullcontext()
        with naming(transform), context:
            yield

    def around_slow_call(self, run: Callable[..., Any], *given: Any, **options: Any) -> Any:
        own, listener, kind = self.own, self.relay.to, None
        outer, derived_calls = own.running, own.derived_calls
        with listener.guarded():
            traced, inputs, fun, args, kwargs = given
            jaxpr, kind = traced.params["jaxpr"], _kind_of(fun)
            own.running = (kind and fun, jaxpr, inputs)
            if kind and not own.depth:
                listener.starting(jaxpr)
        try:
            ran = run(*given, **options)
        finally:
            own.running = outer
        # Under `vmap` or `grad`, what ran is a program derived from this one.
        is_direct = derived_calls == own.derived_calls
        with listener.guarded():
            self._report(fun, args, kwargs, ran[0], lambda: (traced, inputs) if is_direct else None)
        return ran

    def around_derived_call(self, run: Callable[..., Any], *inputs: Any, **params: Any) -> Any:
        self.own.derived_calls += 1
        jaxpr, listener, is_heard = params["jaxpr"], self.relay.to, False
        with listener.guarded():
            file = jaxpr.jaxpr.debug_info.func_filename or ""
            if is_heard := not (self.own.depth or is_jaxs_own(file)):
                listener.starting(jaxpr)
        outputs = run(*inputs, **params)
        if is_heard:
            with listener.guarded():
                ran = Execution(jaxpr, list(inputs), list(outputs))
                listener.called(Call("derived", jaxpr, params["name"], file, outputs, lambda: ran))
        return outputs

    def after_fast_call(self, jitted: Any, args: Any, kwargs: Any, result: Any) -> None:
        def look_up() -> Any:
            from jax._src import pjit

            with jax.no_tracing(True):
                return pjit._infer_params(jitted._fun, jitted._jit_info, args, kwargs)

        try:  # As `guarded` does, which is too slow for every call.
            # Without `_fun` it is no `jax.jit`, but what one runs through under `vmap` or `grad`.
            if fun := getattr(jitted, "_fun", None):
                self._report(fun, args, kwargs, result, look_up)
        except Exception as error:
            self.relay.to.failed(error)

    def _report(self, fun: Any, args: Any, kwargs: Any, result: Any, look_up: Any) -> None:
        listener, kind = self.relay.to, _kind_of(fun)
        for value in () if kind else args:  # A user's function reports its program's inputs.
            if type(value) in (np.ndarray, np.float64):
                listener.converted(value)
        if self.own.depth:
            return
        if listener.follows_values:
            listener.computed((args, kwargs), result)
        if kind:

            def execution() -> Execution | None:
                traced, inputs = look_up() or (None, ())
                if traced is None or any(map(is_traced, inputs)):
                    return None
                jaxpr, donated = traced.params["jaxpr"], traced.params["donated_invars"]
                return Execution(jaxpr, list(inputs), jax.tree.leaves(result), tuple(donated))

            name = getattr(fun, "__name__", type(fun).__name__)
            listener.called(Call(kind, fun, name, _file_of(fun), result, execution))
        # A draw is given a typed key. `split` and `fold_in` are given its bits.
        elif args and "random" in _file_of(fun) and jax_keys.is_typed_key(args[0]):
            listener.drew(args[0], result)
