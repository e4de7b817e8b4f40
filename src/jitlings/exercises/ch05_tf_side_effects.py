from collections.abc import Sequence
from typing import Any

from jitlings.chapters import Section
from jitlings.exercises import Exercise
from jitlings.exercises.kit import (
    Failure,
    call,
    describe,
    expect,
    expect_run,
    graph,
    require,
    stays_traced,
    uses_graphs,
)
from jitlings.exercises.values import brief
from jitlings.lazy import tf
from jitlings.probes.tf_program import is_tf_function

_CHAPTER = "05_tf_side_effects"


def _each(fn: Any, values: Sequence[float]) -> list[Any]:
    # A copy is taken at once, since an answer may return a variable that the next call changes.
    return [tf.identity(fn(tf.constant(x))) for x in values]


def _expect_last(story: str, fn: Any, values: Any, *, equals: float) -> None:
    """Check the last result of `fn` on each value. A graph loop makes thousands of calls cheap."""
    traced = graph(fn)

    def step(_: Any, x: Any) -> Any:
        return tf.reshape(tf.cast(traced(x), tf.float32), [])

    try:
        first = step(None, values[0])  # Any variables are made here, outside the loop.
        loop = tf.function(lambda: tf.foldl(step, values[1:], first, parallel_iterations=1))
        last = float(loop())
    except Exception as error:
        raise Failure("", story) from error
    if last != equals:  # No replay: it would hand the diagnosis thousands of eager calls.
        raise Failure("wrong value", story, f"{equals:g}", f"{last:g}")


kitchen_scales = Exercise(
    id="kitchen-scales",
    title="The tare button does nothing",
    section=Section(_CHAPTER, "Stale attributes"),
    minutes=4,
    defines=("KitchenScales",),
    causes=("stale-capture", "retracing"),
    frameworks=("tensorflow",),
    hints=(
        "`self.tare` is read once, while `weigh` is traced. What is in the graph after that?",
        "A graph reads a `tf.Variable` afresh on every call, as long as it is the same variable.",
        "Make `tf.Variable(0.0)` in `__init__`, and call `self.tare.assign(grams)` in `set_tare`.",
    ),
)


def _weigh_with(scales: Any, tares: Sequence[float]) -> list[Any]:
    shown = []
    for grams in tares:
        scales.set_tare(grams)
        shown += _each(scales.weigh, [500.0])
    return shown


@kitchen_scales.check("follows the tare", cause="stale-capture")
def _(KitchenScales: Any) -> None:
    def run() -> list[Any]:
        scales = KitchenScales()
        return _each(scales.weigh, [500.0]) + _weigh_with(scales, [120.0])

    story = "new scales weigh 500.0, and again after set_tare(120.0)"
    expect_run(story, run, equals=[500.0, 380.0])


@kitchen_scales.check("each tare replaces the last")
def _(KitchenScales: Any) -> None:
    story = "new scales weigh 500.0 after each of set_tare(120.0), set_tare(80.5) and set_tare(0.0)"
    tares = [120.0, 80.5, 0.0]
    expect_run(story, lambda: _weigh_with(KitchenScales(), tares), equals=[380.0, 419.5, 500.0])


@kitchen_scales.check("instances are independent")
def _(KitchenScales: Any) -> None:
    def run() -> list[Any]:
        a, b = KitchenScales(), KitchenScales()
        b.set_tare(50.0)
        return _each(a.weigh, [80.0, 2.5]) + _each(b.weigh, [80.0])

    story = "a and b are new; b.set_tare(50.0); a weighs 80.0 and 2.5, and b weighs 80.0"
    expect_run(story, run, equals=[80.0, 2.5, 30.0])


@kitchen_scales.check("one graph")
def _(KitchenScales: Any) -> None:
    scales = KitchenScales()
    _each(scales.weigh, [1.0])
    uses_graphs(
        "the scales weigh with three tares, then two other loads",
        lambda: _weigh_with(scales, [120.0, 80.5, 10.0]) + _each(scales.weigh, [30.0, 40.0]),
    )
    stays_traced(graph(scales.weigh), tf.constant(1.0))


branch_result = Exercise(
    id="branch-result",
    title="Get the result out of the branch",
    section=Section(_CHAPTER, "What AutoGraph can see"),
    minutes=5,
    defines=("amplify",),
    causes=("hidden-write-in-branch", "both-branches-traced"),
    frameworks=("tensorflow",),
    hints=(
        "Tracing runs both branches, so `drive` is called twice. Which write is left?",
        "AutoGraph carries out of an `if` only what is assigned in the text of the `if`. Let the "
        "branches produce a value, and store it afterwards.",
        "Compute `tf.cond(x > 0.5, lambda: 2 * x, lambda: x)`, and pass that to `drive`.",
    ),
)

