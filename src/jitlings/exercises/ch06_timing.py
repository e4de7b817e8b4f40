from collections.abc import Callable
from itertools import cycle
from statistics import median
from types import SimpleNamespace
from typing import Any

from jitlings.chapters import Section
from jitlings.exercises import Exercise
from jitlings.exercises.jitted import is_one_jitted_call
from jitlings.exercises.kit import (
    Failure,
    Named,
    call,
    compiles_once,
    does_not_grow,
    expect,
    jit,
    require,
)
from jitlings.exercises.simulation import Device
from jitlings.exercises.values import brief, difference
from jitlings.lazy import jax, jnp, np
from jitlings.probes import jax_program

COMPILE, WAIT = "timing-includes-compile", "timing-without-waiting"
TRANSFER = "timing-includes-transfer"


def _reads(device: Device, seconds: Any, should_be: float, story: str, cause: str | None) -> None:
    """Judge a reading. One that is too short has missed the wait, whatever else is being tested."""
    require(device.clock_reads, "the time must be read with `clock()`")
    if problem := difference(seconds, float(should_be), 0, 1e-3):
        if problem != "wrong value":
            raise Failure("the time should be one number of seconds", actual=brief(seconds))
        short = 0 <= seconds < should_be
        cause = WAIT if seconds == 0 or (short and cause) else cause
        problem = f"the time is too {'short' if short else 'long'}" if seconds >= 0 else problem
        raise Failure(problem, story, f"{should_be:g} s", f"{float(seconds):g} s", cause)


stop_the_clock = Exercise(
    id="stop-the-clock",
    title="Stop the clock at the right moment",
    section=Section("06_timing", "Wait for the result"),
    minutes=4,
    defines=("time_one_call",),
    causes=(WAIT, TRANSFER),
    hints=(
        "How much of the work has been done when `fn(x)` returns?",
        "Wait between the call and the second reading. A tuple has no `block_until_ready` method, "
        "and converting to NumPy does more than wait.",
        "Wrap the call: `jax.block_until_ready(fn(x))`.",
    ),
)


@stop_the_clock.check("waits for an array")
def _(time_one_call: Any) -> None:
    device = Device()
    seconds = time_one_call(lambda x: device.queue(8), jnp.ones(3), device.clock)
    _reads(device, seconds, 8, "a call whose work takes 8 s", WAIT)


@stop_the_clock.check("waits for the whole of a tuple or dict")
def _(time_one_call: Any) -> None:
    def timed(pack: Callable[..., Any], story: str) -> None:
        device = Device()
        seconds = time_one_call(
            lambda x: pack(device.queue(2), device.queue(3)), jnp.ones(3), device.clock
        )
        _reads(device, seconds, 5, f"a call that returns {story}, ready after 2 s and 5 s", WAIT)

    timed(lambda early, late: (early, late), "two arrays in a tuple")
    timed(lambda early, late: {"a": late, "b": early}, "two arrays in a dict")


@stop_the_clock.check("does not time a copy")
def _(time_one_call: Any) -> None:
    device = Device(download_s=30)
    seconds = time_one_call(lambda x: device.queue(6), jnp.ones(3), device.clock)
    _reads(device, seconds, 6, "6 s of work, whose result takes 30 s to copy to NumPy", TRANSFER)


typical_call = Exercise(
    id="typical-call",
    title="What a typical call costs",
    section=Section("06_timing", "A stopwatch to trust"),
    minutes=7,
    defines=("typical_seconds",),
    causes=(COMPILE, WAIT),
    hints=(
        "Two kinds of call are not typical: the first, and one that was interrupted.",
        "Call `fn` once before timing, and let that call finish. Then keep each call's time apart.",
        "Put the two readings and the wait in a helper. Call it once and drop the result, "
        "then return `statistics.median` of `repeats` more calls.",
    ),
)


def _typical(answer: Any, compile_s: float, runs: list[float], story: str, cause: Any) -> None:
    # The durations repeat, so any number of warm-up calls leaves the same ones to be timed.
    device, durations, compiles = Device(), cycle(runs), {}

    def compiled_for(x: Any) -> Any:
        if (key := (np.shape(x), jnp.result_type(x))) not in compiles:
            compiles[key] = True
            device.now += compile_s
        return lambda x: device.queue(next(durations))

    def fn(x: Any) -> Any:
        return compiled_for(x)(x)

    # As on a jitted function, `fn.lower(x).compile()` compiles ahead of time.
    vars(fn)["lower"] = lambda x: SimpleNamespace(compile=lambda: compiled_for(x))

    seconds = answer(fn, jnp.ones(3), len(runs), device.clock)
    if cause == COMPILE and isinstance(seconds, float) and runs[0] < seconds <= 2 * runs[0]:
        cause, story = WAIT, f"{story}; the warm-up was still running when the clock started"
    _reads(device, seconds, median(runs), story, cause)


