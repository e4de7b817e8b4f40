"""Whether the libraries that the course teaches can be used here, and what to run if not."""

import importlib
import os
import platform
import re
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from jitlings.errors import JitlingsError

CONSTRAINTS = Path(__file__).parents[1] / "constraints.txt"

# For each library, the packages that have been tested together and must be installed together.
_JAX = ("jax", "jaxlib")
PACKAGES = {
    "jax": _JAX,
    "equinox": (*_JAX, "equinox"),
    "flax": (*_JAX, "flax", "optax"),
    "optax": (*_JAX, "optax"),
    "tensorflow": ("tensorflow", "keras"),
    "keras": ("tensorflow", "keras", "scipy"),
}
# Older ones import, but the lessons are untrue there and right answers fail.
OLDEST = {"jax": "0.10", "flax": "0.12"}
# The requirements of a plain install.
PLAIN = (
    *("anyascii", "lunr", "markdown-it-py", "openpyxl"),
    *("charset-normalizer", "filelock", "ipython", "jax", "jinja2"),
    *("numpy", "psutil", "py-landlock", "pyyaml", "rich", "typer"),
)
# What learners and authors import of the `course` extra.
COURSE = (
    *("jupyterlab", "ipykernel", "ipywidgets", "matplotlib", "jupytext", "nbclient", "nbformat"),
    *("jax", "equinox", "flax", "optax", "scipy", "tensorflow", "keras"),
)
NO_JAX = (
    "JAX has no current build for Intel Macs or for Windows on Arm. "
    "Take the course on Colab, Binder, Codespaces or a JupyterHub."
)
LONG_PATHS = r"""Windows limits a path to 260 characters. Flax needs a package with longer ones.
Before you install, run this in a terminal opened as administrator, and then open a new terminal:
reg add HKLM\SYSTEM\CurrentControlSet\Control\FileSystem /v LongPathsEnabled /t REG_DWORD /d 1 /f
If you cannot, take the course on Colab."""


def requires(*modules: str) -> None:
    """Import each of `modules`, and raise a `JitlingsError` with the remedy if one is unusable.

    The message tells a library that is not installed from one that is too old, and from one that
    cannot be imported on the JAX that is installed.

    >>> requires("jax.numpy")
    """
    for module in modules:
        library = module.partition(".")[0]
        runs_on_jax = library != "jax" and "jax" in PACKAGES.get(library, ())
        if runs_on_jax:
            requires("jax")
        try:
            importlib.import_module(module)
        except Exception as error:
            if isinstance(error, ModuleNotFoundError) and error.name == library:
                raise _unusable(library, f"{library} is not installed.") from None
            where = f" on JAX {sys.modules['jax'].__version__}" if runs_on_jax else ""
            reason = f"{type(error).__name__}: {error}".splitlines()[0]
            fault = f"{module} is installed, but cannot be imported{where} ({reason})."
            raise _unusable(library, fault) from error
        if oldest := OLDEST.get(library):
            version = sys.modules[library].__version__
            if _release(version) < _release(oldest):
                fault = f"{library} {version} is too old: the course needs {oldest} or later."
                raise _unusable(library, fault)


def course_shortfall() -> str:
    """What this install lacks of the course and how to get it, or "" if it lacks nothing."""
    if not (absent := [name for name in COURSE if not find_spec(name)]):
        return ""
    command = install_command("--constraint", str(CONSTRAINTS), *absent)
    remedy = f"To install them, run:\n\n    {command}" if _has_jax_build() else NO_JAX
    if "flax" in absent and _has_jax_build() and not allows_long_paths():
        remedy += f"\n\n{LONG_PATHS}"
    return f"The course needs packages that are not installed. {remedy}"


def allows_long_paths() -> bool:
    if sys.platform != "win32":
        return True
    import winreg

    path = r"SYSTEM\CurrentControlSet\Control\FileSystem"
    with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, path) as key:
        return winreg.QueryValueEx(key, "LongPathsEnabled")[0] == 1
    return False


def pinned(packages: Iterable[str]) -> list[str]:
    """Each of `packages` at the version that CI runs, as `name==version`, if it has one."""
    pins = dict(
        re.findall(
            r"(?m)^([\w.-]+)(==\S+(?: ; sys_platform == .linux.)?)$", CONSTRAINTS.read_text("utf-8")
        )
    )
    return [package + pins.get(package, "") for package in dict.fromkeys(packages)]


def install_command(*arguments: str) -> str:
    """What to type to run `pip install` with `arguments` for this very Python."""
    if find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install", *arguments]
    else:  # uv makes its environments without pip.
        words = ["uv", "pip", "install", "--python", sys.executable, *arguments]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _unusable(library: str, fault: str) -> JitlingsError:
    packages = pinned(PACKAGES.get(library, [library]))
    if library == "keras" and os.environ.get("KERAS_BACKEND") == "jax":
        packages = [package for package in packages if not package.startswith("tensorflow")]
    if library in PACKAGES and not _has_jax_build():
        remedy = NO_JAX
    elif packages != [library]:
        remedy = f"Run this, then restart any kernel: {install_command(*packages)}"
    else:  # An instructor's own course may use any library, and its name on PyPI may differ.
        remedy = f"Install a version that works for {sys.executable}, then restart any kernel."
    return JitlingsError(f"{fault}\n{remedy}")


def _has_jax_build() -> bool:
    is_intel_mac = (sys.platform, platform.machine()) == ("darwin", "x86_64")
    return not is_intel_mac and sysconfig.get_platform() != "win-arm64"


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]
