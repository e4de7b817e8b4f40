"""JAX programs that raise nothing and are wrong or slow. The mark is on the line at fault."""

import dataclasses
import itertools
import random
import time
from functools import partial

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.tree_util import register_dataclass, register_pytree_node_class

XS = jnp.array([1.0, -2.0, 3.0])
SETTINGS = {"gain": 1.0}


def counter_on_a_bound_method():
    class Clock:
        ticks = 0

        def tick(self, x):
            self.ticks += 1  # <- effect-runs-once
            return x + self.ticks

    tick = jax.jit(Clock().tick)
    return [tick(1.0), tick(1.0)]


def print_in_a_helper():
    def report(x):
        print("x is", x)  # <- effect-runs-once

    @jax.jit
    def double(x):
        report(x)
        return 2 * x

    return [double(1.0), double(2.0)]


def iterator_in_fori_loop():
    numbers = iter(range(10))
    return lax.fori_loop(0, 5, lambda i, total: total + next(numbers), 0)  # <- effect-runs-once


def counter_in_a_scan_body():
    passes = [0]

    @jax.jit
    def total(xs):
        def step(carry, x):
            passes[0] += 1  # <- effect-runs-once
            return carry + x, None

        return lax.scan(step, 0.0, xs)[0]

    return total(XS), passes


def log_is_too_short():
    log = []

    @jax.jit
    def step(x):
        log.append(x)  # <- effect-runs-once
        return x

    step(1.0), step(2.0)
    return len(log)


def tracer_handed_back():
    class Net:
        def __call__(self, x):
            self.hidden = x * 2  # <- leaked-tracer
            return self.hidden + 1

    net = Net()
    jax.jit(net)(1.0)
    return net.hidden


def tracer_left_in_a_history():
    history = []

    @jax.jit
    def step(x):
        history.append(x**2)  # <- leaked-tracer
        return x / 2

    return step(step(4.0))


def tracer_kept_from_grad():
    kept = {}

    def loss(x):
        kept["error"] = x - 1  # <- leaked-tracer
        return (x - 1) ** 2

    return jax.grad(loss)(3.0), kept["error"]


def global_numpy_noise():
    noisy = jax.jit(lambda x: x + np.random.normal(size=3))  # <- frozen-randomness
    return [noisy(XS), noisy(XS)]


def stdlib_random_in_a_scan():
    def step(position, _):
        return position + random.choice([-1, 1]), position  # <- frozen-randomness

    return lax.scan(step, 0, length=5)


def unseeded_generator():
    @jax.jit
    def noisy(x):
        rng = np.random.default_rng()  # <- frozen-randomness
        return x + rng.normal()

    return [noisy(1.0), noisy(1.0)]


def clock():
    start = time.time()

    @jax.jit
    def stamp(x):
        return x, time.time() - start  # <- frozen-randomness

    return [stamp(1.0), stamp(1.0)]


def dict_entry_changes():
    @jax.jit
    def amplify(x):
        return SETTINGS["gain"] * x  # <- stale-capture

    first = amplify(1.0)
    SETTINGS["gain"] = 3.0
    return first, amplify(1.0)


def closure_read_by_a_helper():
    rate = 0.1

    def update(w):
        return w - rate  # <- stale-capture

    step = jax.jit(lambda w: jax.vmap(update)(w))
    w = XS
    for _ in range(3):
        w = step(w)
        rate /= 2
    return w


def numpy_array_changed_in_place():
    weights = np.ones(3)
    dot = jax.jit(lambda x: x @ weights.copy())  # <- stale-capture
    first = dot(XS)
    weights[0] = 5
    return first, dot(XS)


def attribute_of_a_bound_method():
    class Oven:
        heat = 100.0

        def bake(self, x):
            return self.heat * x  # <- stale-capture

    oven = Oven()
    bake = jax.jit(oven.bake)
    first = bake(1.0)
    oven.heat = 200.0
    return first, bake(1.0)


