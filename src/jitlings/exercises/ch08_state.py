from itertools import accumulate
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
    expect_run,
    jit,
    require,
    vmap,
)
from jitlings.lazy import jax, np


def _keys(count: int) -> Any:
    """An array of fixed keys. Splitting one would cost a compilation."""
    bits: Any = np.random.default_rng(0).integers(2**32, size=(count, 2), dtype="uint32")
    return jax.random.wrap_key_data(bits, impl="threefry2x32")


late_fees = Exercise(
    id="late-fees",
    title="The day that never ends",
    section=Section("08_state", "Effects run once"),
    minutes=4,
    defines=("late_fees",),
    causes=("effect-runs-once", "unrolled-loop"),
    hints=(
        "How many times does Python run `day += 1`?",
        "Whatever changes from pass to pass has to be in the carry, or among the items scanned.",
        "Make the carry `(owed, day)`, start it at `(0.0, 1)`, and return `day + 1` in it.",
    ),
)


@late_fees.check("right fees under jit")
def _(late_fees: Any) -> None:
    jitted = jit(late_fees)
    for overdue, fee in [([2, 2, 1], 0.5), ([0, 3, 0], 0.1), ([1, 0, 0, 4, 2, 1, 1], 1.25)]:
        owed = accumulate(day * fee * books for day, books in enumerate(overdue, start=1))
        expect(jitted, np.array(overdue, "int32"), fee, equals=list(owed))


@late_fees.check("program size")
def _(late_fees: Any) -> None:
    does_not_grow(late_fees, {f"{n} days": (np.ones(n, "int32"), 0.5) for n in (8, 24)})


exchange_rate = Exercise(
    id="exchange-rate",
    title="Yesterday's rate",
    section=Section("08_state", "Captured values are frozen"),
    minutes=7,
    defines=("Kiosk",),
    causes=("stale-capture", "stale-static-object", "retracing"),
    hints=(
        "The jitted function's only argument is `amounts`. When does it read `self.rate`?",
        "The rate and the fee have to be traced arguments. Something that is not jitted can read "
        "them from `self` on each call.",
        "Write a jitted function of `(amounts, rate, fee)` outside the class, and make `quote` a "
        "plain method that calls it with `self.rate` and `self.fee`.",
    ),
)

_AMOUNTS = [100.0, 10.0, 1.0]


def _quoted(rate: float, fee: float) -> list[float]:
    return [max(amount - fee, 0.0) * rate for amount in _AMOUNTS]


def _quotes(kiosk: Any, *changes: tuple[str, float]) -> tuple[Any, ...]:
    """A quote, and another after each change."""
    quotes = [kiosk.quote(np.array(_AMOUNTS, "float32"))]
    for name, value in changes:
        setattr(kiosk, name, value)
        quotes.append(kiosk.quote(np.array(_AMOUNTS, "float32")))
    return tuple(quotes)


@exchange_rate.check("each kiosk's first quote")
def _(Kiosk: Any) -> None:
    expect_run(
        f"make Kiosk(1.5, 2.0) and Kiosk(0.25, 0.0); each quotes {_AMOUNTS}",
        lambda: tuple(_quotes(kiosk)[0] for kiosk in [Kiosk(1.5, 2.0), Kiosk(0.25, 0.0)]),
        equals=(_quoted(1.5, 2.0), _quoted(0.25, 0.0)),
    )


@exchange_rate.check("follows the rate and the fee", cause="stale-capture")
def _(Kiosk: Any) -> None:
    expect_run(
        f"Kiosk(1.5, 2.0) quotes {_AMOUNTS}; again after rate = 2.0; again after fee = 12.0",
        lambda: _quotes(Kiosk(1.5, 2.0), ("rate", 2.0), ("fee", 12.0)),
        equals=(_quoted(1.5, 2.0), _quoted(2.0, 2.0), _quoted(2.0, 12.0)),
    )


@exchange_rate.check("one jitted call")
def _(Kiosk: Any) -> None:
    kiosk = Kiosk(1.5, 2.0)
    quote = Named("kiosk.quote", lambda amounts: kiosk.quote(amounts))
    is_one_jitted_call(quote, np.array(_AMOUNTS, "float32"))


@exchange_rate.check("compiles once")
def _(Kiosk: Any) -> None:
    kiosk = Kiosk(1.5, 2.0)
    compiles_once(
        "quote, change the rate and the fee, and quote again",
        lambda: _quotes(kiosk),
        lambda: _quotes(kiosk, ("rate", 1.75), ("fee", 3.0)),
    )


dropout = Exercise(
    id="dropout",
    title="The same luck every time",
    section=Section("08_state", "Randomness"),
    minutes=5,
    defines=("dropout",),
    causes=("frozen-randomness",),
    hints=(
        "`key` is never used. When does `np.random.random` run?",
        "The draw has to be an operation in the program, with the key as its input. It needs one "
        "number for each element.",
        "Use `jax.random.uniform(key, signals.shape)` in place of NumPy's draw.",
    ),
)


def _signals() -> Any:
    return np.linspace(1, 2, 6400, dtype="float32").reshape(80, 80)


