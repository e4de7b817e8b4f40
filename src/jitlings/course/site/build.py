"""Gather the site's pages in a scratch folder, and run Sphinx on it."""

import shutil
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from jitlings.course.checking_files import files_in
from jitlings.course.colab import Edition
from jitlings.course.folder import Course
from jitlings.course.site import box, causes, notebooks
from jitlings.course.site.messages import whole_messages
from jitlings.errors import JitlingsError
from jitlings.files import Outputs

_STATIC = Path(__file__).with_name("static")
_CONTENTS = {
    "Lessons": "notebooks/[0-9]*",
    "Look it up": "causes/index\nnotebooks/[a-z]*",
    "Practise": "exercises/index\nsolutions/index",
    "Manual": "Install and run <readme>\ndocs/*\nCHANGELOG",
}
_CONFIG = """
project = html_title = "jitlings"
extensions = ["myst_nb", "sphinx_copybutton", "sphinxcontrib.katex"]
html_theme = "furo"
html_show_copyright = html_copy_source = False
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = [("predict.js", {"defer": "defer"})]
html_use_index = False
templates_path = ["templates"]
nb_execution_mode = "off"
nb_code_prompt_show = "Show what happens"
nb_code_prompt_hide = "Hide what happens"
highlight_language = "python"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
myst_heading_slug_func = "jitlings.course.site.anchor"
suppress_warnings = ["mystnb.lexer"]
copybutton_selector = "div:not(.output, .highlight-diff) > div.highlight > pre"
# As MathML, which browsers draw themselves. KaTeX's own fonts and styles are on the network.
katex_options = 'output: "mathml"'
katex_css_path = "katex-math.css"
"""
# A preview card's addresses must be whole, so there are cards only if the site has one.
_PUBLISHED = """
extensions.append("sphinxext.opengraph")
html_baseurl = ogp_site_url = {!r}
ogp_social_cards = dict(font="DejaVu Sans")
"""
_EXTRA = ["furo", "myst_nb", "sphinx_copybutton", "sphinxext"]


def anchor(heading: str) -> str:
    """JupyterLab's anchor for a heading, so that one link serves both."""
    return heading.replace(" ", "-")


def build_site(root: Path, out: Path, repository: str = "", address: str = "") -> Path:
    """Build the clone at `root` into `out`, and return the front page.

    `repository` and `address` say where the source and the site are published, if they are.
    A link that leads nowhere is an error.
    """
    if not all(map(find_spec, _EXTRA)):
        raise JitlingsError('The site needs its extra. In the clone, run pip install ".[site]".')
    from sphinx.cmd.build import build_main

    edition = Edition.of(root, repository)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        for folder in ("docs", "notebooks/figures"):
            shutil.copytree(root / folder, source / folder)
        shutil.copytree(_STATIC, source / "static")
        for name, text in _files(root, repository, address, edition):
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_text(text, encoding="utf-8")
        options = ["--quiet", "--fail-on-warning", "--doctree-dir", str(Path(scratch, "trees"))]
        # Not straight into `out`: MyST-NB leaves a folder of its own beside what it builds.
        faulty = build_main([*options, str(source), str(Path(scratch, "html"))])
        outputs, built = Outputs(out, tell=print), Path(scratch, "html")
        for path in files_in(built):
            outputs.write(path.relative_to(built).as_posix(), path.read_bytes())
        if faulty:
            raise JitlingsError("The site has the faults listed above.")
    if edition:
        edition.write(root, out / "colab")
    return out / "index.html"


def _files(
    root: Path, repository: str, address: str, edition: Edition | None
) -> Iterator[tuple[str, str]]:
    contents = [_toctree(pages, f":caption: {name}\n:hidden:") for name, pages in _CONTENTS.items()]
    course = Course(root)
    front = {"exercises": len(course.exercises), "contents": "\n\n".join(contents)}
    published = {"repository": repository, "edition": edition}
    yield "index.md", box.template("index.md", box=box.box(), **front, **published)
    yield from notebooks.pages(course, edition)
    for name, text in causes.pages(root, whole_messages()):
        yield name, notebooks.with_site_links(text)
    for folder in ("exercises", "solutions"):
        yield f"{folder}/index.md", f"# {folder.title()}\n\n{_toctree('*', ':maxdepth: 2')}"
    readme = (root / "README.md").read_text("utf-8")
    yield "readme.md", readme.replace("notebooks/error_index.ipynb", "causes/index.md")
    yield "CHANGELOG.md", (root / "CHANGELOG.md").read_text("utf-8")
    yield "conf.py", _CONFIG + (_PUBLISHED.format(f"{address}/") if address else "")
    yield "static/tables.js", box.tables()
    yield "templates/search.html", box.search_page()


def _toctree(pages: str, options: str) -> str:
    return f"```{{toctree}}\n{options}\n:glob:\n\n{pages}\n```"