@typical_call.check("leaves out the compiling")
def _(typical_seconds: Any) -> None:
    for repeats in (4, 2, 1):
        story = f"repeats={repeats}, where compiling takes 100 s and a call 3 s"
        _typical(typical_seconds, 100, [3] * repeats, story, COMPILE)


@typical_call.check("takes the median")
def _(typical_seconds: Any) -> None:
    for runs in ([2, 90, 3, 7, 1], [40, 4, 5], [5, 40, 4], [1, 2, 6, 50]):
        story = f"the median of calls that take {', '.join(map(str, runs))} s"
        _typical(typical_seconds, 0, list(runs), story, None)


compute_only = Exercise(
    id="compute-only",
    title="Time the model and not the copying",
    section=Section("06_timing", "Keep transfers off the clock"),
    minutes=8,
    defines=("compute_seconds",),
    causes=(TRANSFER, WAIT),
    hints=(
        "There are two copies between the readings of the clock. One has no line of its own.",
        "Upload before the first reading and convert after the second. "
        "Then ask, at each reading, whether the device is idle.",
        "Wait for `upload(batch)`, read the clock, call the model and wait for it, "
        "read the clock, and only then call `np.asarray`.",
    ),
)


def _batch() -> dict[str, Any]:
    return {"pixels": np.arange(3, dtype=np.float32), "weights": np.full(3, 2, np.float32)}


def _computation(answer: Any, device: Device, story: str) -> None:
    def model(batch: Any) -> Any:
        device.receive(batch)
        return device.queue(5, np.ones(3))

    seconds, _ = answer(model, _batch(), device.clock, device.upload)
    if device.upload_s and not device.uploads:
        raise Failure("the batch is not sent ahead with `upload`", story, cause=TRANSFER)
    _reads(device, seconds, 5, story, TRANSFER)


@compute_only.check("returns the scores in NumPy")
def _(compute_seconds: Any) -> None:
    model = jax.jit(lambda batch: batch["pixels"] * batch["weights"])
    result = compute_seconds(model, _batch(), Device().clock, jax.device_put)
    require(isinstance(result, tuple | list) and len(result) == 2, "return `(seconds, scores)`")
    require(isinstance(result[1], np.ndarray), "the scores should be a NumPy array")
    if problem := difference(result[1], [0.0, 2.0, 4.0], 1e-5, 0):
        raise Failure(problem, "the scores of a model", "[0.0, 2.0, 4.0]", brief(result[1]))


@compute_only.check("leaves out the copy back")
def _(compute_seconds: Any) -> None:
    story = "5 s of computation, whose result takes 30 s to copy to NumPy"
    _computation(compute_seconds, Device(download_s=30), story)


@compute_only.check("leaves out the upload")
def _(compute_seconds: Any) -> None:
    story = "5 s of computation, on two arrays that each take 20 s to arrive"
    _computation(compute_seconds, Device(upload_s=20), story)


eight_ponds = Exercise(
    id="eight-ponds",
    title="Too small to be worth a call",
    section=Section("06_timing", "When jit does not help"),
    minutes=5,
    defines=("stock_after",),
    causes=("too-little-to-fuse", "unrolled-loop", "retracing"),
    hints=(
        "How many times does Python call into JAX, and how much work does each call carry?",
        "Put `jit` round the whole loop. A Python loop in there is copied once for each day.",
        "Jit `stock_after`, and return `jax.lax.fori_loop(0, days, body, stock)`, where "
        "`body(day, stock)` gives the next day's stock.",
    ),
)

_PONDS = [0.0, 0.1, 0.5, 1.0]


@eight_ponds.check("right stock")
def _(stock_after: Any) -> None:
    for growth, days in [(0.5, 3), (0.2, 0), (0.2, 1), (0.0, 3)]:
        ponds = _PONDS
        for _ in range(days):
            ponds = [fish + growth * fish * (1 - fish) for fish in ponds]
        expect(stock_after, np.array(_PONDS, "float32"), growth, days, equals=np.array(ponds))


