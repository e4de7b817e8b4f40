"""What checks are written with. Each helper raises `Failure` with what the feedback needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any

from jitlings.exercises.values import brief, difference
from jitlings.lazy import jax, tf
from jitlings.probes import jax_program, tf_program

Function = Callable[..., Any]


@dataclass(eq=False)
class Failure(Exception):
    """A property does not hold. `replay` repeats the calls that showed it, for the diagnosis."""

    problem: str
    call: str = ""
    expected: str = ""
    actual: str = ""
    cause: str | None = None
    replay: Callable[[], object] | None = None


@dataclass(frozen=True)
class Named:
    """A function, with the name by which feedback calls it."""

    label: str
    fn: Function

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.fn(*args, **kwargs)


def jit(fn: Function, **options: Any) -> Named:
    """`jax.jit`, with a cache of its own, so that what the learner ran before cannot matter."""
    inner = _bare(fn)
    # Wrapped, so that JAX's messages use the answer's own names for its arguments.
    fresh = wraps(inner, updated=())(lambda *args, **kwargs: inner(*args, **kwargs))
    return Named(f"jit({_label(fn)})", jax.jit(fresh, **options))


def vmap(fn: Function, **options: Any) -> Named:
    return Named(f"vmap({_label(fn)})", jax.vmap(_bare(fn), **options))


def grad(fn: Function, **options: Any) -> Named:
    return Named(f"grad({_label(fn)})", jax.grad(_bare(fn), **options))


def graph(fn: Function, **options: Any) -> Named:
    """`tf.function`, with a cache of its own."""
    inner = _bare(fn)

    def traced(*args: Any, **kwargs: Any) -> Any:
        return inner(*args, **kwargs)

    return Named(f"tf.function({_label(fn)})", tf.function(traced, **options))


def call(fn: Function, *args: Any, callbacks: bool = False, **kwargs: Any) -> Any:
    """Call `fn`. If it is traced, its program may hold no host callback, unless `callbacks`."""
    try:
        result = fn(*args, **kwargs)
    except Exception as error:
        raise Failure("", describe(fn, *args, **kwargs)) from error
    if not callbacks and (jax_program.is_jitted(_bare(fn)) or tf_program.is_tf_function(_bare(fn))):
        stays_traced(fn, *args, **kwargs)
    return result


def expect(
    fn: Function, *args: Any, equals: Any, rtol: float = 1e-5, atol: float = 1e-6, **kwargs: Any
) -> None:
    """`call`, and compare the result with `equals`."""
    actual = call(fn, *args, **kwargs)
    kwargs.pop("callbacks", None)
    if problem := difference(actual, equals, rtol, atol):
        described, bare = describe(fn, *args, **kwargs), _bare(fn)
        raise Failure(
            problem, described, brief(equals), brief(actual), None, lambda: bare(*args, **kwargs)
        )


def expect_run(
    story: str, run: Callable[[], Any], *, equals: Any, rtol: float = 1e-5, atol: float = 1e-6
) -> None:
    """Compare the result of several steps, which `run` takes and `story` describes."""
    try:
        actual = run()
    except Failure:
        raise
    except Exception as error:
        raise Failure("", story) from error
    if problem := difference(actual, equals, rtol, atol):
        raise Failure(problem, story, brief(equals), brief(actual), replay=run)


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Failure(problem)


def operations(fn: Function, *args: Any, **kwargs: Any) -> list[str]:
    """The operations in the traced program: a graph's for a `tf.function`, else a jaxpr's."""
    probe = tf_program if tf_program.is_tf_function(_bare(fn)) else jax_program
    try:
        return probe.operations(_bare(fn), *args, **kwargs)
    except Exception as error:
        raise Failure("", describe(fn, *args, **kwargs)) from error


def stays_traced(fn: Function, *args: Any, **kwargs: Any) -> None:
    callbacks = jax_program.HOST_CALLBACKS | tf_program.HOST_CALLBACKS
    if used := callbacks.intersection(operations(fn, *args, **kwargs)):
        raise Failure(
            f"the program calls back into Python ({min(used)}), which gets round tracing; "
            "compute the result with traced operations",
            describe(fn, *args, **kwargs),
        )


def does_not_grow(fn: Function, inputs: Mapping[str, tuple[Any, ...]]) -> None:
    """`inputs` maps a label, such as "16 sites", to the arguments: a small case, then a large."""
    (few, small), (many, large) = inputs.items()
    before, after = len(operations(fn, *small)), len(operations(fn, *large))
    if after > before + 3:  # A library function may take a slightly longer path at a larger size.
        bare = _bare(fn)
        # The replay only traces: compiling an unrolled program is what takes the time.
        traced = bare if tf_program.is_tf_function(bare) else partial(jax.eval_shape, jit(bare).fn)
        raise Failure(
            f"the traced program grows with the input: {before} operations for {few}, "
            f"{after} for {many}",
            cause="unrolled-loop",
            replay=lambda: (traced(*small), traced(*large)),
        )


def compiles_once(story: str, first: Callable[[], Any], later: Callable[[], Any]) -> None:
    """After `first` has run, `later` makes JAX compile nothing. Give both NumPy inputs."""
    jax.clear_caches()  # Or an answer that was checked before would find every case compiled.
    first()
    with jax_program.recording("compile") as compiled:
        later()
    if compiled:
        actual = f"{len(compiled)} more ({', '.join(sorted(set(compiled))[:3])})"
        raise Failure(
            "it is traced and compiled again",
            story,
            "no compilation after the first",
            actual,
            "retracing",
            lambda: (first(), later()),
        )


def uses_graphs(story: str, run: Callable[[], Any], *, at_most: int = 1) -> None:
    """`run` executes at least one TensorFlow graph, and no more than `at_most` different ones."""
    with tf_program.recording_graphs() as graphs:
        run()
    if not graphs:
        raise Failure("no graph ran, so the work was not done by a `tf.function`", story)
    if len(graphs) > at_most:
        expected = "one graph" if at_most == 1 else f"{at_most} graphs at most"
        raise Failure("it is traced again", story, expected, f"{len(graphs)}", "retracing", run)


def describe(fn: Function, *args: Any, **kwargs: Any) -> str:
    shown = [*map(brief, args), *(f"{name}={brief(value)}" for name, value in kwargs.items())]
    return f"{_label(fn)}({', '.join(shown)})"


def _bare(fn: Function) -> Function:
    return fn.fn if isinstance(fn, Named) else fn


def _label(fn: Function) -> str:
    return fn.label if isinstance(fn, Named) else getattr(fn, "__name__", type(fn).__name__)
