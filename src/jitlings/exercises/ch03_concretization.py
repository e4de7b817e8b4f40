import calendar
import math
from typing import Any

from jitlings.chapters import Section
from jitlings.exercises import Exercise
from jitlings.exercises.kit import Named, compiles_once, expect, grad, jit, require, vmap
from jitlings.lazy import jax, np
from jitlings.probes.jax_program import is_jitted

_CHAPTER = "03_concretization"


def _array(value: Any) -> Any:
    """For calls outside `jit`. A Python float has no `astype`, and its `**` can go complex."""
    return jax.device_put(np.float32(value))


leap_year = Exercise(
    id="leap-year",
    title="Leap years",
    section=Section(_CHAPTER, "An if in disguise"),
    minutes=3,
    defines=("is_leap",),
    causes=("branch-on-tracer",),
    hints=(
        "There is no `if` to be seen, but two words in that line ask for a truth value.",
        "`&` and `|` combine booleans without looking at them.",
        "They bind more tightly than `==`, so bracket each comparison: `(year % 4 == 0) & (...)`.",
    ),
)

_YEARS = [2024, 2023, 2022, 1900, 2000, 2100, 2200, 1600, 4]


@leap_year.check("right answers")
def _(is_leap: Any) -> None:
    for year in _YEARS:
        expect(is_leap, year, equals=calendar.isleap(year))


@leap_year.check("under jit")
def _(is_leap: Any) -> None:
    jitted = jit(is_leap)
    for year in _YEARS:
        expect(jitted, year, equals=calendar.isleap(year))


@leap_year.check("under vmap")
def _(is_leap: Any) -> None:
    expect(jit(vmap(is_leap)), np.array(_YEARS), equals=[*map(calendar.isleap, _YEARS)])


level = Exercise(
    id="sound-level",
    title="How loud is it",
    section=Section(_CHAPTER, "NumPy on tracers"),
    minutes=4,
    defines=("sound_level",),
    causes=("numpy-on-tracer",),
    hints=(
        "Follow `samples` through the function. Which calls receive something computed from "
        "its values, and which only its length?",
        "NumPy has to compute at once. `jax.numpy` has the same functions, and records them.",
        "Change `np.square`, `np.mean` and `np.log10` to `jnp`. The window can stay as it is.",
    ),
)

_CLIPS = [[0.5, -0.25, 0.75, 0.125, -1.0], [0.02, 0.01, -0.03, 0.0, 0.04], [3.0, -2.0, 1.0]]


def _level_and_slopes(samples: list[float]) -> tuple[float, list[float]]:
    n = len(samples)
    weights = [math.sin(math.pi * i / (n - 1)) ** 4 for i in range(n)]  # The window, squared.
    energy = sum(w * x * x for w, x in zip(weights, samples, strict=True))
    slopes = [20 / math.log(10) * w * x / energy for w, x in zip(weights, samples, strict=True)]
    return 10 * math.log10(energy / n), slopes


@level.check("right values")
def _(sound_level: Any) -> None:
    for clip in _CLIPS[:2]:
        expect(sound_level, _array(clip), equals=_level_and_slopes(clip)[0])


@level.check("under jit")
def _(sound_level: Any) -> None:
    jitted = jit(sound_level)
    for clip in _CLIPS:
        expect(jitted, _array(clip), equals=_level_and_slopes(clip)[0])


@level.check("under grad")
def _(sound_level: Any) -> None:
    clip = _CLIPS[0]
    expect(jit(grad(sound_level)), _array(clip), equals=_level_and_slopes(clip)[1], rtol=1e-4)


curve = Exercise(
    id="piecewise",
    title="A curve in pieces",
    section=Section(_CHAPTER, "Put the choice in the program"),
    minutes=6,
    defines=("piecewise",),
    causes=("branch-on-tracer",),
    hints=(
        "Each `if` wants an answer while tracing, and so does the chain `z1 <= z <= z2`. "
        "Static arguments are no way out, since all four are traced.",
        "Compute all three formulas, and let the program pick one: `jnp.select`, or `jnp.where` "
        "inside `jnp.where`. Mind which side of each threshold has the equals sign.",
        "`jnp.select([z < z1, z <= z2, z > z3], [..., ..., ...], default=jnp.nan)`",
    ),
)

_USUAL = (1.0, 5.0, 10.0)
_THRESHOLDS = [_USUAL, (2.0, 7.0, 12.0), (0.25, 0.5, 0.75), (16.0, 64.0, 80.0)]


