"""Every exercise's starter fails for its cause, right answers pass, and wrong fixes fail."""

import re
from pathlib import Path

import pytest

from jitlings.authoring.sources import read_exercise
from jitlings.diagnosis.catalogue import catalogue
from jitlings.exercises import all_exercises
from jitlings.grading.feedback import feedback
from jitlings.grading.judge import judge, run_check
from jitlings.grading.loading import load
from jitlings.grading.statements import statements
from jitlings.probes.settings import usual_settings

ROOT = Path(__file__).parents[1]


def text(exercise):
    return read_exercise(ROOT / "course" / exercise.chapter / f"{exercise.id}.md")


def samples(exercise, kind):
    """(cause, description, source) for each answer of this kind in tests/answers."""
    path = ROOT / "tests" / "answers" / f"{exercise.id}.py"
    found = re.findall(
        r"(?ms)^# %% (right|wrong)(?:, ([\w-]+))?: (.*?)\n(.*?)(?=^# %%|\Z)",
        path.read_text(encoding="utf-8") if path.exists() else "",
    )
    return [rest for found_kind, *rest in found if found_kind == kind]


def every(kind):
    return [
        pytest.param(e, cause, source, id=f"{e.chapter}-{e.id}-{description}")
        for e in all_exercises()
        for cause, description, source in samples(e, kind)
    ]


def defined_by(exercise, source):
    with usual_settings(exercise.frameworks):
        namespace, errors = load([source], statements([source]), lambda step: None)
    assert not errors
    return namespace


each_exercise = pytest.mark.parametrize(
    "exercise", all_exercises(), ids=lambda e: f"{e.chapter}-{e.id}"
)


class TestStarters:
    @each_exercise
    def test_fails_for_its_cause_and_again_when_warm(self, exercise):
        namespace = defined_by(exercise, text(exercise).starter.source)
        result = judge(exercise, namespace)
        assert (result.status, result.cause) == ("failed", exercise.causes[0]), result.message
        first_failed = [passed for _, passed in result.checks].index(False)
        assert run_check(exercise, exercise.checks[first_failed], namespace)


class TestRightAnswers:
    # The solutions themselves are checked by nbval, in solutions/.
    @pytest.mark.parametrize(("exercise", "cause", "source"), every("right"))
    def test_passes(self, exercise, cause, source):
        result = judge(exercise, defined_by(exercise, source))
        assert result.passed, result.message


class TestWrongAnswers:
    @pytest.mark.parametrize(("exercise", "cause", "source"), every("wrong"))
    def test_fails(self, exercise, cause, source):
        namespace = defined_by(exercise, source)
        for check in exercise.checks:
            if failure := run_check(exercise, check, namespace):
                assert not isinstance(failure.__cause__, ImportError)
                if cause:
                    with usual_settings(exercise.frameworks):
                        result = feedback(exercise, failure, check.cause)
                    assert result.cause == cause, result.message
                return
        pytest.fail("every check passes")


@each_exercise
def test_content_rules(exercise):
    assert len(samples(exercise, "right")) >= 1
    assert len(samples(exercise, "wrong")) >= 3
    assert len(set(exercise.hints)) == 3
    assert len(exercise.checks) >= 2
    assert set(exercise.causes) <= set(catalogue())
    written = text(exercise)
    prompt = " ".join(cell.source for cell in written.prompt)
    assert [name for name in exercise.defines if name not in prompt] == []
    others = {name for other in all_exercises() if other != exercise for name in other.defines}
    for cell in (written.starter, written.solution):
        names = {name for statement in statements([cell.source]) for name in statement.defines}
        assert names >= set(exercise.defines)
        assert not names & others, "answers are found by name, so no two exercises may share one"
