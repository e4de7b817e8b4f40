"""The notebooks match their sources, their links resolve, and nbval really checks them."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest

from jitlings.course import all_exercises, build, chapters, in_chapter, notebooks
from jitlings.course.error_index import pitfalls
from jitlings.diagnosis.catalogue import catalogue

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(
    p for d in ("notebooks", "exercises", "solutions") for p in ROOT.glob(f"{d}/*.ipynb")
)


def markdown(path):
    cells = nbformat.read(path, 4).cells
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return re.sub(r"(?ms)^(```|~~~).*?^\1", "", text)


def resolves(folder, link):
    target, _, anchor = unquote(link).partition("#")
    path = (folder / target).resolve()
    if path.parent.parent.name == "figures":
        return path.exists()
    headings = re.findall(r"(?m)^#+ (.*)", markdown(path)) if path in NOTEBOOKS else None
    return headings is not None and (
        not anchor
        or anchor in [h.replace(" ", "-") for h in headings]
        or f'<div id="{anchor}">' in markdown(path)
    )


def test_notebooks_are_what_their_sources_say():
    names = notebooks.names(ROOT)
    assert [path for name in names for path in build.stale(ROOT, name)] == []
    assert sorted(path for name in names for path, _ in notebooks.assemble(ROOT, name)) == NOTEBOOKS


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_links_resolve_and_outputs_are_stored(path):
    stored = path.read_text(encoding="utf-8")
    links = re.findall(r"\]\(([^)\s]+)\)", markdown(path)) + re.findall(r'href=\\"(.+?)\\"', stored)
    local = {path.name * link.startswith("#") + link for link in links if "://" not in link}
    assert [link for link in local if not resolves(path.parent, link)] == []
    # nbval compares nothing in a cell that was stored unrun, or that is marked to be passed over.
    code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert all(bool(cell.execution_count) == (path.parent.name != "exercises") for cell in code)
    assert not re.search("NBVAL_|nbval-|raises-exception", stored)


def test_every_pointer_into_the_lessons_resolves():
    sections = [cause.lesson for cause in catalogue().values() if cause.lesson]
    sections += [s for e in all_exercises() for s in (e.section, *e.sections.values())]
    sections += [section for _, _, section in pitfalls(ROOT)]
    assert [section for section in set(sections) if not resolves(ROOT, section.link)] == []


def test_a_link_to_a_missing_heading_is_noticed():
    assert resolves(ROOT, "notebooks/00_start_here.ipynb#Your-progress")
    assert not resolves(ROOT, "notebooks/00_start_here.ipynb#My-progress")
    assert not resolves(ROOT, "notebooks/99_nowhere.ipynb")


SHOWN_WITHOUT_AN_EXERCISE = {"devices-set-too-late"}


def test_the_course_is_whole():
    numbers = sorted(number for number, _, _ in pitfalls(ROOT))
    assert numbers == sorted({*numbers, *range(1, 90)})
    exercises = all_exercises()
    assert len({exercise.id for exercise in exercises}) == len(exercises) >= 115
    assert len({exercise.title for exercise in exercises}) == len(exercises)  # The panel's names.
    assert [chapter for chapter in chapters()[1:] if len(in_chapter(chapter)) < 4] == []
    practised = {cause for exercise in exercises for cause in exercise.causes}
    taught = {c.id for c in catalogue().values() if c.lesson and c.lesson.chapter in chapters()}
    unpractised = taught - practised - SHOWN_WITHOUT_AN_EXERCISE
    assert not unpractised, "A cause that a chapter teaches belongs in some exercise's `causes`."
    first_page = markdown(ROOT / "notebooks/00_start_here.ipynb")
    assert [name for name in notebooks.names(ROOT)[1:] if f"{name}.ipynb" not in first_page] == []


def test_nbval_goes_red_when_a_lesson_stops_being_true(tmp_path):
    cells = [
        "from jitlings import fails\ndivisor, price = 0, 17",
        "with fails(ZeroDivisionError, 'by zero'):\n    1 / divisor",
        "print(price)",
        "print('still true')",
    ]
    page = tmp_path / "course/reference/page.md"
    page.parent.mkdir(parents=True)
    page.write_text("\n\n".join(f"```python\n{cell}\n```" for cell in cells))
    ((name, content),) = build.build(tmp_path, "page")
    (notebook := tmp_path / name).parent.mkdir()
    notebook.write_bytes(content.replace(b"= 0, 17", b"= 1, 18"))
    assert build.stale(tmp_path, "page") == [notebook]

    pytest_as_configured = [sys.executable, "-m", "pytest", "-v", "-c", "pyproject.toml", notebook]
    run = subprocess.run(pytest_as_configured, cwd=ROOT, capture_output=True, text=True)
    outcomes = re.findall(r"Cell \d (PASSED|FAILED)", run.stdout)
    assert outcomes == ["PASSED", "FAILED", "FAILED", "PASSED"], run.stdout
