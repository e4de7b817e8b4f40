"""Correct JAX programs, many of which look like a fault."""

import dataclasses
import time
from functools import partial

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.tree_util import register_dataclass

XS = jnp.array([1.0, -2.0, 3.0])


def explicit_keys():
    draw = jax.jit(lambda key: jax.random.normal(key))
    return [draw(key) for key in jax.random.split(jax.random.key(0))]


def host_randomness_outside():
    rng = np.random.default_rng()
    double = jax.jit(lambda x: 2 * x)
    return [double(rng.normal() + np.random.rand()) for _ in range(3)]


def seeded_constants_inside():
    @jax.jit
    def project(x):
        return x @ np.random.default_rng(0).normal(size=3)

    return [project(XS), project(XS)]


def rounding():
    return jax.jit(lambda x: jnp.log(jnp.sqrt(x)) + (x * 1e4 + 0.1) / 3)(0.7)


def where_that_is_never_differentiated():
    return jax.jit(lambda x: jnp.where(x > 0, jnp.sqrt(x), 0.0))(XS)


def one_trace_per_shape():
    total = jax.jit(lambda xs: xs.sum())
    return [total(np.ones(n)) for n in (1, 2, 3, 4, 1, 2)]


def static_flag_and_sizes():
    @partial(jax.jit, static_argnames=("training", "size"))
    def layer(x, training, size):
        return jnp.full(size, x / 2 if training else x)

    return [layer(1.0, training, size) for training in (True, False) for size in (1, 2)]


def short_loops():
    @jax.jit
    def forward(layers, x):
        for w in layers:
            x = w * x
        for _ in range(5):
            x = (x + 2 / x) / 2
        return x

    return forward([1.0] * 8, np.ones(8))


def python_loop_that_adds_nothing():
    @jax.jit
    def scale(x):
        return x * sum(1 / k for k in range(1, 100))

    return scale(1.0)


def deliberate_modes():
    @jax.jit
    def edges(i):
        return XS.at[i].get(mode="clip"), XS.at[i].set(0, mode="drop"), XS[-1], XS[1:9]

    return edges(7)


def stray_read_is_masked():
    return jax.jit(lambda i: jnp.where(i < 3, XS[i], 0.0))(jnp.array([1, 5]))


def padded_nonzero():
    return jax.jit(lambda xs: jnp.nonzero(xs > 0, size=3, fill_value=-1))(XS)


def debug_print_and_callback():
    seen = []

    @jax.jit
    def step(x):
        jax.debug.print("x = {}", x)
        jax.debug.callback(lambda value: seen.append(float(value)), x)
        return x

    return step(1.0), step(2.0)


def announcing_traces_on_purpose():
    @jax.jit
    def double(x):
        print("tracing")
        return 2 * x

    return double(1.0), double(2.0)


def state_kept_outside():
    class Tally:
        def __init__(self):
            self.total, self.calls = 0.0, 0
            self.add = jax.jit(lambda total, x: total + self.weight * x)
            self.weight = 2.0

        def __call__(self, x):
            self.calls += 1
            self.total = self.add(self.total, x)
            return self.total

    tally = Tally()
    return [tally(x) for x in (1.0, 2.0, 3.0)]


def another_key_of_the_dict_changes():
    config = {"gain": 2.0, "step": 0}
    amplify = jax.jit(lambda x: config["gain"] * x)
    for config["step"] in range(3):
        amplify(1.0)


def argument_updated_and_returned():
    @jax.jit
    def step(state):
        state["x"] = state["x"] + 1
        return state

    def body(carry, x):
        carry["x"] += x
        return carry, None

    return step(step({"x": 0.0})), lax.scan(body, {"x": 0.0}, XS)


def local_lists_and_a_memo():
    memo = {}

    def table(n):
        if n not in memo:
            memo[n] = np.arange(n)
        return memo[n]

    @jax.jit
    def features(x):
        parts = []
        for power in (1, 2):
            parts.append(x**power)
        return sum(parts) * table(3)

    return features(XS), features(XS)


