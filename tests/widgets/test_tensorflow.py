import io
import logging
import re
import runpy
from functools import partial
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import pytest
import tensorflow as tf
from widgets import tf_subjects
from widgets.controls import call_with, control, marked, plain, screen
from widgets.tf_subjects import Scaler, amplify, clip

from jitlings.errors import JitlingsError
from jitlings.widgets import eager_beside_graph, predict, prints, trace_viewer

ONE = tf.constant(1.0)


def rows(panel):
    return [line for line in panel.static.text.splitlines() if line[:1].isdigit()]


def test_the_viewer_marks_both_sides_of_a_graph_branch_and_one_of_a_python_branch():
    graph, python = trace_viewer(amplify, ONE), trace_viewer(amplify, 1.0)
    assert marked(graph) == [
        "if x > 0.5:",
        "store.keep(2 * x)",
        "store.keep(x)",
        "return store.value",
    ]
    assert "store.keep(x)" not in marked(python)
    assert "then_branch" in graph.static.text
    assert "then_branch" not in python.static.text


def test_static_means_a_python_value():
    viewer = trace_viewer(clip, ONE, 3.0)
    assert "cache hit on trace 1" in call_with(viewer, "x", value="7")
    assert "new trace 2" in call_with(viewer, "limit", value="4.0")
    assert "new trace 3" in call_with(viewer, "limit", static=False)
    assert "limit: Python 4.0 → float32[]" in screen(viewer)
    assert "cache hit on trace 3" in call_with(viewer, "limit", value="5.0")


def test_the_viewer_keeps_an_input_signature():
    double = tf.function(lambda x: 2 * x, input_signature=[tf.TensorSpec([None])])
    viewer = trace_viewer(double, tf.ones(2))
    assert "cache hit on trace 1" in call_with(viewer, "x", shape="5")
    assert "failed" in call_with(viewer, "x", shape="2, 2")


def test_a_graph_that_fails_as_it_runs_is_still_shown():
    def divide(x):
        return 6 // x

    viewer = trace_viewer(divide, tf.constant(0), then=[{"x": tf.constant(2)}])
    assert "InvalidArgumentError" in viewer.static.text
    assert "│ Integer division by zero\n2 |" in viewer.static.text
    assert "FloorDiv(6, x)" in viewer.static.text
    assert rows(viewer)[1].endswith("cache hit on trace 1 | only the value of `x` | 3")


def test_the_viewer_takes_a_method():
    scaler = Scaler()
    assert "self.calls += 1" in marked(trace_viewer(scaler.__call__, ONE))


@pytest.mark.parametrize("widget", [trace_viewer, eager_beside_graph])
def test_a_method_whose_object_is_gone_is_explained(widget):
    class Stage:
        @tf.function
        def apply(self, x):
            return self.gain * x

    with pytest.raises(JitlingsError, match="Give the object a name"):
        widget(Stage().apply, ONE)


def root(x):
    return tf.sqrt(x)


@pytest.mark.parametrize(
    ("fn", "argument", "under"),
    [
        (lambda batch: batch["x"] + 1, {"x": ONE}, "tf.function"),
        (lambda rows: rows[0][0], [(ONE,)], "tf.function"),
        (root, 4.0, "tf.function"),
        (lambda x: root(x), np.float32(4), "tf.function"),
        (partial(root), 4.0, "tf.function"),
        (lambda x: x * ONE, 4.0, "tf.function"),
        (tf.math.softplus, 4.0, "tf.function"),
        (lambda x: x + 1, 4.0, "jax.jit"),
        (lambda x: jnp.sqrt(x) if tf else x, 4.0, "jax.jit"),
    ],
)
def test_the_framework_is_that_of_the_arguments_or_of_the_code(fn, argument, under):
    text = trace_viewer(fn, argument).static.text
    assert f"under `{under}`" in text
    assert "new trace 1" in text


