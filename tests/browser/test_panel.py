"""The course panel, over two days and a restart of the kernel, and on a shared server."""

import shutil
import sys

import nbformat
from browser.lab import JUPYTERLAB, serving
from playwright.sync_api import expect

from jitlings.course import find, in_chapter
from jitlings.course.folder import EXAMPLE
from jitlings.workspace.progress import Progress
from jitlings.workspace.reading import Reading
from jitlings.workspace.upgrade import fill

START = [sys.executable, "-m", "jitlings", "start", "course", "--"]
FIRST = find("first-repair")
EARLIER, LATER, LAST = in_chapter("01_tracing")[1:4]
# Long enough to put the verdict below the window's edge.
MENDED = FIRST.starter_cell.replace("min(", "jnp.minimum(") + "\n# More." * 70
WAITS = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.1)\n"


def plain(text):
    return text.replace("`", "")


def press(area, name):
    area.get_by_role("button", name=name).click()


def wait_until(lab, holds):
    for _ in range(300):
        if holds():
            return
        lab.page.wait_for_timeout(100)
    raise AssertionError("It never came to hold.")


def has_moved_in(folder, notebook):
    reading = Reading(folder)
    return reading.notebook == notebook and reading.cell not in ("", "cell-0")


def test_two_days_with_the_panel(browser, tmp_path):
    folder = tmp_path / "course"
    with serving(browser, START, tmp_path, tmp_path / "jupyter") as lab:
        panel, keyboard = lab.panel, lab.page.keyboard
        lab.visit("")
        lab.wait_for("notebooks/00_start_here.ipynb")
        expect(lab.tab).to_have_text("Lesson 0: Start here")
        expect(panel).to_contain_text("0 of")
        wait_until(lab, lambda: not lab.is_dirty())
        assert Reading(folder).read == set()

        keyboard.press("Alt+1")  # JupyterLab's own key for the first tab of the sidebar.
        expect(panel).to_be_hidden()
        keyboard.press("Alt+1")
        panel.get_by_role("button", name=f"Next: {FIRST.title}").press("Enter")
        lab.wait_for("exercises/00_start_here.ipynb")
        expect(lab.tab).to_have_text("Exercises 0: Start here")
        cell = lab.cell("def cap_speed")
        expect(cell.locator(".cm-lineNumbers")).to_be_visible()
        lab.run(cell)
        cell.get_by_role("button", name="Show a hint").click()
        expect(panel.get_by_role("img", name="tried", exact=True)).to_have_count(1)
        assert lab.is_dirty()

        lab.restart_kernel()
        expect(cell).to_contain_text('For the "Show a hint" button, run')
        expect(cell.locator(".jupyter-widgets")).to_have_count(0)
        press(panel, "Hint 2 of 3")
        expect(panel.get_by_role("listitem")).to_have_text([plain(h) for h in FIRST.hints[:2]])

        lab.wait_for("exercises/00_start_here.ipynb")
        cell.locator(".cm-content").fill(WAITS + MENDED)
        keyboard.press("Control+Home")
        keyboard.press("Control+Enter")
        checking = cell.get_by_role("status").filter(has_text="Checking your answer")
        expect(checking).to_be_in_viewport()
        lab.restart_kernel()
        expect(checking).to_have_count(0)
        lab.wait_for("exercises/00_start_here.ipynb")
        cell.locator(".cm-content").press("Control+Home")
        keyboard.press("Control+Enter")
        expect(checking).to_be_in_viewport()
        (folder / "exercises/go").touch()
        expect(panel).to_contain_text("1 of", timeout=120_000)
        expect(cell.get_by_role("link", name="the lesson 01_tracing")).to_be_in_viewport()
        expect(checking).to_have_count(0)
        cell.get_by_role("link", name="the worked solution").click()
        expect(lab.tab).to_have_text("Solutions 0: Start here")

        press(panel, "Next: Lesson 1. Tracing")
        expect(lab.tab).to_have_text("Lesson 1: Tracing")
        press(lab.notebook, "Previous: 0. Start here")
        expect(lab.tab).to_have_text("Lesson 0: Start here")
        press(lab.notebook, "Next: 1. Tracing")
        expect(lab.tab).to_have_text("Lesson 1: Tracing")
        expect(panel.get_by_role("checkbox")).not_to_be_checked()
        lab.notebook.get_by_role("heading", name="Recap").scroll_into_view_if_needed()
        wait_until(lab, lambda: has_moved_in(folder, "notebooks/01_tracing.ipynb"))
        assert Reading(folder).read == set()  # A jump to the end is not reading.
        for _ in range(3):
            lab.notebook.get_by_role("button", name="Skip this question").last.click()
        for cell in lab.notebook.locator(".jp-MarkdownCell").all()[-12:]:
            cell.scroll_into_view_if_needed()
        expect(panel.get_by_role("checkbox")).to_be_checked()
        expect(panel).to_contain_text(f"Next: {plain(in_chapter('01_tracing')[0].title)}")
        lab.notebook.get_by_role("button", name="Exercises", exact=True).click()
        expect(lab.tab).to_have_text("Exercises 1: Tracing")
        in_view = panel.get_by_role("heading", level=3)
        lab.wait_for("exercises/01_tracing.ipynb")
        lab.cell(f'check("{EARLIER.id}")').locator(".cm-content").fill("6 * 7")
        keyboard.press("Shift+Enter")  # The cursor goes on to the next prompt, and the help stays.
        expect(lab.cell("6 * 7")).to_contain_text("42")
        expect(in_view).to_have_text(plain(EARLIER.title))
        press(panel, plain(LAST.title))
        expect(in_view).to_have_text(plain(LAST.title))
        press(panel, plain(LATER.title))
        expect(in_view).to_have_text(plain(LATER.title))
        press(panel, "Hint 1 of 3")
        expect(panel.get_by_role("listitem")).to_have_count(1)
        cells = nbformat.read(folder / "exercises/01_tracing.ipynb", 4).cells
        prompt = next(cell.id for cell in cells if f'id="{LATER.id}"' in cell.source)
        wait_until(lab, lambda: Reading(folder).cell == prompt)
        lab.save()
        assert lab.outside == []

    # With no saved layout, as in another browser or on another machine.
    with serving(browser, START, tmp_path, tmp_path / "another") as lab:
        panel = lab.panel
        lab.visit("")
        lab.wait_for("exercises/01_tracing.ipynb")
        expect(lab.notebook.get_by_role("heading", name=plain(LATER.title))).to_be_in_viewport()
        lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        expect(panel.get_by_role("listitem")).to_have_text([plain(LATER.hints[0])])
        press(panel, "Hint 2 of 3")
        press(panel, "Hint 3 of 3")
        expect(panel.get_by_role("button", name="No more hints")).to_be_disabled()

        lab.cell(f'check("{LATER.id}")').locator(".cm-content").fill("my_answer = 1")
        press(panel, "Reset")
        press(lab.page.get_by_role("dialog"), "Cancel")
        expect(lab.cell("my_answer")).to_be_visible()
        press(panel, "Reset")
        press(lab.page.get_by_role("dialog"), "Reset")
        expect(lab.cell(f'check("{LATER.id}")')).to_be_attached()
        expect(lab.cell("my_answer")).to_have_count(0)
        expect(panel.get_by_role("listitem")).to_have_count(0)
        assert "my_answer" in (folder / "backups/01_tracing.1.ipynb").read_text("utf-8")

        press(panel, "Solution")
        expect(lab.tab).to_have_text("Solutions 1: Tracing")
        expect(lab.notebook.get_by_role("heading", name=plain(LATER.title))).to_be_in_viewport()
        panel.get_by_role("checkbox").click()
        expect(panel.get_by_role("checkbox")).not_to_be_checked()
        press(panel, "The lesson")
        expect(lab.tab).to_have_text("Lesson 1: Tracing")

        Progress(folder).record_attempt(LATER.id, True)  # As `jitlings check` does.
        expect(panel).to_contain_text("2 of")
        assert (folder / "notebooks/01_tracing.ipynb").exists()  # No title renamed its file.


