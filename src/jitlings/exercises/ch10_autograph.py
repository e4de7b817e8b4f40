from typing import Any

from jitlings.chapters import Section
from jitlings.exercises import Exercise
from jitlings.exercises.kit import Named, does_not_grow, expect, graph
from jitlings.lazy import tf

_CHAPTER = "10_autograph"


def _traced_for(fn: Any, *shapes: list[int | None], dtype: str = "float32") -> Named:
    return graph(fn, input_signature=[tf.TensorSpec(shape, dtype) for shape in shapes])


room_warmth = Exercise(
    id="room-warmth",
    title="Start as you mean to go on",
    section=Section(_CHAPTER, "Loop variables keep their type"),
    minutes=4,
    defines=("wall_temperatures",),
    causes=("carry-mismatch",),
    frameworks=("tensorflow",),
    hints=(
        "What is the shape of `walls` before the loop, and what is it after one pass?",
        "It does not need to change shape at all. Start with a zero for each room.",
        "Begin with `walls = tf.zeros(air.shape[1])`.",
    ),
)


def _expect_walls(traced: Named, air: list[list[float]], rooms: int) -> None:
    walls = [0.0] * rooms
    for hour in air:
        walls = [0.75 * wall + 0.25 * now for wall, now in zip(walls, hour, strict=True)]
    expect(traced, tf.constant(air, tf.float32, (len(air), rooms)), equals=walls, atol=1e-5)


@room_warmth.check("any number of hours")
def _(wall_temperatures: Any) -> None:
    traced = _traced_for(wall_temperatures, [None, 2])
    _expect_walls(traced, [[20.0, 8.0], [16.0, -4.0], [24.0, 12.0]], rooms=2)
    _expect_walls(traced, [[20.0, 8.0]], rooms=2)
    _expect_walls(traced, [[hour, 30.0 - hour] for hour in range(24)], rooms=2)


@room_warmth.check("three rooms, and no hours")
def _(wall_temperatures: Any) -> None:
    traced = _traced_for(wall_temperatures, [None, 3])
    _expect_walls(traced, [[4.0, 8.0, 12.0], [16.0, 0.0, 2.0]], rooms=3)
    _expect_walls(traced, [], rooms=3)


reservoir = Exercise(
    id="reservoir-levels",
    title="Keep every day's level",
    section=Section(_CHAPTER, "Collecting results in a graph loop"),
    minutes=7,
    defines=("reservoir_levels",),
    causes=("python-in-graph-loop", "dropped-write", "carry-mismatch"),
    frameworks=("tensorflow",),
    hints=(
        "The body is traced once, so the list gets one item, which cannot leave the loop.",
        "Use a `tf.TensorArray`. While tracing, only `tf.size` or `tf.shape` can give its size.",
        "Loop over `tf.range(tf.size(flows))`, do `levels = levels.write(day, level)`, and return "
        "`levels.stack()`.",
    ),
)


def _expect_levels(traced: Named, flows: list[float], capacity: float) -> None:
    levels = [0.0]
    for flow in flows:
        levels.append(min(max(levels[-1] + flow, 0.0), capacity))
    expect(traced, tf.constant(flows), tf.constant(capacity), equals=levels[1:])


@reservoir.check("any number of days")
def _(reservoir_levels: Any) -> None:
    traced = _traced_for(reservoir_levels, [None], [])
    for flows in [[3.0, 2.0, -1.0], [4.5], [0.25] * 150]:
        _expect_levels(traced, flows, 100.0)


@reservoir.check("overflows and runs dry")
def _(reservoir_levels: Any) -> None:
    traced = _traced_for(reservoir_levels, [None], [])
    _expect_levels(traced, [6.0, 7.0, -3.0, -9.0, 2.0], 10.0)
    _expect_levels(traced, [-2.0, 1.0], 2.5)
    _expect_levels(traced, [8.0, -1.0], 2.5)


dice_tally = Exercise(
    id="dice-tally",
    title="A variable used as scrap paper",
    section=Section(_CHAPTER, "Creating variables"),
    minutes=7,
    defines=("tally_dice",),
    causes=("variable-created-in-trace", "in-place-update"),
    frameworks=("tensorflow",),
    hints=(
        "Should the counts last from one call to the next? If not, they need no `tf.Variable`.",
        "Start from a tensor of zeros, and make a new tensor from it on each pass.",
        "`counts += tf.one_hot(roll - 1, 6, dtype=tf.int32)` adds one to one face.",
    ),
)


