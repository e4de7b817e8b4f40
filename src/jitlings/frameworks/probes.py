"""The self-test. Each probe of a framework's internals is tried on a case whose answer is known.

A release that renames something may make a probe see nothing, which would look like a pass.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from jitlings.errors import JitlingsError
from jitlings.frameworks import (
    jax_hooks,
    jax_indices,
    jax_keys,
    jax_nans,
    jax_program,
    jax_updates,
    objects,
    stack,
    tf_hooks,
    tf_numbers,
    tf_program,
)
from jitlings.frameworks.donation import KeptArrays
from jitlings.frameworks.events import Call, Compilation, Listener, Relay, Trace
from jitlings.frameworks.jaxprs import Program
from jitlings.frameworks.settings import no_warnings, usual_settings
from jitlings.frameworks.switches import empty_caches
from jitlings.lazy import jax, np, tf


@cache
def works(probe: str) -> bool:
    """Whether one of PROBES works on the installed version. It is tried once in a process."""
    with usual_settings([probe.split()[0]]), no_warnings():
        try:
            return PROBES[probe]()
        except Exception:
            return False


def require(probe: str) -> None:
    if not works(probe):
        framework, _, what = probe.partition(" ")
        raise JitlingsError(
            f"This check cannot be made on {framework} {import_module(framework).__version__}, "
            f"whose {what} jitlings cannot see. Your answer is not at fault. Run jitlings doctor."
        )


def main() -> None:
    """Try the probes of each installed framework, and exit with the names of those that fail."""
    tried = [probe for probe in PROBES if find_spec(probe.split()[0])]
    if broken := [probe for probe in tried if not works(probe)]:
        sys.exit(f"These versions hide from jitlings: {', '.join(broken)}.")
    print(f"all {len(tried)} see into these versions")


class _Log(Listener):
    def __init__(self) -> None:
        self.traces: list[Trace] = []
        self.calls: list[tuple[object, Any]] = []
        self.others: list[Any] = []

    @contextmanager
    def tracing(self, trace: Trace) -> Iterator[None]:
        self.traces.append(trace)
        yield

    def called(self, call: Call) -> None:
        self.calls.append((call.function, call.execution()))

    def converted(self, value: Any, name: str = "") -> None:
        self.others.append(value)

    def compiled(self, compilation: Compilation) -> None:
        self.others.append(compilation.stage)

    def reused(self, name: str, file: str, trace_again: Callable[[], None]) -> None:
        self.others.append(file)

    def heard(self, calls: int) -> bool:
        """Whether it heard one function with a branch and a loop in it, and then its calls."""
        kinds = {trace.kind for trace in self.traces}
        is_called = [function for function, _ in self.calls] == [self.traces[0].function] * calls
        return is_called and kinds >= {"function", "branch", "loop"}


def _is_called_by(framework: str) -> bool:
    return any(stack.framework_of(file) == framework for file, _ in stack.current_stack())


def _jax_traces() -> bool:
    seen = []

    def function(x: Any) -> Any:
        seen.append(_is_called_by("jax"))
        jax.lax.cond(True, lambda: (), lambda: ())
        jax.lax.scan(lambda *_: ((), ()), (), length=2)
        return -x

    jitted = jax.jit(function)
    with jax_hooks.listening(Relay(log := _Log())):
        jitted(np.float32(0)), jitted(np.float32(0))
    with jax_hooks.listening(Relay(maps := _Log())):
        jax.vmap(lambda x: x)(np.zeros(1, "float32"))
    seen.append([trace.kind for trace in maps.traces] == ["map"])
    is_whole = all(len(program.inputs) == 1 for _, program in log.calls)
    stages = any(hasattr(jax.lax.neg_p, name) for name in stack.STAGES_AN_OPERATION)
    return log.heard(2) and is_whole and stages and all(seen)


def _jax_conversions() -> bool:
    wide = np.zeros(1, "int64")
    with jax_hooks.listening(Relay(log := _Log())):
        jax.eval_shape(lambda: jax.numpy.negative(wide))
    return any(value is wide for value in log.others)


def _jax_programs() -> bool:
    def function(key: Any, count: Any) -> Any:
        return jax.lax.scan(lambda n, _: (n, jax.random.bits(key)), count, length=2), count + 1

    with jax_hooks.listening(Relay(log := _Log())):
        program = Program(jax_program.program(function, np.zeros(2, "uint32"), np.int32(0)))
    first, second = jax_keys.key_uses(program, [0, 1])
    is_placed = any(site.file == __file__ for site in first.operation.traceback)
    is_kept = len(jax_updates.handed_back(Program(log.traces[-1].jaxpr))) == 1
    is_named = [program.names[index] for index in jax_updates.updates(program)] != [""]
    return first.key == second.key and is_placed and is_kept and is_named


def _jax_pytrees() -> bool:
    class Node:
        pass

    functions = (lambda node: ((), None), lambda *_: Node())
    jax.tree_util.register_pytree_node(Node, *functions)
    return (Node, *functions) in objects.registered_classes()


def _jax_donations() -> bool:
    spend = jax.jit(lambda x: -x, donate_argnums=0)
    array = spend(jax.device_put(np.ones(2, "float32")))
    kept = KeptArrays()
    with kept.protected():
        spend(array)
    return kept.spent == {id(array)} and not kept.has_lost_any


def _jax_replays() -> bool:
    def function(xs: Any, i: Any) -> Any:
        return jax.lax.scan(lambda *_: ((), jax.lax.sqrt(xs[i])), (), length=1)[1]

    inputs = [np.full(1, -1, "float32"), np.int32(5)]
    program = Program(jax_program.program(function, *inputs))
    [read] = [operation for operation, _ in program.walk() if jax_indices.is_indexing(operation)]
    [origin] = jax_nans.origins(program, inputs)
    is_root = bool(origin.operation and origin.operation.name == "sqrt")
    return is_root and jax_indices.out_of_bounds(program, [read], [inputs]) == ({read: 0}, True)


def _jax_gradients() -> bool:
    def function(x: Any) -> Any:
        def loop(a: Any) -> Any:
            return jax.lax.scan(lambda a, _: (jax.lax.sin(a), ()), a, length=2)[0]

        return jax.grad(lambda a, b: loop(a) + jax.lax.floor(b), (0, 1))(x, x)

    with jax_hooks.listening(Relay(log := _Log())):
        jax.make_jaxpr(function)(np.float32(0))
    [trace] = [trace for trace in log.traces if trace.kind == "gradient"]
    [(kind, traceback)] = trace.cuts
    is_placed = kind == "flat" and any(site.file == __file__ for site in traceback)
    return is_placed and trace.is_cut_off == [False, True] and all(trace.kept[0])


def _tensorflow_traces() -> bool:
    stacks = []

    def function(x: Any) -> None:
        stacks.append(_is_called_by("tensorflow") and stack.current_stack())
        tf.cond(x, lambda: 0, lambda: 0)
        tf.while_loop(lambda x: x, lambda x: [False], [x])

    graph, yes = tf.function(function), tf.constant(True)
    dataset = tf.data.Dataset.range(1).map(lambda i: i)
    with tf_hooks.listening(Relay(log := _Log())):
        graph(yes), graph(yes), iter(dataset)
    with empty_caches():
        graph.get_concrete_function(yes)
    is_placed = (__file__, function.__code__.co_firstlineno + 1) in (stacks[0] or ())
    return log.heard(2) and is_placed and len(stacks) == 2 and log.others == [__file__]


def _tensorflow_derivatives() -> bool:
    found: list[stack.Stack] = []
    x = tf.constant(0.0)
    with tf_numbers.zero_times_infinity(found):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.math.log(x)
        tape.gradient(y, x, output_gradients=x)
    return bool(found)


def _jax_compilations() -> bool:
    with jax_program.recording("compile") as compiled, jax_hooks.listening(Relay(log := _Log())):
        jax.jit(lambda x: x).lower(np.float32(0)).compile()(np.float32(0))
    return len(compiled) == len(log.calls) == 1 and log.others == ["lower", "compile"]


def _jax_callbacks() -> bool:
    from jax.experimental import io_callback

    inner = jax.jit(lambda x: (jax.pure_callback(abs, x, x), io_callback(abs, x, x)))
    first, *rest = jax_program.operations(lambda x: inner(x), np.float32(0))
    return first == jax_program.JITTED_CALL and len(jax_program.HOST_CALLBACKS & {*rest}) == 2


def _tensorflow_graphs() -> bool:
    function = tf.function(lambda: 0, autograph=False)
    with tf_program.recording_graphs() as graphs:
        function()
    return len(graphs) == 1


def _tensorflow_callbacks() -> bool:
    def calls_back() -> None:
        tf.py_function(int, [], [])
        tf.numpy_function(int, [], [])
        tf.numpy_function(int, [], [], stateful=False)

    names = tf_program.operations(tf.function(calls_back, autograph=False))
    return len(tf_program.HOST_CALLBACKS & {*names}) == 3


PROBES: dict[str, Callable[[], bool]] = {
    "jax compilations": _jax_compilations,
    "jax callbacks": _jax_callbacks,
    "jax traces": _jax_traces,
    "jax conversions": _jax_conversions,
    "jax programs": _jax_programs,
    "jax pytrees": _jax_pytrees,
    "jax donations": _jax_donations,
    "jax replays": _jax_replays,
    "jax gradients": _jax_gradients,
    "tensorflow traces": _tensorflow_traces,
    "tensorflow derivatives": _tensorflow_derivatives,
    "tensorflow graphs": _tensorflow_graphs,
    "tensorflow callbacks": _tensorflow_callbacks,
}