def static_config_changes():
    class Config:
        def __init__(self):
            self.scale = 1.0

    @partial(jax.jit, static_argnames="config")  # <- stale-static-object
    def scale(x, config):
        return config.scale * x

    config = Config()
    first = scale(1.0, config=config)
    config.scale = 2.0
    return first, scale(1.0, config=config)


def object_in_aux_data_changes():
    class Plant:
        def __init__(self, bias):
            self.bias = bias

    @register_pytree_node_class
    class Controller:
        def __init__(self, plant, x):
            self.plant, self.x = plant, x

        def tree_flatten(self):
            return (self.x,), self.plant  # <- stale-static-object

        @classmethod
        def tree_unflatten(cls, plant, children):
            return cls(plant, *children)

        @jax.jit
        def respond(self, u):
            return self.plant.bias + u + self.x

    controller = Controller(Plant(5.0), 2.0)
    first = controller.respond(10.0)
    controller.plant.bias = 100.0
    return first, controller.respond(10.0)


def fields_swapped():
    @register_pytree_node_class
    class Range:
        def __init__(self, low, high):
            self.low, self.high = low, high

        def tree_flatten(self):
            return (self.high, self.low), None

        @classmethod
        def tree_unflatten(cls, aux, children):
            return cls(*children)  # <- bad-flatten

    return jax.jit(lambda r: r.high - r.low)(Range(1.0, 4.0))


def field_falls_back_to_its_default():
    @register_pytree_node_class
    class Price:
        def __init__(self, net, tax=0.0):
            self.net, self.tax = net, tax

        def tree_flatten(self):
            return (self.net,), None  # <- bad-flatten

        @classmethod
        def tree_unflatten(cls, aux, children):
            return cls(*children)

    return jax.jit(lambda price: price.net + price.tax)(Price(10.0, 2.0))


def converted_twice():
    @register_dataclass
    @dataclasses.dataclass
    class Length:
        metres: float

        def __post_init__(self):
            self.metres = self.metres / 100  # <- unflatten-runs-init

    return jax.jit(lambda length: length.metres)(Length(250.0))


def dict_argument_updated():
    @jax.jit
    def deposit(account, amount):
        account["balance"] += amount  # <- mutated-copy

    account = {"balance": 1.0}
    deposit(account, 2.0)
    return account


def effect_in_the_branch_not_taken():
    alarms = []

    def alarm(x):
        alarms.append("too hot")  # <- both-branches-traced
        return x

    jax.jit(lambda x: lax.cond(x > 100, alarm, lambda x: x, x))(20.0)
    return len(alarms)


def print_in_an_eager_switch():
    def second(x):
        print("second")  # <- both-branches-traced
        return x

    return lax.switch(0, [lambda x: -x, second], 1.0)


def entropy_at_zero():
    def entropy(p):
        terms = p * jnp.log(p)  # <- nan-gradient
        return -jnp.where(p > 0, terms, 0.0).sum()

    return jax.jit(jax.value_and_grad(entropy))(jnp.array([0.0, 1.0]))


def nan_reaches_the_weights():
    def sinc(x):
        return jnp.where(x == 0, 1.0, jnp.sin(x) / x)  # <- nan-gradient

    return 0.0 - 0.1 * jax.vmap(jax.grad(sinc))(jnp.array([0.0, 1.0]))


def write_dropped():
    @jax.jit
    def tally(counts, face):
        return counts.at[face].add(1)  # <- index-out-of-bounds

    return tally(jnp.zeros(6), 6)


def lookup_under_vmap():
    return jax.jit(jax.vmap(lambda i: XS[i]))(jnp.array([0, 7]))  # <- index-out-of-bounds


def off_by_one_in_a_loop():
    def step(i, total):
        return total + XS[i + 1]  # <- index-out-of-bounds

    return lax.fori_loop(0, 3, step, 0.0)


def window_slides_back():
    return jax.jit(lambda i: lax.dynamic_slice(XS, (i,), (2,)))(2)  # <- index-out-of-bounds