def test_the_hidden_write_shows_and_the_callers_state_is_left_alone():
    amplify(ONE)  # This leaves a symbolic tensor in the store.
    before = tf_subjects.store.value
    tensor, python = rows(panel := eager_beside_graph(amplify, ONE, 1.0))
    assert (
        "store.value = 2.0; returns 2.0 | store.value = <traced float32[]>; returns 1.0" in tensor
    )
    assert tensor.endswith("≠ result, ≠ state")
    assert python.endswith("= same")
    assert "ag__.if_stmt" in panel.static.text
    assert tf_subjects.store.value is before


@pytest.mark.parametrize("bound", [False, True])
def test_each_side_counts_on_its_own_object(bound):
    scaler = Scaler()
    _, second = rows(eager_beside_graph(scaler.__call__ if bound else scaler, ONE, ONE))
    assert second == (
        "2. (tensor 1.0) | ○ graph reused | self.calls = 2; self.total = 2.0; returns 2.0"
        " | self.calls = 1; self.total = 2.0; returns 1.0 | ≠ result, ≠ state, ≠ printing"
    )
    assert (scaler.calls, scaler.total.numpy()) == (0, 0)


def test_a_closure_is_shared_with_the_helpers_of_its_own_side():
    count = 0

    @tf.function
    def bump():
        nonlocal count
        count += 1

    def ticket():
        bump()
        return tf.constant(count)

    _, second = rows(eager_beside_graph(ticket, (), ()))
    assert "count = 2; returns 2 | count = 1; returns 1" in second
    assert count == 0
    assert not tf.config.functions_run_eagerly()


def test_an_argument_is_state_too():
    def add(total, x):
        return total.assign_add(x)

    total = tf.Variable(0.0)
    _, second = rows(eager_beside_graph(add, (total, ONE), (total, ONE)))
    assert "graph reused | total = 2.0; returns 2.0 | total = 2.0; returns 2.0 | = same" in second
    assert total.numpy() == 0


def verdicts(fn, *calls):
    return [row.rpartition(" | ")[2] for row in rows(eager_beside_graph(fn, *calls))]


@pytest.mark.parametrize(
    ("start", "step", "verdict"),
    [
        (np.zeros(100), 1, "≠ state, counts[99]: 2.0 eager, 1.0 graph"),
        ([0] * 100, 1, "≠ state, counts[99]: 2 eager, 1 graph"),
        (np.ones(100), 1e-9, "≈ state, counts[99]: 1.000000002 eager, 1.000000001 graph"),
        (np.full(100, np.nan), 1, "= same"),
    ],
)
def test_state_is_compared_at_any_size(start, step, verdict):
    counts = start

    def tally():
        counts[99] += step

    assert verdicts(tally, (), ()) == ["= same", verdict]


class Tally(tf.Module):
    total = 0

    def __init__(self):
        self._calls = 0

    def privately(self):
        self._calls += 1

    def on_the_class(self):
        type(self).total += 1


def in_a_default(tally=Tally()):  # noqa: B008
    tally.privately()


def on_the_function():
    on_the_function.calls += 1


on_the_function.calls = 0


def with_a_namesake():
    count = [0]

    def bump():
        count[0] += 1

    return (lambda bump, count: lambda: bump() or len(count))(bump, [0])


@pytest.mark.parametrize(
    "fn", [Tally().privately, in_a_default, on_the_function, with_a_namesake()]
)
def test_state_is_found_wherever_it_is_kept(fn):
    assert verdicts(fn, (), ()) == ["= same", "≠ state"]
    assert in_a_default.__defaults__[0]._calls == on_the_function.calls == 0


def test_state_that_the_sides_share_is_never_the_same():
    (verdict,) = verdicts(Tally().on_the_class, ())
    assert verdict.startswith("? state")
    assert "total changed, and both sides share it" in verdict


def test_a_long_result_is_compared_whole():
    count = 0

    def ramp():
        nonlocal count
        count += 1
        return tf.one_hot(60, 100) * count

    assert verdicts(ramp, (), ())[1] == "≠ result, result[60]: 2.0 eager, 1.0 graph, ≠ state"


