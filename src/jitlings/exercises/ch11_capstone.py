from typing import Any, NamedTuple

from jitlings.chapters import Section
from jitlings.exercises import Exercise
from jitlings.exercises.ising import plain_chance, plain_cost, plain_run
from jitlings.exercises.kit import (
    Failure,
    Named,
    does_not_grow,
    expect,
    expect_run,
    jit,
    require,
    uses_graphs,
    vmap,
)
from jitlings.exercises.values import brief
from jitlings.lazy import jax, jnp, np, tf
from jitlings.probes import tf_program

_STAGES = Section("11_capstone", "The five stages")


def _spins(side: int) -> Any:
    return np.random.default_rng(side).choice(np.array([-1, 1], "float32"), (side, side))


def _noise(sweeps: int, side: int) -> Any:
    """Noise that includes zeros, which are not less than a chance of zero."""
    return np.float32(np.random.default_rng(sweeps).integers(16, size=(sweeps, side, side)) / 16)


def _expect_as(story: str, fn: Named, *args: Any, equals: Any) -> None:
    """`expect`, for a wrapper whose arguments are not the answer's. `story` tells the real call."""
    try:
        expect(fn, *args, equals=equals)
    except Failure as failure:
        failure.call = story
        raise


def _costs(spins: Any) -> Any:
    costs = [plain_cost(spins.tolist(), *site) for site in np.ndindex(spins.shape)]
    return np.reshape(costs, spins.shape)


magnet_pytree = Exercise(
    id="magnet-pytree",
    title="A magnet that survives jit",
    section=_STAGES,
    minutes=8,
    defines=("Magnet",),
    causes=("bad-flatten", "retracing"),
    hints=(
        "Write out the call that `tree_unflatten` makes. Which parameter do the spins land in?",
        "Mending the order is half of it. Whatever is in the second half of `tree_flatten`'s "
        "result is static, and the temperature must not be.",
        "Flatten to `(self.temperature, self.spins), None` and rebuild with `cls(*children)`, or "
        "use a dataclass with `jax.tree_util.register_dataclass`.",
    ),
)


def _use(magnet: Any, where: Any) -> tuple[Any, Any]:
    return magnet.flipped(where), magnet.flip_costs()


def _fields(used: tuple[Any, Any]) -> tuple[Any, ...]:
    magnet, costs = used
    return magnet.temperature, magnet.spins, costs


@magnet_pytree.check("into and out of jit")
def _(Magnet: Any) -> None:
    spins, where = _spins(4), _noise(1, 4)[0] < 0.5
    expect_run(
        "pass Magnet(2.5, spins) into jit, and return magnet.flipped(where) and its flip_costs()",
        lambda: _fields(jit(_use)(Magnet(2.5, spins), where)),
        equals=(2.5, np.where(where, -spins, spins), _costs(spins)),
    )


@magnet_pytree.check("both are leaves")
def _(Magnet: Any) -> None:
    shapes = sorted(np.shape(leaf) for leaf in jax.tree.leaves(Magnet(2.5, _spins(4))))
    require(
        shapes == [(), (4, 4)],
        f"the leaves of Magnet(2.5, spins) have shapes {shapes}; "
        "there should be one for the temperature and one for the spins",
    )
    kinds: list[Any] = [jax.tree.structure(Magnet(heat, _spins(4))) for heat in (1.5, 3.0)]
    require(
        kinds[0] == kinds[1],
        "the static data differs with the temperature, so each would be compiled",
    )


@magnet_pytree.check("under vmap")
def _(Magnet: Any) -> None:
    temperatures, lattices = np.array([1.5, 3.0], "float32"), np.stack([_spins(6), -_spins(6).T])
    expect_run(
        "vmap both methods over a Magnet that holds two temperatures and two lattices",
        lambda: _fields(jit(vmap(_use))(Magnet(temperatures, lattices), lattices > 0)),
        equals=(temperatures, -np.ones_like(lattices), [*map(_costs, lattices)]),
    )


flip_chance = Exercise(
    id="flip-chance",
    title="The Metropolis rule",
    section=_STAGES,
    minutes=5,
    defines=("flip_chance",),
    causes=("branch-on-tracer",),
    hints=(
        "Both `if`s ask a tracer for its value, and the answer differs from site to site.",
        "Compute both sides for every site, and choose with `jnp.where`. Then see what yours "
        "gives when the cost and the temperature are both 0.",
        "`jnp.where(cost <= 0, 1.0, jnp.exp(-jnp.divide(cost, temperature)))` covers it, since "
        "`exp(-inf)` is 0. It takes arrays as it is.",
    ),
)

