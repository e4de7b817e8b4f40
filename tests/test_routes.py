"""Every way of installing gives the versions that CI runs, or says why it cannot."""

import json
import platform
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

import jitlings
from jitlings.classroom.outgoing.autograder import autograder
from jitlings.classroom.outgoing.handout import handout
from jitlings.frameworks import libraries

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
LOCK = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
PINS = [
    Requirement(line)
    for line in libraries.CONSTRAINTS.read_text("utf-8").splitlines()
    if not line.startswith("#")
]
EXPORT = "Run uv lock, and then the command at the top of constraints.txt."
LEARNERS_MACHINES = {
    "manylinux.*x86_64": ("linux", "posix", "x86_64"),
    "manylinux.*aarch64": ("linux", "posix", "aarch64"),
    "macosx.*(arm64|universal2)": ("darwin", "posix", "arm64"),
    "win_amd64": ("win32", "nt", "AMD64"),
}


def locked_for_learners():
    """Each locked package that the project or its extras need, which leaves out the linters."""
    seen, waiting = set(), [("jitlings", extra) for extra in PROJECT["optional-dependencies"]]
    while waiting:
        seen.add(wanted := waiting.pop())
        for package in (p for p in LOCK if p["name"] == wanted[0]):
            extras = package.get("optional-dependencies", {})
            for need in package.get("dependencies", []) + extras.get(wanted[1], []):
                waiting += {(need["name"], extra) for extra in need.get("extra", [""])} - seen
    names = {name for name, _ in seen} - {"jitlings"}
    return {(p["name"], f"=={p['version']}"): p for p in LOCK if p["name"] in names}


def test_the_constraints_are_the_lock():
    assert {(pin.name, str(pin.specifier)) for pin in PINS} == set(locked_for_learners()), EXPORT


def test_the_lock_names_only_pypi():
    hosts = re.findall(r"\w+://([^/\"]*)", (ROOT / "uv.lock").read_text("utf-8"))
    assert set(hosts) == {"pypi.org", "files.pythonhosted.org"}


@pytest.mark.parametrize("minor", [11, 12, 13, 14])
def test_each_pin_has_a_wheel_for_each_machine(minor):
    locked = locked_for_learners()

    def has_wheel(pin, machine):
        urls = [wheel["url"] for wheel in locked[pin.name, str(pin.specifier)].get("wheels", [])]
        return any(
            re.match(f"any|{machine}", tag.platform)
            and (
                tag.abi in ("none", f"cp3{minor}")
                or (tag.abi == "abi3" and int(tag.interpreter[3:]) <= minor)
            )
            for url in urls
            for tag in parse_wheel_filename(url.rpartition("/")[2])[3]
        )

    for machine, facts in LEARNERS_MACHINES.items():
        markers = dict(zip(("sys_platform", "os_name", "platform_machine"), facts, strict=True))
        markers["python_full_version"] = f"3.{minor}.0"
        pins = [pin for pin in PINS if not pin.marker or pin.marker.evaluate(markers)]
        assert len({pin.name for pin in pins}) == len(pins)
        assert [pin.name for pin in pins if not has_wheel(pin, machine)] == [], machine


def test_the_requirements_are_uncapped_met_by_the_pins_and_known_to_the_package():
    plain = [Requirement(line) for line in PROJECT["dependencies"]]
    course = {r.name: r for r in map(Requirement, PROJECT["optional-dependencies"]["course"])}
    versions = {pin.name: str(pin.specifier)[2:] for pin in PINS}
    for requirement in [*plain, *course.values()]:
        assert {part.operator for part in requirement.specifier} <= {">=", "!="}
        assert requirement.name in versions, EXPORT
        assert versions[requirement.name] in requirement.specifier, EXPORT
    assert set(libraries.PLAIN) == {requirement.name for requirement in plain}
    assert set(course) - set(libraries.COURSE) == {"nbval", "numpy", "pytest-xdist"}
    for name, oldest in libraries.OLDEST.items():
        assert str(course[name].specifier) == f">={oldest}"


@pytest.mark.parametrize(
    "name", ["environment.yml", ".binder/postBuild", ".devcontainer/devcontainer.json"]
)
def test_a_route_installs_the_course_under_the_constraints(name):
    text = (ROOT / name).read_text("utf-8")
    assert ROOT / re.search(r"--constraint (\S+)", text)[1] == libraries.CONSTRAINTS
    assert re.search(r"\.\[(course|test)\]", text)


def test_the_dev_container_makes_its_first_file_before_the_editor_opens_it():
    settings = json.loads((ROOT / ".devcontainer/devcontainer.json").read_text("utf-8"))
    (first,) = settings["customizations"]["codespaces"]["openFiles"]
    assert f"jitlings start {Path(first).parts[0]} " in settings["onCreateCommand"]