def new_frozen_config_each_call():
    @dataclasses.dataclass(frozen=True)
    class Config:
        scale: float

    scale = jax.jit(lambda x, config: config.scale * x, static_argnums=1)
    return [scale(1.0, Config(value)) for value in (1.0, 2.0, 1.0, 2.0)]


def pytree_changed_between_calls():
    @register_dataclass
    @dataclasses.dataclass
    class Spring:
        k: float

        @jax.jit
        def force(self, x):
            return self.k * x

    spring = Spring(1.0)
    first = spring.force(1.0)
    spring.k = 2.0
    return first, spring.force(1.0)


def timed_from_outside():
    start = time.perf_counter()
    jax.jit(lambda x: x + 1)(1.0).block_until_ready()
    return time.perf_counter() - start


def branches_without_jit():
    return [lax.cond(x > 0, lambda x: x, lambda x: -x, x) for x in XS]


def equinox_training():
    model = eqx.nn.Linear(3, 1, key=jax.random.key(0))

    @eqx.filter_jit
    def step(model, x):
        grads = eqx.filter_grad(lambda model: model(x).sum() ** 2)(model)
        return jax.tree.map(lambda w, g: w - 0.01 * g, model, grads)

    for _ in range(3):
        model = step(model, XS)
    return model


def a_few_closures_each_made_once():
    def scaler(k):
        return jax.jit(lambda x: k * x)

    scalers = [scaler(k) for k in (1.0, 2.0, 3.0)]
    return [scale(1.0) for scale in scalers]


def an_iterator_made_inside_the_trace():
    def shift(offsets):
        return next(offsets)

    @jax.jit
    def spread(xs):
        offsets = iter([xs, 2 * xs])
        return shift(offsets) + shift(offsets)

    return spread(XS), spread(-XS)


def a_push_with_its_pop():
    names = []

    @jax.jit
    def layer(xs):
        names.append("layer")
        ys = xs * len(names)
        names.pop()
        return ys

    return layer(XS), layer(-XS)


def a_loop_over_many_parameters():
    @jax.jit
    def decay(params):
        return {name: 0.9 * value for name, value in params.items()}

    return decay({f"w{i}": XS for i in range(34)})


def flatten_leaves_out_bookkeeping_and_stores_a_logarithm():
    @jax.tree_util.register_pytree_node_class
    class Width:
        def __init__(self, scale, edits=0):
            self.scale, self.edits = jnp.asarray(scale), edits

        def tree_flatten(self):
            return (jnp.log(self.scale),), None

        @classmethod
        def tree_unflatten(cls, aux, children):
            return cls(jnp.exp(*children))

    width = Width(2.0, edits=3)
    return jax.jit(jax.grad(lambda width: width.scale**2))(width).scale, width.edits


def one_key_is_folded_and_split_outside_jit():
    key = jax.random.PRNGKey(0)
    rows = [jax.random.normal(jax.random.fold_in(key, row)) for row in range(3)]
    rows += [jax.random.normal(key), jax.random.normal(jax.random.split(key, 5)[4])]
    return jax.jit(jnp.stack)(rows), jax.jit(lambda xs: -xs)(XS)


def a_parameter_shares_its_name_with_a_global():
    global weights

    @jax.jit
    def halve(weights):
        return [weight / 2 for weight in weights]

    weights = [XS]
    for _ in range(3):
        weights = halve(weights)
    return weights


def wide_values_are_only_rounded():
    times = 1_700_000_000 + np.arange(3.0)
    values = [times - times[0], np.array([0.1 + 0.2, 0.3, 0.3]), np.array([0, 1e-60, -1e100])]
    values += [np.array([1, -5, 2**31 - 1]), jnp.asarray(times, jnp.float32)]
    return jax.jit(lambda values, mass: list(map(jnp.asarray, values)))(values, 5.972e24)


def vmap_runs_its_python_on_every_call():
    calls, double = [], jax.jit(lambda x: 2 * x)

    def grow(x):
        calls.append("grow")
        for _ in range(40):
            x = x + x
        return double(x)

    return [jax.vmap(grow)(XS) for _ in range(3)], calls


