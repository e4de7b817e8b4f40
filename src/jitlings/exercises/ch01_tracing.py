from typing import Any

from jitlings.chapters import Section
from jitlings.exercises import Exercise
from jitlings.exercises.jitted import is_one_jitted_call
from jitlings.exercises.kit import Failure, Named, compiles_once, expect, expect_run, jit
from jitlings.exercises.values import brief
from jitlings.lazy import jax, np

flat_images = Exercise(
    id="flat-images",
    title="Keep a shape static",
    section=Section("01_tracing", "Static or traced"),
    minutes=3,
    defines=("flatten_images",),
    causes=("static-value-needed",),
    hints=(
        "`batch.shape` is static. Is `pixels`?",
        "Under `jit`, whatever `jnp` computes is traced. What Python computes stays static.",
        "Use `math.prod(batch.shape[1:])`.",
    ),
)


def _flattens(flatten_images: Any) -> None:
    for n, *image in [(2, 2, 3), (1, 3, 2, 2), (3, 1, 1)]:
        rows = np.arange(n * np.prod(image), dtype="float32").reshape(n, -1)
        expect(flatten_images, rows.reshape(n, *image), equals=rows)


@flat_images.check("right rows")
def _(flatten_images: Any) -> None:
    _flattens(flatten_images)


@flat_images.check("under jit")
def _(flatten_images: Any) -> None:
    _flattens(jit(flatten_images))


receipts = Exercise(
    id="till-roll",
    title="The missing receipts",
    section=Section("01_tracing", "The real thing"),
    minutes=4,
    defines=("ring_up", "till_roll"),
    causes=("effect-runs-once",),
    hints=(
        "Ring up two baskets of the same size, and look at the roll. When does the `append` run?",
        "What must happen on every call cannot be Python inside a jitted function.",
        "Move the sum to a jitted helper. Let a plain `ring_up` append, and then call the helper.",
    ),
)

_BASKETS = [[2.0, 3.0], [10.0, 0.5], [1.0, 1.0, 4.0], [2.0, 3.0]]


@receipts.check("right totals")
def _(ring_up: Any) -> None:
    for prices in _BASKETS:
        expect(ring_up, np.array(prices, "float32"), equals=1.2 * sum(prices))


@receipts.check("an entry for every call", cause="effect-runs-once")
def _(ring_up: Any, till_roll: Any) -> None:
    def new_entries() -> tuple[Any, ...]:
        jax.clear_caches()  # Or the baskets of the last check would leave nothing to trace.
        jax.effects_barrier()
        before = len(till_roll)
        for prices in _BASKETS:
            ring_up(np.array(prices, "float32"))
        jax.effects_barrier()
        return tuple(till_roll[before:])

    if (entries := new_entries()) != (2, 2, 3, 2):
        raise Failure(
            "the roll should grow by the size of each basket",
            "ring_up on baskets of 2, 2, 3 and 2 items",
            "the new entries (2, 2, 3, 2)",
            brief(entries),
            replay=new_entries,
        )


@receipts.check("jitted, and compiled once")
def _(ring_up: Any) -> None:
    first, second = np.array(_BASKETS[:2], "float32")
    is_one_jitted_call(ring_up, first)
    compiles_once("two baskets of two items", lambda: ring_up(first), lambda: ring_up(second))


darkroom = Exercise(
    id="darkroom",
    title="Which argument is static",
    section=Section("01_tracing", "Static or traced"),
    minutes=4,
    defines=("develop",),
    causes=("branch-on-tracer", "retracing"),
    hints=(
        "For each argument, ask whether Python needs its value at trace time.",
        "What an `if` tests must be static. A number that is only multiplied by need not be.",
        'Decorate it with `@partial(jax.jit, static_argnames="negative")`.',
    ),
)

_PHOTO = [0.0, 0.25, 0.75, 1.0]


