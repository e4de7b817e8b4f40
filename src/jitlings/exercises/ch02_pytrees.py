import math
from collections.abc import Callable
from functools import partial
from typing import Any

from jitlings.chapters import Section
from jitlings.exercises import Exercise
from jitlings.exercises.jitted import is_one_jitted_call
from jitlings.exercises.kit import (
    Failure,
    Named,
    call,
    compiles_once,
    expect,
    expect_run,
    grad,
    jit,
    require,
    vmap,
)
from jitlings.exercises.values import brief
from jitlings.lazy import jax, np


def _method(name: str) -> Named:
    """A method as a function of its object, so that the object is a traced argument."""

    def method(self: Any, x: Any) -> Any:
        return getattr(self, name)(x)

    method.__name__ = method.__qualname__ = name  # JAX's messages quote it.
    return Named(name, method)


def _reading(fn: Named, attributes: str, read: Callable[[Any], Any]) -> Named:
    """`fn`, with some attributes of the object that it returns in the object's place."""
    return Named(f"{attributes} of {fn.label}", lambda *args: read(fn(*args)))


def _are_leaves(tree: Any, **numbers: float) -> None:
    leaves = [leaf for leaf in jax.tree.leaves(tree) if np.ndim(leaf) == 0]
    for name, number in numbers.items():
        if not any(leaf == number for leaf in leaves):
            raise Failure(
                f"`{name}` is not a leaf, so it is frozen into the trace and has no gradient",
                f"jax.tree.leaves({brief(tree)})",
                f"{number} among them",
                brief(tuple(jax.tree.leaves(tree))),
            )


two_tariffs = Exercise(
    id="two-tariffs",
    title="A subclass is a new class",
    section=Section("02_pytrees", "Dataclasses"),
    minutes=3,
    defines=("Tariff", "SolarTariff"),
    causes=("unregistered-class",),
    hints=(
        "Compare `jax.tree.leaves` of a `Tariff` with that of a `SolarTariff`.",
        "A subclass inherits its parent's fields and methods, but not its registration.",
        "Put `@jax.tree_util.register_dataclass` above the subclass's `@dataclass` too.",
    ),
)


@two_tariffs.check("under jit")
def _(Tariff: Any, SolarTariff: Any) -> None:
    bill = jit(_method("bill"))
    for standing, price, credit in [(12.0, 0.25, 5.0), (0.0, 0.5, 0.0), (9.0, 2.0, 300.0)]:
        plain = standing + price * 100
        expect(bill, Tariff(standing, price), 100.0, equals=plain)
        expect(bill, SolarTariff(standing, price, credit), 100.0, equals=plain - credit)


@two_tariffs.check("every number has a gradient")
def _(Tariff: Any, SolarTariff: Any) -> None:
    plain, solar = Tariff(12.0, 0.25), SolarTariff(12.0, 0.25, 5.0)
    _are_leaves(plain, standing=12.0, unit_price=0.25)
    _are_leaves(solar, standing=12.0, unit_price=0.25, credit=5.0)
    slopes = _reading(
        grad(_method("bill")),
        "standing, unit_price and credit",
        lambda tariff: (tariff.standing, tariff.unit_price, tariff.credit),
    )
    expect(slopes, solar, 100.0, equals=(1.0, 100.0, -1.0))


thermometer_unit = Exercise(
    id="thermometer-unit",
    title="A string among the numbers",
    section=Section("02_pytrees", "Static fields"),
    minutes=4,
    defines=("Thermometer",),
    causes=("non-array-leaf",),
    hints=(
        'Look at `jax.tree.leaves(Thermometer(0.5, "F"))`. Can a tracer stand in for each?',
        "The unit belongs in the treedef. A `NamedTuple` makes every field a child.",
        'Use a registered dataclass, with `unit: str = field(metadata={"static": True})`.',
    ),
)


