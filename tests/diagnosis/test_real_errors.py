"""`diagnose` and `explain` know what JAX, Flax, Keras and TensorFlow raise about transformations.

Errors that an example in the catalogue raises are in test_catalogue.py.
"""

import json
import re
import runpy
import subprocess
import sys
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import jax
import jax.numpy as jnp
import keras
import numpy as np
import pytest
import tensorflow as tf
from diagnosis.stored import stored_errors
from jax import P, export, lax
from jax.experimental import checkify, io_callback

from jitlings.diagnosis import diagnose, explain
from jitlings.diagnosis.catalogue import catalogue
from jitlings.frameworks.jax_devices import cpu_devices

X, ROW, KEY = np.ones((2, 2), "float32"), np.ones(2, "float32"), jax.random.key(0)
SCALAR = jax.ShapeDtypeStruct((), "float32")


@cache
def mesh(kind="Explicit"):
    return jax.sharding.Mesh(cpu_devices(2), "d", axis_types=(jax.sharding.AxisType[kind],))


def put(x, *spec, kind="Explicit"):
    return jax.device_put(x, jax.NamedSharding(mesh(kind), P(*spec)))


def by_device(fn, out, kind="Explicit"):
    return jax.shard_map(fn, mesh=mesh(kind), in_specs=P("d"), out_specs=out)


def exported(fn, *args, **options):
    return export.export(jax.jit(fn), **options)(*args)


def symbolic(shape):
    return jax.ShapeDtypeStruct(export.symbolic_shape(shape), "float32")


def logged(x, **options):
    return io_callback(np.sin, SCALAR, x, **options)


def halved(x, step=lambda x: x / 2):
    return lax.while_loop(lambda x: x > 1, step, x)


def under(setting, fn):
    with setting:
        fn()


def with_a_ref(fn):
    fn(jax.new_ref(0.0))


def doubled_in_a_loop():
    shapes = [tf.TensorShape([None])]
    return tf.while_loop(lambda x: tf.size(x) < 8, lambda x: [tf.tile(x, [2])], [ROW], shapes)


def a_random_count():
    return tf.range(tf.random.uniform([], 1, 5, tf.int32))


class Late(keras.Layer):
    def build(self, shape):
        pass

    def call(self, x):
        return x + keras.Variable(1.0)


def a_variable_in_a_stateless_call():
    (layer := Late()).build(())
    layer.stateless_call([], [], X)


