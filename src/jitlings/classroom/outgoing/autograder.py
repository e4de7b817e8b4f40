"""The zip that Gradescope builds its autograder from."""

import json
import sys
from importlib import metadata

from jitlings.classroom.assignment import Assignment, chapters_of
from jitlings.classroom.outgoing.material import (
    notebooks_of,
    our_exercises,
    own_exercises,
    require_sound,
)
from jitlings.classroom.outgoing.package import package_files
from jitlings.course import find
from jitlings.errors import JitlingsError
from jitlings.frameworks.libraries import PACKAGES, PLAIN, pinned

FORMAT_VERSION = 2
_FIND_ROOT = """\
#!/usr/bin/env bash
set -euo pipefail
# Gradescope runs these scripts from /autograder or /autograder/source.
root="$(cd "$(dirname "$0")" && pwd)"
[ -d "$root/source" ] || root="$(dirname "$root")"
"""
_SETUP = """\
# The base image's Python may be too old, so uv fetches the one that this zip was made with.
if ! command -v uv > /dev/null; then
    apt-get update && apt-get install -y python3-venv
    python3 -m venv "$root/uv" && "$root/uv/bin/pip" install uv
    PATH="$root/uv/bin:$PATH"
fi
uv venv --python {python} "$root/venv"
uv pip install --python "$root/venv" --compile-bytecode -r "$root/source/requirements.txt" \\
    -c "$root/source/jitlings/constraints.txt"
"""
_RUN = """\
PATH="$root/venv/bin:$PATH" PYTHONPATH="$root/source" \\
    exec python3 -P -m jitlings.classroom.gradescope "$root"
"""


def autograder(points: Assignment, timeout: float) -> dict[str, bytes]:
    """The zip's files. They hold this install's checks, and pin the libraries as a handout does."""
    chapters, graded = chapters_of(points), [*map(find, points)]
    own = [exercise for exercise in own_exercises(chapters) if exercise in graded]
    require_sound(own, for_students=False)
    modules = {name for exercise in graded for name in exercise.frameworks}
    try:
        requirements = "".join(f"{line}\n" for line in _requirements(modules))
    except metadata.PackageNotFoundError as error:
        raise JitlingsError(f"This install cannot grade those chapters: {error}") from None
    python = ".".join(map(str, sys.version_info[:2]))
    settings = {"version": FORMAT_VERSION, "points": points, "timeout": timeout}
    texts = {
        "setup.sh": _FIND_ROOT + _SETUP.format(python=python),
        "run_autograder": _FIND_ROOT + _RUN,
        "requirements.txt": requirements,
        "settings.json": json.dumps(settings, indent=1),
    }
    return {name: text.encode() for name, text in texts.items()} | package_files(
        notebooks_of(chapters), [*our_exercises(), *own], hidden=True
    )


def _requirements(modules: set[str]) -> list[str]:
    """A library that has no pin, in an instructor's own course, keeps this install's version."""
    libraries = {module.partition(".")[0] for module in modules}
    packages = {package for name in libraries for package in PACKAGES.get(name, [name])}
    lines = pinned(sorted({*PLAIN, *packages}))
    return [line if "==" in line else f"{line}=={metadata.version(line)}" for line in lines]