@eight_ponds.check("one jitted call", cause="too-little-to-fuse")
def _(stock_after: Any) -> None:
    label = "partial(stock_after, growth=0.5, days=3)"
    three_days = Named(label, lambda stock: stock_after(stock, 0.5, 3))
    is_one_jitted_call(three_days, np.array(_PONDS, "float32"))


@eight_ponds.check("program size")
def _(stock_after: Any) -> None:
    # The number of days travels as a length, so that it stays a Python integer.
    does_not_grow(
        lambda stock, calendar: stock_after(stock, 0.5, len(calendar)),
        {f"{days} days": (np.array(_PONDS, "float32"), np.zeros(days)) for days in (3, 40)},
    )


@eight_ponds.check("compiles once")
def _(stock_after: Any) -> None:
    stock = np.array(_PONDS, "float32")
    compiles_once(
        "stock_after for 3 days, and again with another stock and another growth",
        lambda: stock_after(stock, 0.5, 3),
        lambda: stock_after(stock / 2, 0.25, 3),
    )


rework_the_few = Exercise(
    id="rework-the-few",
    title="Rework only the few",
    section=Section("06_timing", "What a branch costs"),
    minutes=15,
    defines=("rework",),
    causes=("costly-branch-in-batch", "value-dependent-shape", "unrolled-loop"),
    hints=(
        "Under `vmap` every row goes through both branches, so `polish` needs a smaller batch.",
        "`jnp.nonzero(rough, size=limit)` gives a fixed number of indices. Gather, polish and "
        "write back. What is in the spare indices when fewer than `limit` rows are rough?",
        "Pass `fill_value=len(rows)`, apply `jax.vmap(polish)` to `rows[chosen]`, and write back "
        'with `rows.at[chosen].set(polished, mode="drop")`.',
    ),
)


def _polish(row: Any) -> Any:
    # Given a whole batch in place of one row, this comes out wrong.
    return jnp.flip(row) + row.sum()


def _rows(n: int, *rough: int) -> tuple[Any, Any]:
    return np.arange(1, 2 * n + 1, dtype=np.float32).reshape(n, 2), np.isin(np.arange(n), rough)


def _with(rework: Any, polish: Any, limit: int) -> Named:
    fn = jit(lambda rows, rough: rework(polish, rows, rough, limit)).fn
    return Named(f"jit(rework with limit={limit})", fn)


@rework_the_few.check("right rows under jit")
def _(rework: Any) -> None:
    for n, limit, cases in [(6, 3, [[1, 3, 4], [2], [0], [5], [0, 5], []]), (2, 2, [[0, 1]])]:
        reworked = _with(rework, _polish, limit)
        for rows, rough in (_rows(n, *case) for case in cases):
            polished = rows[:, ::-1] + rows.sum(axis=1, keepdims=True)
            expect(reworked, rows, rough, equals=np.where(rough[:, None], polished, rows))


@rework_the_few.check("polishes no more than limit rows", cause="costly-branch-in-batch")
def _(rework: Any) -> None:
    seen: list[Any] = []

    def polish(row: Any) -> Any:
        jax.debug.callback(seen.append, row)
        return _polish(row)

    jax.block_until_ready(call(_with(rework, polish, 2), *_rows(12, 3, 7)))
    jax.effects_barrier()
    if len(seen) > 2:
        story = "12 rows, of which 2 are rough, with limit=2"
        raise Failure("too many rows are polished", story, "2 at most", str(len(seen)))


@rework_the_few.check("in one batch")
def _(rework: Any) -> None:
    # No answer has a use of its own for a cube root, so that marks where `polish` runs.
    program = jax_program.program(_with(rework, jax.lax.cbrt, 2).fn, *_rows(12))
    for equation in jax_program.equations(program):
        if equation.primitive.name in ("scan", "while"):
            inside = jax_program.equations(SimpleNamespace(eqns=[equation]))
            require(
                all(inner.primitive.name != "cbrt" for inner in inside),
                "`polish` runs inside a loop, one row at a time; give it a batch with `vmap`",
            )
    does_not_grow(
        lambda rows, rough: rework(_polish, rows, rough, len(rows) // 4),
        {"8 rows and limit=2": _rows(8), "40 rows and limit=10": _rows(40)},
    )
