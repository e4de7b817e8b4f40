"""What `diagnose` promises besides the cause: to leave no trace, and to say what it cannot tell."""

import argparse
import logging
import os
import runpy
import subprocess
import sys
import threading
from dataclasses import dataclass
from unittest.mock import patch

import equinox as eqx
import jax
import jax.numpy as jnp
import keras
import numpy as np
import pytest
import tensorflow as tf

from jitlings import assert_clean, diagnose, watch
from jitlings.diagnosis import diagnose_error
from jitlings.diagnosis.runs import Subject
from jitlings.errors import JitlingsError
from jitlings.observe import calls, untraced
from jitlings.values import error_headline


def causes(report):
    return [finding.cause for finding in report.findings]


def test_one_call_with_arguments_shows_an_effect_that_runs_once():
    issued = 0

    @jax.jit
    def ticket(desk, *, scale):
        nonlocal issued
        issued += 1
        return scale * desk + issued

    first, second = diagnose(ticket, 1, scale=100), diagnose(ticket, 1, scale=100)
    assert "Call 2 gives 101 traced and 102 untraced" in first.findings[0].message
    assert first.findings == second.findings
    assert issued == 0


def test_a_driver_that_calls_once_is_run_twice_to_show_an_effect():
    log = []
    step = jax.jit(lambda x: (log.append("step"), x)[1])
    assert causes(diagnose(lambda: step(1.0))) == ["effect-runs-once"]


@pytest.mark.parametrize("trace", [jax.jit, tf.function])
def test_a_value_that_changed_before_the_diagnosis_is_found_in_the_warm_cache(trace):
    rate = 2.0

    @trace
    def convert(amount):
        return amount * rate

    amount = np.float32(10)
    convert(amount)
    assert causes(diagnose(convert, amount)) == []
    rate = 3.0
    for _ in range(2):
        [finding] = diagnose(convert, amount).findings
        assert (finding.cause, finding.source) == ("stale-capture", "return amount * rate")
    assert float(convert(amount)) == 20, "the user's cache is left as it was"


def test_the_users_objects_are_put_back():
    @dataclass(slots=True)
    class Meter:
        last: object = None

    meter, history, buffer, rng = Meter(), [0], np.zeros(2), np.random.default_rng(0)
    rows = (row for row in range(9))

    @jax.jit
    def step(x):
        meter.last = x
        history.append(x)
        buffer[0] += rng.normal() + np.random.rand() + next(rows)
        return x

    np.random.seed(0)
    assert diagnose(step, 1.0).findings
    assert (meter.last, history, buffer.tolist(), next(rows)) == (None, [0], [0, 0], 0)
    assert rng.normal() == np.random.default_rng(0).normal()
    assert np.random.rand() == np.random.RandomState(0).rand()


def test_variables_are_put_back_and_lazy_layers_stay_usable():
    layer, steps = keras.layers.Dense(1), tf.Variable(0)

    @tf.function
    def step(x):
        steps.assign_add(1)
        return layer(x)

    x = tf.ones((1, 2))
    assert causes(diagnose(step, x)) == []
    graphs = step.experimental_get_tracing_count()
    assert causes(diagnose(step, x)) == []
    assert (int(steps), step.experimental_get_tracing_count()) == (0, graphs)
    np.testing.assert_allclose(step(x), layer(x), rtol=1e-5)


def test_a_donated_argument_is_no_fault_and_is_not_lost():
    step = jax.jit(lambda state: {"w": state["w"] + 1}, donate_argnums=0)
    state = {"w": jnp.ones(3)}
    report = diagnose(step, state)
    assert (causes(report), report.error) == ([], "")
    assert state["w"].tolist() == [1, 1, 1]


def switches():
    return (
        dict(jax.config.values),
        tf.config.functions_run_eagerly(),
        (sys.gettrace(), sys.stdout, logging.root.manager.disable, jax.lax.gather_p.impl),
    )


@pytest.mark.parametrize("is_untraced", [False, True])
def test_an_interrupt_in_any_run_leaves_settings_and_state_as_they_were(is_untraced):
    log = []

    def driver():
        log.append(1)
        jax.config.update("jax_debug_nans", True)
        if jax.config.jax_disable_jit == is_untraced:
            raise KeyboardInterrupt

    before = switches()
    with pytest.raises(KeyboardInterrupt):
        diagnose(driver)
    assert (switches(), log) == (before, [])


