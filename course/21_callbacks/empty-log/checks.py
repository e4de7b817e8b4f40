from typing import Any

import jax
import numpy as np

from jitlings.grading.kit import (
    Checks,
    Draw,
    Failure,
    Labelled,
    call,
    does_not_grow,
    equations,
    jit,
    matches,
    program,
)

checks = Checks()


def _inputs(draw: Draw, steps: int, rows: int) -> tuple[Any, Any, Any]:
    return draw.floats(2), draw.floats(steps, rows, 2, low=-4, high=4), draw.floats(steps, rows)


def _ones(steps: int) -> tuple[Any, ...]:
    return tuple(np.ones(shape, "float32") for shape in [2, (steps, 3, 2), (steps, 3)])


def _descend(weights: Any, xs: Any, ys: Any) -> tuple[Any, list[float]]:
    losses = []
    for x, y in zip(xs, ys, strict=True):
        misses = x @ weights - y
        losses.append(float(np.mean(misses**2)))
        weights = weights - 0.02 * misses @ x / len(y)
    return weights, losses


def _recording(logged_descent: Any, log: list[Any]) -> Labelled:
    def record(loss: Any) -> None:
        log.append(np.asarray(loss).tolist())

    return jit(Labelled("logged_descent", lambda *args: logged_descent(*args, record)))


@checks.add("the weights")
def _(logged_descent: Any) -> None:
    fit = _recording(logged_descent, [])
    matches(fit, lambda *args: _descend(*args)[0], _inputs, sizes=[(2, 3)], callbacks=True)


@checks.add("the log")
def _(logged_descent: Any) -> None:
    log: list[Any] = []
    fit = _recording(logged_descent, log)

    def recorded(*args: Any) -> list[Any]:
        log.clear()
        jax.block_until_ready(call(fit, *args, callbacks=True))
        jax.effects_barrier()
        return log.copy()

    steps = [equation.primitive.name for equation in equations(program(fit.fn, *_ones(3)))]
    if "pure_callback" in steps and not recorded(*_ones(3)):
        story = "jit(logged_descent), on three batches"
        problem = "`record` is never called"
        raise Failure(problem, story, "3 calls", "0 calls", "effect-in-pure-callback")
    story = "the losses that jit(logged_descent) records, for xs = {1}"
    matches(recorded, lambda *args: _descend(*args)[1], _inputs, sizes=[(3, 2)], story=story)


@checks.add("what JAX guarantees")
def _(logged_descent: Any) -> None:
    def trips(jaxpr: Any) -> list[Any]:
        return [each for each in equations(jaxpr) if each.primitive.name == "io_callback"]

    traced = program(_recording(logged_descent, []).fn, *_ones(3))
    if not (sent := trips(traced)):
        raise Failure("no `io_callback` makes the calls, and JAX guarantees no other kind")
    loops = [each for each in equations(traced) if each.primitive.name in ("scan", "while")]
    bodies = [loop.params.get("jaxpr") or loop.params["body_jaxpr"] for loop in loops]
    is_repeated = len(sent) > 1 or any(map(trips, bodies))
    if is_repeated and not all(trip.params["ordered"] for trip in sent):
        raise Failure("the calls came in order this time, but nothing tells JAX that they must")


@checks.add("the size of the program")
def _(logged_descent: Any) -> None:
    does_not_grow(_recording(logged_descent, []), {"3 steps": _ones(3), "12 steps": _ones(12)})
