"""Each program gets its marked cause on its marked line, or no finding if it has no mark."""

from importlib import import_module
from pathlib import Path

import pytest
from diagnosis.programs import programs

from jitlings.diagnosis import assert_clean, diagnose, rules

LOUD = list(programs("jax_loud", "tf_loud"))
SILENT = list(programs("jax_silent", "tf_silent"))
TRAINING = [
    *programs("jax_training", "jax_costs", "tf_training"),
    *programs("nnx_training", marks=pytest.mark.requires("flax.nnx")),
]
FOLDER = Path(__file__).with_name("samples")
SAMPLES = [
    pytest.param(
        file, id=file.stem, marks=[pytest.mark.requires("flax.nnx")] * ("nnx" in file.stem)
    )
    for file in sorted(FOLDER.glob("*.py"))
    if "shard_map_same_key" not in file.stem  # It needs several devices: see test_command.py.
]
# Their lines at fault are out of the sight of a driver that only makes the calls.
UNPLACED = {"jax_list_as_static", "tf_bool_without_source", "tf_retrace_python_scalar"}


def verdicts(report):
    return [(finding.cause, finding.file, finding.line) for finding in report.findings]


@pytest.mark.parametrize(("program", "cause", "line"), LOUD)
def test_an_error_is_diagnosed_without_running_again(program, cause, line):
    with pytest.raises(Exception) as caught:
        program()
    assert verdicts(diagnose(caught.value)) == [(cause, program.__code__.co_filename, line)]


@pytest.mark.parametrize(("program", "cause", "line"), [c for c in LOUD if "raise" in c.id])
def test_the_hooks_do_not_hide_an_errors_frames(program, cause, line):
    assert verdicts(diagnose(program)) == [(cause, program.__code__.co_filename, line)]


@pytest.mark.parametrize(("program", "cause", "line"), SILENT)
def test_a_silent_fault_is_found(program, cause, line):
    assert verdicts(diagnose(program)) == [(cause, program.__code__.co_filename, line)]


@pytest.mark.parametrize(("program", "cause", "line"), list(programs("jax_correct", "tf_correct")))
def test_correct_code_is_clean(program, cause, line):
    assert_clean(program)


@pytest.mark.parametrize(("program", "cause", "line"), TRAINING)
def test_training_code_gets_its_verdict(program, cause, line):
    report = diagnose(program)
    assert verdicts(report) == [(cause, program.__code__.co_filename, line)] * bool(cause)
    assert report.status == ("fault" if cause else "clean")


def diagnosed(build):
    try:
        fn, calls = build()
    except TypeError as error:
        return diagnose(error)
    return diagnose(lambda: [fn(*args) for args in calls])


@pytest.mark.parametrize("file", SAMPLES)
def test_a_sample_gets_its_cause_and_line_and_its_fix_is_clean(file, monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    sample = import_module(file.stem)
    if sample.CAUSE:
        [finding] = diagnosed(sample.broken).findings
        assert finding.cause == sample.CAUSE
        assert "# <- culprit" in finding.source or file.stem in UNPLACED
    report = diagnosed(sample.fixed)
    assert report.status == "clean" or file.stem == "jax_eqx_optimizer_unfiltered", str(report)
    assert report.findings == ()


@pytest.mark.parametrize(
    "name", ["jax_counter_runs_once", "jax_static_self_stale", "tf_stale_attribute"]
)
def test_a_second_diagnosis_finds_the_same_in_the_warm_cache(name):
    fn, calls = import_module(f"diagnosis.samples.{name}").broken()
    first, second = (diagnose(lambda: [fn(*args) for args in calls]) for _ in range(2))
    assert verdicts(first) == verdicts(second) != []


def test_every_rule_has_a_program():
    causes = {case.values[1] for case in LOUD + SILENT + TRAINING}
    elsewhere = {"tree-mismatch", "costly-branch-in-batch"}  # In a sample, and in test_command.py.
    assert causes | elsewhere >= {rule.cause for rule in rules.DECLARED}