def test_an_error_that_has_nothing_to_do_with_tracing_is_called_that():
    def in_a_branch(x):
        return jax.lax.cond(x > 0, lambda: [][0], lambda: x)

    for fn in (
        lambda x: x.shpae,
        lambda x: jnp.ones(2) + jnp.ones(3),
        lambda x: jnp.ones(2.5),
        in_a_branch,
    ):
        report = diagnose(jax.jit(fn), 1.0)
        assert report.status == "error"
        assert "nothing to do with tracing" in report.verdict


def test_an_unknown_error_of_tracing_is_admitted():
    def picky(x):
        if isinstance(x, jax.core.Tracer):
            raise OSError("no")

    report = diagnose(jax.jit(picky), 1.0)
    assert (report.status, report.error) == ("inconclusive", "OSError: no")
    assert "does not know" in report.verdict


def test_an_unexplained_difference_is_admitted():
    report = diagnose(jax.jit(lambda x: x + isinstance(x, jax.core.Tracer)), 1.0)
    assert report.status == "inconclusive"
    assert "does not know why. Call 1 gives 2.0 traced and 1.0 untraced" in report.verdict


def test_a_failed_assertion_on_a_stale_result_leads_to_the_cause():
    def driver():
        rate = 2.0
        convert = jax.jit(lambda x: x * rate)
        convert(1.0)
        rate = 3.0
        assert convert(1.0) == 3.0

    assert causes(diagnose(driver)) == ["stale-capture"]


def test_a_long_untraced_run_is_cut_short_and_the_report_says_so(monkeypatch):
    monkeypatch.setattr(untraced, "MOST_LINES", 50)
    report = diagnose(jax.jit(lambda n: jax.lax.fori_loop(0, n, lambda i, y: y + 1, 0)), 10**6)
    assert report.status == "inconclusive"
    assert "took too long" in str(report)


def test_wrong_arguments_say_what_to_do():
    with pytest.raises(JitlingsError, match=r"not diagnose\(f\(x\)\)"):
        diagnose(jnp.ones(2))
    with pytest.raises(JitlingsError, match="use explain"):
        diagnose_error("TypeError")


def test_nothing_is_loaded_or_set_before_it_is_needed(tmp_path):
    script = """
import os, sys
before = dict(os.environ)
from jitlings import assert_clean, diagnose, explain, watch
assert dict(os.environ) == before
str(explain("Attempted boolean conversion of traced array"))
assert not {"jax", "numpy", "tensorflow", "IPython"} & set(sys.modules)
import jax
assert_clean(jax.jit(lambda x: x + 1), 1.0)
assert "tensorflow" not in sys.modules and "TF_ENABLE_ONEDNN_OPTS" not in os.environ
assert "file:" in str(diagnose(jax.jit(lambda x: x if x else 0), 1.0))
from jitlings import fails
assert os.environ["TF_ENABLE_ONEDNN_OPTS"] == "0"
"""
    (file := tmp_path / "script.py").write_text(script)
    plain = {
        name: value for name, value in os.environ.items() if not name.startswith(("TF", "XLA"))
    }
    subprocess.run([sys.executable, file], check=True, env=plain)


def test_the_traced_function_may_be_a_librarys_that_calls_the_users():
    class Scaler:
        calls = 0

        def __call__(self, x):
            self.calls += 1
            return x * self.calls

    graph = tf.function(keras.layers.Lambda(Scaler(), output_shape=()))
    assert causes(diagnose(graph, tf.ones(1))) == ["effect-runs-once"]


def test_code_that_cannot_run_twice_is_not_blamed_for_that():
    class Once:
        pass

    report = diagnose(lambda: jax.tree_util.register_static(Once))
    assert (report.status, report.error) == ("inconclusive", "")


@pytest.mark.requires("flax.nnx")
def test_the_variables_of_flax_nnx_are_put_back():
    from flax import nnx

    dropout = nnx.Dropout(0.5, rngs=nnx.Rngs(0))
    assert_clean(nnx.jit(lambda module, x: module(x), donate_argnums=0), dropout, jnp.ones(2))
    assert int(dropout.rngs.count[...]) == 0


@pytest.mark.parametrize("is_warm", [False, True])
def test_arrays_survive_a_donation_behind_a_wrapper(is_warm):
    step = eqx.filter_jit(lambda w, key: (w + 1, jax.random.fold_in(key, 1)), donate="all")
    if is_warm:
        step(*step(jnp.ones(3), jax.random.key(1)))
    held = {"w": jnp.ones(3), "key": jax.random.key(0)}
    assert_clean(lambda: step(held["w"], held["key"]))
    assert held["w"].tolist() == [1, 1, 1]
    assert jax.random.key_data(held["key"]).tolist() == [0, 0]


