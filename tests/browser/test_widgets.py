"""Every widget, in one notebook in real JupyterLab. Each test has a widget to itself."""

import pytest
from browser import gallery
from browser.lab import JUPYTERLAB, serving
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery")
    gallery.write(folder / "gallery.ipynb")
    with serving(browser, JUPYTERLAB, folder, tmp_path_factory.mktemp("jupyter")) as running:
        yield running


@pytest.fixture(scope="module")
def panels(lab):
    return gallery.show(lab)


def press(panel, label):
    panel.get_by_role("button", name=label, exact=True).click()


def last_call(panel):
    return panel.locator(".jl-log tr").last


def test_predict_gives_a_reason_for_each_choice(panels):
    panel = panels["predict"]
    expect(panel).to_contain_text("Raises an error")
    expect(panel).not_to_contain_text("tracing with")
    press(panel, "A")
    expect(panel).to_contain_text("✗ No. That needs the value of n.")
    expect(panel).not_to_contain_text("TracerBoolConversionError")
    press(panel, "B")
    expect(panel).to_contain_text("✓ Yes")
    expect(panel).to_contain_text("TracerBoolConversionError at if n < 0:")


def test_the_trace_viewer_by_keyboard_alone(lab, panels):
    panel, keyboard = panels["trace"], lab.page.keyboard

    def keys(*names):
        for name in names:
            keyboard.press(name)

    def tab_to(target, key="Tab"):
        for _ in range(30):
            if target.evaluate("element => element === document.activeElement"):
                return
            keys(key)
        pytest.fail(f"{key} never reaches {target}")

    call = panel.get_by_role("button", name="Call")
    x, n = panel.locator(".jl-argument-x"), panel.locator(".jl-argument-n")
    expect(panel.locator(".jl-beside")).to_contain_text("c:f32[3] = mul b a")
    panels["predict"].get_by_role("button", name="B").focus()  # Start in the cell above.
    tab_to(x.get_by_label("shape"))
    keys("2", "Enter")
    expect(panel).to_contain_text("x has 3 values, and the shape (2,) takes 2")
    keys("Shift+Tab", "7")
    tab_to(call)
    keys("Enter")
    expect(panel).to_contain_text("x is filled with 7.0")
    expect(last_call(panel)).to_contain_text("new trace 3x: float32[3] → float32[2]")
    expect(panel.locator(".jl-marked")).to_have_count(6)
    keys("Space")
    expect(last_call(panel)).to_contain_text("cache hit on trace 3")
    expect(panel.locator(".jl-marked")).to_have_count(0)
    tab_to(x.get_by_label("dtype"), "Shift+Tab")
    keys("Space", "ArrowDown", "Enter")  # On a closed menu, JupyterLab takes the arrows for itself.
    tab_to(n.get_by_role("checkbox"))
    keys("Space", "Tab", "Enter")
    expect(last_call(panel)).to_contain_text("float32[2] → float16[2]")
    expect(last_call(panel)).to_contain_text("TracerBoolConversionError")
    expect(panel.locator(".jl-marked").last).to_contain_text("if n < 0:")
    expect(lab.notebook.locator(".jp-CodeCell")).to_have_count(len(gallery.CELLS))


def test_the_trace_viewer_for_tensorflow(panels):
    panel = panels["graph"]
    expect(panel.locator(".jl-beside")).to_contain_text("Greater(x, 3.0)")
    limit = panel.locator(".jl-argument-limit")
    limit.get_by_role("checkbox").uncheck()
    expect(limit.get_by_label("dtype")).to_have_value("float32")
    press(panel, "Call")
    expect(panel.locator(".jl-beside")).to_contain_text("Greater(x, limit)")
    limit.get_by_label("value").fill("0.5")
    limit.get_by_label("value").press("Enter")
    expect(last_call(panel)).to_contain_text("cache hit on trace 2only the value of limit2.5")


def test_the_pytree_inspector_moves_from_fault_to_fault(panels):
    panel = panels["pytree"]
    steps, rebuilt = panel.locator(".jl-steps"), panel.locator(".jl-rebuilt")
    expect(panel).to_contain_text("multiple values for argument 'plant'")
    panel.get_by_label("Tree", exact=True).select_option("frozen")
    expect(panel).to_contain_text(".plant is an object that can change")
    panel.get_by_label("Tree", exact=True).select_option("mended")
    expect(steps).not_to_contain_text("✗")
    panel.get_by_label("Rebuild it from").select_option("every leaf doubled")
    expect(rebuilt).to_contain_text(".bias● leaf10.0")


