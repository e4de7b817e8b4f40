"""Set-up that the notebooks need as well as the tests."""

import gc
import os
import re
import tempfile
from functools import cache

import pytest

from jitlings import requires
from jitlings.course import Exercise, chapters, in_chapter
from jitlings.errors import JitlingsError

# The notebooks' stored outputs show no progress, and tests must not touch the learner's own.
_home = tempfile.TemporaryDirectory()
os.environ["JITLINGS_HOME"] = _home.name
os.environ["JITLINGS_STRICT"] = "1"  # `fails` then asserts the wording of each message.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes a whole file, or a whole chapter's answers, which compile the same code."""
    for item in items:
        name = f"{item.path.parent.name}-{item.path.stem}"
        name = next((exercise.chapter for exercise in _exercises_of(item)), name)
        item.add_marker(pytest.mark.xdist_group(name))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Or the garbage collector, and each search for a leaked tracer, walks all of TensorFlow."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Flax and the like can lag behind the newest JAX. Only there may they cost a skip."""
    marked = [module for mark in item.iter_markers("requires") for module in mark.args]
    if os.environ.get("JITLINGS_UNPINNED") == "1":
        for module in sorted({*marked, *_modules_used_by(item)} - {"jax", "tensorflow"}):
            if fault := _fault_of(module):
                pytest.skip(fault)
    requires(*marked)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Of a cell that raises, nbval shows only the traceback. A solution's verdict comes before."""
    report = yield
    if report.failed:
        outputs = getattr(item, "test_outputs", None) or ()
        shown = [output.get("data", {}).get("text/plain", "") for output in outputs]
        if any(shown):
            report.sections.append(("What the cell showed", "\n".join(shown)))
    return report


def _modules_used_by(item):
    if item.path.suffix == ".ipynb":
        return _modules_of_notebook(item.path)
    return [name for exercise in _exercises_of(item) for name in exercise.frameworks]


def _exercises_of(item):
    values = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return [value for value in values if isinstance(value, Exercise)]


@cache
def _modules_of_notebook(path):
    calls = re.findall(r'"requires\((.*?)\)', path.read_text("utf-8"))
    modules = re.findall(r"[\w.]+", " ".join(calls))
    if path.parent.name == "solutions" and path.stem in chapters():
        modules += [name for exercise in in_chapter(path.stem) for name in exercise.frameworks]
    return modules


@cache
def _fault_of(module):
    try:
        requires(module)
    except JitlingsError as error:
        return str(error).splitlines()[0]