MISTAKES = {
    "callback-under-transform": [
        lambda: jax.grad(logged)(1.0),
        lambda: jax.vmap(lambda x: logged(x, ordered=True))(ROW),
        lambda: jax.vmap(lambda x: lax.cond(x > 0, logged, jnp.sin, x))(ROW),
        lambda: jax.vmap(lambda x: halved(x, logged))(ROW),
        lambda: jax.grad(jax.checkpoint(lambda x: x * logged(1.0)))(1.0),
    ],
    "check-without-checkify": [lambda: checkify.checkify(jax.vmap(halved))(ROW)],
    "not-exportable": [
        lambda: exported(lambda x: jax.debug.print("{}", x), SCALAR),
        lambda: exported(lambda table: table[0], {0: 1.0}).serialize(),
    ],
    "signature-mismatch": [
        lambda: jax.grad(export.deserialize(exported(jnp.sin, SCALAR).serialize()).call)(1.0),
        lambda: exported(jnp.sin, SCALAR, platforms=["tpu"]).call(1.0),
        lambda: exported(jnp.sin, X).call(ROW),
        lambda: exported(jnp.sin, SCALAR).call(1),
        lambda: exported(jnp.sin, symbolic("2*n")).call(jnp.ones(3)),
        lambda: jax.jit(jnp.sin).lower(X).compile()(ROW),
        lambda: jax.jit(lambda x, n: x * n, static_argnums=1).lower(X, 2).compile()(X, 2),
        lambda: jax.grad(jax.jit(jnp.sin).lower(1.0).compile())(1.0),
    ],
    "symbolic-dimension": [
        lambda: exported(lambda x: x.reshape(2, -1), symbolic("n")),
        lambda: exported(lambda x: float(x.shape[0]), symbolic("n")),
        lambda: exported(lambda x: int(x.shape[0]), symbolic("n")),
        lambda: exported(jnp.add, symbolic("n"), symbolic("n")),
        lambda: exported(jnp.sin, symbolic("n*m")),
    ],
    "sharding-mismatch": [
        lambda: under(jax.set_mesh(mesh()), lambda: jnp.bincount(put(np.arange(2), "d"), length=2)),
        lambda: put(X, None, "d") @ put(X, "d"),
        lambda: put(X, "d") + put(X, None, "d"),
        lambda: put(np.ones((4, 3)), "d").reshape(3, 4),
        lambda: jnp.concatenate([put(X, "d"), put(X, None, "d")]),
        lambda: put(np.ones(3), "d"),
        lambda: put(np.ones(3), "d", kind="Auto"),
        lambda: lax.scan(lambda carry, x: (carry, x), 0, put(X, "d")),
        lambda: jax.vmap(jnp.add)(put(X, "d"), put(X)),
        lambda: by_device(jnp.sin, P("d"))(put(X)),
        lambda: by_device(jnp.sin, P("d"), "Auto")(np.ones(3)),
        lambda: by_device(jnp.sum, P("d"))(put(X, "d")),
        lambda: by_device(jnp.sum, P())(put(X, "d")),
        lambda: under(jax.set_mesh(mesh()), lambda: lax.with_sharding_constraint(put(X, "d"), P())),
        lambda: jax.jit(lambda x: lax.with_sharding_constraint(x, P("d")))(X),
        lambda: jnp.add(*[jax.device_put(X, device) for device in cpu_devices(2)]),
        lambda: jax.jit(jnp.sin, in_shardings=jax.NamedSharding(mesh(), P()))(put(X, "d")),
    ],
    "non-scalar-condition": [lambda: lax.switch(jnp.arange(2), [lambda: 1, lambda: 2])],
    "scan-axes-mismatch": [
        lambda: lax.scan(lambda carry, x: (carry, x), 0, 5),
        lambda: lax.scan(lambda carry, x: (carry, x), 0, ROW, length=3),
    ],
    "static-value-needed": [
        lambda: jax.jit(lambda n: lax.fori_loop(0, n, lambda _, x: x, 0, unroll=2))(3)
    ],
    "grad-of-non-scalar": [lambda: jax.grad(jnp.sin, has_aux=True)(1.0)],
    "bad-static-argument": [
        lambda: jax.jit(lambda x, n: x, static_argnames="m"),
        lambda: jax.jit(lambda x, n: x, static_argnums=2),
        lambda: jax.checkpoint(lambda x, n: x, static_argnums=1)(1.0, n=2),
        lambda: jax.jit(lambda n: jax.jit(abs, static_argnums=0)(n))(1),
    ],
    "ref-under-transform": [
        lambda: with_a_ref(lambda ref: jax.jit(lambda: ref)()),
        lambda: with_a_ref(lambda ref: jax.jit(lambda a, b: a[...])(ref, ref)),
        lambda: with_a_ref(lambda ref: jax.jit(lambda a: a[...] + ref[...])(ref)),
    ],
    "unwanted-promotion": [
        lambda: under(jax.numpy_dtype_promotion("strict"), lambda: jnp.add(X, jnp.bfloat16(1)))
    ],
    "invalid-value": [lambda: under(jax.debug_infs(True), lambda: 1 / jnp.zeros(1))],
    "bad-custom-rule": [
        lambda: jax.grad(jax.custom_vjp(lambda x: x))(1.0),
        lambda: jax.grad(jax.custom_jvp(lambda x: x))(1.0),
    ],
    "unsupported-under-xla": [
        lambda: tf.function(doubled_in_a_loop, jit_compile=True)(),
        lambda: tf.function(a_random_count, jit_compile=True)(),
    ],
    "state-in-stateless-call": [
        a_variable_in_a_stateless_call,
        lambda: keras.layers.Dense(1).stateless_call([], [], X),
    ],
}


def raised_by(mistake):
    with pytest.raises(Exception) as caught:
        mistake()
    return caught.value