def test_the_branch_explorer_follows_its_sliders(panels):
    panel = panels["explorer"]
    root = panel.locator("tr", has_text="sqrt(z)").locator("td")
    expect(root).to_contain_text(["sqrt(z)", "skips", "computes", "computes"])
    panel.get_by_role("slider").first.press("Home")
    expect(root).to_contain_text(["sqrt(z)", "computes", "computes", "computes"])
    expect(panel.locator("tr", has_text="Gradient")).to_contain_text("infnan")
    hole = panel.get_by_role("img", name="Value").locator("rect")
    before = hole.get_attribute("width")
    panel.get_by_role("slider").last.press("End")
    expect(panel).to_contain_text("z3=15.0")
    assert float(hole.get_attribute("width")) == pytest.approx(2 * float(before), rel=0.05)


def test_the_branch_comparer_runs_the_switch(panels):
    panel = panels["comparer"]
    expect(panel).to_contain_text("same pytree structure")
    expect(panel.locator(".jl-marked")).to_have_count(6)
    panel.get_by_label("0: keep").uncheck()
    expect(panel.locator(".jl-marked")).to_have_count(0)
    expect(panel).to_contain_text("[[4, 1, 3, 4,")
    panel.get_by_role("slider").press("ArrowRight")
    expect(panel).to_contain_text("[[2, 1, 3, 4,")


def test_the_lattice_shows_its_padding(panels):
    panel = panels["lattice"]
    expect(panel).to_contain_text("16 rows, 8 of them valid")
    panel.get_by_role("slider").press("ArrowRight")
    expect(panel).to_contain_text("Row 1 as a lattice: padding")
    panel.page.keyboard.press("ArrowRight")  # The slider must have kept the focus.
    expect(panel).to_contain_text("Row 2 as a lattice: padding")
    panel.get_by_label("sites").fill("2 " * 16)
    expect(panel).to_contain_text("16 rows, 16 of them valid")
    expect(panel).to_contain_text("Row 2 as a lattice: valid")


def test_the_curve_explorer_by_keyboard(panels):
    panel = panels["curves"]
    expect(panel.locator("tr").last.locator("td")).to_have_text(["100", "25", "25"])
    panel.get_by_role("slider").press("ArrowRight")
    expect(panel.locator("tr").last.locator("td")).to_have_text(["100", "12", "12.5"])
    panel.page.keyboard.press("ArrowRight")  # The slider must have kept the focus.
    expect(panel).to_contain_text("ZeroDivisionError")
    expect(panel.get_by_role("img")).to_have_count(0)


def test_eager_beside_graph_adds_a_call(panels):
    panel = panels["eager"]
    panel.get_by_label("arguments").fill("3.0")
    panel.get_by_label("as tensors").check()
    press(panel, "Call both")
    expect(last_call(panel).locator("td")).to_contain_text(
        ["tensor 3.0", "graph reused", "returns 6.0", "returns 3.0", "≠ result"]
    )
    expect(panel.get_by_text("ag__.if_stmt")).to_be_hidden()
    panel.locator("summary").click()
    expect(panel.get_by_text("ag__.if_stmt")).to_be_visible()


def test_a_difference_that_the_short_form_hides_is_placed(panels):
    expect(last_call(panels["counts"])).to_contain_text("≠ statecounts[0]: 2.0 eager, 1.0 graph")


def test_a_donated_array_is_gone_until_a_new_one_is_typed(panels):
    panel = panels["donating"]
    expect(last_call(panel)).to_contain_text("w[0, 0]: 1.0 → 2.0 (and 63 more)")
    press(panel, "Call")
    expect(last_call(panel)).to_contain_text("deleted")
    panel.get_by_label("value").fill("3")
    press(panel, "Call")
    expect(last_call(panel)).to_contain_text("cache hit on trace 1")


def test_tf_print_is_caught_and_nothing_leaks_into_the_notebook(lab, panels):
    eager, graph = (last_call(panels["printing"]).locator("td").nth(i) for i in (2, 3))
    expect(eager).to_contain_text("printed: from Python from the graph 2")
    expect(graph).to_contain_text("printed: from the graph 2")
    expect(lab.notebook.locator(".jp-OutputArea .jp-RenderedText")).to_have_count(0)


_WORST_CONTRAST = """panels => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
    const luminance = colours => {
        for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1) }
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(
            c => c <= 10 ? c / 3295 : ((c / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
    const texts = panels.flatMap(p => [...p.querySelectorAll("p, b, code, pre, span, th, text")]);
    return Math.min(...texts.map(e => {
        const ground = luminance(behind(e));
        const ink = luminance([getComputedStyle(e).color]);
        return Math.max(ink / ground, ground / ink);
    }));
}"""


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_text_is_legible_in_both_themes_with_no_network(lab, panels, theme):
    lab.theme(theme)
    expect(lab.page.locator(".jl-panel")).to_have_count(len(panels))
    assert lab.page.locator(".jl-panel").evaluate_all(_WORST_CONTRAST) >= 4.5  # WCAG AA
    assert lab.outside == []
