import math
from typing import Any

from jitlings.chapters import Section
from jitlings.exercises import Exercise
from jitlings.exercises.kit import does_not_grow, expect, grad, jit, operations, require, vmap
from jitlings.lazy import np


def _is_short(fn: Any, *args: Any) -> None:
    size = len(operations(fn, *args))
    require(size < 100, f"the traced program has {size} operations, and should have under 100")


peak_meter = Exercise(
    id="peak-meter",
    title="A needle that falls slowly",
    section=Section("07_loops", "scan records the body once"),
    minutes=4,
    defines=("peak_meter",),
    causes=("unrolled-loop",),
    hints=(
        "Python runs the `for` while tracing, so the program gets a copy of the body per sample.",
        "`lax.scan` records the body once. Which variable is handed from each pass to the next, "
        "and what does each pass add to the results?",
        "Write `move(needle, sample)`, which returns the new position twice: as the carry and as "
        "the result. `lax.scan(move, 0.0, samples)` returns the last carry and all the results.",
    ),
)


def _needle_positions(samples: list[float], decay: float) -> list[float]:
    positions = [0.0]
    for sample in samples:
        positions.append(max(abs(sample), decay * positions[-1]))
    return positions[1:]


@peak_meter.check("right positions under jit")
def _(peak_meter: Any) -> None:
    jitted = jit(peak_meter)
    for samples in [[0.25, -8.0, 1.0, 0.0, 3.0, -0.5], [0.0, 0.0, 4.0, 3.9, 0.0, -9.0], [-2.0]]:
        for decay in [0.5, 0.9, 0.0, 1.0]:
            expect(
                jitted,
                np.array(samples, "float32"),
                decay,
                equals=_needle_positions(samples, decay),
            )


@peak_meter.check("program size")
def _(peak_meter: Any) -> None:
    does_not_grow(peak_meter, {f"{n} samples": (np.ones(n, "float32"), 0.5) for n in (8, 16)})


recent_mean = Exercise(
    id="recent-mean",
    title="A window that fills up",
    section=Section("07_loops", "The carry keeps its type"),
    minutes=7,
    defines=("recent_mean",),
    causes=("carry-mismatch", "unrolled-loop"),
    hints=(
        "How long is `window` when it goes into the first pass, and when it comes out?",
        "Give the window its full length from the start. Then something else has to say how many "
        "of its places hold real readings.",
        "Carry `(window, filled)`, from `(jnp.zeros(3), 0)`. Each pass drops the oldest place, "
        "appends the reading, raises `filled` to 3 at most, and divides the sum by `filled`.",
    ),
)


def _expect_means(jitted: Any, levels: list[Any], dtype: str) -> None:
    windows = [levels[max(0, hour - 2) : hour + 1] for hour in range(len(levels))]
    means = [sum(window) / len(window) for window in windows]
    expect(jitted, np.array(levels, dtype), equals=means, atol=1e-5)


@recent_mean.check("floats under jit")
def _(recent_mean: Any) -> None:
    jitted = jit(recent_mean)
    for levels in [[3.0, 6.0, 9.0, 3.0, 1.5, 0.25], [0.0, 2.5, 0.0, -1.0, -1.0, 7.0], [4.5]]:
        _expect_means(jitted, levels, "float32")


@recent_mean.check("integers under jit")
def _(recent_mean: Any) -> None:
    jitted = jit(recent_mean)
    for levels in [[1, 2, 4, 0, -7], [3, 6]]:
        _expect_means(jitted, levels, "int32")


@recent_mean.check("program size")
def _(recent_mean: Any) -> None:
    does_not_grow(recent_mean, {f"{n} readings": (np.ones(n, "float32"),) for n in (8, 24)})


hailstone = Exercise(
    id="hailstone",
    title="Until it reaches one",
    section=Section("07_loops", "When the data decides how long"),
    minutes=7,
    defines=("hailstone",),
    causes=("branch-on-tracer", "carry-mismatch"),
    hints=(
        "Python needs the value of `n` in three places. The `while` is only the first.",
        "`lax.while_loop(test, body, carry)` replaces the `while`. Every variable that the loop "
        "changes goes in the carry.",
        "Carry `(n, steps, highest)`, from `(n, 0, n)`. In the body use `jnp.where` for the `if` "
        "and `jnp.maximum` for the `max`, and keep `//` so that `n` stays an integer.",
    ),
)

# The longest flight in the range starts at 77,031, and the highest at 77,671.
_STARTS = [6, 1, 2, 16, 27, 77_031, 77_671, 100_000]