@dropout.check("the key decides", cause="frozen-randomness")
def _(dropout: Any) -> None:
    jitted, (one, other) = jit(dropout), _keys(2)
    first, second, again = (call(jitted, key, _signals(), 0.5) for key in (one, other, one))
    if np.array_equal(first, second):
        raise Failure(
            "two different keys drop the same elements, so the result does not depend on `key`",
            "jit(dropout)(key, signals, 0.5) with one key and then another",
            replay=lambda: [jitted(key, _signals(), 0.5) for key in (one, other)],
        )
    require(np.array_equal(first, again), "the same key gives two different results")


@dropout.check("drops at the given rate")
def _(dropout: Any) -> None:
    jitted, signals = jit(dropout), _signals()
    for key, rate in zip(_keys(3), [0.25, 0.8, 0.0], strict=True):
        result = np.asarray(call(jitted, key, signals, rate))
        require(result.shape == signals.shape, "the result should have the shape of `signals`")
        dropped = result == 0
        for lines in (dropped, dropped.T):
            require(
                not rate or len(np.unique(lines, axis=0)) > len(lines) / 2,
                "whole rows or columns share their luck; each element needs a draw of its own",
            )
        share = dropped.mean()  # Its standard deviation is under 0.006.
        require(abs(share - rate) <= 0.03 * bool(rate), f"at rate {rate} it drops {share:.0%}")
        require(
            np.allclose(result[~dropped], signals[~dropped] / (1 - rate), rtol=1e-4),
            f"at rate {rate}, the elements that are kept are not divided by `1 - rate`",
        )


random_walk = Exercise(
    id="random-walk",
    title="A walk in a straight line",
    section=Section("08_state", "A key is used once"),
    minutes=8,
    defines=("wander",),
    causes=("key-reuse", "frozen-randomness"),
    hints=(
        "There are two mistakes. Compare `east` with `north`, and then one step with the next.",
        "One key tosses both coins. And which key does the carry hand to the next pass?",
        "Write `key, toss = jax.random.split(key)`, so that the carry gets the new key, and toss "
        "both coins in one draw: `jax.random.bernoulli(toss, shape=(2,))`.",
    ),
)


@random_walk.check("independent fair coins")
def _(wander: Any) -> None:
    walks, steps = 4000, 6
    walk = Named("wander", lambda key: wander(key, steps))
    paths = np.asarray(call(jit(vmap(walk)), _keys(walks)))
    require(paths.shape[1:] == (steps, 2), f"a walk of {steps} steps has shape {paths.shape[1:]}")
    coins = np.diff(paths, axis=1, prepend=0).reshape(walks, -1)
    example = f"wander(key, {steps}), which for one key is {paths[0].tolist()}"
    if not np.isin(coins, [-1, 1]).all():
        raise Failure("from (0, 0), x and y should each change by +1 or -1 at each step", example)
    if (coins == coins[0]).all():
        raise Failure("every key gives the same walk", example, cause="frozen-randomness")
    # For fair, independent coins these means are 0, with a standard deviation of 0.016.
    require(np.abs(coins.mean(axis=0)).max() < 0.1, "a coin favours one direction")
    together = np.triu(coins.T @ coins / walks, k=1)
    pair = np.unravel_index(np.abs(together).argmax(), together.shape)
    if abs(together[pair]) > 0.1:
        one, other = (f"{'xy'[coin % 2]} at step {coin // 2 + 1}" for coin in pair)
        agree = (1 + together[pair]) / 2
        problem = f"the coins for {one} and {other} agree in {agree:.0%} of walks, not in half"
        raise Failure(problem, example, cause="key-reuse")


@random_walk.check("any length, and program size")
def _(wander: Any) -> None:
    (key,) = _keys(1)
    walk = Named("wander", lambda key, like: wander(key, len(like)))
    for steps in (1, 24):
        shape = np.shape(jax.eval_shape(walk.fn, key, np.zeros(steps)))
        require(shape == (steps, 2), f"with steps = {steps} the walk has shape {shape}")
    does_not_grow(walk, {f"{n} steps": (key, np.zeros(n)) for n in (8, 24)})


worst_miss = Exercise(
    id="worst-miss",
    title="Smuggled out of the loss",
    section=Section("08_state", "Leaked tracers"),
    minutes=7,
    defines=("fit_step",),
    causes=("leaked-tracer",),
    hints=(
        'What kind of object is `notes["misses"]` once `line_loss` has returned?',
        "A value can leave a trace only by `return`. `grad` has an option for a function that "
        "returns something besides the loss.",
        "Return `(loss, misses)` from `line_loss`. `jax.grad(line_loss, has_aux=True)` then "
        "returns `(gradient, misses)`.",
    ),
)


def _expect_steps(fit_step: Any) -> None:
    x = [1.0, 2.0, -3.0]
    for slope, y in [(0.0, [2.0, 4.5, -1.0]), (1.5, [2.0, 4.5, -1.0]), (-1.0, [0.0, 7.0, 3.0])]:
        misses = [slope * a - b for a, b in zip(x, y, strict=True)]
        gradient = sum(2 * miss * a for miss, a in zip(misses, x, strict=True)) / len(x)
        wanted = slope - 0.1 * gradient, max(map(abs, misses))
        expect(
            fit_step,
            slope,
            *jax.device_put((np.array(x, "float32"), np.array(y, "float32"))),
            equals=wanted,
        )


@worst_miss.check("called directly")
def _(fit_step: Any) -> None:
    _expect_steps(fit_step)


@worst_miss.check("under jit")
def _(fit_step: Any) -> None:
    _expect_steps(jit(fit_step))
