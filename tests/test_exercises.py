"""Every exercise's starter fails for its cause, right answers pass, and wrong fixes fail."""

import uuid
from types import ModuleType

import pytest

from jitlings.course import all_exercises, find
from jitlings.frameworks.environment import keras_backend
from jitlings.frameworks.settings import usual_settings
from jitlings.grading.feedback import feedback
from jitlings.grading.judge import judge, run_check
from jitlings.grading.proof import broken_rules
from jitlings.grading.run_all import Interpreter
from jitlings.grading.statements import statements

# Keras has one backend in a process. test_keras_backends.py judges the others in the grader.
JUDGED_HERE = [e for e in all_exercises() if keras_backend(e.frameworks) == "tensorflow"]


def id_of(exercise):
    """With the chapter, so that `-k flax` selects all that needs Flax."""
    return f"{exercise.chapter}-{exercise.id}"


def every(right):
    return [
        pytest.param(e, sample, id=f"{id_of(e)}-{sample.description}")
        for e in JUDGED_HERE
        for sample in e.sample_answers()
        if sample.is_right == right
    ]


def defined_by(exercise, source):
    interpreter = Interpreter(ModuleType(f"answer_{uuid.uuid4().hex}"), [source])
    with usual_settings(exercise.frameworks):
        for statement in statements([source]):
            interpreter.execute(statement)
    return interpreter.namespace


def each_of(exercises):
    return pytest.mark.parametrize("exercise", exercises, ids=id_of)


class TestStarters:
    @each_of(JUDGED_HERE)
    def test_fails_for_its_cause_and_again_when_warm(self, exercise):
        namespace = defined_by(exercise, exercise.starter)
        result = judge(exercise, namespace)
        assert (result.status, result.cause) == ("failed", exercise.causes[0]), result.message
        first_failed = [passed for _, passed in result.checks].index(False)
        assert run_check(exercise, exercise.checks[first_failed], namespace)


class TestRightAnswers:
    # The solutions themselves are checked by nbval, in solutions/.
    @pytest.mark.parametrize(("exercise", "sample"), every(right=True))
    def test_passes(self, exercise, sample):
        result = judge(exercise, defined_by(exercise, sample.source))
        assert result.passed, result.message


class TestWrongAnswers:
    @pytest.mark.parametrize(("exercise", "sample"), every(right=False))
    def test_fails(self, exercise, sample):
        namespace = defined_by(exercise, sample.source)
        for check in exercise.checks:
            if failure := run_check(exercise, check, namespace):
                # A slip in the sample itself would prove nothing about the checks.
                assert type(failure.__cause__) not in (ImportError, ModuleNotFoundError, NameError)
                if sample.cause:
                    with usual_settings(exercise.frameworks):
                        result = feedback(exercise, failure, check.cause)
                    assert result.cause == sample.cause, result.message
                return
        pytest.fail("every check passes")


FEEDBACK = [
    ("zero-distance", "guards the diagonal", "jnp.sqrt(", "One step at a time"),
    ("integer-leaves", "skips only", "leaf - rate * gradient", "Integers have no gradient"),
    ("masked-tokens", "mends only the count", "Fold in", "A key for each device"),
    ("dropout-in-a-loop", "carries the cell", "`nnx.update`", "Updates have to get out"),
    ("key-value-cache", "takes a score of zero", "keep a count or a mask", None),
    ("last-state", "a comprehension", "in zip(states", "Python loops in a layer"),
    ("half-life", "sets the rate", "`rate`", "Validation in the constructor"),
]


class TestFeedback:
    @pytest.mark.parametrize(
        ("exercise", "answer", "said", "heading"),
        [pytest.param(find(name), *rest, id=id_of(find(name))) for name, *rest in FEEDBACK],
    )
    def test_points_at_the_fault(self, exercise, answer, said, heading):
        (sample,) = (s for s in exercise.sample_answers() if s.description.startswith(answer))
        result = judge(exercise, defined_by(exercise, sample.source))
        assert said in result.message
        assert (result.section and result.section.heading) == heading


@each_of(all_exercises())
def test_content_rules(exercise):
    kinds = [sample.is_right for sample in exercise.sample_answers()]
    assert kinds.count(True) >= 1, "answers.py needs a right answer."
    assert kinds.count(False) >= 3, "answers.py needs three wrong answers."
    assert len(exercise.checks) >= 2, "checks.py needs two checks, the plainest first."
    assert list(broken_rules(exercise)) == []
