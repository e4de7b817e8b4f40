"""What checks are written with. Each helper raises `Failure` with what the feedback needs."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from jitlings.course import Checks
from jitlings.frameworks import jax_program, probes, tf_program
from jitlings.frameworks.jax_program import HANDING_OVER, JITTED_CALL, equations, is_jitted, program
from jitlings.frameworks.tf_program import is_tf_function
from jitlings.grading.calling import (
    Failure,
    Function,
    Labelled,
    call,
    expect,
    expect_run,
    grad,
    graph,
    jit,
    operations,
    require,
    show_call,
    stays_traced,
    unlabelled,
    vmap,
)
from jitlings.grading.draw import Draw
from jitlings.grading.key_reuse import uses_keys_once
from jitlings.grading.reference import matches
from jitlings.lazy import jax
from jitlings.values import brief, difference

__all__ = [
    "Checks",
    "Draw",
    "Failure",
    "Function",
    "Labelled",
    "brief",
    "call",
    "compiles_at_most",
    "compiles_once",
    "difference",
    "does_not_grow",
    "equations",
    "expect",
    "expect_run",
    "fits_in",
    "grad",
    "graph",
    "is_jitted",
    "is_one_jitted_call",
    "is_tf_function",
    "jit",
    "matches",
    "operations",
    "program",
    "require",
    "show_call",
    "stays_traced",
    "uses_graphs",
    "uses_keys_once",
    "vmap",
    "working_bytes",
]


def does_not_grow(fn: Function, inputs: Mapping[str, tuple[Any, ...]]) -> None:
    """`inputs` maps a label, such as "16 sites", to the arguments: a small case, then a large."""
    (few, small), (many, large) = inputs.items()
    before, after = len(operations(fn, *small)), len(operations(fn, *large))
    if after > before + 3:  # A library function may take a slightly longer path at a larger size.
        bare = unlabelled(fn)
        # The replay only traces: compiling an unrolled program is what takes the time.
        traced = bare if is_tf_function(bare) else partial(jax.eval_shape, jit(bare).fn)
        raise Failure(
            f"the traced program grows with the input: {before} operations for {few}, "
            f"{after} for {many}",
            cause="unrolled-loop",
            replay=lambda: (traced(*small), traced(*large)),
        )


def working_bytes(story: str, fn: Function, *args: Any) -> int:
    """The compiled call's temporary arrays, and those results that reuse no donated argument.

    Nothing is run, so `args` may be `jax.ShapeDtypeStruct`s of any size.
    """
    try:
        return jax_program.working_bytes(unlabelled(fn), *args)
    except Exception as error:
        raise Failure("", story) from error


def fits_in(mebibytes: float, story: str, fn: Function, *args: Any) -> None:
    """The call's `working_bytes` are at most so many MiB."""
    if (needed := working_bytes(story, fn, *args) / 2**20) > mebibytes:
        expected = f"{mebibytes:,g} MiB at most, beyond its arguments"
        raise Failure("it needs too much memory", story, expected, f"{needed:,.1f} MiB")


def compiles_once(story: str, first: Callable[[], Any], later: Callable[[], Any]) -> None:
    """After `first` has run, `later` makes JAX compile nothing. Give both NumPy inputs."""
    probes.require("jax compilations")
    jax.clear_caches()  # Or an answer that was checked before would find every case compiled.
    first()
    with jax_program.recording("compile") as compiled:
        later()
    if compiled:
        actual = f"{len(compiled)} more ({_some(sorted(set(compiled)), 3)})"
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
    probes.require("tensorflow graphs")
    with tf_program.recording_graphs() as graphs:
        run()
    if not graphs:
        raise Failure("no graph ran, so the work was not done by a `tf.function`", story)
    if len(graphs) > at_most:
        expected = "one graph" if at_most == 1 else f"{at_most} graphs at most"
        actual = f"{len(graphs)} graphs"
        raise Failure("it is traced again", story, expected, actual, "retracing", run)


def is_one_jitted_call(fn: Function, *args: Any) -> None:
    """`fn` does all its work on `args` in one call of a jitted function, with no host callback."""
    stays_traced(fn, *args)
    caller = program(lambda *given: fn(*given), *args)
    names = [equation.primitive.name for equation in caller.eqns]
    if (steps := [name for name in names if name not in HANDING_OVER]) != [JITTED_CALL]:
        shown = ["a jitted call" if name == JITTED_CALL else name for name in steps]
        raise Failure(
            "the work is not done in one jitted call",
            show_call(fn, *args),
            "one call of a jitted function",
            f"one step at a time: {_some(shown, 5)}" if steps else "no JAX operation",
        )


def compiles_at_most(limit: int, story: str, fn: Function, inputs: Sequence[Any]) -> None:
    """From empty caches, `fn` on each input makes JAX compile between one and `limit` programs."""
    probes.require("jax compilations")
    jax.clear_caches()
    with jax_program.recording("compile") as compiled:
        for done, x in enumerate(inputs, 1):
            fn(x)
            if len(compiled) > limit:  # Stop here: an answer that fails this is a slow one.
                names = _some(sorted(set(compiled)), 3)
                raise Failure(
                    "it compiles too often",
                    story,
                    f"{limit} compilations at most",
                    f"{len(compiled)} in the first {done} calls ({names})",
                    "retracing",
                )
    if all(any(step in name for step in HANDING_OVER) for name in compiled):
        raise Failure("nothing was compiled, so JAX did not do the work", story)


def _some(names: list[str], most: int) -> str:
    return ", ".join([*names[:most], "…"] if names[most:] else names)