def test_a_use_after_donation_is_found_although_the_array_is_kept():
    step, weights = jax.jit(lambda w: w + 1, donate_argnums=0), jnp.ones(3)
    assert causes(diagnose(lambda: step(weights) - weights)) == ["donated-array-reused"]
    assert weights.tolist() == [1, 1, 1]


def test_a_namespace_is_put_back():
    flags = argparse.Namespace(rate=1.0)
    diagnose(lambda: setattr(flags, "rate", 2.0))
    assert flags.rate == 1.0


def test_overlapping_diagnoses_leave_nothing_patched():
    before, statuses = switches(), []

    def work():
        statuses.append(diagnose(jax.jit(lambda x: x + 1), 1.0).status)

    threads = [threading.Thread(target=work) for _ in range(3)]
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, threads))
    assert (statuses, switches()) == (["clean"] * 3, before)
    assert "running already" in diagnose(lambda: diagnose(abs, 1)).error


@pytest.mark.parametrize(
    ("fn", "status"),
    [
        (lambda: jnp.ones(2) + 1, "inconclusive"),
        (lambda: jax.jit(lambda x: x if x else 0), "inconclusive"),
        (lambda: jax.jit(lambda x: undefined)(1.0), "error"),  # noqa: F821
        (lambda: jax.vmap(lambda x: x.tobytes().decode(x))(jnp.ones(2)), "fault"),
        (lambda: jax.vmap(lambda x: x.sharding.nothing)(jnp.ones(2)), "inconclusive"),
        (lambda: jax.jit(eval("lambda x: x"))(1.0), "inconclusive"),
    ],
)
def test_only_code_that_was_traced_and_checked_is_clean(fn, status):
    with pytest.raises(AssertionError, match=f"is '{status}', not 'clean'"):
        assert_clean(fn)


def test_an_unknown_error_keeps_its_whole_explanation():
    assert diagnose(ValueError("first\n\nthen the advice")).error.endswith("then the advice")


def test_the_users_installed_package_is_their_own_code(tmp_path, monkeypatch):
    (site := tmp_path / "site-packages").mkdir()
    text = "import jax\nseen = []\n@jax.jit\ndef step(x):\n    seen.append(1)\n    return x\n"
    (site / "own_lab.py").write_text(text)
    monkeypatch.syspath_prepend(site)
    [finding] = diagnose(__import__("own_lab").step, 1.0).findings
    assert (finding.cause, finding.line) == ("effect-runs-once", 5)


def test_watch_runs_the_block_once_and_leaves_what_it_did(capsys):
    rates, results = {"tax": 0.25}, []
    with_tax = jax.jit(lambda price: price * (1 + rates["tax"]))
    with watch() as seen:
        with pytest.raises(JitlingsError, match="when the block ends"):
            _ = seen.report
        for rates["tax"] in (0.25, 0.5):
            results.append(float(with_tax(100.0)))
        print("done")
    assert (results, capsys.readouterr().out) == ([125, 125], "done\n")
    assert causes(seen.report) == ["stale-capture"]
    with watch() as seen:
        with_tax(100.0)
    assert seen.report.status == "inconclusive"
    assert "traced before the watching began" in str(seen.report)


def test_an_index_that_is_clipped_on_purpose_does_not_hide_a_stray_one():
    def pair(xs, i):
        last = xs.at[i].get(mode="clip")
        return last + xs[i + 1]

    with watch() as seen:
        jax.jit(pair)(np.ones(3), 7)
    [finding] = seen.report.findings
    assert (finding.cause, finding.source) == ("index-out-of-bounds", "return last + xs[i + 1]")


def test_watch_finds_a_token_that_an_embedding_clamps():
    table = eqx.nn.Embedding(3, 2, key=jax.random.key(0))
    with watch() as seen:
        jax.jit(lambda token: table(token))(3)
    assert causes(seen.report) == ["index-out-of-bounds"]


def test_watch_lets_an_error_through_and_names_its_cause():
    with pytest.raises(jax.errors.TracerBoolConversionError), watch() as seen:
        jax.jit(lambda x: x if x else 0)(1.0)
    assert causes(seen.report) == ["branch-on-tracer"]