@thermometer_unit.check("both units under jit")
def _(Thermometer: Any) -> None:
    show = jit(_method("show"))
    for offset, celsius in [(0.5, 20.0), (-2.0, -38.0)]:
        expect(show, Thermometer(offset, "C"), celsius, equals=celsius + offset)
        expect(show, Thermometer(offset, "F"), celsius, equals=1.8 * (celsius + offset) + 32)


@thermometer_unit.check("comes back from jit")
def _(Thermometer: Any) -> None:
    same = jit(Named("lambda t: t", lambda thermometer: thermometer))
    returned = _reading(same, "offset and unit", lambda t: (t.offset, str(t.unit)))
    for unit in "CF":
        expect(returned, Thermometer(0.5, unit), equals=(0.5, unit))


@thermometer_unit.check("the offset has a gradient")
def _(Thermometer: Any) -> None:
    _are_leaves(Thermometer(0.5, "F"), offset=0.5)
    slope = _reading(grad(_method("show")), "offset", lambda t: t.offset)
    expect(slope, Thermometer(0.5, "F"), 20.0, equals=1.8)
    expect(slope, Thermometer(0.5, "C"), 20.0, equals=1.0)


nested_pytree = Exercise(
    id="nested-pytree",
    title="A pytree inside a pytree",
    section=Section("02_pytrees", "The unflatten argument order"),
    minutes=10,
    defines=("Plant", "Controller"),
    causes=("bad-flatten", "stale-static-object", "retracing"),
    hints=(
        "Leave `jit` aside. Flatten a controller with `jax.tree.flatten`, unflatten it, and look "
        "at the leaves and at what comes back. Do the same for a plant.",
        "The plant holds numbers that vary, so it is a child and not aux data. And "
        "`cls(*children)` needs the children in the constructor's order.",
        "Flatten to `(self.bias, self.gain), None` and `(self.plant, self.offset), None`, and "
        "unflatten with `cls(*children)`. Or make both registered dataclasses.",
    ),
)

# Bias, gain and offset. No two in a row are equal, so a swap cannot go unseen.
_SETTINGS = [(5.0, 2.0, 3.0), (100.0, -0.5, 0.0), (0.1, 4.3, -7.21), (-1.5, 0.0, 6.0)]


def _controllers(Plant: Any, Controller: Any) -> list[Any]:
    return [Controller(Plant(bias, gain), offset) for bias, gain, offset in _SETTINGS]


def _responses(u: float) -> list[float]:
    return [gain * u + bias + offset for bias, gain, offset in _SETTINGS]


def _settings(controller: Any) -> tuple[Any, ...]:
    return controller.plant.bias, controller.plant.gain, controller.offset


@nested_pytree.check("right values")
def _(Plant: Any, Controller: Any) -> None:
    controllers = _controllers(Plant, Controller)
    for controller, (bias, gain, offset) in zip(controllers, _SETTINGS, strict=True):
        for u in [10.0, -3.0]:
            expect(_method("step"), controller.plant, u, equals=gain * u + bias)
            expect(_method("respond"), controller, u, equals=gain * u + bias + offset)
    by_name = Controller(plant=Plant(bias=5.0, gain=2.0), offset=3.0)
    expect(Named("bias, gain and offset of ", _settings), by_name, equals=(5.0, 2.0, 3.0))
    both = np.array([10.0, -3.0], "float32")
    expect(_method("respond"), Controller(Plant(5.0, 2.0), 3.0), both, equals=2 * both + 5 + 3)


@nested_pytree.check("the round trip", cause="bad-flatten")
def _(Plant: Any, Controller: Any) -> None:
    for bias, gain, offset in _SETTINGS:
        story = f"the numbers of Controller(Plant({bias}, {gain}), {offset}), flattened and rebuilt"
        rebuild = partial(_rebuilt, Controller(Plant(bias, gain), offset))
        expect_run(story, rebuild, equals=(bias, gain, offset))