def _piece(z: float, z1: float, z2: float, z3: float) -> tuple[float, tuple[float, ...]]:
    """The value, and its derivatives with respect to the four arguments."""
    if z < z1:
        y = 3 * math.sqrt(z) / (z + z1)
        return y, (y / (2 * z) - y / (z + z1), -y / (z + z1), 0.0, 0.0)
    if z <= z2:
        return 3 * z1**2 / z - z2, (-3 * z1**2 / z**2, 6 * z1 / z, -1.0, 0.0)
    if z > z3:
        return 3 * z3 / z, (-3 * z3 / z**2, 0.0, 0.0, 3 / z)
    return math.nan, ()


def _points(z1: float, z2: float, z3: float) -> list[float]:
    """Inside each range, on each threshold, and just to either side of it."""
    near = [t * (1 + step) for t in (z1, z2, z3) for step in (0, -(2**-18), 2**-18)]
    return [z1 / 4, (z1 + z2) / 2, (z2 + z3) / 2, 2 * z3, *near, z1 / 512, 512 * z3]


@curve.check("right values")
def _(piecewise: Any) -> None:
    # Few calls, because outside `jit` each `lax.cond` is compiled afresh.
    for z in [0.25, 7.0]:
        expect(piecewise, _array(z), equals=_piece(z, *_USUAL)[0])
    moved = {"z1": 2.0, "z2": 7.0, "z3": 12.0}
    expect(piecewise, _array(6.0), **moved, equals=_piece(6.0, *moved.values())[0])


@curve.check("under jit")
def _(piecewise: Any) -> None:
    jitted = jit(piecewise)
    for z in _points(*_USUAL):
        expect(jitted, z, equals=_piece(z, *_USUAL)[0])


@curve.check("with traced thresholds")
def _(piecewise: Any) -> None:
    jitted = jit(piecewise)
    for thresholds in _THRESHOLDS[1:]:
        for z in _points(*thresholds):
            expect(jitted, z, *thresholds, equals=_piece(z, *thresholds)[0])


@curve.check("under vmap")
def _(piecewise: Any) -> None:
    cases = [(z, *thresholds) for thresholds in _THRESHOLDS[:2] for z in _points(*thresholds)[:4]]
    columns = np.array(cases, "float32").T
    expect(jit(vmap(piecewise)), *columns, equals=[_piece(*case)[0] for case in cases])


@curve.check("under grad")
def _(piecewise: Any) -> None:
    slopes = jit(grad(piecewise, argnums=(0, 1, 2, 3)))
    for z1, z2, z3 in _THRESHOLDS:
        for z in [z1 / 4, (z1 + z2) / 2, 2 * z3]:
            expect(slopes, z, z1, z2, z3, equals=_piece(z, z1, z2, z3)[1], rtol=1e-4)


choose_static = Exercise(
    id="choose-static",
    title="Static, but not too static",
    section=Section(_CHAPTER, "Static arguments"),
    minutes=5,
    defines=("condense",),
    causes=("bad-static-argument", "retracing"),
    hints=(
        "For each argument, ask whether Python needs its value while tracing, or whether it "
        "only goes into arithmetic.",
        "A static argument is looked up by its hash, and each new value gets its own program. "
        "One of these has no hash, and another changes from call to call.",
        "Only `width`, which makes a shape, and `how`, which an `if` tests, should be static.",
    ),
)


def _log(shift: float, width: int, how: str, floor: float) -> tuple[Any, ...]:
    readings = np.array([4, -3, 8, 1, 0, 6], "float32") + shift
    return readings, width, how, np.array([1, 0, 2, 5, 1, -1], "float32") * shift, floor


def _condensed(readings: Any, width: int, how: str, offsets: Any, floor: float) -> list[float]:
    raised = [max(x - offset, floor) for x, offset in zip(readings, offsets, strict=True)]
    blocks = [raised[start : start + width] for start in range(0, len(raised), width)]
    return [sum(block) / width if how == "mean" else max(block) for block in blocks]


@choose_static.check("right values")
def _(condense: Any) -> None:
    for case in [(1, 2, "mean", 0.0), (2, 2, "mean", -1.5), (1, 3, "max", 9.0), (3, 3, "max", 0.0)]:
        expect(condense, *_log(*case), equals=_condensed(*_log(*case)))


@choose_static.check("still jitted")
def _(condense: Any) -> None:
    require(is_jitted(condense), "`condense` is no longer a `jax.jit` function")