def test_the_fix_suits_the_library_in_use():
    layer = eqx.nn.Lambda(jax.nn.relu)
    assert "eqx.filter_jit" in diagnose(jax.jit(lambda layer: 0.0), layer).findings[0].fix


def test_an_if_in_code_with_no_source_is_not_taken_for_a_leak():
    capped = eval("lambda x: min(x, 0)")  # As under `python -c`.
    assert causes(diagnose(jax.jit(capped), 1.0)) == ["branch-on-tracer"]


@jax.tree_util.register_dataclass
@dataclass
class Span:
    start: float
    end: float

    def __post_init__(self):
        if self.start is None:
            raise TypeError("A span needs a start.")


@pytest.mark.parametrize(
    "mistake",
    [
        jax.jit(lambda xs: sum(x.lenght for x in xs)),
        jax.jit(lambda xs: jax.lax.cond(xs[0] > 0, jnp.sin, jnp.cos, xs, xs)),
        lambda xs, make=Span: make(xs),
        lambda xs, make=Span: make(None, xs),
    ],
)
def test_an_ordinary_mistake_near_a_trace_is_not_blamed_on_tracing(mistake):
    report = diagnose(mistake, jnp.ones(2))
    assert (report.status, causes(report)) == ("error", [])


def test_a_caller_with_no_source_does_not_hide_that_the_traced_function_has_one():
    @tf.function
    def weigh(xs):
        return [i * x for i, x in enumerate(xs)]

    runner = eval(compile("lambda: weigh(tf.ones(2))", "<frozen x>", "eval"), {"tf": tf} | locals())
    assert causes(diagnose(runner)) == ["iterating-graph-tensor"]


def test_an_if_in_a_layer_that_keras_is_building_is_no_leak_and_heads_the_report():
    class Flip(keras.layers.Layer):
        def call(self, x):
            return x if tf.reduce_sum(x) > 0 else -x

    report = diagnose(lambda: Flip()(keras.Input((2,))))
    assert causes(report) == ["branch-on-tracer"]
    assert report.error.startswith("OperatorNotAllowedInGraphError: Using a symbolic")


def test_the_headline_of_a_graphs_error_is_what_went_wrong():
    with pytest.raises(tf.errors.InvalidArgumentError) as caught:
        list(tf.data.Dataset.range(3).map(lambda i: tf.gather([1, 2], i)))
    assert error_headline(caught.value) == "InvalidArgumentError: indices = 2 is not in [0, 2)"


@pytest.mark.parametrize(
    ("axes", "said"),
    [
        ({"in_axes": (0,)}, "Its length is 1, and the call passes 2"),
        ({"out_axes": (0, 0)}, "`out_axes` must mirror the result"),
        ({"in_axes": (0, 1)}, "shape `(3,)` has no axis 1"),
    ],
)
def test_a_mistake_in_the_axes_of_a_vmap_is_spelt_out(axes, said):
    [finding] = diagnose(jax.vmap(lambda x, y: x + y, **axes), np.ones(3), np.ones(3)).findings
    assert said in finding.message


def test_retracing_is_not_laid_on_the_calls_that_hit_the_cache():
    def driver():
        for count in (2, 1, 1, 1):
            double = jax.jit(lambda x: 2 * x)
            for _ in range(count):
                double(1.0)

    [finding] = diagnose(driver).findings
    assert "traced 4 times in 5 calls, because each trace had" in finding.message


def test_a_dataset_that_was_mapped_earlier_is_traced_again_but_not_by_watch():
    numbers = tf.data.Dataset.range(2).map(lambda i: i + 1)
    noisy = numbers.map(lambda i: i + np.random.randint(9)).batch(2)
    total = tf.function(lambda xs: tf.reduce_sum(xs))
    [finding] = diagnose(lambda: [total(xs) for xs in noisy]).findings
    assert (finding.cause, "randint" in finding.source) == ("frozen-randomness", True)
    assert_clean(lambda: list(numbers))
    with watch() as seen:
        list(numbers.map(lambda i: -i))
    assert (seen.report.status, len(seen.report.unchecked)) == ("inconclusive", 1)


def test_a_dataset_with_a_stale_value_is_not_clean():
    step = 1
    numbers = tf.data.Dataset.range(2).map(lambda i: i + step)
    step = 2
    assert "other constants" in diagnose(lambda: list(numbers)).unchecked[0]


