import math
from contextlib import suppress
from typing import Any

from jitlings.chapters import Section
from jitlings.exercises import Exercise
from jitlings.exercises.jitted import compiles_at_most, is_one_jitted_call
from jitlings.exercises.kit import (
    Named,
    compiles_once,
    expect,
    expect_run,
    graph,
    require,
    stays_traced,
    uses_graphs,
)
from jitlings.lazy import np, tf
from jitlings.probes import jax_program

cooling_tea = Exercise(
    id="cooling-tea",
    title="Every call is the first",
    section=Section("09_retracing", "A new function"),
    minutes=4,
    defines=("cool_down",),
    causes=("retracing",),
    hints=(
        "What is handed to `jax.jit`? Is it the same object on the next call?",
        "Jit a function that is defined once, and that takes `room` and `rate` as arguments.",
        "Put `@jax.jit` on `cool_down` itself, and take the inner `jax.jit` away.",
    ),
)

_KITCHENS = [
    ([90.0, 60.0, 5.0], 20.0, 0.1),
    ([80.0, 20.0, 35.0], 20.0, 0.5),
    ([70.0, 95.0, 40.0], -4.0, 0.5),
]


@cooling_tea.check("right temperatures")
def _(cool_down: Any) -> None:
    for cups, room, rate in [*_KITCHENS, ([50.0], 18.0, 0.0)]:
        later = [room + (cup - room) * math.exp(-rate) for cup in cups]
        expect(cool_down, np.array(cups, "float32"), room, rate, equals=later)


@cooling_tea.check("jitted")
def _(cool_down: Any) -> None:
    label = "partial(cool_down, room=20.0, rate=0.1)"
    in_one_room = Named(label, lambda cups: cool_down(cups, 20.0, 0.1))
    is_one_jitted_call(in_one_room, np.array([90.0, 60.0, 5.0], "float32"))


@cooling_tea.check("compiles once")
def _(cool_down: Any) -> None:
    first, *others = [(np.array(cups, "float32"), room, rate) for cups, room, rate in _KITCHENS]
    compiles_once(
        "cool_down on three cups, with new temperatures, rates and rooms",
        lambda: cool_down(*first),
        lambda: [cool_down(*kitchen) for kitchen in others],
    )


second_compile = Exercise(
    id="second-compile",
    title="Compiled twice",
    section=Section("09_retracing", "Weak types"),
    minutes=5,
    defines=("blank_stats", "absorb"),
    causes=("retracing",),
    hints=(
        "Print `jax.tree.map(jax.typeof, stats)` before the first call and after it.",
        "Each entry must start with the dtype that it will have later, and must not start weak "
        "if it comes back strong.",
        "Start from `jnp.float32(0)` and `jnp.float32(-jnp.inf)`.",
    ),
)

_BATCHES = [[-3.5, -1.25, -8.0], [-2.0, -6.0, -1.5], [4.0, 0.5, 2.25], [1.0, 1.0, 3.0]]


@second_compile.check("right statistics")
def _(blank_stats: Any, absorb: Any) -> None:
    def run() -> tuple[Any, ...]:
        history = [blank_stats()]
        for batch in _BATCHES:
            history.append(absorb(history[-1], np.array(batch, "float32")))
        return tuple((stats["count"], stats["total"], stats["peak"]) for stats in history[1:])

    so_far = [np.ravel(_BATCHES[: i + 1]).tolist() for i in range(len(_BATCHES))]
    wanted = tuple((len(readings), sum(readings), max(readings)) for readings in so_far)
    expect_run(f"count, total and peak after each of {_BATCHES}", run, equals=wanted)


@second_compile.check("jitted")
def _(blank_stats: Any, absorb: Any) -> None:
    stats = blank_stats()
    from_blank = Named("partial(absorb, blank_stats())", lambda batch: absorb(stats, batch))
    is_one_jitted_call(from_blank, np.array(_BATCHES[0], "float32"))