def _rebuilt(controller: Any) -> tuple[Any, ...]:
    leaves, treedef = jax.tree.flatten(controller)
    return _settings(jax.tree.unflatten(treedef, leaves))


@nested_pytree.check("under jit")
def _(Plant: Any, Controller: Any) -> None:
    respond = jit(_method("respond"))
    for controller, response in zip(_controllers(Plant, Controller), _responses(10), strict=True):
        expect(respond, controller, 10.0, equals=response)


@nested_pytree.check("three leaves", cause="stale-static-object")
def _(Plant: Any, Controller: Any) -> None:
    _are_leaves(Controller(Plant(5.0, 2.0), 3.0), bias=5.0, gain=2.0, offset=3.0)


@nested_pytree.check("no new trace for new numbers")
def _(Plant: Any, Controller: Any) -> None:
    respond = jit(_method("respond"))

    def run(settings: list[tuple[float, float, float]]) -> None:
        for bias, gain, offset in settings:
            respond(Controller(Plant(bias, gain), offset), 10.0)
            # Not Python floats here: a method under Equinox's filter_jit keeps those static.
            Controller(Plant(np.float32(bias), np.float32(gain)), np.float32(offset)).respond(10.0)

    story = "respond(10.0) on controllers with different numbers, with jit and without"
    compiles_once(story, lambda: run(_SETTINGS[:1]), lambda: run(_SETTINGS[1:]))


@nested_pytree.check("under grad")
def _(Plant: Any, Controller: Any) -> None:
    slopes = _reading(grad(_method("respond")), "bias, gain and offset", _settings)
    for controller, u in zip(_controllers(Plant, Controller), [10.0, -3.0, 0.0, 2.5], strict=True):
        expect(slopes, controller, u, equals=(1.0, u, 1.0))


@nested_pytree.check("under vmap")
def _(Plant: Any, Controller: Any) -> None:
    def stacked(*leaves: Any) -> Any:
        return np.array(leaves, "float32")

    batch = jax.tree.map(stacked, *_controllers(Plant, Controller))
    expect(vmap(_method("respond"), in_axes=(0, None)), batch, 10.0, equals=_responses(10))


stuck_pedal = Exercise(
    id="stuck-pedal",
    title="The knobs do nothing",
    section=Section("02_pytrees", "The right answer for the wrong reason"),
    minutes=6,
    defines=("Pedal",),
    causes=("stale-static-object", "retracing"),
    hints=(
        "`static_argnums=0` makes `self` static. How does `jit` decide that it has seen this "
        "`self` before?",
        "The knobs have to be inputs of the compiled program, not constants in it.",
        "Make `Pedal` a registered dataclass, not frozen, and use plain `@jax.jit` on `play`.",
    ),
)

_SIGNAL = [-1.0, 0.0, 0.25, 2.0]


def _sound(drive: float, volume: float) -> list[float]:
    return [volume * math.tanh(drive * sample) for sample in _SIGNAL]


@stuck_pedal.check("follows the knobs", cause="stale-static-object")
def _(Pedal: Any) -> None:
    def turn(knob: str) -> Any:
        pedal, signal = Pedal(1.0, 0.5), np.array(_SIGNAL, "float32")
        pedal.play(signal)
        setattr(pedal, knob, 3.0)
        return pedal.play(signal)

    for knob, sound in [("volume", _sound(1.0, 3.0)), ("drive", _sound(3.0, 0.5))]:
        story = f"Pedal(1.0, 0.5): play({_SIGNAL}), set {knob} to 3.0, and play it again"
        expect_run(story, partial(turn, knob), equals=sound)


@stuck_pedal.check("each pedal has its own knobs")
def _(Pedal: Any) -> None:
    pedals = {knobs: Pedal(*knobs) for knobs in [(2.0, 1.5), (0.0, 1.0), (4.0, 0.0)]}
    for knobs, pedal in pedals.items():
        expect(_method("play"), pedal, np.array(_SIGNAL, "float32"), equals=_sound(*knobs))