def a_shape_and_dtype_is_static():
    @partial(register_dataclass, data_fields=["values"], meta_fields=["like"])
    @dataclasses.dataclass
    class Flat:
        values: jax.Array
        like: jax.ShapeDtypeStruct

    unravel = jax.jit(lambda flat: flat.values.reshape(flat.like.shape))
    return unravel(Flat(XS, jax.ShapeDtypeStruct((3, 1), XS.dtype)))


def jax_reads_past_the_end_for_its_own_purposes():
    @jax.jit
    def summarise(xs, groups):
        return jnp.nonzero(xs > 0, size=5), jax.ops.segment_sum(xs, groups, 2)

    return summarise(XS, np.array([0, 1, 7]))


def a_loop_over_a_list_of_many_parameters():
    return jax.jit(lambda params: [0.9 * value for value in params])([XS] * 34)


def one_of_two_draws_is_selected():
    @jax.jit
    def act(key, logits, explores):
        wild = jax.random.categorical(key, logits / 5)
        tame = jax.random.categorical(key, logits * 5)
        return jnp.where(explores, wild, tame)

    return act(jax.random.key(0), XS, True)


def a_key_is_cloned():
    def antithetic(key):
        return jax.random.normal(key) - 2 * jax.random.normal(jax.random.clone(key))

    return jax.jit(antithetic)(jax.random.key(0)), antithetic(jax.random.key(1))


def the_step_that_was_done_is_logged():
    @jax.jit
    def train(state):
        slope = jax.grad(lambda w: jnp.sum(w**2))(state["w"])
        return {"w": state["w"] - 0.1 * slope, "count": state["count"] + 1}, state["count"]

    state = {"w": XS, "count": jnp.array(0)}
    for _ in range(4):
        state, done = train(state)
    return done


def two_methods_are_compared_on_one_key():
    key, walk = jax.random.key(0), jax.jit(lambda key, size: size * jax.random.normal(key))
    short = walk(key, 1.0)
    long = walk(key, 2.0)
    return bool(abs(short) < abs(long))


def a_rate_is_swept_with_one_key():
    key, walk = jax.random.key(0), jax.jit(lambda key, size: size * jax.random.normal(key))
    return [walk(key, size) for size in (1.0, 2.0, 3.0)]


def a_call_is_timed_with_one_key():
    key, sample = jax.random.key(0), jax.jit(lambda key: jax.random.normal(key))
    for _ in range(3):
        jax.block_until_ready(sample(key))


def a_network_and_its_target_start_alike():
    key, gap = jax.random.key(0), jax.jit(lambda nets: nets["online"].bias - nets["target"].bias)
    return gap(dict(online=eqx.nn.Linear(1, 1, key=key), target=eqx.nn.Linear(1, 1, key=key)))


def rules_that_differ_on_purpose():
    reverse, rounded = jax.custom_vjp(lambda x: x), jax.custom_jvp(lambda x: jnp.round(x))
    reverse.defvjp(lambda x: (x, None), lambda _, back: (-back,))
    rounded.defjvp(lambda xs, ts: (rounded(*xs), *ts))
    softplus = jax.custom_jvp(lambda x: jnp.log1p(jnp.exp(x)))
    softplus.defjvp(lambda xs, ts: (softplus(*xs), jax.nn.sigmoid(*xs) * ts[0]))
    return jax.jit(jax.grad(lambda x: softplus(rounded(reverse(x)))))(0.3)


def print_in_a_branch_that_all_rows_share():
    def step(x, is_verbose):
        jax.lax.cond(is_verbose, lambda: jax.debug.print("{}", x), lambda: None)
        return jax.pure_callback(lambda x: x, x, x, vmap_method="expand_dims")

    return jax.jit(jax.vmap(step, (0, None)))(jnp.ones(2), False)


def print_in_a_branch_and_outside_it():
    def show(x):
        jax.debug.print("{}", x)

    return jax.jit(lambda x: (show(x), jax.lax.cond(x > 0, show, lambda x: None, x)))(1.0)
