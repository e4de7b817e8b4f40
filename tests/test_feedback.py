"""Feedback cites the line at fault, gives only a reason that explains, and can be read."""

from dataclasses import replace
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax, random

from jitlings.chapters import Section
from jitlings.course import Exercise
from jitlings.diagnosis.catalogue import catalogue
from jitlings.grading.feedback import feedback
from jitlings.grading.kit import Failure, expect, expect_run, grad, jit, show_call, uses_keys_once
from jitlings.grading.result import Result
from jitlings.render.difference import draw_difference
from jitlings.render.verdict import draw_result
from jitlings.values import error_headline

OWN = Section("15_flax_and_equinox", "A captured module")
EXERCISE = Exercise("sample", "A sample", OWN, 5, (), ("leaked-tracer", "state-not-threaded"), ())


def told(check, *args, **options):
    with pytest.raises(Failure) as caught:
        check(*args, **options)
    return feedback(EXERCISE, caught.value)


class TestTheLine:
    def test_a_nan_gradient_is_put_on_the_root_and_not_on_the_zero_that_it_meets(self):
        def distance(x):
            squares = jnp.sum(x**2)
            return jnp.sqrt(squares)

        result = told(expect, jit(grad(distance)), np.zeros(2, "float32"), equals=[0.0, 0.0])
        assert result.line.endswith("return jnp.sqrt(squares)")

    def test_a_float0_is_put_on_the_update_and_not_on_grad(self):
        def descend(model):
            slopes = jax.grad(lambda m: m[0] * m[1], allow_int=True)(model)
            return jax.tree.map(lambda leaf, slope: leaf - jnp.ones(()) * slope, model, slopes)

        result = told(expect, jit(descend), (1.0, 2), equals=(-1.0, 2))
        assert "return jax.tree.map" in result.line
        assert "`float0`" in result.why

    def test_neither_of_two_branches_that_differ_is_blamed(self):
        def halve(x):
            def right():
                return x

            return lax.cond(x > 0, right, lambda: (x / 2).astype(int))

        result = told(expect, jit(halve), 1.0, equals=1.0)
        assert (result.cause, "lax.cond" in result.line) == ("branch-mismatch", True)

    def test_of_two_loops_the_one_that_is_differentiated_is_blamed(self):
        def grown(x):
            passes = lax.while_loop(lambda n: n < 3, lambda n: n + 1, 0)
            return lax.while_loop(lambda y: y < passes, lambda y: 2 * y, x)

        result = told(expect, jit(grad(grown)), 1.0, equals=4.0)
        assert (result.cause, "lambda y: 2 * y" in result.line) == ("grad-through-while", True)

    def test_a_key_that_one_helper_uses_twice_is_put_on_its_callers(self):
        def noise(key):
            return random.normal(key)

        def pair(key):
            first = noise(key)
            return first, noise(key)

        line = pair.__code__.co_firstlineno
        problem = told(uses_keys_once, pair, random.key(0)).problem
        assert f"on line {line + 1}, and again on line {line + 2}" in problem


class TestTheReason:
    @staticmethod
    def totals(scale):
        seen = []

        @jax.jit
        def step(x):
            seen.append(1)
            return x * scale(seen)

        return step(1.0), step(1.0)

    def test_an_effect_that_changes_the_result_is_the_reason(self):
        result = told(expect_run, "two steps", partial(self.totals, len), equals=(1.0, 2.0))
        assert result.cause == "effect-runs-once"
        assert result.line.endswith("seen.append(1)")

    def test_an_effect_beside_a_wrong_formula_is_not(self):
        result = told(expect_run, "two steps", partial(self.totals, bool), equals=(1.0, 2.0))
        assert (result.cause, result.line, result.why) == (None, "", "")

    def test_a_wrong_result_does_not_explain_a_slow_one(self):
        failure = Failure("it is traced again", cause="retracing", replay=partial(self.totals, len))
        result = feedback(EXERCISE, failure)
        assert (result.cause, result.line, result.why) == ("retracing", "", "")

    @pytest.mark.parametrize("cause", ["key-reuse", "state-not-threaded"])
    def test_a_cause_that_the_check_names_brings_no_general_advice(self, cause):
        result = feedback(EXERCISE, Failure("two devices draw the same", cause=cause))
        assert (result.cause, result.why) == (cause, "")


@pytest.mark.parametrize(
    ("frameworks", "cause", "section"),
    [
        (("jax",), "leaked-tracer", OWN),
        (("jax",), None, None),
        (("jax",), "state-not-threaded", catalogue()["state-not-threaded"].lesson),
        (("jax", "tensorflow"), "state-not-threaded", OWN),
        (("tensorflow",), "in-place-update", None),
    ],
)
def test_the_section_is_one_that_teaches_the_cause(frameworks, cause, section):
    exercise = replace(EXERCISE, frameworks=frameworks)
    assert feedback(exercise, Failure("wrong value", cause=cause)).section == section


def test_the_name_of_a_failed_check_does_not_read_as_a_finding():
    checks = (("no key is used twice", False), ("it is <fast>", False))
    result = Result("sample", "failed", checks, "two keys are equal")
    headline = 'The check "no key is used twice" fails: two keys are equal'
    assert result.message == headline
    drawn = draw_result(result)
    assert f'✗ {headline}\n  ✗ Other checks that fail: "it is <fast>".' in drawn.text
    assert "The check &quot;no key is used twice&quot; fails" in drawn.html
    assert "fail: &quot;it is &lt;fast&gt;&quot;." in drawn.html


@pytest.mark.parametrize(
    ("message", "headline"),
    [
        ("Not hashable. The error was:\nTraceback", "Not hashable."),
        ("The types differ:\n\nOne is a float.", "The types differ."),
        ("Not hashable. It is [[1, 2]\n [3, 4]].", "Not hashable."),
        ("Not static. Got a slice", "Not static. Got a slice"),
        (f"It is a float0. Try {'this and ' * 30}that.", "It is a float0."),
        (
            "INTERNAL: CpuCallback error calling callback: Traceback (most recent call last):\n"
            '  File "host.py", line 2, in on_host\nValueError: expected a matrix',
            "ValueError: expected a matrix",
        ),
    ],
)
def test_an_error_is_cut_at_the_end_of_a_sentence(message, headline):
    assert error_headline(ValueError(message)) == f"ValueError: {headline}"


class TestLongValues:
    BLOCK = np.arange(24, dtype="float32").reshape(2, 3, 4)

    def test_a_long_argument_is_given_by_its_type(self):
        tree = {"w": self.BLOCK, "b": np.arange(2)}
        assert show_call(len, tree) == "len({'w': float32[2,3,4], 'b': [0, 1]})"

    def test_a_long_call_has_a_line_for_each_argument(self):
        rows = self.BLOCK[0]
        result = told(expect, np.allclose, rows, rows, equals=False)
        argument = f"{'':14}{rows.tolist()},\n"
        assert f"input:    allclose(\n{argument * 2}{'':10})\n" in result.message

    def test_a_long_result_of_the_wrong_shape_is_left_out(self):
        result = told(expect, np.transpose, self.BLOCK, equals=self.BLOCK)
        assert "has shape (4, 3, 2) and should have shape (2, 3, 4)" in result.problem
        assert result.expected == result.actual == ""

    def test_rounding_is_not_marked_beside_a_wrong_number(self):
        _, actual, _ = draw_difference("[0.0, 2.0]", "[2.4e-07, 3.0]")
        assert actual.html == "actual:   [2.4e-07, <mark>3.0</mark>]"
