"""JAX programs that raise. The mark names the cause, on the line at fault."""

import dataclasses
from functools import cached_property, partial
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.tree_util import register_dataclass, register_pytree_node, register_pytree_node_class

XS = jnp.array([1.0, -2.0, 3.0])


def plain_object_as_argument():
    class Config:  # <- unregistered-class
        rate = 2.0

    jax.jit(lambda config, x: config.rate * x)(Config(), 1.0)


def plain_object_under_grad():
    @dataclasses.dataclass
    class Params:  # <- unregistered-class
        w: float

    jax.grad(lambda params: params.w**2)(Params(1.0))


def subclass_of_a_pytree():
    @register_dataclass
    @dataclasses.dataclass
    class Base:
        w: float

    class Child(Base):  # <- unregistered-class
        pass

    jax.jit(lambda models: models["a"].w)({"a": Child(1.0)})


def plain_object_returned():
    class Result:  # <- unregistered-class
        def __init__(self, value):
            self.value = value

    jax.jit(lambda x: Result(x))(1.0)


def plain_object_as_carry():
    @dataclasses.dataclass
    class State:  # <- unregistered-class
        total: float

    lax.scan(lambda state, x: (State(state.total + x), x), State(0.0), XS)


def plain_object_under_vmap():
    @dataclasses.dataclass
    class Batch:  # <- unregistered-class
        xs: jax.Array

    jax.vmap(lambda batch: batch.xs * 2)(Batch(XS))


def string_field():
    class Layer(NamedTuple):
        weight: float
        name: str  # <- non-array-leaf

    jax.jit(lambda layer: layer.weight)(Layer(1.0, "first"))


def function_as_argument():
    @jax.jit  # <- non-array-leaf
    def apply(activation, x):
        return activation(x)

    apply(lambda x: x * 2, 1.0)


def string_in_a_carry():
    start = {"total": 0.0, "unit": "kg"}  # <- non-array-leaf
    lax.fori_loop(0, 3, lambda i, state: state, start)


def equinox_model_under_plain_jit():
    model = eqx.nn.MLP(3, 1, 4, 1, key=jax.random.key(0))

    @jax.jit  # <- non-array-leaf
    def predict(model, x):
        return model(x)

    predict(model, XS)


def children_by_position_and_aux_by_keyword():
    @register_pytree_node_class
    class Outer:
        def __init__(self, plant, x):
            self.plant, self.x = plant, x

        def tree_flatten(self):
            return (self.x,), {"plant": self.plant}

        @classmethod
        def tree_unflatten(cls, aux, children):
            return cls(*children, **aux)  # <- bad-flatten

    jax.jit(lambda outer: outer.x)(Outer("fern", 2.0))


def unflatten_lacks_aux():
    class Inner:
        def __init__(self, a):
            self.a = a

        def flatten(self):
            return (self.a,), None

        @classmethod
        def rebuild(cls, children):  # <- bad-flatten
            return cls(*children)

    register_pytree_node(Inner, Inner.flatten, Inner.rebuild)
    jax.jit(lambda inner: inner.a)(Inner(1.0))


def flatten_drops_a_field():
    @register_pytree_node_class
    class Pair:
        def __init__(self, a, b):
            self.a, self.b = a, b

        def tree_flatten(self):
            return (self.a,), None  # <- bad-flatten

        @classmethod
        def tree_unflatten(cls, aux, children):
            return cls(*children)

    jax.jit(lambda pair: pair.a)(Pair(1.0, 2.0))


def unflatten_parameters_swapped():
    @register_pytree_node_class
    class Point:
        def __init__(self, x, y):
            self.x, self.y = x, y

        def tree_flatten(self):
            return (self.x, self.y), None

        @classmethod
        def tree_unflatten(cls, children, aux):  # <- bad-flatten
            return cls(*children)

    jax.jit(lambda point: point.x)(Point(1.0, 2.0))


def children_not_iterable():
    @register_pytree_node_class
    class Box:
        def __init__(self, x):
            self.x = x

        def tree_flatten(self):
            return self.x, None  # <- bad-flatten

        @classmethod
        def tree_unflatten(cls, aux, children):
            return cls(*children)

    jax.jit(lambda box: box.x)(Box(1.0))


def post_init_checks():
    @register_dataclass
    @dataclasses.dataclass
    class Mass:
        kilos: float

        def __post_init__(self):
            assert self.kilos > 0  # <- unflatten-runs-init

    jax.grad(jax.jit(lambda mass: mass.kilos))(Mass(1.0))


