"""Keras has one backend in a process, and the grader judges the exercises of both."""

import sys

import pytest

from jitlings.course import all_exercises, find
from jitlings.errors import JitlingsError
from jitlings.frameworks.environment import keras_backend
from jitlings.frameworks.libraries import requires
from jitlings.grading.files import grade
from jitlings.grading.isolation import Sandbox
from jitlings.grading.judge import judge
from jitlings.grading.proof import faults_of
from jitlings.grading.reading import Work

pytestmark = pytest.mark.requires("keras")

ON_JAX = [e for e in all_exercises() if keras_backend(e.frameworks) == "jax"]
DIM, HEADS, PLAIN = map(find, ["dim-some-batches", "attention-heads", "first-repair"])


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(120) as sandbox:
        yield sandbox


def verdicts(sandbox, exercises, *cells):
    return [result.status for result in grade(Work(cells), exercises, sandbox)]


@pytest.mark.parametrize(
    ("frameworks", "backend"),
    [
        (["jax", "keras"], "jax"),
        (["keras"], "tensorflow"),
        (["jax", "keras", "tensorflow"], "tensorflow"),
        (["jax"], "tensorflow"),
    ],
)
def test_the_frameworks_choose_the_backend(frameworks, backend):
    assert keras_backend(frameworks) == backend


@pytest.mark.parametrize("exercise", ON_JAX, ids=lambda e: f"{e.chapter}-{e.id}")
def test_the_starter_and_the_samples_get_their_verdicts_on_jax(exercise, sandbox):
    assert (
        list(faults_of(exercise, lambda code: grade(Work((code,)), [exercise], sandbox)[0])) == []
    )


def test_the_jax_backend_needs_no_tensorflow(sandbox):
    answer = f"import sys\nassert 'tensorflow' not in sys.modules\n{DIM.solution}"
    assert verdicts(sandbox, [DIM], answer) == ["passed"]


@pytest.mark.parametrize("backend", ["jax", "tensorflow"])
def test_a_missing_keras_asks_for_tensorflow_only_as_its_backend(backend, monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", backend)
    monkeypatch.setitem(sys.modules, "keras", None)
    with pytest.raises(JitlingsError, match="keras==") as caught:
        requires("keras")
    assert ("tensorflow==" in str(caught.value)) == (backend == "tensorflow")


def test_a_file_with_both_backends_gets_each_verdict_in_the_order_asked(sandbox):
    cells = DIM.solution, HEADS.starter, PLAIN.solution
    results = grade(Work(cells), [HEADS, DIM, PLAIN], sandbox)
    assert [(r.status, r.notes) for r in results] == [("failed", ()), *[("passed", ())] * 2]
    # The next files find both workers as they were.
    workers = dict(sandbox._workers)
    assert verdicts(sandbox, [HEADS], DIM.starter, HEADS.solution) == ["passed"]
    assert verdicts(sandbox, [DIM], DIM.starter) == ["failed"]
    assert sandbox._workers == workers


def test_closing_stops_the_worker_of_each_backend():
    with Sandbox(fork=False) as spawning:
        assert verdicts(spawning, [PLAIN, DIM], PLAIN.starter, DIM.solution) == ["failed", "passed"]
    assert [worker.process.poll() is None for worker in spawning._workers.values()] == [False] * 2


def test_a_process_with_the_other_backend_names_it_and_gives_no_verdict():
    result = judge(DIM, {"RandomDim": object})
    assert result.status == "unchecked"
    assert "with its tensorflow backend, and this exercise is for its jax backend" in result.problem