@darkroom.check("right pixels")
def _(develop: Any) -> None:
    for negative, exposure in [(True, 1.0), (False, 0.5), (True, 2.0), (False, 0.0)]:
        pixels = [(1 - pixel if negative else pixel) * exposure for pixel in _PHOTO]
        expect(develop, np.array(_PHOTO, "float32"), negative, exposure, equals=pixels)


@darkroom.check("jitted")
def _(develop: Any) -> None:
    for negative in [False, True]:
        label = f"(lambda photo: develop(photo, {negative}, 0.5))"
        one_setting = Named(label, lambda photo, flag=negative: develop(photo, flag, 0.5))
        is_one_jitted_call(one_setting, np.array(_PHOTO, "float32"))


@darkroom.check("the slider compiles nothing")
def _(develop: Any) -> None:
    def run(exposures: list[float]) -> None:
        for exposure in exposures:
            for negative in [False, True]:
                develop(np.array(_PHOTO, "float32") * exposure, negative, exposure)

    story = "develop with new pixels and a new exposure, after one call each way"
    compiles_once(story, lambda: run([1.0]), lambda: run([0.25, 0.5]))


toy_cache_key = Exercise(
    id="toy-cache-key",
    title="Write the cache key",
    section=Section("01_tracing", "The cache key"),
    minutes=7,
    defines=("pocket_jit",),
    causes=("retracing",),
    hints=(
        "List what `fn` can see while it is traced. Then list what the key holds.",
        "What `fn` cannot see cannot change the recording. Whatever it can see, can.",
        "The key is the tuple `(x.shape, setting)`.",
    ),
)


def _rescale(x: Any, setting: int) -> Any:
    return x * x.shape[-1] + setting


def _runs_of_fn(pocket_jit: Any, calls: list[tuple[Any, int]]) -> int:
    runs = []

    def counted(x: Any, setting: int) -> Any:
        runs.append(setting)
        return _rescale(x, setting)

    jitted = pocket_jit(counted)
    for x, setting in calls:
        jitted(x, setting)
    return len(runs)


@toy_cache_key.check("no trace that is not needed")
def _(pocket_jit: Any) -> None:
    stories = {
        "three different arrays of one shape, with one setting": ([(2, 1)] * 3, 1),
        "two shapes and two settings, taking turns": ([(2, 1), (3, 2)] * 2, 2),
    }
    for story, (cases, needed) in stories.items():
        calls = [(np.full(size, float(i)), setting) for i, (size, setting) in enumerate(cases)]
        if (runs := _runs_of_fn(pocket_jit, calls)) > needed:
            expected, actual = f"{needed} in all", f"{runs} runs"
            raise Failure("`fn` runs too often", story, expected, actual, "retracing")


@toy_cache_key.check("right for a new setting")
def _(pocket_jit: Any) -> None:
    jitted, x = Named("pocket_jit(lambda x, s: x + s)", pocket_jit(lambda x, s: x + s)), np.ones(2)
    for setting in [0, 5, -1, -2, 5]:
        expect(jitted, x, setting, equals=x + setting)


@toy_cache_key.check("right for a new shape")
def _(pocket_jit: Any) -> None:
    jitted = Named("pocket_jit(lambda x, s: x * x.shape[-1] + s)", pocket_jit(_rescale))
    for i, shape in enumerate([(2, 3), (3, 2), (6,), (2,), (2, 3)]):
        x = np.full(shape, i + 1.0)
        expect(jitted, x, 1, equals=_rescale(x, 1))


@toy_cache_key.check("a cache for each function")
def _(pocket_jit: Any) -> None:
    add, multiply, x = pocket_jit(lambda x, s: x + s), pocket_jit(lambda x, s: x * s), np.ones(2)
    story = "x + s and then x * s, each through pocket_jit, for x = [1.0, 1.0] and s = 3"
    expect_run(story, lambda: (add(x, 3), multiply(x, 3)), equals=(x + 3, x * 3))