@stuck_pedal.check("jitted")
def _(Pedal: Any) -> None:
    pedal = Pedal(2.0, 1.5)
    is_one_jitted_call(Named("pedal.play", lambda x: pedal.play(x)), np.array(_SIGNAL, "float32"))


@stuck_pedal.check("compiles once")
def _(Pedal: Any) -> None:
    pedal, signal = Pedal(1.0, 0.5), np.array(_SIGNAL, "float32")

    def later() -> None:
        for level in [0.2, 0.7, 3.0]:
            pedal.drive, pedal.volume = level, level + 1
            pedal.play(signal)
        Pedal(5.0, 0.1).play(signal)

    compiles_once("play, with new settings and a new pedal", lambda: pedal.play(signal), later)


rain_barrel = Exercise(
    id="rain-barrel",
    title="The level never rises",
    section=Section("02_pytrees", "Methods under jit"),
    minutes=7,
    defines=("RainBarrel", "weather"),
    causes=("mutated-copy",),
    hints=(
        "Print `barrel.level` after a `pour`. Which object did `self.level = ...` change?",
        "Only what is returned leaves a jitted method, and `pour` has two things to tell.",
        "Return `replace(self, level=...), spill`, and use `barrel, spill = barrel.pour(amount)`.",
    ),
)

_WEEKS = [
    (10.0, 100.0, [50.0, 30.0, 25.0]),
    (0.0, 60.0, [20.0, 0.0, 15.5]),
    (40.0, 40.0, [1.0, 2.0, 4.0]),
    (5.0, 20.0, [15.0, 0.0, 0.0]),
]


def _fills(RainBarrel: Any, weather: Any) -> None:
    for level, capacity, showers in _WEEKS:
        water = level + sum(showers)
        outcome = min(water, capacity), max(water - capacity, 0.0)
        expect(
            weather,
            RainBarrel(level, capacity),
            np.array(showers, "float32"),
            equals=outcome,
            atol=1e-4,
        )


@rain_barrel.check("the level rises", cause="mutated-copy")
def _(RainBarrel: Any, weather: Any) -> None:
    showers = np.array([50.0, 30.0, 25.0], "float32")
    expect(weather, RainBarrel(10.0, 100.0), showers, equals=(100.0, 15.0), atol=1e-4)


@rain_barrel.check("right level and spill")
def _(RainBarrel: Any, weather: Any) -> None:
    _fills(RainBarrel, weather)
    expect(weather, RainBarrel(1.0, 3.0), np.array([0.5] * 5, "float32"), equals=(3.0, 0.5))


@rain_barrel.check("under jit")
def _(RainBarrel: Any, weather: Any) -> None:
    _are_leaves(RainBarrel(10.0, 100.0), level=10.0, capacity=100.0)
    _fills(RainBarrel, jit(weather))


@rain_barrel.check("the caller's barrel is unchanged")
def _(RainBarrel: Any, weather: Any) -> None:
    barrel = RainBarrel(10.0, 100.0)
    call(weather, barrel, np.array([50.0, 30.0, 25.0], "float32"))
    require(
        barrel.level == 10.0,
        f"`weather` changed the level of the barrel that it was given from 10.0 to "
        f"{brief(barrel.level)}; make a new barrel instead of assigning to this one",
    )


fixed_knots = Exercise(
    id="fixed-knots",
    title="An array that must stay static",
    section=Section("02_pytrees", "Static fields"),
    minutes=8,
    defines=("Calibration",),
    causes=("array-in-static-data", "retracing"),
    hints=(
        "On the second call, `jit` compares the new aux data with the old. What does `==` give "
        "for two arrays?",
        "Keep the knots in something immutable that is compared by its contents.",
        "Store `tuple(map(float, knots))`, and turn it into an array inside `at`.",
    ),
)