_JUST_OVER_HALF = 0.5 + 2**-24  # The next float32.
_SIGNALS = [1.0, 0.23, 0.5, 0.501, 0.0, -3.0, 0.75, 0.499, 4096.5, -0.25, _JUST_OVER_HALF, 1.0]


@branch_result.check("right values")
def _(amplify: Any) -> None:
    for x in _SIGNALS:
        expect(amplify, tf.constant(x), equals=2 * x if x > 0.5 else x, callbacks=True)


@branch_result.check("is a tf.function")
def _(amplify: Any) -> None:
    require(
        is_tf_function(amplify)
        or is_tf_function(amplify.__call__)
        or isinstance(amplify, tf.types.experimental.ConcreteFunction),
        "`amplify` itself has to be a `tf.function`, so that the graph makes the choice",
    )


@branch_result.check("one graph for every value")
def _(amplify: Any) -> None:
    call(amplify, tf.constant(1.0))  # A first call that creates variables has graphs of its own.
    uses_graphs(f"amplify is called with {brief(_SIGNALS)}", lambda: _each(amplify, _SIGNALS))
    stays_traced(graph(amplify), tf.constant(1.0))


call_counter = Exercise(
    id="call-counter",
    title="Keep counting",
    section=Section(_CHAPTER, "State that lasts"),
    minutes=6,
    defines=("Scaler",),
    causes=("effect-runs-once",),
    frameworks=("tensorflow",),
    hints=(
        "When a `tf.function` calls the scaler, `self.calls += 1` runs once, while tracing.",
        "The count has to be something that a graph can change: a `tf.Variable`, one per instance.",
        "Make `tf.Variable(0)` in `__init__`. In `__call__`, use `assign_add(1)`, and `tf.cast` "
        "the count to float32 before you multiply.",
    ),
)

_INPUTS = [2.0, 2.0, 2.0, 0.0, -1.5, 0.25]
_SCALED = [x * count for count, x in enumerate(_INPUTS, start=1)]


@call_counter.check("counts direct calls")
def _(Scaler: Any) -> None:
    story = f"a new Scaler is called with each of {_INPUTS}"
    expect_run(story, lambda: _each(Scaler(), _INPUTS), equals=_SCALED)


@call_counter.check("instances count separately")
def _(Scaler: Any) -> None:
    def run() -> list[Any]:
        a = Scaler()
        before = _each(a, [1.0, 1.0])
        b = Scaler()
        return before + _each(b, [1.0]) + _each(a, [1.0]) + _each(b, [1.0])

    story = "a new Scaler a gets 1.0 twice; Scaler b is made; then b, a and b get 1.0"
    expect_run(story, run, equals=[1.0, 2.0, 1.0, 3.0, 2.0])


@call_counter.check("counts inside a tf.function", cause="effect-runs-once")
def _(Scaler: Any) -> None:
    story = f"a tf.function calls a new Scaler with each of {_INPUTS}"
    expect_run(story, lambda: _each(graph(Scaler()), _INPUTS), equals=_SCALED)


@call_counter.check("no host callback")
def _(Scaler: Any) -> None:
    stays_traced(graph(Scaler()), tf.constant(1.0))


@call_counter.check("keeps one count, however it is called")
def _(Scaler: Any) -> None:
    def run() -> list[Any]:
        scaler = Scaler()

        @tf.function
        def twice(x: Any) -> Any:
            return tf.stack([scaler(x), scaler(x)])

        one = tf.constant(1.0)
        return [*_each(scaler, [1.0]), *twice(one), *_each(scaler, [1.0]), *twice(one)]

    story = "a Scaler gets 1.0 directly, then twice within one tf.function, then all that again"
    expect_run(story, run, equals=[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])


@call_counter.check("two instances in one tf.function")
def _(Scaler: Any) -> None:
    def run() -> list[Any]:
        a, b = Scaler(), Scaler()
        return _each(tf.function(lambda x: tf.stack([a(x), a(x), b(x)])), [1.0, 1.0])

    story = "a tf.function gives 1.0 to Scalers a, a and b, and is called twice"
    expect_run(story, run, equals=[[1.0, 2.0, 1.0], [3.0, 4.0, 2.0]])


@call_counter.check("a long run")
def _(Scaler: Any) -> None:
    story = "the last result when a new Scaler gets 1.0, and then 2500 more times in a graph loop"
    _expect_last(story, Scaler(), tf.ones(2501), equals=2501)


