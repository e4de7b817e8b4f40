"""Each example goes wrong in the way that it says, and each fix prints what was meant."""

import os
import re
import subprocess
import sys
import traceback
from html import escape
from pathlib import Path

import jax
import pytest
import tensorflow as tf

from jitlings.course.error_index import program
from jitlings.diagnosis import diagnose, explain, rules
from jitlings.diagnosis.catalogue import Fix, catalogue
from jitlings.errors import JitlingsError

CAUSES = list(catalogue().values())
NEEDS = {"nnx": "flax.nnx", "linen": "flax.linen"}

SETS_UP_A_PROCESS = re.compile("KERAS_BACKEND|jax_num_cpu_devices")


def examples(wanted):
    cases = [
        pytest.param(
            cause,
            example,
            id=f"{cause.id}-{number}-{example.library}",
            marks=pytest.mark.requires(NEEDS.get(example.library, example.library)),
        )
        for cause in CAUSES
        for number, example in enumerate(cause.examples, 1)
        if wanted(example)
    ]
    return pytest.mark.parametrize(("cause", "example"), cases)


def quotes(text, message):
    parts = re.split(r"(?<=Error): |\.\.\.", message)
    return all(part.strip() in " ".join(text.split()) for part in parts)


@pytest.fixture
def output_of(tmp_path, capsys):
    """Run code as a reader would copy it, from a file, since AutoGraph needs the source."""

    def output_of(code):
        file = tmp_path / f"program{len(list(tmp_path.iterdir()))}.py"
        pasted = program(code).removeprefix("```python").removesuffix("```")
        file.write_text(pasted, encoding="utf-8")
        if SETS_UP_A_PROCESS.search(code):
            run = subprocess.run([sys.executable, file], capture_output=True, text=True)
            if run.returncode:
                raise ChildProcessError(run.stderr)
            return run.stdout.strip()
        exec(compile(pasted, file, "exec"), {"__name__": __name__})
        return capsys.readouterr().out.strip()

    return output_of


@pytest.mark.parametrize("cause", CAUSES, ids=lambda cause: cause.id)
def test_the_entry_is_whole(cause):
    assert cause.summary and cause.keywords and cause.kind in ("wrong", "slow")
    first = cause.examples[0]
    assert cause.symptoms if first.prints else first.raises == cause.messages[0]
    for example in cause.examples:
        assert example.should_print and example.prints != example.should_print
        assert bool(example.prints) != (example.raises in cause.messages)
        assert set(example.also) <= set(cause.messages)
        assert example.fixes and all(fix.advice for fix in example.fixes)


@examples(lambda example: example.raises)
def test_the_example_raises_its_message_and_is_known_by_it(cause, example, output_of, caplog):
    with pytest.raises(Exception) as caught:
        output_of(example.code)
    pasted = caplog.text + "".join(traceback.format_exception(caught.value))
    # The newest JAX may have another wording, but not for the message at the top of a cause's page.
    may_differ = "JITLINGS_UNPINNED" in os.environ and example is not cause.examples[0]
    assert any(quotes(pasted, m) for m in (cause.messages if may_differ else [example.raises]))
    first = explain(pasted).findings[0]
    assert first.cause == cause.id
    alike = [
        e for e in cause.examples if (e.library, e.raises) == (example.library, example.raises)
    ]
    if quotes(pasted, example.raises):
        assert first.fix == alike[0].fixes[0].code
    if not isinstance(caught.value, ChildProcessError) and not caplog.text.count("AutoGraph"):
        found = diagnose(caught.value).findings[0]
        assert (found.cause, found.fix) == (first.cause, first.fix)


@examples(lambda example: example.prints)
def test_the_example_misleads_as_it_says(cause, example, output_of):
    assert output_of(example.code) == example.prints


@examples(lambda example: example.right_untraced)
def test_the_example_prints_what_was_meant_when_tracing_is_off(cause, example, output_of):
    tf.config.run_functions_eagerly(True)
    try:
        with jax.disable_jit():
            assert output_of(example.code) == example.should_print
    finally:
        tf.config.run_functions_eagerly(False)


@examples(lambda example: example.fixes)
def test_each_fix_prints_what_was_meant_and_still_traces(cause, example, output_of):
    tracing = re.compile(r"jit\b|jit_compile=True|tf\.function")
    for fix in example.fixes:
        assert output_of(fix.code) == example.should_print, fix.diff
        assert len(tracing.findall(fix.code)) >= len(tracing.findall(example.code))


def test_a_diff_is_the_whole_program_with_its_changes_marked():
    fix = Fix("", "a = 1\n\nb = 2\nprint(a)", (("b = 2\n", ""), ("a = 1", "a = 3\nc = 4")))
    assert fix.code == "a = 3\nc = 4\n\nprint(a)"
    assert fix.diff == "- a = 1\n+ a = 3\n+ c = 4\n\n- b = 2\n  print(a)"


@pytest.mark.parametrize("piece", ["y", "x"])
def test_an_edit_that_fits_no_place_or_several_is_refused(piece):
    with pytest.raises(ValueError, match="exactly once"):
        _ = Fix("", "x = x + 1", ((piece, "z"),)).code


def test_a_report_shows_the_change_and_the_code_to_copy():
    report = explain("TracerBoolConversionError")
    finding, shown = report.findings[0], report._repr_mimebundle_()
    changes = [line for line in finding.diff.splitlines() if line.startswith(("-", "+"))]
    assert [line[0] for line in changes] == ["-", "+"]
    for line in [*changes, *finding.fix.splitlines()]:
        assert line in shown["text/plain"]
        assert escape(line) in shown["text/html"]
    assert f">{escape(finding.fix)}</pre>" in shown["text/html"]


def test_a_silent_cause_has_a_rule_or_is_an_admitted_blind_spot():
    page = (Path(__file__).parents[2] / "docs" / "diagnose.md").read_text(encoding="utf-8")
    admitted = re.findall(r"`(.+?)`", page.partition("## Blind spots")[2].partition("\n## ")[0])
    quiet = {cause.id for cause in CAUSES if cause.examples[0].prints}
    unseen = quiet - {*(rule.cause for rule in rules.ON_RUN), *admitted}
    assert not unseen, 'Give it a rule, or name it under "Blind spots" in docs/diagnose.md.'


def test_a_mistake_in_a_causes_file_names_the_file(tmp_path, monkeypatch):
    (tmp_path / "causes").mkdir()
    (tmp_path / "causes/my-cause.toml").write_text('title = "Mine"')
    monkeypatch.setattr("jitlings.diagnosis.catalogue.__file__", str(tmp_path / "catalogue.py"))
    with pytest.raises(JitlingsError, match=r"my-cause\.toml is wrong: KeyError: 'kind'"):
        catalogue.__wrapped__()