@fixed_knots.check("several curves through one jit")
def _(Calibration: Any) -> None:
    at, values = jit(_method("at")), [0.0, 10.0, 14.0]
    for knots in [[0.0, 1.0, 2.0], [0.0, 1.25, 2.0], [0.0, 1.0, 2.0]]:
        curve = Calibration(np.array(knots), np.array(values))
        expect(at, curve, 1.5, equals=np.interp(1.5, knots, values))


@fixed_knots.check("values is the only leaf")
def _(Calibration: Any) -> None:
    curve = Calibration(np.array([0.0, 1.0, 2.0]), np.array([0.0, 10.0, 14.0]))
    leaves = Named("jax.tree.leaves", lambda tree: tuple(jax.tree.leaves(tree)))
    expect(leaves, curve, equals=([0.0, 10.0, 14.0],))


@fixed_knots.check("comes back from jit")
def _(Calibration: Any) -> None:
    doubled = jit(Named("double_the_leaves", lambda curve: jax.tree.map(lambda v: 2 * v, curve)))
    curve = Calibration(np.array([0.0, 1.0, 2.0]), np.array([0.0, 10.0, 14.0]))
    expect(_reading(doubled, "at(1.5)", lambda tuned: tuned.at(1.5)), curve, equals=24.0)


@fixed_knots.check("no new trace for equal knots")
def _(Calibration: Any) -> None:
    at = jit(_method("at"))
    curves = [Calibration(np.array([0.0, 1.0, 2.0]), np.array([0.0, 1.0, y])) for y in range(4)]
    compiles_once(
        "jit(at) on calibrations with equal knots, each in an array of its own",
        lambda: at(curves[0], 1.5),
        lambda: [at(curve, 1.5) for curve in curves[1:]],
    )


half_life = Exercise(
    id="half-life",
    title="A constructor that does too much",
    section=Section("02_pytrees", "Validation in the constructor"),
    minutes=10,
    defines=("Isotope",),
    causes=("unflatten-runs-init", "bad-flatten"),
    hints=(
        "Who calls `__init__` with a tracer? And is the number that it passes a half-life?",
        "Unflatten has to store whatever it is given, with no check and no arithmetic.",
        "In `tree_unflatten`, make an empty isotope with `object.__new__(cls)` and set its `rate`.",
    ),
)


@half_life.check("under jit", cause="unflatten-runs-init")
def _(Isotope: Any) -> None:
    remaining = jit(_method("remaining"))
    for half, t in [(8.0, 16.0), (0.25, 0.25), (5730.0, 1000.0), (3.0, 0.0)]:
        expect(remaining, Isotope(half), t, equals=0.5 ** (t / half))


@half_life.check("rejects a bad half-life")
def _(Isotope: Any) -> None:
    for half in [0.0, -2.0]:
        try:
            Isotope(half)
        except ValueError:
            continue
        except ZeroDivisionError:
            pass
        raise Failure("it should raise `ValueError`", f"Isotope({half})")


@half_life.check("rate is the only leaf")
def _(Isotope: Any) -> None:
    rate = math.log(2) / 8
    both = Named("rate and leaves of ", lambda isotope: (isotope.rate, jax.tree.leaves(isotope)))
    expect(both, Isotope(8.0), equals=(rate, [rate]))


@half_life.check("under grad and jacobian", cause="unflatten-runs-init")
def _(Isotope: Any) -> None:
    remaining, times = _method("remaining"), [0.0, 8.0, 16.0]
    slopes = [-t * 0.5 ** (t / 8) for t in times]
    jacobian = Named("jacobian(remaining)", jax.jacobian(remaining.fn))
    for derivative, t, slope in [(grad(remaining), 8.0, slopes[1]), (jacobian, times, slopes)]:
        rate = _reading(derivative, "rate", lambda isotope: isotope.rate)
        expect(rate, Isotope(8.0), np.array(t, "float32"), equals=slope)