overdraft_guard = Exercise(
    id="overdraft-guard",
    title="Refuse only what should be refused",
    section=Section(_CHAPTER, "Both branches are traced"),
    minutes=5,
    defines=("withdraw",),
    causes=("both-branches-traced",),
    frameworks=("tensorflow",),
    hints=(
        "The error is raised before any amount has been looked at. When does `raise` run?",
        "The test has to be an operation in the graph. Look in `tf.debugging`.",
        "Replace the `if` with `tf.debugging.assert_less_equal(amount, balance)`.",
    ),
)


@overdraft_guard.check("pays what is there")
def _(withdraw: Any) -> None:
    traced = graph(withdraw)
    for balance, amount in [(100.0, 30.0), (20.5, 20.5), (5.0, 0.0), (0.0, 0.0)]:
        expect(traced, tf.constant(balance), tf.constant(amount), equals=balance - amount)


@overdraft_guard.check("refuses an overdraft")
def _(withdraw: Any) -> None:
    traced = graph(withdraw)
    call(traced, tf.constant(100.0), tf.constant(30.0))
    for balance, amount in [(100.0, 130.0), (20.0, 20.001), (0.0, 1.0), (-5.0, 0.0)]:
        try:
            result = traced(tf.constant(balance), tf.constant(amount))
        except tf.errors.InvalidArgumentError:
            continue
        described = describe(traced, balance, amount)
        raise Failure("it raises nothing", described, "InvalidArgumentError", brief(result))


podium = Exercise(
    id="podium",
    title="Everybody wins",
    section=Section(_CHAPTER, "State that lasts"),
    minutes=15,
    defines=("Podium",),
    causes=("effect-runs-once", "stale-capture", "leaked-tracer"),
    frameworks=("tensorflow",),
    hints=(
        "`append` runs once, so the graph compares each time with itself alone. What is the least "
        "that the podium has to remember?",
        "Keep the best `places` times in a `tf.Variable`, with infinity for an empty place. "
        "`reset` has to change that same variable.",
        "The place is 1 plus the number of kept times that are `<= time`. Then assign "
        "`tf.sort(tf.concat([self.best, [time]], 0))[:-1]` to the variable.",
    ),
)


def _expect_places(Podium: Any, places: int, times: list[float], *, traced: bool) -> None:
    def run() -> list[Any]:
        race = Podium(places)  # It needs a name: a decorated method does not keep its object alive.
        return _each(graph(race.finish) if traced else race.finish, times)

    ranks = [1 + sum(earlier <= time for earlier in times[:n]) for n, time in enumerate(times)]
    how = "from a tf.function" if traced else "directly"
    story = f"Podium({places}).finish is called {how} with each of {times}"
    expect_run(story, run, equals=[rank if rank <= places else 0 for rank in ranks])


@podium.check("called directly")
def _(Podium: Any) -> None:
    times = [9000.0, 9500.0, 9000.0, 12.0, 9900.0, 9999.0, 9400.0]
    for places in [1, 5]:
        _expect_places(Podium, places, times, traced=False)


@podium.check("remembers inside a tf.function", cause="effect-runs-once")
def _(Podium: Any) -> None:
    _expect_places(Podium, 3, [61.0, 64.5, 58.0, 70.0, 61.0, 59.0, 61.0, 57.5, 58.0], traced=True)


@podium.check("no host callback")
def _(Podium: Any) -> None:
    race = Podium(3)
    stays_traced(graph(race.finish), tf.constant(1.0))


@podium.check("the same graph after a reset", cause="stale-capture")
def _(Podium: Any) -> None:
    def run() -> list[Any]:
        race = Podium(2)
        finish = graph(race.finish)
        first = _each(finish, [50.0, 51.0])
        race.reset()
        return first + _each(finish, [60.0, 62.0, 63.0])

    story = "a tf.function gives Podium(2) 50.0 and 51.0, and after reset() 60.0, 62.0 and 63.0"
    expect_run(story, run, equals=[1, 2, 1, 2, 0])


@podium.check("instances are independent")
def _(Podium: Any) -> None:
    def run() -> list[Any]:
        a, b = Podium(2), Podium(2)
        return _each(a.finish, [50.0]) + _each(b.finish, [60.0]) + _each(a.finish, [70.0])

    expect_run("a and b are Podium(2); a gets 50.0, b 60.0, a 70.0", run, equals=[1, 1, 2])


@podium.check("a crowded race")
def _(Podium: Any) -> None:
    race = Podium(3)
    times = tf.constant([50.0] + [90.0] * 1100 + [55.0, 60.0])
    story = "the last place given by Podium(3) for 50.0, then 90.0 1100 times, then 55.0 and 60.0"
    _expect_last(story, race.finish, times, equals=3)