@choose_static.check("compiles once")
def _(condense: Any) -> None:
    compiles_once(
        "condense with the same width and how, and new readings, offsets and floor",
        lambda: condense(*_log(1, 2, "mean", 0.0)),
        lambda: [condense(*_log(shift, 2, "mean", shift / 4)) for shift in (2, 3)],
    )


safe_gradient = Exercise(
    id="safe-gradient",
    title="A root with a safe gradient",
    section=Section(_CHAPTER, "NaN in the gradient"),
    minutes=6,
    defines=("soft_root",),
    causes=("nan-gradient",),
    hints=(
        "Try `jax.grad(soft_root)` at -1.0 and at 0.0. What is the derivative of `sqrt` there?",
        "`where` hides the value of `sqrt(x)` but not its derivative. See to it that `sqrt` "
        "never gets a bad input, and leave every good input exactly as it is.",
        "Take the root of `jnp.where(x > 0, x, 1.0)`, and keep the outer `where`.",
    ),
)

_XS = [4.0, -1.0, 0.0, 0.25, 1.0, 1e-4, 1e-8, 1e-10, 1e-12, -1e-12, -0.0, -1e6, 1e12]


def _root(x: float) -> float:
    return math.sqrt(x) if x > 0 else 0.0


def _root_slope(x: float) -> float:
    return 0.5 / math.sqrt(x) if x > 0 else 0.0


@safe_gradient.check("right values")
def _(soft_root: Any) -> None:
    # Few calls outside `jit`, where each `lax.cond` is compiled afresh. Some are needed, because
    # the compiler can turn a product with a mask into a select and so hide a NaN.
    for fn, xs in [(soft_root, _XS[:3]), (jit(soft_root), _XS)]:
        for x in xs:
            expect(fn, _array(x), equals=_root(x), atol=0)


@safe_gradient.check("gradient at 0 and below")
def _(soft_root: Any) -> None:
    for x in [-1.0, 0.0]:
        expect(grad(soft_root), x, equals=0.0, atol=0)


@safe_gradient.check("gradient under jit, down to 1e-12")
def _(soft_root: Any) -> None:
    slope = jit(grad(soft_root))
    for x in _XS:
        expect(slope, x, equals=_root_slope(x), atol=0)


@safe_gradient.check("under vmap")
def _(soft_root: Any) -> None:
    xs = np.array(_XS, "float32")
    expect(jit(vmap(soft_root)), xs, equals=[*map(_root, _XS)], atol=0)
    tripled = Named("lambda x: 3 * soft_root(x)", lambda x: 3 * soft_root(x))  # The chain rule too.
    expect(jit(vmap(grad(tripled))), xs, equals=[3 * _root_slope(x) for x in _XS], atol=0)


pension = Exercise(
    id="pension-worth",
    title="A sum of unknown length",
    section=Section(_CHAPTER, "Shapes from values"),
    minutes=10,
    defines=("pension_worth",),
    causes=("static-value-needed",),
    hints=(
        "`range` needs the value of `years`, and so would `jnp.arange`. What does the prompt "
        "tell you about `years` that is known before any call?",
        "Compute a term for every year that there could be, and let `years` decide which count.",
        "With `k = jnp.arange(1, 51)`, sum `jnp.where(k <= years, ..., 0.0)`.",
    ),
)

_PENSIONS = [(0.05, 3), (0.05, 0), (0.2, 1), (0.02, 49), (0.02, 50), (0.0, 50), (1e-4, 10)]


def _worth(rate: float, years: int) -> float:
    return math.fsum((1 + rate) ** -k for k in range(1, years + 1))


@pension.check("under jit")
def _(pension_worth: Any) -> None:
    jitted = jit(pension_worth)
    for rate, years in _PENSIONS:
        expect(jitted, rate, years, equals=_worth(rate, years), rtol=1e-3)


@pension.check("under vmap")
def _(pension_worth: Any) -> None:
    rates, years = map(np.array, zip(*_PENSIONS, strict=True))
    worths = [_worth(*case) for case in _PENSIONS]
    expect(jit(vmap(pension_worth)), rates, years, equals=worths, rtol=1e-3)


@pension.check("under grad")
def _(pension_worth: Any) -> None:
    slope = jit(grad(pension_worth))
    for rate, years in _PENSIONS:
        wanted = -math.fsum(k * (1 + rate) ** (-k - 1) for k in range(1, years + 1))
        expect(slope, rate, years, equals=wanted, rtol=1e-3)