_COSTS = [[-8.0, -4.0, 0.0], [0.5, 4.0, 8.0]]
_TEMPERATURES = [2.3, 40.0, 0.05, 0.0]


def _chances(temperature: float) -> list[list[float]]:
    return [[plain_chance(cost, temperature) for cost in row] for row in _COSTS]


@flip_chance.check("under jit")
def _(flip_chance: Any) -> None:
    jitted = jit(flip_chance)
    for temperature in _TEMPERATURES:
        expect(jitted, 4.0, temperature, equals=plain_chance(4.0, temperature))
        expect(jitted, np.array(_COSTS, "float32"), temperature, equals=_chances(temperature))


@flip_chance.check("under vmap")
def _(flip_chance: Any) -> None:
    mapped, wanted = jit(vmap(flip_chance, in_axes=(None, 0))), [*map(_chances, _TEMPERATURES)]
    expect(mapped, np.array(_COSTS, "float32"), np.array(_TEMPERATURES, "float32"), equals=wanted)


class _Magnet(NamedTuple):
    """Stands in for stage 1, so that the later stages do not depend on the learner's."""

    temperature: Any
    spins: Any

    def flip_costs(self) -> Any:
        # As matrix products, which compile far faster than rolls when an answer unrolls them.
        same = np.eye(len(self.spins), dtype="float32")
        adjacent = np.roll(same, 1, axis=0) + np.roll(same, -1, axis=0)
        return 2 * self.spins * (adjacent @ self.spins + self.spins @ adjacent)

    def flipped(self, where: Any) -> "_Magnet":
        return self._replace(spins=jnp.where(where, -self.spins, self.spins))


chessboard_sweep = Exercise(
    id="chessboard-sweep",
    title="Half the lattice at once",
    section=_STAGES,
    minutes=10,
    defines=("sweep_magnet",),
    causes=("unrolled-loop", "value-dependent-shape"),
    hints=(
        "The loop over the sites is copied into the program. Does any site have to wait for "
        "another of the same colour?",
        "No site has a neighbour of its own colour. For each colour, work out the chances for the "
        "whole lattice, and use a mask to flip only that colour.",
        "With `rows, columns = jnp.indices(noise.shape)`, the mask is "
        "`(rows + columns) % 2 == colour`. Combine it with `noise < chance(...)` using `&`, and "
        "compute the costs afresh for the second colour.",
    ),
)


def _sweeping(sweep_magnet: Any) -> Named:
    def chance(cost: Any, temperature: Any) -> Any:
        return jnp.exp(jnp.where(cost > 0, -jnp.divide(cost, temperature), 0.0))

    def swept(temperature: Any, spins: Any, noise: Any) -> Any:
        magnet = sweep_magnet(_Magnet(temperature, spins), noise, chance)
        return magnet.temperature, magnet.spins

    return Named("sweep_magnet", swept)


@chessboard_sweep.check("program size")
def _(sweep_magnet: Any) -> None:
    inputs = {f"{n * n} sites": (2.0, _spins(n), _noise(1, n)[0]) for n in (2, 4)}
    does_not_grow(_sweeping(sweep_magnet), inputs)


@chessboard_sweep.check("the same spins as plain Python")
def _(sweep_magnet: Any) -> None:
    jitted, spins = jit(_sweeping(sweep_magnet)), _spins(4)
    for temperature, noise in zip([2.3, 5.0, 0.0] * 3, _noise(9, 4), strict=True):
        for start in (spins, np.ones_like(spins)):
            wanted, _ = plain_run(temperature, start, noise[None], 0)
            story = f"sweep_magnet(Magnet({temperature}, {brief(start)}), {brief(noise)}, chance)"
            _expect_as(story, jitted, temperature, start, noise, equals=(temperature, wanted))