def init_converts_a_placeholder():
    class Weights:
        def __init__(self, w):
            self.w = jnp.asarray(w)

    def rebuild(aux, leaves):
        return Weights(*leaves)  # <- unflatten-runs-init

    register_pytree_node(Weights, lambda weights: ((weights.w,), None), rebuild)
    jax.jacobian(lambda weights: weights)(Weights(XS))


def array_in_aux():
    @register_pytree_node_class
    class Grid:
        def __init__(self, scale, points):
            self.scale, self.points = scale, points

        def tree_flatten(self):
            return (self.scale,), self.points  # <- array-in-static-data

        @classmethod
        def tree_unflatten(cls, points, leaves):
            return cls(*leaves, points)

    total = jax.jit(lambda grid: grid.scale * grid.points.sum())
    total(Grid(1.0, XS + 1))
    total(Grid(1.0, XS + 2))


def array_in_static_field():
    @register_dataclass
    @dataclasses.dataclass
    class Filter:
        gain: float
        taps: np.ndarray = dataclasses.field(metadata={"static": True})  # <- array-in-static-data

    apply = jax.jit(lambda f: f.gain * f.taps)
    for f in [Filter(1.0, np.ones(2)), Filter(1.0, np.zeros(2))]:
        apply(f)


def while_in_a_helper():
    def halve(x):
        while x > 1:  # <- branch-on-tracer
            x = x / 2
        return x

    jax.jit(jax.grad(lambda x: halve(x) ** 2))(8.0)


def builtin_max():
    jax.jit(lambda x: max(x, 0.0))(1.0)  # <- branch-on-tracer


def and_in_a_scan():
    def step(total, x):
        inside = x > 0 and x < 2  # <- branch-on-tracer
        return total + inside, x

    lax.scan(step, 0, XS)


def zeros_of_a_count():
    @jax.jit
    def ones_for_positives(xs):
        count = (xs > 0).sum()
        return jnp.ones(count)  # <- value-dependent-shape

    ones_for_positives(XS)


def side_from_jnp_sqrt():
    @jax.jit
    def square(flat):
        side = int(jnp.sqrt(len(flat)))  # <- static-value-needed
        return flat.reshape(side, side)

    square(jnp.ones(4))


def slice_bound():
    jax.jit(lambda xs, i: xs[i : i + 2])(XS, 1)  # <- static-value-needed


def traced_axis():
    @jax.jit  # <- static-value-needed
    def total(xs, axis):
        return xs.sum(axis=axis)

    total(XS, 0)


def arange_of_an_argument():
    jax.jit(lambda n: jnp.arange(n))(3)  # <- static-value-needed


def list_index():
    prices = [1.0, 2.0]
    jax.jit(lambda i: prices[i])(1)  # <- static-value-needed


def float_of_a_loss():
    jax.jit(lambda x: float(x) * 2)(1.0)  # <- static-value-needed


def boolean_mask():
    jax.jit(lambda xs: xs[xs > 0].sum())(XS)  # <- value-dependent-shape


def one_argument_where():
    jax.jit(lambda xs: jnp.where(xs > 0))(XS)  # <- value-dependent-shape


def repeat_by_data():
    jax.jit(lambda counts: jnp.repeat(XS, counts))(jnp.arange(3))  # <- value-dependent-shape


def numpy_function():
    jax.grad(lambda x: np.sin(x))(1.0)  # <- numpy-on-tracer


def numpy_table():
    table = np.arange(4.0)
    jax.jit(lambda i: table[i])(1)  # <- numpy-on-tracer


def numpy_buffer():
    @jax.jit
    def fill(x):
        out = np.zeros(2)
        out[0] = x  # <- numpy-on-tracer
        return out

    fill(1.0)


def dict_as_static():
    scale = jax.jit(lambda x, options: x * options["by"], static_argnames="options")
    options = {"by": 2}  # <- bad-static-argument
    scale(1.0, options=options)


def tracer_as_static():
    @partial(jax.jit, static_argnums=1)  # <- bad-static-argument
    def power(x, n):
        return x**n

    jax.jit(lambda x, n: power(x, n))(2.0, 3)


def switch_lists():
    def keep(rows):
        return rows  # <- branch-mismatch

    def grow(rows):
        return [*rows, XS]

    lax.switch(1, [grow, grow, keep], [])


