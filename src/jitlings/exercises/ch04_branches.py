import math
from typing import Any

from jitlings.chapters import Section
from jitlings.exercises import Exercise
from jitlings.exercises.kit import (
    Failure,
    Function,
    call,
    describe,
    does_not_grow,
    expect,
    jit,
    vmap,
)
from jitlings.exercises.values import brief, difference
from jitlings.lazy import jax, np

_CHAPTER = "04_branches"


def _ints(values: Any) -> Any:
    return jax.device_put(np.array(values, "int32"))


def _floats(values: Any) -> Any:
    return jax.device_put(np.array(values, "float32"))


def _expect_padded(fn: Function, *args: Any, rows: Any, valid: Any) -> None:
    """`fn` returns `(rows, valid)`. A row is compared only where `valid` is true."""
    rows, valid, result = np.array(rows), np.array(valid), call(fn, *args)

    def compare(problem: str, actual: Any, expected: Any) -> None:
        if difference(actual, expected, 1e-5, 1e-6):
            if brief(actual) == brief(expected):  # They differ in the part that is cut out.
                at = tuple(np.argwhere(actual != expected)[0].tolist())
                problem, actual, expected = f"{problem}, at {list(at)}", actual[at], expected[at]
            raise Failure(problem, describe(fn, *args), brief(expected), brief(actual))

    if not isinstance(result, tuple | list) or len(result) != 2:
        raise Failure("the result should be a pair: the rows, then the mask", describe(fn, *args))
    got_rows, got_valid = map(np.asarray, result)
    if (shapes := (got_rows.shape, got_valid.shape)) != (wanted := (rows.shape, valid.shape)):
        raise Failure("wrong shapes", describe(fn, *args), str(wanted), str(shapes))
    compare("wrong mask", got_valid, valid)
    for index in np.argwhere(valid):
        compare(f"wrong row {index.tolist()}", got_rows[*index], rows[*index])


move_money = Exercise(
    id="move-money",
    title="Move money",
    section=Section(_CHAPTER, "Updating an array"),
    minutes=3,
    defines=("transfer",),
    causes=("in-place-update",),
    hints=(
        "`balances[source] -= amount` ends in an assignment to an item, which a JAX array refuses.",
        "`.at[index]` has a method for each kind of update. It returns a new array, and leaves "
        "the old one as it was.",
        "Start with `balances = balances.at[source].add(-amount)`.",
    ),
)


def _expect_transfers(fn: Function) -> None:
    before = [100.0, 20.0, 0.0, 7.5]
    for source, target, amount in [(0, 2, 30.0), (3, 1, 2.5), (1, 1, 5.0)]:
        after = list(before)
        after[source] -= amount
        after[target] += amount
        expect(fn, _floats(before), source, target, amount, equals=after)


@move_money.check("right balances")
def _(transfer: Any) -> None:
    _expect_transfers(transfer)


@move_money.check("under jit")
def _(transfer: Any) -> None:
    _expect_transfers(jit(transfer))


order = Exercise(
    id="fill-order",
    title="All or nothing",
    section=Section(_CHAPTER, "Branches must agree"),
    minutes=5,
    defines=("fill_order",),
    causes=("branch-mismatch",),
    hints=(
        "Write down what `ship` returns: its keys, and the shape and dtype under each. "
        "Then do the same for `refuse`.",
        "A refusal has to return the stock too. And `0` is an integer scalar, which is what "
        "neither `shipped` nor `bill` is in the other branch.",
        'Have `refuse` return `{"stock": stock, "shipped": jnp.zeros_like(wanted), "bill": 0.0}`.',
    ),
)


def _expect_order(fn: Function, stock: list[int], wanted: list[int], prices: list[float]) -> None:
    enough = all(want <= have for want, have in zip(wanted, stock, strict=True))
    shipped = wanted if enough else [0] * len(wanted)
    result = {
        "stock": [have - sent for have, sent in zip(stock, shipped, strict=True)],
        "shipped": shipped,
        "bill": sum(sent * price for sent, price in zip(shipped, prices, strict=True)),
    }
    expect(fn, _ints(stock), _ints(wanted), _floats(prices), equals=result)


@order.check("ships and refuses")
def _(fill_order: Any) -> None:
    for wanted in [[1, 2, 0], [1, 4, 0]]:
        _expect_order(fill_order, [5, 3, 2], wanted, [1.25, 0.5, 9.0])


@order.check("under jit")
def _(fill_order: Any) -> None:
    jitted = jit(fill_order)
    for wanted in [[1, 2], [4, 7], [5, 0], [0, 0]]:
        _expect_order(jitted, [4, 7], wanted, [0.75, 2.5])