def known_as(report):
    """Its first cause, unless that is only the nearest."""
    is_a_guess = any("nearest" in note for note in report.notes)
    return report.findings[0].cause if report.findings and not is_a_guess else None


@pytest.mark.parametrize(("cause", "mistake"), [(c, m) for c in MISTAKES for m in MISTAKES[c]])
def test_a_real_error_is_known(cause, mistake):
    error = raised_by(mistake)
    assert (known_as(explain(error)), known_as(diagnose(error))) == (cause, cause), error


@pytest.mark.parametrize("text", stored_errors(), ids=lambda text: text[:70])
def test_every_error_that_a_lesson_shows_is_known(text):
    assert (cause := known_as(explain(text)))
    kind, _, rest = text.partition(": ")
    # The stored lines of the lesson stand in for the frames, which are gone.
    error = type(kind, (Exception,), {})(rest)
    assert known_as(diagnose(error)) or cause == "bad-flatten"  # Its rule reads live frames.


def test_a_message_with_advice_of_its_own_is_shown_no_fix_for_another():
    error = raised_by(lambda: put(np.ones(3), "d"))
    for report in explain(error), diagnose(error):
        assert "Pad the axis" in report.findings[0].message
        assert "out_sharding" not in str(report.findings) and "example" not in str(report)


def test_a_common_message_counts_only_with_its_traceback():
    error = raised_by(lambda: jax.jit(lambda x, activation=None: activation(x))(X))
    assert "'NoneType' object is not callable" in str(error)
    assert explain(error).findings == diagnose(error).findings == ()


def test_what_the_summaries_say_of_indices_and_of_xla_holds():
    xs = jnp.arange(3.0)
    assert (xs[7], jnp.take(xs.astype(int), 7)) == (2, np.iinfo("int32").min)
    assert jnp.isnan(jnp.take(xs, 7)) and xs.at[7].set(9).tolist() == [0, 1, 2]
    assert lax.dynamic_update_slice(xs, jnp.array([9.0]), (7,)).tolist() == [0, 1, 9]

    def compiled(check):
        return lambda: tf.function(lambda x: (check(x), x)[1], jit_compile=True)(tf.constant(-ROW))

    assert compiled(tf.debugging.assert_positive)()[0] == -1
    assert "x > 0" in str(raised_by(compiled(lambda _: tf.debugging.assert_positive(-ROW))))
    assert "size 3" in str(raised_by(compiled(lambda x: tf.debugging.assert_shapes([(x, [3])]))))


def test_a_cause_with_no_lesson_points_to_none(monkeypatch):
    untaught = replace(catalogue()["not-exportable"], lesson=None)
    monkeypatch.setitem(catalogue(), untaught.id, untaught)
    report = explain("serialization of host_callbacks is not yet implemented")
    assert report.findings[0].lesson == ""
    assert not re.search(r"\bRead\b", str(report._repr_mimebundle_()))


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("callback_on_tangent", "custom_vjp"),
        ("explicit_mesh_gather", "how the result is to be split"),
        ("export_unregistered_node", "register_pytree_node_serialization"),
        ("hessian_through_odeint", "`jacrev` twice"),
        ("keras_jax_train_step", "train_step(self, state, data)"),
        ("keras_jax_metric_in_call", "compute_metrics"),
        pytest.param(
            "linen_remat_counts_self", "`self` is 0", marks=pytest.mark.requires("flax.linen")
        ),
        ("tape_outside_xla_rnn", "holds the tape"),
    ],
)
def test_a_script_gets_its_cause_and_a_fix_that_suits_it(name, advice):
    script = Path(__file__).with_name("reported") / f"{name}.py"
    source = script.read_text(encoding="utf-8")
    if re.search("KERAS_BACKEND|jax_num_cpu_devices", source):  # These need a new process.
        command = [sys.executable, "-m", "jitlings", "diagnose", script, "--json"]
        finding = json.loads(subprocess.run(command, capture_output=True).stdout)["findings"][0]
    else:
        finding = asdict(diagnose(raised_by(lambda: runpy.run_path(str(script)))).findings[0])
    assert source.startswith(f"# expect: {finding['cause']}\n")
    assert advice in (finding["advice"] or finding["message"])