warm_up = Exercise(
    id="warm-up",
    title="Readings that do not count",
    section=_STAGES,
    minutes=12,
    defines=("run_magnet",),
    causes=("branch-mismatch", "unrolled-loop", "static-value-needed"),
    hints=(
        "`keep` and `skip` return lists of different lengths, and which is taken depends on a "
        "traced value. The `for` is a second fault.",
        "Take a reading after every sweep, and decide afterwards which of them count. Then the "
        "loop is a `scan` over `noise`, with the magnet as its carry.",
        "`magnet, readings = lax.scan(body, magnet, noise)`. The mask is "
        "`jnp.arange(len(readings)) >= warm_up`, and `mean` takes a mask as `where=`.",
    ),
)


def _running(run_magnet: Any) -> Named:
    def sweep(magnet: _Magnet, noise: Any) -> _Magnet:
        # Any sweep will do. This one is quick to compile, and the order of the noise matters to it.
        return _Magnet(magnet.temperature, magnet.spins.T).flipped(noise < 0.3)

    def run(spins: Any, noise: Any, warm_up: Any) -> Any:
        magnet, mean = run_magnet(_Magnet(jnp.float32(2), spins), noise, warm_up, sweep)
        return magnet.spins, mean

    return Named("run_magnet", run)


@warm_up.check("right spins and mean under jit")
def _(run_magnet: Any) -> None:
    jitted, start, noise = jit(_running(run_magnet)), np.ones((4, 4), "float32"), _noise(9, 4)
    spins, readings = start, []
    for draws in noise:
        spins = np.where(draws < 0.3, -spins.T, spins.T)
        readings.append(abs(spins.mean()))
    for skipped in (2, 0, 8):
        story = (
            f"run_magnet under jit, with warm_up = {skipped} and {len(noise)} sweeps "
            f"whose readings are {brief(np.array(readings))}"
        )
        wanted = spins, np.mean(readings[skipped:])
        _expect_as(story, jitted, start, noise, skipped, equals=wanted)


@warm_up.check("program size")
def _(run_magnet: Any) -> None:
    inputs = {f"{n} sweeps": (_spins(4), _noise(n, 4), 1) for n in (4, 12)}
    does_not_grow(_running(run_magnet), inputs)


magnet_port = Exercise(
    id="magnet-port",
    title="The same magnet in TensorFlow",
    section=_STAGES,
    minutes=20,
    defines=("run_magnet_tf",),
    causes=("hidden-write-in-branch", "unrolled-loop"),
    hints=(
        "AutoGraph carries only what it sees assigned in the loop and the `if` themselves. Where "
        "are `total` and `count` assigned?",
        "Make them local variables of `run_magnet_tf`. The sweep is then your JAX one, line for "
        "line, with `tf.roll(spins, shift, axis)` for the neighbours.",
        "With `sites = tf.range(len(spins))`, the colours are `(sites[:, None] + sites) % 2`. For "
        "each colour, compute the costs and chances, and end with "
        "`spins = tf.where((noise < chance) & (colours == colour), -spins, spins)`.",
    ),
    frameworks=("tensorflow",),
)

_RUNS = [(2.3, 2), (5.0, 0), (0.0, 4), (2.3, 2)]


def _tensors(temperature: float, side: int, sweeps: int, skipped: int) -> tuple[Any, ...]:
    return tuple(map(tf.constant, (temperature, _spins(side), _noise(sweeps, side), skipped)))


@magnet_port.check("the same spins as plain Python")
def _(run_magnet_tf: Any) -> None:
    # The last run meets flips that cost nothing at a temperature of 0.
    for side, sweeps, runs in [(4, 5, _RUNS), (6, 9, [(3.0, 3), (0.0, 0)])]:
        for temperature, skipped in runs:
            wanted = plain_run(temperature, _spins(side), _noise(sweeps, side), skipped)
            expect(run_magnet_tf, *_tensors(temperature, side, sweeps, skipped), equals=wanted)


@magnet_port.check("one graph")
def _(run_magnet_tf: Any) -> None:
    uses_graphs(
        "call run_magnet_tf with several temperatures and warm-ups",
        lambda: [run_magnet_tf(*_tensors(heat, 4, 5, skipped)) for heat, skipped in _RUNS],
    )


@magnet_port.check("program size")
def _(run_magnet_tf: Any) -> None:
    require(tf_program.is_tf_function(run_magnet_tf), "`run_magnet_tf` is not a `tf.function`")
    sizes = [(4, 5), (6, 9)]
    inputs = {f"{n} sweeps of {side**2} sites": _tensors(2.3, side, n, 2) for side, n in sizes}
    does_not_grow(run_magnet_tf, inputs)
