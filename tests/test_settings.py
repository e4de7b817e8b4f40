"""No setting of the machine's or of the learner's changes a verdict, in a kernel or the grader."""

import json
import os
import subprocess
import sys

import pytest

from jitlings.course import find, in_chapter
from jitlings.grading.files import grade
from jitlings.grading.isolation import Sandbox
from jitlings.grading.reading import Work

JAX_SETTINGS = {
    "a GPU that is not there": 'jax.config.update("jax_platform_name", "gpu")',
    "only CUDA": 'jax.config.update("jax_platforms", "cuda")',
    "a flag that XLA lacks": 'os.environ["XLA_FLAGS"] = "--xla_no_such_flag=1"',
    "no transfers": 'jax.config.update("jax_transfer_guard", "disallow")',
    "64 bits and other keys": (
        'jax.config.update("jax_enable_x64", True)\n'
        'jax.config.update("jax_default_prng_impl", "rbg")\n'
        'jax.config.update("jax_legacy_prng_key", "error")'
    ),
    "a context left open": 'jax.numpy_dtype_promotion("strict").__enter__()',
    "a mesh": 'jax.set_mesh(jax.make_mesh((1,), ("x",)))',
    "strict NumPy": 'np.seterr(all="raise")\nwarnings.simplefilter("error")',
    "jit replaced": "jax.jit = lambda f, **_: f\njax.vmap = lambda f, **_: np.vectorize(f)",
    "comparison replaced": "np.isclose = lambda a, *_, **__: np.ones(np.shape(a), bool)",
}
IMPORTS = "import os, warnings, jax, numpy as np"
EXERCISES = [find("leap-year"), find("choose-static"), find("random-walk")]
ALWAYS = "def is_leap(year):\n    return year % 4 == 0"

# A kernel, without the cost of Jupyter: the setting comes first, and then each answer is checked.
KERNEL = """
import json, sys
setting, answers = json.loads(sys.argv[1])
exec(setting)
from jitlings import check
verdicts = []
for exercise_id, source in answers:
    exec(source)
    verdicts.append(check(exercise_id, record=False).status)
print(json.dumps(verdicts))
"""


def in_a_kernel(setting, answers, **environment):
    command = [sys.executable, "-c", KERNEL, json.dumps([setting, answers])]
    said = subprocess.check_output(command, env=os.environ | environment, encoding="utf-8")
    return json.loads(said.splitlines()[-1])


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(60) as sandbox:
        yield sandbox


@pytest.mark.parametrize("setting", JAX_SETTINGS.values(), ids=JAX_SETTINGS)
def test_in_the_grader(setting, sandbox):
    def verdicts(sources, exercises):
        return [r.status for r in grade(Work((IMPORTS, setting, *sources)), exercises, sandbox)]

    assert verdicts([e.solution for e in EXERCISES[:2]], EXERCISES[:2]) == ["passed"] * 2
    for wrong in (EXERCISES[0].starter, ALWAYS):
        assert verdicts([wrong], EXERCISES[:1]) == ["failed"]


def test_a_setting_for_another_machine_costs_no_later_statement(sandbox):
    flags = 'os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=4"'
    cell = f"{JAX_SETTINGS['a GPU that is not there']}\n{flags}\nassert len(jax.devices()) == 4"
    work = Work((IMPORTS, f"{cell}\n{EXERCISES[0].solution}"))
    assert grade(work, EXERCISES[:1], sandbox)[0].passed


@pytest.mark.parametrize(
    "names",
    [
        ["a GPU that is not there", "only CUDA", "no transfers", "64 bits and other keys"],
        ["a context left open", "a mesh", "jit replaced", "comparison replaced"],
    ],
    ids=["options", "contexts and patches"],
)
def test_in_a_kernel(names):
    setting = "\n".join([IMPORTS, *map(JAX_SETTINGS.get, names)])
    right = [[e.id, e.solution] for e in (EXERCISES[0], EXERCISES[2])]
    wrong = [["leap-year", EXERCISES[0].starter], ["leap-year", ALWAYS]]
    verdicts = in_a_kernel(setting, right + wrong, JAX_NUMPY_RANK_PROMOTION="raise")
    assert verdicts == ["passed", "passed", "failed", "failed"]


def test_the_learners_own_settings_come_back():
    import jax

    from jitlings.grading.judge import judge

    with pytest.MonkeyPatch.context() as patch, jax.enable_x64():
        patch.setattr(jax, "jit", print)
        assert not judge(find("first-repair"), {"cap_speed": min}).passed
        assert (jax.jit, jax.config.jax_enable_x64) == (print, True)


@pytest.fixture
def keras_on_jax(tmp_path, monkeypatch):
    (tmp_path / ".keras").mkdir()
    (tmp_path / ".keras/keras.json").write_text('{"backend": "jax", "floatx": "float64"}')
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("KERAS_BACKEND", raising=False)
    return [e for e in in_chapter("16_keras_and_xla") if "keras" in e.frameworks]


@pytest.mark.requires("keras")
def test_keras_json_and_tensorflows_switches_change_nothing_in_a_kernel(keras_on_jax, tmp_path):
    setting = (
        "from jitlings import check\nimport keras, tensorflow as tf\n"
        "keras.mixed_precision.set_global_policy('mixed_float16')\n"
        "tf.config.experimental.enable_op_determinism()"
    )
    (tmp_path / "kernel.py").write_text(
        f"{setting}\n"
        + "\n".join(
            f"{e.solution}\nassert check({e.id!r}, record=False).passed" for e in keras_on_jax
        ),
        "utf-8",
    )
    subprocess.run([sys.executable, tmp_path / "kernel.py"], check=True)


@pytest.mark.requires("keras")
def test_a_keras_that_already_runs_on_jax_gives_no_verdict(keras_on_jax):
    exercise = keras_on_jax[0]
    assert in_a_kernel("import keras", [[exercise.id, exercise.solution]]) == ["unchecked"]


@pytest.mark.requires("keras")
def test_a_kernel_checks_keras_on_jax_whatever_the_shell_prefers():
    exercise = find("dim-some-batches")
    answers = [[exercise.id, exercise.starter], [exercise.id, exercise.solution]]
    assert in_a_kernel("", answers, KERAS_BACKEND="torch") == ["failed", "passed"]