def test_the_weights_of_a_keras_model_are_state():
    model = tf.keras.Sequential([tf.keras.Input([2]), tf.keras.layers.Dense(50)])
    steps = 0

    def train():
        nonlocal steps
        steps += 1
        model.layers[0].bias.assign_add(tf.fill([50], float(steps)))

    first, second = verdicts(train, (), ())
    assert first == "= same"
    assert "model.variables[1][0]: 3.0 eager, 2.0 graph (and 49 more)" in second


def test_the_graph_side_keeps_the_options_of_the_decorator():
    double = tf.function(lambda x: 2 * x, reduce_retracing=True)
    assert "graph reused" in rows(eager_beside_graph(double, *map(tf.ones, [1, 2, 3])))[2]
    fixed = tf.function(lambda x: 2 * x, input_signature=[tf.TensorSpec([1])])
    assert "| no graph |" in rows(eager_beside_graph(fixed, tf.ones(2)))[0]


def test_two_errors_are_the_same_only_in_the_same_words():
    def refuse(x):
        raise ValueError(f"no {x}")

    assert verdicts(refuse, 1, ONE) == ["= same", "? result, both raise, in different words"]


def test_an_error_on_one_side_is_a_message():
    def peek(x):
        return x.numpy()

    (row,) = rows(eager_beside_graph(peek, ONE))
    assert row.endswith("returns 1.0 | ✗ AttributeError at return x.numpy() | ≠ result")


def test_the_reader_can_add_calls():
    panel = eager_beside_graph(amplify, ONE)
    for typed, shown in [
        ("3", "2. (tensor 3.0) ○ graph reused store.value = 6.0 returns 6.0"),
        ("1, 2", "Type 1 here"),
        ("'a'", "makes no float32 array"),
        ("1e60", "would become inf"),
        ("x", "Cannot read x"),
    ]:
        control(panel, "arguments").value = typed
        control(panel, "Call both").click()
        assert shown in screen(panel)


def test_traces_of_separate_widgets_raise_no_warning_about_retracing(caplog):
    for _ in range(3):
        assert "retracing" not in eager_beside_graph(amplify, 1.0, 2.0, 3.0).static.text
        assert "retracing" not in trace_viewer(amplify, 1.0, then=[{"x": 2.0}]).static.text
    assert caplog.records == []


def test_a_logged_warning_is_held_back_like_a_print(monkeypatch):
    # TensorFlow installs such a handler in a notebook, and leaves it out under pytest.
    notebook = io.StringIO()
    monkeypatch.setattr(tf.get_logger(), "handlers", [logging.StreamHandler(notebook)])

    def warn():
        tf.get_logger().warning("SECRET")

    panel = predict("?", warn, ("silent", prints(""), ""), ("warns", prints("SECRET", times=1), ""))
    assert "B. ✓" in plain(panel.static.html)
    tf.get_logger().warning("later")
    assert notebook.getvalue() == "later\n"


def test_state_that_cannot_be_copied_is_named():
    numbers = (n for n in range(3))
    with pytest.raises(JitlingsError, match="own copy of the generator"):
        eager_beside_graph(lambda: next(numbers), ())


def test_the_examples_in_the_manual_run(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "widgets.md").read_text(encoding="utf-8")
    examples = re.findall(r"(?s)```python\n(.*?)\n?(^\w+\(.*?)```", manual, re.MULTILINE)
    script = tmp_path / "manual.py"
    lines = [f"{setup}\nshown.append({call})" for setup, call in examples]
    script.write_text("\n".join(["shown = []", *lines]), encoding="utf-8")
    trace, tree, explorer, comparer, lattice, curves, eager, question = (
        panel.static.html for panel in runpy.run_path(str(script))["shown"]
    )
    assert "static 2 → static 3" in trace
    assert "TypeError" in tree
    assert "sqrt(z - edge)" in explorer
    assert "≠&nbsp;shape" in comparer
    assert "2 of them valid" in lattice
    assert "<img" in curves
    assert "≠&nbsp;result" in eager
    assert "B. ✓" in plain(question)
