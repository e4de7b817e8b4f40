"""`check`, `fails` and `misleads`, as a notebook uses them."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jitlings import check, fails, misleads
from jitlings.course import find
from jitlings.diagnosis.catalogue import catalogue
from jitlings.grading.feedback import feedback
from jitlings.grading.judge import judge
from jitlings.grading.kit import Failure, expect
from jitlings.render.verdict import draw_result


def test_check_takes_the_answer_from_its_caller(home, capsys):
    assert check("first-repair").status == "missing"
    cap_speed = jnp.minimum  # noqa: F841
    assert check("first-repair").passed
    assert "✓ first-repair" in capsys.readouterr().out


def test_an_answer_cannot_switch_jit_off_now_or_for_later():
    def cap_speed(speed, limit):
        jax.config.update("jax_disable_jit", True)
        return min(speed, limit)

    assert judge(find("first-repair"), {"cap_speed": cap_speed}).cause == "branch-on-tracer"
    assert not jax.config.jax_disable_jit


def test_a_notebook_with_jit_off_gets_the_same_verdict_and_keeps_its_setting():
    with jax.disable_jit():
        assert not judge(find("first-repair"), {"cap_speed": min}).passed
        assert jax.config.jax_disable_jit


def test_an_answer_cannot_switch_graphs_off_now_or_for_later():
    import tensorflow as tf

    @tf.function
    def amplify(x):
        tf.config.run_functions_eagerly(True)
        return 2 * x if x > 0.5 else x

    assert not judge(find("branch-result"), {"amplify": amplify}).passed
    assert not tf.config.functions_run_eagerly()


def test_feedback_gives_the_check_the_input_the_values_and_a_way_on():
    text = draw_result(judge(find("first-repair"), {"cap_speed": max})).text
    for part in (
        '✗ The check "right values" fails',
        "max(80.0, 50.0)",
        "expected: 50.0",
        "actual:   80.0",
        'For a hint, run `from jitlings import hint; hint("first-repair")`.',
    ):
        assert part in text


def test_the_learners_text_stays_text():
    def cap_speed(speed, limit):
        raise ValueError("<script>`<img>`")

    html = draw_result(judge(find("first-repair"), {"cap_speed": cap_speed})).html
    assert "&lt;script&gt;" in html
    assert "<script>" not in html
    assert "<img>" not in html


def test_fails_shows_the_message_and_only_the_readers_frames(capsys):
    with fails(TypeError, "boolean conversion"):
        jax.jit(lambda x: 1 if x else 0)(1.0)
    shown = capsys.readouterr().out
    assert "TracerBoolConversionError" in shown
    assert "1 if x else 0" in shown
    assert "site-packages" not in shown


def test_fails_wants_the_class_and_the_fragment():
    with pytest.raises(AssertionError, match="does not say"), fails(ValueError, "other words"):
        int("x")
    with pytest.raises(ValueError, match="invalid literal"), fails(TypeError, "invalid literal"):
        int("x")


@pytest.mark.parametrize(("result", "gives"), [(112, 17), (112, 112), (18, 17)])
def test_misleads_wants_the_very_wrong_value(result, gives):
    with pytest.raises(AssertionError):
        misleads(result, gives=gives, should_be=112)


def test_a_reworded_message_stops_ci_and_not_a_learner(monkeypatch, capsys):
    monkeypatch.delenv("JITLINGS_STRICT")
    with fails(ValueError, "other words"):
        int("x")
    assert "invalid literal" in capsys.readouterr().out
    with pytest.raises(AssertionError, match="no longer raises"), fails(ValueError, "other words"):
        int("1")


def test_a_slip_that_is_not_about_tracing_is_sent_to_no_lesson():
    result = judge(find("first-repair"), {"cap_speed": lambda a, b: minimum(a, b)})  # noqa: F821
    assert (result.status, result.cause, result.section) == ("failed", None, None)


def test_a_tensorflow_answer_is_not_sent_to_a_jax_lesson():
    result = feedback(find("overdraft-guard"), Failure("wrong", cause="branch-on-tracer"))
    assert result.section is None
    result = feedback(find("first-repair"), Failure("wrong", cause="unrolled-loop"))
    assert result.section == catalogue()["unrolled-loop"].lesson


def test_what_a_check_only_suspects_is_not_stated():
    result = feedback(find("first-repair"), Failure("wrong value"), likely_cause="key-reuse")
    assert (result.cause, result.why) == ("key-reuse", "")


def test_a_missing_library_is_no_pass_and_no_fault_of_the_answer():
    exercise = replace(find("first-repair"), frameworks=("jax", "not_installed"))
    assert judge(exercise, {"cap_speed": jnp.minimum}).status == "unchecked"


def shown(actual, expected):
    with pytest.raises(Failure) as caught:
        expect(lambda: actual, equals=expected)
    return draw_result(feedback(find("first-repair"), caught.value))


def test_the_numbers_that_differ_are_marked():
    drawn = shown(np.array([1.0, 25.0, 3.0]), [1.0, 2.0, 3.0])
    assert (
        "    expected: [1.0,  2.0, 3.0]\n    actual:   [1.0, 25.0, 3.0]\n                    ^^^^"
    ) in drawn.text
    assert drawn.html.count("<mark>") == 1


def test_a_matrix_stands_beside_its_target():
    text = shown(np.array([[1, 2], [9, 4]]), [[1, 2], [3, 4]]).text
    assert "    expected:   actual, with [wrong entries]:\n" in text
    assert "\n     1  2        1  2\n     3  4       [9] 4" in text


def test_a_long_result_is_narrowed_to_where_it_differs():
    wanted = np.arange(200).reshape(2, 100)
    text = shown((0, np.where(wanted == 150, -1, wanted)), (0, wanted)).text
    assert "wrong in 1 of 200 entries; this is `result[1][1, 48:54]`" in text
    assert "actual:   [148, 149,  -1, 151, 152, 153]" in text
