"""What goes out to learners."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from jitlings.classroom.assignment import assignment, chapters_of, own_chapters
from jitlings.classroom.outgoing.material import (
    notebooks_of,
    our_exercises,
    own_exercises,
    require_sound,
)
from jitlings.classroom.outgoing.package import wheel
from jitlings.course import chapters, installed
from jitlings.course.checking_files import files_for_checking
from jitlings.frameworks.libraries import CONSTRAINTS
from jitlings.working_folder import DEFAULT_NAME, FIRST_LESSON, ORIGINALS

_MARKDOWN_LINK = re.compile(r"\[(?P<text>(?:[^\[\]]|\[[^\]]*\])*)\]\((?P<to>[^)\s]+)\)")
_HTML_LINK = re.compile(r'<a href="(?P<to>[^"]+)"[^>]*>(?P<text>.*?)</a>', re.DOTALL)
_README = """\
jitlings: {chapters}

You need Python 3.11 to 3.14 on Linux, on a Mac with Apple silicon, or on Windows on an Intel or AMD
processor. JAX has no current build for Intel Macs or for Windows on Arm: there, use Colab, as
below, or ask your instructor for a Binder, Codespaces or JupyterHub link.

Windows limits a path to 260 characters, and pip fails on a package with longer ones. So on Windows,
first run this in a terminal opened as administrator. If you cannot, use Colab.

    reg add HKLM\\SYSTEM\\CurrentControlSet\\Control\\FileSystem /v LongPathsEnabled /t REG_DWORD /d 1 /f

In a new terminal in this folder, before the workshop:

    python -m venv .venv
    source .venv/bin/activate        (on Windows: .venv\\Scripts\\activate)
    python -m pip install -c constraints.txt "{wheel}[course]"
    jitlings doctor

To open the course, now or later:

    source .venv/bin/activate
    jitlings start

For a later handout, unzip it over this folder, run the pip line of its README.txt and start again.
Your work stays: jitlings start makes your own copies of the notebooks in originals/.

To hand in, save your notebooks and run this. It makes one zip to send:

    jitlings pack "Your Name"

On Colab, open a notebook of originals/ with File > Upload notebook, and upload the .whl file in the
Files pane. To time a GPU too, first choose one under Runtime > Change runtime type. To hand in, use
File > Download > Download .ipynb. Run this in a new first cell:

    %pip install {wheel}
    from jitlings.notebook.colab import set_up
    set_up()
"""  # noqa: E501


def handout(chosen: Sequence[str], exercises: Sequence[str] = ()) -> dict[str, bytes]:
    """The first chapter, the `chosen` ones and the reference pages, with a wheel that checks them.

    A later handout is unzipped over this one. So no notebook lies where the learner works, and an
    instructor's checks lie beside the wheel too, where they outlast it.
    """
    points = assignment(chosen or ([] if exercises else own_chapters() or chapters()), exercises)
    wanted = sorted({Path(FIRST_LESSON).stem, *chapters_of(points)})
    require_sound(own := own_exercises(wanted), for_students=True)
    lessons = [path.stem for path in sorted(installed().root.glob("notebooks/*.ipynb"))]
    pages = [name for name in lessons if name not in {*installed().chapters, *chapters()}]
    found = notebooks_of([*wanted, *pages])
    notebooks = {
        name: _without_dead_links(name, found) if name.endswith(".ipynb") else data
        for name, data in found.items()
    }
    wheel_name, content = wheel(notebooks, [*our_exercises(), *own])
    counting = ", ".join(f"{name} ({points[name]:g})" for name in points)
    readme = _README.format(
        chapters=", ".join(wanted)
        + f"\n\nThese count, for these points: {counting}" * bool(exercises),
        wheel=wheel_name,
    )
    files = {"README.txt": readme.encode(), wheel_name: content}
    files["constraints.txt"] = CONSTRAINTS.read_bytes()
    originals = notebooks | files_for_checking(own, hidden=False)
    files |= {f"{ORIGINALS}/{name}": data for name, data in sorted(originals.items())}
    return {f"{DEFAULT_NAME}/{name}": data for name, data in files.items()}


def _without_dead_links(name: str, present: Mapping[str, bytes]) -> bytes:
    """A link to something that the handout lacks becomes plain text."""

    def mend(link: re.Match[str]) -> str:
        target = unquote(link["to"].partition("#")[0])
        path = posixpath.normpath(posixpath.join(posixpath.dirname(name), target))
        is_file = re.search(r"\.(ipynb|md)$", target) and "://" not in target
        return link["text"] if is_file and path not in present else link[0]

    notebook = json.loads(present[name])
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            text = _MARKDOWN_LINK.sub(mend, "".join(cell["source"]))
            cell["source"] = _HTML_LINK.sub(mend, text).splitlines(keepends=True)
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "text/html" in data:
                data["text/html"] = _HTML_LINK.sub(mend, "".join(data["text/html"]))
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()