usable_readings = Exercise(
    id="usable-readings",
    title="Leave out the bad readings",
    section=Section(_CHAPTER, "Masks and fixed sizes"),
    minutes=6,
    defines=("usable_summary",),
    causes=("value-dependent-shape",),
    hints=(
        "The length of `usable` depends on the readings, but that of the result does not. "
        "Can you get there without the short array?",
        "Keep the mask, and replace each bad reading with a value that makes no difference. "
        "A sum and a maximum need different ones.",
        "Divide the sum of `jnp.where(mask, readings, 0.0)` by `mask.sum()`. For the maximum, "
        "fill with `-jnp.inf`.",
    ),
)

_LOGS = [
    [12.0, 999.0, 15.0, 9.0, -999.0],
    [-4.0, -2.5, 999.0, -8.0, -1.5],
    [3.0, math.nan, 0.0, math.inf, 6.0],
    [-40.0, 50.0, 50.5, -40.5, 2.0],
]


def _summary(log: list[float], low: float, high: float) -> tuple[float, float]:
    usable = [reading for reading in log if low <= reading <= high]
    return sum(usable) / len(usable), max(usable)


@usable_readings.check("right values")
def _(usable_summary: Any) -> None:
    for log in _LOGS:
        expect(usable_summary, _floats(log), -40.0, 50.0, equals=_summary(log, -40.0, 50.0))


@usable_readings.check("under jit")
def _(usable_summary: Any) -> None:
    jitted = jit(usable_summary)
    for log in _LOGS:
        for limits in [(-40.0, 50.0), (-3.0, 9.0)]:
            expect(jitted, _floats([*log, 70.0]), *limits, equals=_summary(log, *limits))


@usable_readings.check("under vmap")
def _(usable_summary: Any) -> None:
    stations = jit(vmap(usable_summary, in_axes=(0, None, None)))
    means, maxima = zip(*(_summary(log, -40.0, 50.0) for log in _LOGS), strict=True)
    expect(stations, _floats(_LOGS), -40.0, 50.0, equals=(list(means), list(maxima)))


unknown_codes = Exercise(
    id="unknown-codes",
    title="The till that overcharges",
    section=Section(_CHAPTER, "Indices are clamped"),
    minutes=5,
    defines=("basket_total",),
    causes=("index-out-of-bounds",),
    hints=(
        "With four prices, what is `prices[4]`? And `prices[-1]`?",
        "No read will fail, so you have to work out yourself which codes are real, and discard "
        "the prices of the rest.",
        "Sum `jnp.where((0 <= codes) & (codes < len(prices)), prices[codes], 0.0)`.",
    ),
)


def _expect_totals(fn: Function, prices: list[float], *baskets: list[int]) -> None:
    price_of = dict(enumerate(prices))
    for codes in baskets:
        total = sum(price_of.get(code, 0.0) for code in codes)
        expect(fn, _floats(prices), _ints(codes), equals=total)


_PRICES = [1.5, 0.25, 4.0, 20.0]


@unknown_codes.check("known codes")
def _(basket_total: Any) -> None:
    _expect_totals(basket_total, _PRICES, [0, 3, 3], [2, 1, 0])


@unknown_codes.check("codes past the end", cause="index-out-of-bounds")
def _(basket_total: Any) -> None:
    _expect_totals(basket_total, _PRICES, [0, 4, 1], [907, 2, 5])


@unknown_codes.check("negative codes")
def _(basket_total: Any) -> None:
    _expect_totals(basket_total, _PRICES, [0, -1, 1], [-4, 2, -2], [-5, -907, 3])


@unknown_codes.check("under jit")
def _(basket_total: Any) -> None:
    _expect_totals(jit(basket_total), [*_PRICES, 7.0, 3.0], [5, 0, 4, 5], [6, -1, 2, -9])


padded_flips = Exercise(
    id="padded-flips",
    title="Every flip, at any size",
    section=Section(_CHAPTER, "Loops unroll"),
    minutes=8,
    defines=("flips",),
    causes=("unrolled-loop", "branch-mismatch"),
    hints=(
        "The `for` loop runs while tracing, so the program holds a copy of its body for each site.",
        "No pass needs the one before. Write the body as a function of `i` and `vmap` it, or ask "
        "where the whole (n, n) result differs from n copies of `state`.",
        "Only on the diagonal: `jnp.where(jnp.eye(len(state), dtype=bool), 6 - state, state)`. "
        "The mask needs no loop either.",
    ),
)

