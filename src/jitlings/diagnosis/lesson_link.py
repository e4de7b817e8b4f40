"""Lead from a report to a lesson's section, from wherever the report is shown.

A notebook's page can open only what its server serves, and the installed lessons are not among
that. So away from a course folder the section comes with the report, and unfolds when clicked.
"""

import base64
import json
import os
import re
import sys
from functools import cache
from html import escape
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt

from jitlings import markup
from jitlings.chapters import ANSWER_LINE, COLAB_VARIABLE, ROOT, Section
from jitlings.frameworks import environment
from jitlings.markup import Drawing
from jitlings.working_folder import DEFAULT_NAME

_COURSE_FOLDERS = ("notebooks", "exercises", "solutions")


def draw_lesson(section: Section) -> Drawing:
    if link := _link(section):
        return markup.para("Read", markup.join([link, markup.words(".")], ""))
    if not (html := _html(section)):
        return markup.para(f"Read {section} of the whole course, which this handout does not have.")
    ending = markup.note("For the whole lesson and its exercises, run `jitlings start`.")
    body = markup.panel(Drawing("", html + ending.html), markup.GREY)
    folded = markup.folded(f"Read {section}", body)
    return Drawing(f"Read {section}:\n{section.url}", folded.html)


def _link(section: Section) -> Drawing | None:
    ipython: Any = sys.modules.get("IPython")
    if not (shell := ipython and ipython.get_ipython()):
        return None
    here = Path(shell.starting_dir)  # The notebook's folder, whatever `os.chdir` has done since.
    is_in_the_course = environment.is_for_the_course() and here.name in _COURSE_FOLDERS
    if is_in_the_course or COLAB_VARIABLE in os.environ:
        return markup.link(str(section), section.link)
    for folder in (here, *here.parents, here / DEFAULT_NAME):
        if os.path.isfile(folder / section.link.partition("#")[0]):
            way = quote(Path(os.path.relpath(folder, here)).as_posix())
            html = f'<a href="{way}/{section.link}">{markup.prose(str(section))}</a>'
            return Drawing(str(section), html)
    return None


@cache
def _html(section: Section) -> str:
    """The section as it is stored, less its questions, which need a kernel.

    It is empty in a handout that lacks the chapter, or has an instructor's of that name.
    """
    path = ROOT / "notebooks" / f"{section.chapter}.ipynb"
    notebook = json.loads(path.read_bytes()) if path.exists() else {"cells": []}
    cells = [
        cell | {"source": part}
        for cell in notebook["cells"]
        for part in re.split("(?m)^(?=## )", "".join(cell["source"]))
    ]
    heading = f"## {section.heading}"
    onward = list(dropwhile(lambda cell: heading not in cell["source"].splitlines(), cells))
    own = [*onward[:1], *takewhile(lambda cell: not cell["source"].startswith("## "), onward[1:])]
    return "".join(_cell(cell) for cell in own if not cell["source"].startswith("# Predict\n"))


def _cell(cell: dict[str, Any]) -> str:
    if cell["cell_type"] == "markdown":
        html = MarkdownIt().enable("table").render(cell["source"])
        html = re.sub(r'<a href="(?!https:)[^"]*">(.*?)</a>', r"\1", html, flags=re.DOTALL)
        return re.sub(r'src="\.\./(notebooks/figures/[^"]+\.svg)"', _figure, html)
    code = markup.block(cell["source"].removeprefix(ANSWER_LINE).strip())
    ground = f"background-color: {markup.tint(markup.GREY, 0.12)}; padding: 4px 8px; margin: 8px 0"
    return markup.tag("div", code, ground).html + "".join(map(_output, cell["outputs"]))


def _figure(path: re.Match[str]) -> str:
    data = base64.b64encode((ROOT / path[1]).read_bytes()).decode()
    return f'src="data:image/svg+xml;base64,{data}"'


def _output(output: dict[str, Any]) -> str:
    data = {kind: "".join(text) for kind, text in output.get("data", {}).items()}
    if "image/png" in data:
        return f'<img src="data:image/png;base64,{escape(data["image/png"])}">'
    html = re.sub(r'<a href="\.\./[^"]*">(.*?)</a>', r"\1", data.get("text/html", ""))
    return html or markup.pre(data.get("text/plain") or "".join(output.get("text", "")))
