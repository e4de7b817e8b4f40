"""Hear every graph that TensorFlow builds, and every call of a tf.function."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from types import FrameType
from typing import Any
from weakref import WeakSet

from jitlings.frameworks.events import Call, Kind, Relay, Trace, intercepted
from jitlings.frameworks.stack import framework_of, outwards
from jitlings.frameworks.tf_source import options_of, undecorated
from jitlings.lazy import tf

# By the nearest of these files among the callers.
_KINDS: dict[str, Kind] = {
    "cond_v2.py": "branch",
    "while_v2.py": "loop",
    "structured_function.py": "pipeline",
    "polymorphic_function.py": "function",
}


@contextmanager
def listening(relay: Relay) -> Iterator[None]:
    from tensorflow.python.autograph.impl import api
    from tensorflow.python.data.ops.structured_function import StructuredFunctionWrapper
    from tensorflow.python.eager.polymorphic_function.polymorphic_function import Function
    from tensorflow.python.framework import func_graph

    known: WeakSet[Any] = WeakSet()

    def around_trace(build: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        trace, caller = None, sys._getframe(2)
        with relay.to.guarded():
            trace = _trace(caller)
        if trace:
            with relay.to.tracing(trace):
                graph = build(*args, **kwargs)
            with relay.to.guarded():
                _describe(graph.get_operations(), trace)
            return graph
        return build(*args, **kwargs)

    def around_conversion(convert: Callable[..., Any], *args: Any) -> Any:
        with relay.to.paused():
            return convert(*args)

    def around_call(call: Callable[..., Any], function: Any, *args: Any, **kwargs: Any) -> Any:
        result = call(function, *args, **kwargs)
        if tf.executing_eagerly():
            with relay.to.guarded():
                if not _is_own(function):
                    relay.to.called(Call("function", function, function._name, "", result))
        return result

    def around_stage(make: Callable[..., None], stage: Any, *args: Any, **kwargs: Any) -> None:
        known.add(stage)
        make(stage, *args, **kwargs)

    def around_iteration(prepare: Callable[..., Any], dataset: Any) -> Any:
        with relay.to.guarded():
            for stage in (stage for stage in _stages(dataset) if stage not in known):
                known.add(stage)
                name = getattr(stage._func, "__name__", type(stage._func).__name__)
                relay.to.reused(name, _file_of(stage._func), partial(trace_again, stage, name))
        return prepare(dataset)

    def trace_again(old: Any, name: str) -> None:
        new = StructuredFunctionWrapper(old._func, "map", input_structure=old._input_structure)
        if _constants(new.function.graph) != _constants(old.function.graph):
            relay.to.missed(f"why a fresh trace of `{name}` has other constants than the dataset's")

    with (
        intercepted(StructuredFunctionWrapper, "__init__", around_stage),
        intercepted(tf.data.Dataset, "_apply_debug_options", around_iteration),
        intercepted(func_graph, "func_graph_from_py_func", around_trace),
        intercepted(api, "_convert_actual", around_conversion),
        intercepted(Function, "_call", around_call),
    ):
        yield


def _trace(caller: FrameType) -> Trace | None:
    frames = takewhile(lambda f: framework_of(f.f_code.co_filename), outwards(caller))
    for frame in frames:
        kind = _KINDS.get(os.path.basename(frame.f_code.co_filename))
        if kind and kind != "function":
            return Trace("tensorflow", kind)
        given = frame.f_locals if kind else {}
        if "self" in given and "args" in given and not _is_own(function := given["self"]):
            keywords = given.get("kwargs") or given.get("kwds") or {}
            trace = Trace("tensorflow", "function", function._name, _file_of(function), function)
            trace.arguments = (*given["args"], *keywords.values())
            trace.uses_xla = bool(options_of(function)["jit_compile"])
            return trace
    return None


def _describe(operations: list[Any], trace: Trace) -> None:
    trace.operations = [operation.type for operation in operations]
    constants = [op.outputs[0] for op in operations if op.type == "Const"]
    trace.constant_bytes = sum(c.shape.num_elements() * c.dtype.size for c in constants)


def _file_of(function: Any) -> str:
    return getattr(getattr(undecorated(function), "__code__", None), "co_filename", "")


def _stages(dataset: Any) -> list[Any]:
    """The traced functions of a pipeline, such as those given to `map` and `filter`."""
    return [*dataset._functions(), *(s for inner in dataset._inputs() for s in _stages(inner))]


def _constants(graph: Any) -> list[Any]:
    return [op.get_attr("value") for op in graph.get_operations() if op.type == "Const"]


def _is_own(function: Any) -> bool:
    """TensorFlow uses tf.function for some work of its own. A loaded model's is not that."""
    module = str(getattr(function.python_function, "__module__", ""))
    return module.startswith("tensorflow.") and "saved_model" not in module


def draws_unseeded(operations: list[str]) -> bool:
    """Whether two runs of a graph may differ."""
    drawing = ("Random", "TruncatedNormal", "Multinomial", "Shuffle", "Timestamp")
    return any(name.startswith(drawing) for name in operations)