@second_compile.check("compiles once")
def _(blank_stats: Any, absorb: Any) -> None:
    def run(batches: list[list[float]]) -> None:
        stats = blank_stats()
        for batch in batches:
            stats = absorb(stats, np.array(batch, "float32"))

    story = "absorb on four batches in turn, starting from blank_stats()"
    compiles_once(story, lambda: run(_BATCHES[:1]), lambda: run(_BATCHES))


any_length = Exercise(
    id="any-length",
    title="One graph for every shop",
    section=Section("09_retracing", "One graph for every length"),
    minutes=6,
    defines=("reputation",),
    causes=("retracing",),
    hints=(
        "Two things in the cache key change from shop to shop. Which?",
        "An `input_signature` can leave the length open, and turns a Python float into a tensor. "
        "But what is `ratings.shape[0]` then?",
        "Declare `tf.TensorSpec([None], tf.float32)` and `tf.TensorSpec([], tf.float32)`, and "
        "take the length from `tf.shape(ratings)[0]`.",
    ),
    frameworks=("tensorflow",),
)

_SHOPS = [([4.0, 5.0, 2.5], 0.05), ([3.0], 0.25), ([1.0, 2.0], 0.0), ([5.0] * 400, 0.01)]


def _faded_sum(ratings: list[float], fade: float) -> float:
    return sum(rating / (1 + fade) ** age for age, rating in enumerate(ratings))


@any_length.check("right values")
def _(reputation: Any) -> None:
    for ratings, fade in _SHOPS:
        expect(reputation, tf.constant(ratings), fade, equals=_faded_sum(ratings, fade), rtol=1e-4)


@any_length.check("one graph")
def _(reputation: Any) -> None:
    uses_graphs(
        "reputation for four shops, with different lengths and fades",
        lambda: [reputation(tf.constant(ratings), fade) for ratings, fade in _SHOPS],
    )


@any_length.check("inside another tf.function")
def _(reputation: Any) -> None:
    ratings, fade = _SHOPS[0]
    expect(graph(reputation), tf.constant(ratings), fade, equals=_faded_sum(ratings, fade))


ragged_gusts = Exercise(
    id="ragged-gusts",
    title="A hundred lengths, eight programs",
    section=Section("09_retracing", "Bucketing"),
    minutes=12,
    defines=("gustiness",),
    causes=("retracing",),
    hints=(
        "The jitted function may see only a few shapes, so something else must run before it.",
        "Pad with NumPy to the next power of two, and pass the true length as a traced argument. "
        "What does the padding do to the mean? And to the maximum?",
        "With zeros as padding, the mean is `jnp.sum(speeds) / length`. Take the maximum of "
        "`jnp.where(jnp.arange(len(speeds)) < length, speeds, -jnp.inf)`.",
    ),
)


@ragged_gusts.check("right values")
def _(gustiness: Any) -> None:
    long = [1.0] * 70_000 + [9.0]
    for speeds in [[3.0, 9.0, 6.0], [-8.0, -2.0, -5.0], [4.0], [1.0] * 31 + [33.0], long]:
        gust = max(speeds) - sum(speeds) / len(speeds)
        expect(gustiness, np.array(speeds, "float32"), equals=gust, rtol=1e-4, atol=1e-5)


@ragged_gusts.check("eight programs at most")
def _(gustiness: Any) -> None:
    records = [np.arange(length, dtype="float32") for length in range(1, 101)]
    compiles_at_most(8, "gustiness on each length from 1 to 100", gustiness, records)


@ragged_gusts.check("the arithmetic is jitted")
def _(gustiness: Any) -> None:
    record = np.arange(20, dtype="float32")  # It stays concrete, for NumPy to pad.

    def attempt() -> None:
        # An answer may end with `float(...)`, which cannot be traced. The steps before it are kept.
        with suppress(Exception):
            gustiness(record)

    stays_traced(Named("gustiness", attempt))
    steps = jax_program.program(attempt).eqns
    given = sum(math.prod(value.aval.shape) for step in steps for value in step.invars)
    require(
        not steps or given >= len(record),  # No steps: it runs a program compiled ahead of time.
        "the speeds never reach the jitted function; NumPy may pad them, and JAX does the rest",
    )
