"""What is in a TensorFlow graph, and which graphs a piece of code runs."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from jitlings.frameworks.events import intercepted
from jitlings.lazy import tf

HOST_CALLBACKS = frozenset({"PyFunc", "PyFuncStateless", "EagerPyFunc"})
_CHECKS_VALUES = re.compile(r"check_numerics|Assert|assert_(?!rank|shapes|type|scalar|same|proper)")
# The operations with state that change only variables, or nothing that lasts.
_RESTORABLE = re.compile(
    r"Resource|.*Variable|Var[HI]|.*(Random|Normal)|Multinomial|Rng|Assert|CheckNumerics|Print"
    r"|If|While|Case|StatefulPartitionedCall|Timestamp|TensorArray|.*Iterator|Optional"
    r"|(?!Cache|Save|Snapshot|Generator).*Dataset"
)


def is_tf_function(fn: object) -> bool:
    return "tensorflow" in sys.modules and hasattr(fn, "get_concrete_function")


def lost_under_xla(function: Any, keywords: list[str | None]) -> str:
    """Whether calling this function asks for a "check" of values or a "seed", which XLA drops."""
    if "tensorflow" not in sys.modules:
        return ""
    name = getattr(function, "__name__", "").removesuffix("_v2")
    if _CHECKS_VALUES.match(name) and function is getattr(tf.debugging, name, None):
        return "check"
    is_draw = any(function is public for public in vars(tf.random).values())
    return "seed" if is_draw and "seed" in keywords and "stateless" not in name else ""


def is_tensor_array(value: object) -> bool:
    return "tensorflow" in sys.modules and isinstance(value, tf.TensorArray)


def is_for_outside(file: str) -> bool:
    """Whether this is where TensorFlow's eager operations on files, tables and queues are."""
    return bool(re.search(r"tensorflow.*(gen_(io|lookup|data_flow|summary)_ops|file_io)\.py", file))


def calls_python(dataset: Any) -> bool:
    """Whether a dataset runs Python, or keeps a file, as it is read."""
    is_own = any(reaches_outside(stage.function.graph) for stage in dataset._functions())
    return is_own or hasattr(dataset, "_filename") or any(map(calls_python, dataset._inputs()))


def reaches_outside(graph: Any) -> str:
    """An operation that may change something other than a variable, such as `WriteFile`."""
    from tensorflow.python.framework import op_def_registry

    for name in _types(graph):
        is_stateful = getattr(op_def_registry.get(name), "is_stateful", False)
        if name in HOST_CALLBACKS or (is_stateful and not _RESTORABLE.match(name)):
            return name
    return ""


def operations(fn: Any, *args: Any, **kwargs: Any) -> list[str]:
    """The type of every operation, those inside calls, branches and loops included."""
    return _types(fn.get_concrete_function(*args, **kwargs).graph)


def _types(graph: Any) -> list[str]:
    graph = graph.as_graph_def()
    bodies = [graph.node, *(function.node_def for function in graph.library.function)]
    return [node.op for body in bodies for node in body]


@contextmanager
def recording_graphs(before: Callable[[Any], object] = id) -> Iterator[set[Any]]:
    """Collect the distinct graphs that are run inside the block, and show each to `before` first.

    Counting traces would depend on what had been called before. This does not.
    """
    from tensorflow.python.eager.polymorphic_function.concrete_function import ConcreteFunction

    graphs: set[Any] = set()

    def record(run: Callable[..., Any], function: Any, *args: Any, **kwargs: Any) -> Any:
        if tf.executing_eagerly() and function.graph not in graphs:
            before(function.graph)
            graphs.add(function.graph)
        return run(function, *args, **kwargs)

    with intercepted(ConcreteFunction, "_call_flat", record):
        yield graphs