def test_our_own_three_calls_are_not_the_users_loop():
    @jax.jit
    def descend(weights, key):
        return weights - 0.1 * jax.grad(lambda w: jnp.sum(w**2))(weights) + jax.random.normal(key)

    report = diagnose(descend, jnp.ones(3), jax.random.key(0))
    assert report.status == "clean"


def test_each_place_is_reported_and_a_comment_accepts_one():
    @jax.jit
    def paired(key):
        first = jax.random.normal(key)
        return first - 2 * jax.random.normal(key)  # jitlings: ignore[retracing, key-reuse]

    masked = jax.jit(lambda key: jax.random.bernoulli(key) * jax.random.uniform(key))
    twice = jax.jit(lambda key: jax.random.normal(key) * jax.random.uniform(key))
    keys = jax.random.split(jax.random.key(0), 3)
    report = diagnose(lambda: (paired(keys[0]), masked(keys[1]), twice(keys[2])))
    assert (causes(report), len(report.ignored)) == (["key-reuse"] * 2, 1)
    report = diagnose(paired, keys[0])
    assert (report.status, [finding.kind for finding in report.ignored]) == ("clean", ["wrong"])
    assert "Ignored:\n- key-reuse at " in str(report)


def test_a_nan_is_never_clean_and_one_that_is_meant_can_be_accepted():
    def gaps():
        return jax.jit(lambda x: jnp.where(x > 0, x, jnp.nan))(-1.0)

    assert "where the NaN in the results" in diagnose(gaps).unchecked[0]
    with watch(ignore=["invalid-value"]) as seen:
        gaps()
    assert seen.report.status == "clean"
    with watch() as seen:
        str(jax.jit(lambda x: -x)(1.0) * jnp.inf * 0)
    assert seen.report.status == "inconclusive"


@pytest.mark.parametrize("transform", [jax.jit, lambda f: f])
def test_watch_follows_a_nan_to_its_line(transform):
    def safe_root(x):
        root = jnp.sqrt(x)
        return jnp.where(x > 0, root, 0)

    with watch() as seen:
        transform(jax.grad(safe_root))(-1.0)
    [finding] = seen.report.findings
    assert (finding.cause, finding.source) == ("nan-gradient", "root = jnp.sqrt(x)")


def test_clean_lists_only_what_was_checked_and_for_which_calls():
    def halve(x):
        return x / 2

    step = jax.jit(halve)
    with watch() as seen:
        for _ in range(100):
            step(1.0)
    checked = dict(line.split(": ", 1) for line in seen.report.checked)
    assert checked["indices out of bounds"] == "calls 1-50, 64-66, 100 of `halve`'s 100"
    assert not any(
        word in check for check in checked for word in ("pytrees", "gradient", "against")
    )
    with watch() as seen:
        tf.function(halve)(tf.ones(1))
    assert not any(line.startswith(("keys", "indices", "captured")) for line in seen.report.checked)


def test_an_ordinary_error_keeps_its_lines_and_a_known_one_its_whole_message():
    def read(rows):
        return rows[3]

    report = diagnose(lambda: read([]))
    assert [line.source for line in report.traceback][-1] == "return rows[3]"
    assert f"test_engine.py:{read.__code__.co_firstlineno + 1}:  return rows[3]" in str(report)
    report = diagnose(jax.jit(lambda x: x if x else 0), 1.0)
    assert (report.findings[0].kind, "docs.jax.dev" in report.error) == ("error", True)


def test_a_print_is_a_finding_only_if_it_shows_a_tracer():
    report = diagnose(jax.jit(lambda x: print("shape", x.shape)), 1.0)
    assert (report.status, "runs only while tracing" in report.notes[0]) == ("clean", True)
    assert causes(diagnose(jax.jit(lambda x: print("tracing", x.sum())), 1.0)) == [
        "effect-runs-once"
    ]


@pytest.mark.parametrize("trace", [jax.jit, tf.function])
def test_traces_in_other_threads_are_watched(trace):
    noisy = trace(lambda x: x + np.random.rand())
    worker = threading.Thread(target=lambda: [noisy(np.float32(1)) for _ in range(2)])
    with watch() as seen:
        worker.start()
        worker.join()
    assert causes(seen.report) == ["frozen-randomness"]


def test_debug_nans_still_raises_under_watch():
    log = jax.jit(lambda x: jnp.log(x))
    with pytest.raises(FloatingPointError), watch(), jax.debug_nans(True):
        log(1.0), log(2.0), log(-1.0)


