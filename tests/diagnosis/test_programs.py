"""Each program gets its marked cause on its marked line, or no finding if it has no mark."""

from importlib import import_module
from pathlib import Path

import pytest
from diagnosis.programs import programs

from jitlings.diagnosis import diagnose, diagnose_error, loud, silent

LOUD = list(programs("jax_loud", "tf_loud"))
SILENT = list(programs("jax_silent", "tf_silent"))
SAMPLES = sorted(file.stem for file in Path(__file__).with_name("samples").glob("*.py"))


def verdicts(report):
    return [(finding.cause, finding.file, finding.line) for finding in report.findings]


@pytest.mark.parametrize(("program", "cause", "line"), LOUD)
def test_an_error_is_diagnosed_without_running_again(program, cause, line):
    with pytest.raises(Exception) as caught:
        program()
    assert verdicts(diagnose_error(caught.value)) == [(cause, program.__code__.co_filename, line)]


@pytest.mark.parametrize(("program", "cause", "line"), SILENT)
def test_a_silent_fault_is_found(program, cause, line):
    assert verdicts(diagnose(program)) == [(cause, program.__code__.co_filename, line)]


@pytest.mark.parametrize(("program", "cause", "line"), list(programs("jax_correct", "tf_correct")))
def test_correct_code_is_checked_in_full_and_gets_no_finding(program, cause, line):
    report = diagnose(program)
    assert report.findings == ()
    assert report.checked == silent.CHECKED


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_gets_the_same_cause_twice_and_its_fix_gets_none(name):
    sample = import_module(f"diagnosis.samples.{name}")

    def driver(fn, calls):
        return lambda: [fn(*args) for args in calls]

    broken = driver(*sample.broken())
    first = diagnose(broken)
    assert [finding.cause for finding in first.findings] == [sample.CAUSE]
    assert verdicts(diagnose(broken)) == verdicts(first)
    assert diagnose(driver(*sample.fixed())).findings == ()


def test_every_rule_has_a_program():
    assert {case.values[1] for case in LOUD} >= loud.RULES.keys()
    assert {case.values[1] for case in SILENT} >= silent.RULES.keys()