def cond_dtypes():
    lax.cond(
        True,
        lambda x: x * 0.5,
        lambda x: 0,  # <- branch-mismatch
        XS[0],
    )


def raise_in_a_branch():
    def refuse(x):
        raise ValueError("negative")  # <- both-branches-traced

    jax.jit(lambda x: lax.cond(x < 0, refuse, jnp.sqrt, x))(4.0)


def carry_starts_as_integer():
    def add(total, x):
        return total + x, None

    start = jnp.zeros((), int)  # <- carry-mismatch
    lax.scan(add, start, XS)


def carry_grows():
    def extend(i, seen):
        longer = jnp.append(seen, i)  # <- carry-mismatch
        return longer

    lax.fori_loop(0, 3, extend, jnp.zeros(1))


def while_drops_part_of_its_state():
    def body(state):
        count, total, _ = state
        return count + 1, total  # <- carry-mismatch

    lax.while_loop(lambda state: state[0] < 3, body, (0, 0.0, 1.0))


def scan_body_returns_no_pair():
    def add(total, x):
        return total + x  # <- carry-mismatch

    lax.scan(add, 0.0, XS)


def grad_of_fori_with_traced_bound():
    def grow(x, n):
        return lax.fori_loop(0, n, lambda i, y: y * x, 1.0)  # <- grad-through-while

    def loss(x, n):
        return grow(x, n) ** 2

    jax.jit(jax.grad(loss))(2.0, 3)


def leak_through_attribute():
    class Model:
        def forward(self, x):
            hidden = x * 2
            self.hidden = hidden  # <- leaked-tracer
            return hidden + 1

    model = Model()
    jax.jit(model.forward)(1.0)
    return model.hidden + 1


def leak_from_scan_into_list():
    seen = []

    def step(total, x):
        total = total + x
        seen.append(total)  # <- leaked-tracer
        return total, None

    lax.scan(step, 0.0, XS)
    return jnp.stack(seen)


def leak_met_by_float():
    metrics = {}

    @jax.jit
    def step(x):
        metrics["loss"] = x**2  # <- leaked-tracer
        return x

    step(2.0)
    return float(metrics["loss"])


def item_assignment():
    xs = jnp.zeros(3)
    xs[0] += 1.0  # <- in-place-update


def parameter_that_jax_checks():
    jax.jit(lambda xs, k: lax.top_k(xs, k))(XS, 2)  # <- static-value-needed


def string_among_the_children():
    @register_pytree_node_class
    class Named:
        def __init__(self, value, name):
            self.value, self.name = value, name

        def tree_flatten(self):
            return (self.value, self.name), None  # <- non-array-leaf

        @classmethod
        def tree_unflatten(cls, aux, children):
            return cls(*children)

    jax.jit(lambda named: named.value)(Named(1.0, "x"))


def mutable_dataclass_as_static():
    @dataclasses.dataclass
    class Config:  # <- bad-static-argument
        k: int

    jax.jit(lambda config, x: config.k * x, static_argnums=0)(Config(1), 1.0)


def leak_through_a_cached_property():
    class Model:
        @cached_property
        def table(self):
            return jnp.arange(3.0) * 2  # <- leaked-tracer

    model = Model()
    jax.jit(lambda x: x * model.table)(1.0)
    return model.table + 1


def carry_starts_without_its_batch_axis():
    start = jnp.zeros(3)  # <- carry-mismatch
    lax.scan(lambda level, rain: (level + rain, None), start, jnp.ones((5, 2, 3)))


def constructor_takes_a_size():
    @register_pytree_node_class
    class Grid:
        def __init__(self, fill, side):
            self.cells = jnp.full((side, side), fill)

        def tree_flatten(self):
            return (self.cells,), None

        @classmethod
        def tree_unflatten(cls, aux, children):
            return cls(*children)  # <- unflatten-runs-init

    jax.tree.map(jnp.negative, Grid(1.0, 2))


def static_arrays_compared_by_tree_map():
    @partial(register_dataclass, data_fields=["counts"], meta_fields=["edges"])
    @dataclasses.dataclass
    class Histogram:
        counts: jax.Array
        edges: np.ndarray  # <- array-in-static-data

    jax.tree.map(jnp.add, Histogram(XS, np.arange(4)), Histogram(XS, np.arange(4)))