_SEVENS = [
    [2, 1, 4, 3, 4, 2, 1],
    [0, 5, 6, 2, 8, 4, 7],
    [-2, 4, -4, -1, 2, -3, -6],
    [2, 2**24 + 1, 258, 2**31 - 1, 4, -(2**31), 65540],  # No float32 or narrow integer holds these.
    [4, 4, 2, 2, 4, 2, 4],
    [1, 3, 3, 1, 1, 3, 1],
]
_LATTICE = [2, 1, 3, 4, 1, 2, 3, 4, 4, 1, 2, 3, 4, 2, 1, 3]


def _flipped(state: list[int]) -> dict[str, Any]:
    swap = {2: 4, 4: 2}
    rows = [[*state[:i], swap.get(site, site), *state[i + 1 :]] for i, site in enumerate(state)]
    return {"rows": rows, "valid": [site in swap for site in state]}


@padded_flips.check("right rows and mask")
def _(flips: Any) -> None:
    # One call, because outside `jit` each `scan` or `switch` is compiled afresh.
    _expect_padded(flips, _ints(_LATTICE), **_flipped(_LATTICE))


@padded_flips.check("under jit")
def _(flips: Any) -> None:
    # Short states, because an unrolled answer takes long to compile.
    jitted = jit(flips)
    for state in [*_SEVENS, [2], [4], [3]]:
        _expect_padded(jitted, _ints(state), **_flipped(state))


@padded_flips.check("under vmap")
def _(flips: Any) -> None:
    states = [[2, 1, 4], [5, 4, -2]]
    rows, valid = ([_flipped(state)[part] for state in states] for part in ("rows", "valid"))
    _expect_padded(jit(vmap(flips)), _ints(states), rows=rows, valid=valid)


@padded_flips.check("program size")
def _(flips: Any) -> None:
    # The small pair first: a failure is quicker to explain there.
    for sizes in [(4, 9), (16, 64)]:
        does_not_grow(flips, {f"{n} sites": (_ints(np.resize(_LATTICE, n)),) for n in sizes})


@padded_flips.check("a long state")
def _(flips: Any) -> None:
    # An unrolled answer stops at the first line, and is not compiled at this length.
    does_not_grow(flips, {f"{n} sites": (_ints(_LATTICE[:n]),) for n in (4, 9)})
    state = [*range(-140, 140), 4, 2]
    _expect_padded(jit(flips), _ints(state), **_flipped(state))


spikes = Exercise(
    id="spike-windows",
    title="Cut out the spikes",
    section=Section(_CHAPTER, "Masks and fixed sizes"),
    minutes=12,
    defines=("spike_windows",),
    causes=("value-dependent-shape", "static-value-needed", "index-out-of-bounds"),
    hints=(
        "Three things depend on the data: the length of `spikes`, the ends of the slice, and "
        "the number of passes of the loop. Take them one at a time.",
        "Give `nonzero` a `size`, and a `fill_value` that no real spike can have. Then `valid` "
        "can be read from `spikes`, and each window is a slice of fixed length.",
        "With `size=3, fill_value=-1`, the mask is `spikes >= 0` and a window is "
        "`lax.dynamic_slice(padded, [spike], [5])`.",
    ),
)

_RECORDINGS = [
    ([1.0, 2.0, 3.0, 9.0, 4.0, 8.0, 0.5, 1.5], 5.0),
    ([9.0, 1.0, 2.0, 3.0, 4.0, 0.5, 1.5, 8.0], 5.0),
    ([1.0, 6.0, 7.0, 2.0, 3.0, 4.0, 8.0, 9.0], 5.0),
    ([1.0, 2.0, 5.0, 3.0, 4.0, -9.0, 0.5, 1.5], 5.0),
    ([-3.0, -4.0, -5.0, -6.0, -7.0, -8.0, -1.0, -9.0], -2.0),
    ([1.0, 2.0, 7.0, 3.0, 6.0], 2.5),
]


def _windows(signal: list[float], threshold: float) -> dict[str, Any]:
    sample = dict(enumerate(signal))
    found = [t for t in sample if sample[t] > threshold][:3]
    rows = [[sample.get(t + step, 0.0) for step in range(-2, 3)] for t in found]
    return {"rows": rows + [[0.0] * 5] * (3 - len(found)), "valid": np.arange(3) < len(found)}


@spikes.check("under jit")
def _(spike_windows: Any) -> None:
    jitted = jit(spike_windows)
    for signal, threshold in _RECORDINGS:
        _expect_padded(jitted, _floats(signal), threshold, **_windows(signal, threshold))


@spikes.check("program size")
def _(spike_windows: Any) -> None:
    inputs = {f"{n} samples": (_floats(range(n)), 5.0) for n in (16, 64)}
    does_not_grow(spike_windows, inputs)