def test_on_a_shared_server_it_keeps_to_the_course(browser, tmp_path, monkeypatch):
    root, variable = tmp_path / "home", "XLA_PYTHON_CLIENT_PREALLOCATE"
    monkeypatch.delenv(variable, raising=False)
    fill(folder := tmp_path / "on another disk")
    (root / "term one").mkdir(parents=True)
    (root / "term one/course").symlink_to(folder)
    own = nbformat.v4.new_code_cell(f"import os; print('It is', os.environ.get('{variable}'))")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[own], metadata=kernel), root / "own.ipynb")
    with serving(browser, JUPYTERLAB, root, tmp_path / "jupyter", "/user/ada/") as lab:
        address, token = lab.url.replace("?", "jitlings/course?path=term one/course&").split("&")
        hint = {"action": "hint", "exercise": FIRST.id}
        assert lab.page.request.get(address).status == 403
        assert lab.page.request.post(address, data=hint).status == 403
        assert lab.page.request.get(f"{address}&{token}").json()["root"] == "term one/course"
        refused = lab.page.request.post(f"{address}&{token}", data=hint | {"exercise": "nothing"})
        assert refused.status == 400 and "There is no exercise" in refused.json()["message"]

        lab.visit("lab/tree/own.ipynb")
        lab.wait_for("own.ipynb")
        lab.run_all(until=lab.notebook.locator(".jp-OutputArea-output"))
        expect(lab.notebook).to_contain_text("It is None")
        expect(lab.tab).to_have_text("own.ipynb")
        expect(lab.panel).to_have_count(0)
        expect(lab.notebook.locator(".cm-lineNumbers")).to_have_count(0)

        lab.command("docmanager:open", path="term one/course/exercises/00_start_here.ipynb")
        press(lab.panel, "Hint 1 of 3")
        expect(lab.panel.get_by_role("listitem")).to_have_count(1)
        layout = tmp_path / "jupyter/jupyterlab_workspaces_dir"
        wait_until(lab, lambda: any("jitlings-course" in f.read_text() for f in layout.glob("*")))
        lab.visit("lab")  # The panel was open, and so it is again.
        press(lab.panel, "Solution")
        expect(lab.tab).to_have_text("Solutions 0: Start here")

        # A handout of the instructor's own chapter arrives while the server runs.
        shutil.copytree(EXAMPLE, folder / "originals/course")
        heading = nbformat.v4.new_markdown_cell("# Bills")
        for part in ("originals/notebooks", "notebooks", "exercises"):
            (folder / part).mkdir(exist_ok=True)
            page = nbformat.v4.new_notebook(cells=[heading], metadata=kernel)
            nbformat.write(page, folder / part / "20_my_chapter.ipynb")
        lab.panel.get_by_text("20. Bills").click()
        lab.panel.get_by_role("button", name="The lesson").last.click()
        expect(lab.tab).to_have_text("Lesson 20: Bills")
