"""How long a widget takes to answer when it needs no new trace, in real JupyterLab.

The clock runs in the page, from the click, key or edit to the frame that shows the answer.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import gallery
from browser.lab import JUPYTERLAB, chromium, serving

TARGET_MS = 200
REPEATS = 15

START_CLOCK = """panel => {
    let start;
    for (const kind of ["click", "keydown", "change"])
        panel.addEventListener(kind, () => start ??= performance.now(), true);
    window.answered = new Promise(resolve => {
        const observer = new MutationObserver(() => {
            observer.disconnect();
            requestAnimationFrame(() => resolve(performance.now() - start));
        });
        for (const view of panel.querySelectorAll(".widget-html-content"))
            observer.observe(view, {childList: true});
    });
}"""


def click(label):
    return lambda panel, _: panel.get_by_role("button", name=label, exact=True).click()


def slide(panel, turn):
    panel.get_by_role("slider").first.press(["ArrowRight", "ArrowLeft"][turn % 2])


def rebuild(panel, turn):
    panel.get_by_label("Tree", exact=True).select_option(["frozen", "mended"][turn % 2])


def answer(panel, turn):
    click("AB"[turn])(panel, turn)


ACTIONS = {
    "predict": ("predict", answer, 2),  # Each choice is revealed once.
    "trace_viewer, JAX": ("trace", click("Call"), REPEATS),
    "trace_viewer, TensorFlow": ("graph", click("Call"), REPEATS),
    "pytree_inspector": ("pytree", rebuild, REPEATS),
    "branch_explorer": ("explorer", slide, REPEATS),
    "branch_comparer": ("comparer", slide, REPEATS),
    "lattice_viewer": ("lattice", slide, REPEATS),
    "eager_beside_graph": ("eager", click("Call both"), REPEATS),
}


def measure(lab):
    panels = gallery.show(lab)
    panels["comparer"].get_by_label("0: keep").uncheck()  # So that there is a trace to reuse.
    panels["comparer"].get_by_text("= same").first.wait_for()
    for title, (name, act, repeats) in ACTIONS.items():
        times = []
        for turn in range(repeats):
            panels[name].evaluate(START_CLOCK)
            act(panels[name], turn)
            times.append(lab.page.evaluate("window.answered"))
        median = statistics.median(times)
        verdict = "met" if median <= TARGET_MS else "MISSED"
        print(
            f"{title:<26} median {median:4.0f} ms, worst {max(times):4.0f} ms of {repeats:>2}"
            f"   target {TARGET_MS} ms: {verdict}"
        )


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        work = Path(folder)
        gallery.write(work / "gallery.ipynb")
        with (
            playwright.chromium.launch(executable_path=chromium(playwright)) as browser,
            serving(browser, JUPYTERLAB, work, work / "jupyter") as lab,
        ):
            measure(lab)


if __name__ == "__main__":
    main()