def switch_past_its_branches():
    return jax.jit(lambda i: lax.switch(i, [jnp.sin, jnp.cos], 1.0))(2)  # <- index-out-of-bounds


def fresh_lambda():
    return [jax.jit(lambda x: x + 1)(float(i)) for i in range(3)]  # <- retracing


def jit_inside_a_method():
    class Model:
        def predict(self, x):
            @jax.jit  # <- retracing
            def forward(x):
                return 2 * x

            return forward(x)

    model = Model()
    return [model.predict(1.0) for _ in range(3)]


def static_learning_rate():
    @partial(jax.jit, static_argnums=1)  # <- retracing
    def step(w, rate):
        return w * rate

    return [step(1.0, 0.9**i) for i in range(1, 5)]


def growing_input():
    total = jax.jit(lambda xs: xs.sum())
    return [total(np.ones(n)) for n in range(1, 7)]  # <- retracing


def loop_over_the_input():
    @jax.jit
    def total(xs):
        result = 0.0
        for i in range(len(xs)):  # <- unrolled-loop
            result += xs[i]
        return result

    return total(np.ones(12))


def long_fixed_loop():
    @jax.jit
    def settle(x):
        for _ in range(50):  # <- unrolled-loop
            x = 0.9 * x
        return x

    return settle(1.0)


def comprehension_over_rows():
    return jax.jit(lambda xs: sum([2 * x for x in xs]))(np.ones(10))  # <- unrolled-loop


def equinox_model_captured():
    model = eqx.nn.Linear(3, 1, key=jax.random.key(0))

    @eqx.filter_jit
    def predict(x):
        return model(x)  # <- stale-capture

    before = predict(XS)
    model = jax.tree.map(lambda leaf: 2 * leaf, model)
    return before, predict(XS)


def serial_numbers():
    serials = itertools.count(1)
    label = jax.jit(lambda x: x + next(serials))  # <- effect-runs-once
    return [label(0), label(0)]


def first_array_in_a_static_field():
    @register_pytree_node_class
    class Filter:
        def __init__(self, gain, taps):
            self.gain, self.taps = gain, taps

        def tree_flatten(self):
            return (self.gain,), self.taps  # <- array-in-static-data

        @classmethod
        def tree_unflatten(cls, taps, children):
            return cls(*children, taps)

    return jax.jit(lambda f: f.gain * f.taps)(Filter(2.0, np.ones(3)))


def made_static_by_a_call():
    class Settings:
        gain = 1.0

    def amplify(x, settings):
        return x * settings.gain

    fast = jax.jit(amplify, static_argnums=1)  # <- stale-static-object
    settings = Settings()
    before = fast(1.0, settings)
    settings.gain = 2.0
    return before, fast(1.0, settings)


def attribute_dropped_under_grad():
    @register_pytree_node_class
    class Spring:
        def __init__(self, stretch, stiffness=1.0):
            self.stretch, self.stiffness = stretch, stiffness

        def tree_flatten(self):
            return (self.stretch,), None  # <- bad-flatten

        @classmethod
        def tree_unflatten(cls, aux, children):
            return cls(*children)

    energy = jax.grad(lambda spring: spring.stiffness * spring.stretch**2)
    return energy(Spring(2.0, stiffness=30.0)).stretch


def constructor_clips_a_gradient():
    @register_pytree_node_class
    class Valve:
        def __init__(self, opening):
            self.opening = jnp.clip(opening, 0.0, 1.0)

        def tree_flatten(self):
            return (self.opening,), None

        @classmethod
        def tree_unflatten(cls, aux, children):
            return cls(*children)  # <- unflatten-runs-init

    return jax.grad(lambda valve: 5 * valve.opening)(Valve(0.5)).opening


def large_ids_wrap_on_the_way_into_jit():
    is_known = jax.jit(lambda ids: ids > 0)
    return is_known(np.array([7, 3_000_000_000]))  # <- narrowed-to-32-bits


def times_merge_before_jit():
    times = jnp.asarray(1.7e9 + np.arange(3.0))  # <- narrowed-to-32-bits
    return jax.jit(lambda times: times - times[0])(times)