def test_a_handout_and_the_docs_give_the_same_pins():
    files = {Path(name).name: data for name, data in handout(["00_start_here"]).items()}
    assert files["constraints.txt"] == libraries.CONSTRAINTS.read_bytes()
    readme = files["README.txt"].decode()
    assert re.search(r'pip install -c constraints.txt "jitlings-\S+\.whl\[course\]"', readme)
    hosting = (ROOT / "docs/hosting.md").read_text("utf-8")
    assert all(
        line in hosting for line in re.search(r"(?s)%pip .*?\n(.*)", readme)[1].split("    ")
    )
    learning = (ROOT / "docs/learning.md").read_text("utf-8")
    assert re.search(r"reg add .*", readme[: readme.index("pip install")])[0] in learning
    assert 'pip install -c src/jitlings/constraints.txt ".[hub]"' in hosting


def test_an_autograder_installs_what_a_handout_does():
    files = autograder({"branch-result": 1}, timeout=20)
    lines = files["requirements.txt"].decode().splitlines()
    assert {"tensorflow", "jax", "psutil"} <= {Requirement(line).name for line in lines}
    assert set(map(Requirement, lines)) <= set(PINS)
    assert re.search(r'-c "\$root/source/(\S+)"', files["setup.sh"].decode())[1] in files


def test_version(cli):
    assert cli("--version") == (0, f"jitlings {jitlings.__version__}\n", "")


@pytest.fixture
def without(monkeypatch):
    """Make modules look as if they were not installed."""
    return lambda *modules: [monkeypatch.setitem(sys.modules, name, None) for name in modules]


def test_start_without_jupyterlab_copies_the_course_and_says_what_to_run(cli, home, without):
    without("jupyterlab", "flax")
    status, _, err = cli("start")
    assert status == 2
    assert re.search(r"pip install .*--constraint .*constraints.txt\S? jupyterlab flax\n", err)
    assert (home / "jitlings-course/notebooks/00_start_here.ipynb").exists()
    assert cli("start", "--no-launch")[0] == 0


@pytest.fixture(params=[("darwin", "x86_64", "macosx-13-x86_64"), ("win32", "ARM64", "win-arm64")])
def no_jax_build(request, monkeypatch):
    def pretend():
        monkeypatch.setattr(sys, "platform", request.param[0])
        monkeypatch.setattr(platform, "machine", lambda: request.param[1])
        monkeypatch.setattr(sysconfig, "get_platform", lambda: request.param[2])

    return pretend


def test_a_machine_without_jax_is_told_so_before_anything_is_installed(no_jax_build, without):
    main = runpy.run_path(str(ROOT / "run.py"))["main"]
    without("jupyterlab")
    no_jax_build()
    with pytest.raises(SystemExit) as stop:
        main([])
    for message in (str(stop.value), libraries.course_shortfall()):
        assert re.search(r"Intel Macs or for Windows on Arm\.\s+Take the course on Colab", message)
        assert "pip" not in message


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the GPU builds.")
@pytest.mark.parametrize(
    ("bench_status", "steps", "status"),
    [
        (0, ["jitlings", "jupyter", "pytest"], 0),
        (1, ["jitlings", "jupyter", "pytest"], 1),
        (2, ["jitlings"], 2),
    ],
)
def test_the_gpu_command_goes_on_unless_there_is_no_gpu(tmp_path, bench_status, steps, status):
    shutil.copy(ROOT / "run.py", tmp_path)
    (tmp_path / ".venv").mkdir()
    (tmp_path / "gpu-run").mkdir()
    (tmp_path / "gpu-run/record.json").touch()
    uv = f'echo "$7 $8" >> calls; [ "$8" != jitlings ] || exit {bench_status}'
    for name, script in {"uv": uv, "nvidia-smi": ""}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    done = subprocess.run([sys.executable, tmp_path / "run.py", "gpu"], env={"PATH": tmp_path})
    assert done.returncode == status
    assert (tmp_path / "calls").read_text().splitlines() == [f"gpu {step}" for step in steps]


def test_bench_writes_no_record_without_the_gpu_that_it_expects(cli, home, monkeypatch):
    monkeypatch.setattr("jitlings.timing.devices.devices", lambda framework: {"cpu:0": None})
    status, _, err = cli("bench", "--only", "heavy-op", "--expect-gpu", "--out", "run.json")
    assert (status, err.startswith("jax finds no GPU")) == (2, True)
    assert not (home / "run.json").exists()


def test_bench_writes_its_record(cli, home):
    status, out, _ = cli("bench", "--only", "heavy-op", "--json", "--out", "new/run.json")
    assert status == 0
    assert (home / "new/run.json").read_text("utf-8") == out
