"""Hear each gradient that JAX takes: where derivatives end, and what a backward pass gives."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from jitlings.frameworks.events import Call, Execution, Relay, Trace, intercepted
from jitlings.frameworks.jax_program import equations
from jitlings.frameworks.jaxprs import Program, bytes_of, call_sites, scan_counts
from jitlings.frameworks.stack import current_traceback
from jitlings.lazy import jax
from jitlings.values import is_traced

_MOST_CUTS = 50


class _OwnThread(threading.local):
    cuts: list[tuple[str, Any, list[Any]]] | None = None
    trace: Trace | None = None


@contextmanager
def listening(relay: Relay) -> Iterator[None]:
    from jax._src import api, source_info_util
    from jax._src.interpreters import ad

    own, linearize_scan = _OwnThread(), ad.primitive_linearizations[jax.lax.scan_p]

    def around_gradient(linearize: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if jax.check_tracer_leaks.value:
            return linearize(*args, **kwargs)
        trace, outer = Trace("jax", "gradient"), (own.cuts, own.trace)
        cuts: list[Any] = []
        own.cuts, own.trace = cuts, trace
        try:
            with relay.to.tracing(trace):
                result = linearize(*args, **kwargs)
        finally:
            own.cuts, own.trace = outer
        with relay.to.guarded():
            _note_cuts(trace, result[2], len(args[1]), cuts)
        return result

    def around_operation(run: Callable[..., Any], trace: Any, primitive: Any, *args: Any) -> Any:
        result = run(trace, primitive, *args)
        results = result if primitive.multiple_results else [result]
        is_wanted = own.cuts is not None and len(own.cuts) < _MOST_CUTS
        if is_wanted and results and not any(hasattr(type(x), "tangent") for x in results):
            with relay.to.guarded():
                tangents = [x.tangent for x in args[0] if hasattr(type(x), "tangent")]
                where = source_info_util.current().traceback
                kind = "comparison" if results[0].dtype == bool else "flat"
                kind = "stop" if "stop_gradient" in primitive.name else kind
                own.cuts += [(kind, where, _inputs_behind(tangents))] * bool(tangents)  # type: ignore
        return result

    def around_scan(is_vjp: bool, perturbed: Any, *inputs: Any, **params: Any) -> Any:
        result = linearize_scan(is_vjp, perturbed, *inputs, **params)
        with relay.to.guarded():
            if own.trace:
                kept = bytes_of(x for x in result[2] if not any(x is given for given in inputs))
                of_a_pass = bytes_of(params["jaxpr"].in_avals[scan_counts(params)[0] :])
                where = call_sites(source_info_util.current().traceback)
                own.trace.kept.append((kept, params["length"] * of_a_pass, where))
        return result

    def around_backward_pass(run: Callable[..., Any], pullback: Any, *cotangents: Any) -> Any:
        with relay.to.paused():
            result = run(pullback, *cotangents)

        def execution() -> Execution | None:
            if any(e.primitive.name == "custom_lin" for e in equations(pullback.jaxpr)):
                return None  # To record it would call the user's backward rule again.
            with relay.muted():
                jaxpr = jax.make_jaxpr(run)(pullback, *cotangents)
            return Execution(jaxpr, jax.tree.leaves((pullback, cotangents)), leaves)

        with relay.to.guarded():
            if not any(map(is_traced, leaves := jax.tree.leaves(result))):
                relay.to.called(Call("gradient", api.VJP, "grad", "", result, execution))
        return result

    def around_custom(run: Callable[..., Any], function: Any, *args: Any, **kwargs: Any) -> Any:
        if not kwargs:
            with relay.to.guarded():
                relay.to.customised(function, args)
        return run(function, *args, **kwargs)

    with (
        intercepted(ad, "linearize", around_gradient),
        intercepted(ad.LinearizeTrace, "process_primitive", around_operation),
        intercepted(api.VJP, "__call__", around_backward_pass),
        intercepted(jax.custom_jvp, "__call__", around_custom),
        intercepted(jax.custom_vjp, "__call__", around_custom),
    ):
        ad.primitive_linearizations[jax.lax.scan_p] = around_scan
        try:
            yield
        finally:
            ad.primitive_linearizations[jax.lax.scan_p] = linearize_scan


def _inputs_behind(tangents: list[Any]) -> list[Any]:
    """The variables of the linear program's inputs on which some tangents depend."""
    inputs, seen, waiting = [], set(), [t for t in tangents if hasattr(type(t), "parent")]
    while waiting:
        if id(tangent := waiting.pop()) not in seen:
            seen.add(id(tangent))
            waiting += tangent.parent.in_tracers if tangent.parent else ()
            inputs += [] if tangent.parent else [tangent.val]
    return inputs


def _note_cuts(
    trace: Trace, linear: Any, count: int, cuts: list[tuple[str, Any, list[Any]]]
) -> None:
    """The last `count` inputs are the derivatives. In the newest JAX, residuals come first."""
    program = Program(linear)
    pairs = [*zip(linear.invars, program.inputs, strict=True)][len(program.inputs) - count :]
    floats = {v: x not in program.live for v, x in pairs if v.aval.dtype != jax.dtypes.float0}
    trace.is_cut_off = list(floats.values())
    lost = {id(variable) for variable, is_cut_off in floats.items() if is_cut_off}
    trace.cuts = [(kind, call_sites(at)) for kind, at, behind in cuts if lost & {*map(id, behind)}]
    if floats and all(trace.is_cut_off) and not cuts:
        trace.cuts = [("unused", current_traceback())]