def _expect_tallies(tally_dice: Any, *games: list[int]) -> None:
    traced = _traced_for(tally_dice, [None], dtype="int32")
    for rolls in games:
        counts = [rolls.count(face) for face in range(1, 7)]
        expect(traced, tf.constant(rolls, tf.int32), equals=counts)


@dice_tally.check("each call counts its own rolls")
def _(tally_dice: Any) -> None:
    _expect_tallies(tally_dice, [1, 6, 3, 6, 6], [2, 6], [5, 4, 4, 6, 1] * 9)


@dice_tally.check("faces that never come up")
def _(tally_dice: Any) -> None:
    _expect_tallies(tally_dice, [2, 2, 1], [])


postage_bands = Exercise(
    id="postage-bands",
    title="Code that nobody wrote down",
    section=Section(_CHAPTER, "AutoGraph needs the source"),
    minutes=8,
    defines=("make_postage",),
    causes=("autograph-no-source", "python-in-graph-loop"),
    frameworks=("tensorflow",),
    hints=(
        "AutoGraph rewrites an `if` only when it can read it, and `exec` leaves nothing to read.",
        "Define `postage` with a `def` inside `make_postage`. A Python loop over `bands` is fine, "
        "as long as it does not `return` or `break` on a tensor condition.",
        "Start with `cost = -1.0`, go through `reversed(bands)`, and set "
        "`cost = tf.where(weight <= limit, price, cost)`.",
    ),
)

_LETTERS = [(0.25, 1.5), (2.0, 4.0), (10.0, 9.5)]


def _postage(make_postage: Any, bands: list[tuple[float, float]]) -> Named:
    return graph(Named(f"make_postage({bands})", make_postage(list(bands))))


def _expect_prices(traced: Named, bands: list[tuple[float, float]], weights: list[float]) -> None:
    for weight in weights:
        price = next((price for limit, price in bands if weight <= limit), -1.0)
        expect(traced, tf.constant(weight), equals=price)


@postage_bands.check("inside a tf.function")
def _(make_postage: Any) -> None:
    weights = [1.0, 0.0, 0.25, 0.26, 2.0, 7.0, 10.0, 10.5]
    _expect_prices(_postage(make_postage, _LETTERS), _LETTERS, weights)


@postage_bands.check("other bands, side by side")
def _(make_postage: Any) -> None:
    tariffs = [[(5.0, 3.0)], [(1.0, 8.0), (3.0, 0.0), (4.0, 6.0), (20.0, 2.5)]]
    made = [_postage(make_postage, bands) for bands in tariffs]
    for traced, bands in zip(made, tariffs, strict=True):
        _expect_prices(traced, bands, [0.5, 2.0, 4.0, 5.0, 30.0])


port_escape = Exercise(
    id="port-escape",
    title="Port a while_loop from JAX",
    section=Section(_CHAPTER, "Leaving a loop early"),
    minutes=12,
    defines=("escape_path",),
    causes=("python-in-graph-loop", "dropped-write", "unrolled-loop", "carry-mismatch"),
    frameworks=("tensorflow",),
    hints=(
        "There are three faults, and only the first raises. Which kind of loop is `range(limit)`?",
        "Follow the JAX: one `while`, with `z`, `steps` and `path` as loop variables. Each has to "
        "be assigned in the body, `path` too.",
        "Start `steps` at `tf.constant(0)`. While `steps < limit and tf.abs(z) <= 2`, update `z`, "
        "do `path = path.write(steps, z)`, and add 1 to `steps`.",
    ),
)


def _expect_paths(escape_path: Any, limit: int, values: list[float]) -> None:
    traced = graph(escape_path)
    for c in values:
        z, path = 0.0, list[float]()
        while len(path) < limit and abs(z) <= 2:
            z = z * z + c
            path.append(z)
        padded = path + [0.0] * (limit - len(path))
        expect(traced, tf.constant(c), limit, equals=(padded, len(path)))


@port_escape.check("paths that escape")
def _(escape_path: Any) -> None:
    _expect_paths(escape_path, 5, [1.0, 0.5, 3.0, -2.5])


@port_escape.check("paths that reach the limit")
def _(escape_path: Any) -> None:
    _expect_paths(escape_path, 3, [0.25, -1.0, 0.0, -2.0, 1.0])


@port_escape.check("program size")
def _(escape_path: Any) -> None:
    c = tf.constant(0.25)
    does_not_grow(graph(escape_path), {"a limit of 4": (c, 4), "a limit of 12": (c, 12)})
