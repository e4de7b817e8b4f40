"""Tell the user's lines from the libraries' own."""

import linecache
import os
import re
import sysconfig
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import Distribution
from importlib.util import find_spec
from pathlib import Path
from traceback import walk_tb

from jitlings.frameworks.stack import CallSite, Stack, Traceback, is_generated, is_jaxs, library_of

_LIBRARIES = (
    *("jitlings", "jax", "jaxlib", "numpy", "tensorflow", "keras"),
    *("chex", "diffrax", "equinox", "flax", "haiku", "optax"),
)
_INSTALLED = re.compile(r"(.*(?:site|dist)-packages)[/\\]([^/\\]+)")
_added_folders: list[str] = []
_own_packages: set[str] = set()


@dataclass(frozen=True)
class Place:
    """A line of the user's code."""

    file: str
    line: int
    function: str = field(default="", compare=False)

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.line).strip()


@cache
def is_users(file: str) -> bool:
    if file.startswith(("<frozen", "<string", "<generated", *_library_folders(), *_added_folders)):
        return False
    if installed := _INSTALLED.match(file):
        return installed[2] in _own_packages | _installed_from_source(installed[1])
    return not is_generated(file) and not file.startswith(sysconfig.get_path("stdlib"))


def add_users_package(file: str) -> None:
    """From now on the installed package that holds `file` is the user's, unless it is a library."""
    if (installed := _INSTALLED.match(file)) and installed[2] not in _own_packages:
        _own_packages.add(installed[2])
        is_users.cache_clear()


@cache
def _installed_from_source(folder: str) -> set[str]:
    """The packages that came from a folder or a repository, and not from an index."""
    found = set()
    for record in Path(folder).glob("*.dist-info/direct_url.json"):
        package = Distribution.at(record.parent)
        is_from_source = re.search('"(dir|vcs)_info"', package.read_text(record.name) or "")
        if is_from_source and "conda" not in (package.read_text("INSTALLER") or ""):
            found |= {file.parts[0] for file in package.files or ()}
    return found


def add_library_folder(folder: Path) -> None:
    """From now on the code in `folder` is not the user's."""
    _added_folders.append(f"{folder}{os.sep}")
    is_users.cache_clear()


def is_ours(file: str) -> bool:
    """Whether a file is jitlings's own, or one of a course's checks."""
    return file.startswith((str(Path(__file__).parents[1]), *_added_folders))


@cache
def _library_folders() -> tuple[str, ...]:
    """A library may lie outside site-packages, as after `pip install --target` or `--editable`."""
    files = []
    for name in _LIBRARIES:
        with suppress(ImportError, ValueError):
            if (spec := find_spec(name)) and spec.origin and spec.submodule_search_locations:
                files.append(spec.origin)
    return tuple(f"{Path(file).parent}{os.sep}" for file in files)


def users_places(traceback: Traceback) -> list[Place]:
    return [place_of(site) for site in traceback if is_users(site.file)]


def users_site(traceback: Traceback) -> CallSite | None:
    """The innermost."""
    return next((site for site in traceback if is_users(site.file)), None)


def users_line(traceback: Traceback) -> Place | None:
    return place_of(site) if (site := users_site(traceback)) else None


def is_users_doing(traceback: Traceback) -> bool:
    """Whether the user's line asked for it, with only JAX, Flax, Equinox or Keras between."""
    return is_users(next((s.file for s in traceback if not library_of(s.file)), "<string>"))


def parting(one: Traceback, other: Traceback) -> tuple[CallSite, CallSite] | None:
    """Where two calls part: the innermost function that makes both, and its site for each.

    The two sites are the same if a loop makes both calls.
    """
    shared = None
    for ours, theirs in zip(reversed(one), reversed(other), strict=False):
        if ours.code is not theirs.code or ours.frame is not theirs.frame:
            break
        if ours.offset != theirs.offset:
            return ours, theirs
        shared = shared if is_jaxs(ours.file) else (ours, theirs)
    return shared


def place_of(site: CallSite) -> Place:
    return Place(site.file, site.line, site.code.co_name)


def innermost_users_line(stack: Stack) -> Place | None:
    return next((Place(file, line) for file, line in stack if is_users(file)), None)


def user_frames(error: BaseException) -> list[Place]:
    """The user's lines on the way to `error`, outermost first."""
    codes = ((frame.f_code, line) for frame, line in walk_tb(error.__traceback__))
    places = [Place(code.co_filename, line, code.co_name) for code, line in codes]
    # AutoGraph runs a rewritten copy of the function, and lists the real lines in the message.
    # So does an error from a graph that is running.
    if "in user code:" in str(error) or "defined at (most recent call last)" in str(error):
        listed = re.findall(r'File "(.+?)", line (\d+), in (\S+)', str(error))
        places += [Place(file, int(line), function) for file, line, function in listed]
    return [place for place in places if is_users(place.file)]