@pytest.mark.parametrize("donated", [(), 0])
@pytest.mark.parametrize("cause", ["state-not-threaded", "index-out-of-bounds", None])
def test_a_model_that_is_too_large_to_keep_is_still_checked(monkeypatch, cause, donated):
    monkeypatch.setattr(calls, "MOST_SAMPLED_BYTES", 0)
    monkeypatch.setattr(calls, "SMALL_BYTES", 100)

    def descend(table, token):
        return table - 0.1 * jax.grad(lambda table: (table[token] @ table).sum())(table)

    is_dropped = cause == "state-not-threaded"
    step, table = jax.jit(descend, donate_argnums=() if is_dropped else donated), jnp.ones((20, 20))
    with watch() as seen:
        for token in (1, 20 if cause == "index-out-of-bounds" else 2, 3):
            trained = step(table, np.array([token]))
            table = table if is_dropped else trained
    assert (causes(seen.report), seen.report.unchecked) == ([cause] * bool(cause), ())


@pytest.mark.parametrize(("is_carried", "found"), [(True, ["invalid-value"]), (False, [])])
def test_a_nan_that_a_library_keeps_counts_once_it_is_in_the_state(tmp_path, is_carried, found):
    (site := tmp_path / "site-packages").mkdir()
    loop = "def fit(step, x):\n    for _ in range(3):\n        x, info = step(x)"
    (site / "fitting.py").write_text(loop)
    fit = runpy.run_path(str(site / "fitting.py"))["fit"]
    with watch() as seen:
        fit(jax.jit(lambda x: (jnp.log(x) if is_carried else x, jnp.log(x))), jnp.float32(-1))
    assert causes(seen.report) == found


@pytest.mark.parametrize("donated", [(), 0])
def test_a_call_whose_results_are_gone_is_not_said_to_be_searched(monkeypatch, donated):
    monkeypatch.setattr(calls, "MOST_SAMPLED_BYTES", 10**9 if donated == 0 else 0)
    monkeypatch.setattr(calls, "SMALL_BYTES", 100)
    step, x = jax.jit(lambda x: (x / 2, x.sum()), donate_argnums=donated), jnp.ones(10_000)
    with watch() as seen:
        for _ in range(4):
            x, _ = step(x)
    assert "NaN in results: call 4 of `<lambda>`'s 4" in seen.report.checked


def test_gradients_after_the_first_nan_are_not_said_to_be_searched():
    with watch(ignore=["nan-gradient", "invalid-value"]) as seen:
        for x in (1.0, -1.0, 1.0):
            jax.grad(lambda x: jnp.sqrt(x))(x)
    assert "NaN in results: 2 gradients" in seen.report.checked


def test_an_index_inside_a_shard_map_is_not_said_to_be_checked():
    mesh = jax.make_mesh((1,), ("all",), (jax.sharding.AxisType.Auto,))
    pick = jax.shard_map(lambda x, i: x[i], mesh=mesh, in_specs=jax.P(), out_specs=jax.P())
    with watch() as seen:
        jax.jit(pick)(jnp.ones(3), 7)
    assert seen.report.checked and not any("indices" in line for line in seen.report.checked)


def test_plain_operations_are_recorded_once_for_indices_and_for_nan():
    with patch.object(Subject, "run", autospec=True, side_effect=Subject.run) as run:
        assert causes(diagnose(lambda: jnp.log(-jnp.ones(2)))) == ["invalid-value"]
    assert sum("call" in options for _, options in run.call_args_list) == 1


def test_a_generator_that_outlives_a_trace_does_not_stop_the_watching():
    scales = [2.0, 3.0]
    supply = (scales[i] for i in range(2))
    with watch() as seen:
        jax.lax.scan(lambda x, _: (x * next(supply), None), 1.0, length=2)
    assert (causes(seen.report), seen.report.unchecked) == (["effect-runs-once"], ())


def test_a_donated_total_in_16_bits_is_never_called_clean():
    def descend(weights):
        return weights - 1e-5 * jax.grad(lambda weights: (weights**2).sum())(weights)

    step, weights = jax.jit(descend, donate_argnums=0), jnp.ones(8, "bfloat16")
    with watch() as seen:
        for _ in range(4):
            weights = step(weights)
    assert seen.report.status == "inconclusive"
    assert "whether a total in bfloat16 loses terms" in seen.report.unchecked[0]