def _flight(start: int) -> tuple[int, int]:
    path = [start]
    while path[-1] != 1:
        path.append(3 * path[-1] + 1 if path[-1] % 2 else path[-1] // 2)
    return len(path) - 1, max(path)


@hailstone.check("under jit")
def _(hailstone: Any) -> None:
    jitted = jit(hailstone)
    for start in _STARTS:
        expect(jitted, np.int32(start), equals=_flight(start))


@hailstone.check("under vmap")
def _(hailstone: Any) -> None:
    flights = tuple(np.transpose([_flight(start) for start in _STARTS]))
    expect(jit(vmap(hailstone)), np.array(_STARTS, "int32"), equals=flights)


loan_interest = Exercise(
    id="loan-interest",
    title="The gradient of a loan",
    section=Section("07_loops", "Gradients through loops"),
    minutes=8,
    defines=("loan_interest",),
    causes=("grad-through-while", "unrolled-loop"),
    hints=(
        "Reverse mode saves values from every pass, so it must know how many passes there are.",
        "There are never more than 120. Run them all, and make the ones after the last payment "
        "change nothing.",
        "Use `lax.scan(month, debt, length=120)`. In `month`, the interest is "
        "`jnp.where(debt > 0, rate * debt, 0.0)`. Return it as the result, and sum the results.",
    ),
)

_LOANS = [
    (1000.0, 0.01, 100.0),
    (50.0, 0.02, 80.0),  # Paid off in the first month.
    (1000.0, 0.005, 11.25),  # Paid off just before the limit.
    (1000.0, 0.02, 15.0),  # Never paid off.
    (-10.0, 0.01, 5.0),
]


def _charged(debt: complex, rate: complex, payment: complex) -> complex:
    charged: complex = 0.0
    for _ in range(120):
        if debt.real <= 0:
            break
        charged += rate * debt
        debt += rate * debt - payment
    return charged


def _charged_gradient(debt: float, rate: float, payment: float) -> tuple[float, ...]:
    # A tiny imaginary step gives a derivative with none of a finite difference's rounding.
    steps = 1e-20j * np.eye(3)
    return tuple(_charged(*(step + np.array([debt, rate, payment]))).imag * 1e20 for step in steps)


@loan_interest.check("a short program", cause="unrolled-loop")
def _(loan_interest: Any) -> None:
    _is_short(loan_interest, *_LOANS[0])


@loan_interest.check("right interest under jit")
def _(loan_interest: Any) -> None:
    jitted = jit(loan_interest)
    for loan in [*_LOANS, (300.0, 0.5, 450.0), (0.0, 0.01, 5.0)]:
        expect(jitted, *loan, equals=_charged(*loan), rtol=1e-3)


@loan_interest.check("right gradients")
def _(loan_interest: Any) -> None:
    gradient = jit(grad(loan_interest, argnums=(0, 1, 2)))
    for loan in _LOANS:
        expect(gradient, *loan, equals=_charged_gradient(*loan), rtol=1e-3)


kepler = Exercise(
    id="kepler",
    title="Differentiate a solver",
    section=Section("07_loops", "Gradients through loops"),
    minutes=12,
    defines=("orbit_angle",),
    causes=("grad-through-while", "unrolled-loop"),
    hints=(
        "`grad` needs a known number of passes. Once you have that, look at `time = 0`: how many "
        "passes does the starter make there, and what is the derivative of what it returns?",
        "The derivative closes in on its true value pass by pass, just as the angle does, and it "
        "may still be far off when the angle has settled. So do not stop early.",
        "A pass multiplies the error by 0.9 at worst. Run enough of them for that case, such as "
        "150, every time: `lax.fori_loop` with Python numbers as its bounds.",
    ),
)

_ORBITS = [(1.0, 0.5), (2.0, 0.0), (0.05, 0.9), (5.0, 0.8), (0.0, 0.9), (math.pi, 0.9), (6.28, 0.9)]


def _solved(time: float, oval: float) -> tuple[float, float, float]:
    """The angle, found by bisection, and its two derivatives."""
    low, high = time - 1, time + 1
    while high - low > 1e-12:
        angle = (low + high) / 2
        low, high = (angle, high) if angle - oval * math.sin(angle) < time else (low, angle)
    slope = 1 - oval * math.cos(angle)
    return round(angle, 9), 1 / slope, round(math.sin(angle) / slope, 9)


@kepler.check("a short program", cause="unrolled-loop")
def _(orbit_angle: Any) -> None:
    _is_short(orbit_angle, *_ORBITS[0])


@kepler.check("right angles under jit")
def _(orbit_angle: Any) -> None:
    jitted = jit(orbit_angle)
    for orbit in _ORBITS:
        expect(jitted, *orbit, equals=_solved(*orbit)[0], rtol=0.01, atol=0.002)


@kepler.check("right gradients")
def _(orbit_angle: Any) -> None:
    gradient = jit(grad(orbit_angle, argnums=(0, 1)))
    for orbit in _ORBITS:
        expect(gradient, *orbit, equals=_solved(*orbit)[1:], rtol=0.01, atol=0.002)


@kepler.check("under vmap")
def _(orbit_angle: Any) -> None:
    gradients = jit(vmap(grad(orbit_angle, argnums=(0, 1))))
    wanted = tuple(np.transpose([_solved(*orbit)[1:] for orbit in _ORBITS]))
    expect(gradients, *np.array(_ORBITS, "float32").T, equals=wanted, rtol=0.01, atol=0.002)
