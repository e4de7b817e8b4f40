"""Every entry is whole, its fixes run, and its texts lead back to it."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tensorflow as tf
from diagnosis.programs import programs
from typer.testing import CliRunner

from jitlings.cli import app
from jitlings.diagnosis import explain, loud
from jitlings.diagnosis.catalogue import catalogue
from jitlings.errors import JitlingsError

CAUSES = [pytest.param(cause, id=cause.id) for cause in catalogue().values()]


def causes(text):
    return [finding.cause for finding in explain(text).findings]


@pytest.mark.parametrize("cause", CAUSES)
def test_the_fixes_run(cause, tmp_path):
    assert cause.summary and cause.fixes and (cause.messages or cause.symptoms)
    assert cause.fixes.keys() <= {"jax", "tensorflow"}
    for framework, code in cause.fixes.items():
        file = tmp_path / f"{framework}.py"  # AutoGraph needs the source.
        file.write_text(code, encoding="utf-8")
        exec(
            compile(code, file, "exec"),
            {"__name__": __name__, "jax": jax, "jnp": jnp, "np": np, "tf": tf},
        )


@pytest.mark.parametrize("cause", CAUSES)
def test_each_message_and_symptom_finds_its_cause(cause):
    for text in (*cause.messages, *cause.symptoms):
        assert cause.id in causes(text), text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("TracerBoolConversionError", "branch-on-tracer"),
        ("jax.errors.UnexpectedTracerError", "leaked-tracer"),
        (
            "jax._src.errors.ConcretizationTypeError: Abstract tracer value encountered where\n"
            "> concrete value is expected: Traced<ShapedArray(bool[])>\n"
            "> The problem arose with the `bool` function.",
            "branch-on-tracer",
        ),
        (
            "\x1b[0;31mTypeError\x1b[0m: branch 0 and 2 outputs must have same type structure, "
            "got PyTreeDef([*, *]) and PyTreeDef([*]).",
            "branch-mismatch",
        ),
        ("TypeError: Outer.__init__() got multiple values for argument ‘plant’", "bad-flatten"),
        ("AttributeError: 'Tensor' object has no attribute 'numpy'", "numpy-on-tracer"),
        ("my gradient is nan", "nan-gradient"),
        ("same random numbers every call", "frozen-randomness"),
    ],
)
def test_pasted_text_gives_the_likeliest_cause_first(text, cause):
    assert causes(text)[0] == cause


def test_todays_real_errors_are_in_the_catalogue():
    # These raise an error that is another cause's, or that no library wrote.
    known_only_from_the_code = {"unflatten-runs-init", "both-branches-traced"}
    explained = set()
    for case in programs("jax_loud", "tf_loud"):
        program, cause, _ = case.values
        if cause not in explained:
            with pytest.raises(Exception) as caught:
                program()
            explained |= {cause} & set(causes(caught.value))
    assert explained >= loud.RULES.keys() - known_only_from_the_code - {"autograph-no-source"}


@pytest.mark.parametrize("text", ["KeyError: 'name'", "ModuleNotFoundError: No module named 'x'"])
def test_other_errors_match_nothing(text):
    assert causes(text) == []


def test_the_fix_is_for_the_framework_that_the_text_names():
    assert (
        "tf.reduce_max"
        in explain("'SymbolicTensor' object has no attribute 'numpy'").findings[0].fix
    )


def test_an_empty_text_is_refused():
    with pytest.raises(JitlingsError, match="needs the text"):
        explain(" \n")


def test_the_command_reads_an_argument_a_file_or_stdin(tmp_path):
    text = "ValueError: Non-hashable static arguments are not supported. " + "x" * 5000
    file = tmp_path / "error.txt"
    file.write_bytes(b"\xff" + text.encode())
    run = CliRunner().invoke
    for result in (
        run(app, ["explain", text]),
        run(app, ["explain", str(file)]),
        run(app, ["explain"], input=text),
    ):
        assert (result.exit_code, "bad-static-argument" in result.output) == (0, True)
    assert run(app, ["explain", "KeyError: 'name'"]).exit_code == 1