def times_are_passed_one_by_one():
    elapsed = jax.jit(lambda start, end, rate: rate * (end - start))
    return elapsed(1.7e9, 1.7e9 + 5, 0.5)  # <- narrowed-to-32-bits


def captured_times_merge():
    times = 1.7e9 + np.arange(3.0)

    @jax.jit
    def since(start):
        return jnp.subtract(times, start)  # <- narrowed-to-32-bits

    return since(0.0)


def vmap_changes_its_own_dict():
    def drain(tank, amount):
        tank["level"] = tank["level"] - amount  # <- mutated-copy
        return amount

    tank = {"level": XS}
    return jax.vmap(drain)(tank, XS), tank


def vmap_draws_once_for_all_rows():
    def jitter(x):
        return x + np.random.rand()  # <- frozen-randomness

    return jax.vmap(jitter)(XS)


def a_logarithm_of_a_negative_number_on_a_late_step():
    @jax.jit
    def drain(level):
        return level - 1, jnp.log(level)  # <- invalid-value

    level = jnp.float32(136.5)
    for _ in range(200):
        level, loudness = drain(level)
    return loudness


def repeated_eigenvalues():
    def root(matrix):
        values, vectors = jnp.linalg.eigh(matrix)  # <- nan-gradient
        return ((vectors * jnp.sqrt(values)) @ vectors.T).sum()

    return jax.jit(jax.grad(root))(jnp.eye(2))


def index_strays_only_on_the_last_calls():
    rate_at = jax.jit(lambda schedule, step: schedule[step])  # <- index-out-of-bounds
    return [rate_at(np.arange(98.0), step) for step in range(100)][-1]


def many_lengths_among_more_calls():
    total = jax.jit(lambda tokens: tokens.sum())
    return [total(np.ones(1 + step % 10)) for step in range(40)][-1]  # <- retracing


def bare_scan_reads_a_stale_rate():
    rate = 1.0

    def grow(total, _):
        return total + rate, None  # <- stale-capture

    first = lax.scan(grow, 0.0, length=2)
    rate = 5.0
    return first, lax.scan(grow, 0.0, length=2)


def backward_rule_lacks_a_factor():
    square = jax.custom_vjp(lambda x: x * x)
    square.defvjp(lambda x: (x * x, x), lambda x, back: (back * x,))  # <- bad-custom-rule
    return jax.jit(jax.grad(square))(3.0)


def a_gap_in_the_data_is_masked_too_late():
    def loss(rate, reported):
        errors = (rate - reported) ** 2  # <- nan-gradient
        return jnp.where(jnp.isnan(reported), 0.0, errors).sum()

    return jax.jit(jax.value_and_grad(loss))(1.0, np.array([2.0, np.nan]))


def function_on_a_static_object_is_replaced():
    class Stage:
        @partial(jax.jit, static_argnums=0)  # <- stale-static-object
        def apply(self, level):
            return self.curve(level)

    stage = Stage()
    stage.curve = lambda level: 2 * level
    before = stage.apply(5.0)
    stage.curve = lambda level: 3 * level
    return before, stage.apply(5.0)


def lookup_with_no_program_at_all():
    return XS[jnp.array([0, 7])].sum()  # <- index-out-of-bounds


def times_merge_in_device_put():
    times = jax.device_put(1.7e9 + np.arange(3.0))  # <- narrowed-to-32-bits
    return jax.jit(lambda times: times - times[0])(times)


def pure_callback_that_only_saves():
    @jax.jit
    def double(x):
        jax.pure_callback(lambda x: x, x, x)  # <- effect-in-pure-callback
        return 2 * x

    return double(XS)


def print_in_a_branch_under_vmap():
    def warn(x):
        jax.debug.print("negative: {}", x)  # <- effect-in-untaken-branch
        return -x

    return jax.jit(jax.vmap(lambda x: lax.cond(x < 0, warn, lambda x: x, x)))(XS)
