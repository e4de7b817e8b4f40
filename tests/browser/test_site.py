"""The built site. It is slow to build, so all the tests that need it are in this module."""

import os
import re
import subprocess
import sys
from html import unescape
from pathlib import Path
from tempfile import gettempdir
from urllib.parse import unquote

import nbformat
import pytest
from diagnosis.pasted import OUT_OF_SCOPE
from playwright.sync_api import expect

from jitlings.chapters import ANSWER_LINE
from jitlings.course import all_exercises
from jitlings.course.site.box import template
from jitlings.diagnosis.catalogue import catalogue
from jitlings.diagnosis.matching import quoted_length

ROOT = Path(__file__).parents[2]
PHONE = {"width": 360, "height": 740}
REPOSITORY, ADDRESS = "https://github.com/example/course", "https://example.org/course"
COLAB = "https://colab.research.google.com/github/example/course/blob/colab"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    out = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "jitlings", "site", "--out", out]
    command += ["--repository", REPOSITORY, "--address", ADDRESS]
    return out, subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture
def site(built):
    return built[0]


@pytest.fixture
def visit(browser, site):
    with browser.new_context(
        offline=True, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        expect.set_options(timeout=30_000)
        faults = []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda request: is_ours(request) or faults.append(request.url))

        def is_ours(request):
            return (
                request.url.startswith((site.as_uri(), ADDRESS)) or request.is_navigation_request()
            )

        def serve(route):
            """Stands in for the site's host, and for any other that a link leads to."""
            if route.request.url.startswith(ADDRESS):
                route.fulfill(
                    path=site / route.request.url.removeprefix(f"{ADDRESS}/").split("?")[0]
                )
            else:
                route.fulfill(body="Elsewhere")

        def visit(address, top=None):
            page.goto(f"{top or site.as_uri()}/{address}")
            return page

        context.route(re.compile("^https?:"), serve)
        yield visit
        assert faults == []


def test_it_builds_without_a_warning(built):
    assert built[1].returncode == 0, built[1].stderr


def test_its_links_lead_somewhere_and_it_needs_no_network(site):
    pages = {page: page.read_text("utf-8") for page in site.rglob("*.html")}
    assert site / "causes/index.html" in pages
    broken = []
    for page, html in pages.items():
        assert not re.search(
            r'<(script|link(?! rel="canonical")|img)[^>]*(src|href)="https?:', html
        )
        for target, anchor in set(
            re.findall(r'(?:<a [^>]*href|<img [^>]*src)="([^":#]+)(?:#([^"]*))?"', html)
        ):
            path = Path(os.path.normpath(page.parent / unquote(target)))
            if not path.exists() or (anchor and f'id="{anchor}"' not in pages[path]):
                broken.append((page.name, target, anchor))
    assert broken == []


def copied(block):
    """Press the copy button of a block of code, and read the clipboard."""
    block.hover()
    block.locator("button.copybtn").click()
    expect(block.locator("button.copybtn")).to_have_class(re.compile("success"))
    return block.page.evaluate("navigator.clipboard.readText()")


def found(page):
    links = page.locator(".explain li > a").evaluate_all("links => links.map(link => link.href)")
    return [Path(link).stem for link in links]


def test_every_link_of_the_front_page_opens_its_page(visit):
    page = visit("index.html")
    assert "Shift+Enter" not in page.locator("article").inner_text()
    titles = []
    for link in page.locator("article a.internal").all():
        link.click()
        page.wait_for_url(lambda url: not url.endswith("/index.html"))
        titles.append(page.locator("article h1").inner_text())
        page.go_back()
    assert titles[0].startswith("Start here") and titles[-1].startswith("Hosting")
    visit("notebooks/00_start_here.html").get_by_role("link", name="get the course").click()
    commands = copied(page.locator("#get-the-course div.highlight"))
    assert commands.splitlines() == [f"git clone {REPOSITORY}", "cd course", "python3 run.py"]


@pytest.mark.parametrize(
    ("address", "name", "leads_to"),
    [
        ("index.html", "download the ZIP", f"{REPOSITORY}/archive/HEAD.zip"),
        ("index.html", "the repository", REPOSITORY),
        ("index.html", "start in Colab", f"{COLAB}/notebooks/00_start_here.ipynb"),
        ("notebooks/06_timing.html", "Open in Colab", f"{COLAB}/notebooks/06_timing.ipynb"),
        ("exercises/02_pytrees.html", "Open in Colab", f"{COLAB}/exercises/02_pytrees.ipynb"),
        ("readme.html", "CHANGELOG.md", f"{ADDRESS}/CHANGELOG.html"),
        ("readme.html", "The error index", f"{ADDRESS}/causes/index.html"),
    ],
)
def test_a_link_of_the_published_site_leads_where_it_says(address, name, leads_to, visit, site):
    page = visit(address, ADDRESS)
    page.locator("article").get_by_role("link", name=name, exact=True).click()
    expect(page).to_have_url(leads_to)
    if leads_to.startswith(COLAB):
        assert (site / f"colab{leads_to.removeprefix(COLAB)}").is_file()


def test_without_a_repository_the_front_page_names_none():
    text = template("index.md", repository="")
    assert "python3 run.py" in text and not re.search("git clone|http|ZIP|Colab", text)


@pytest.mark.parametrize("address", ["index.html", "causes/index.html", "search.html"])
def test_the_box_leads_from_an_error_to_its_cause(address, visit):
    page = visit(address)
    offered = ["branch-on-tracer", "nan-gradient", "unrolled-loop"]
    for button, cause in zip(page.locator(".explain .example").all(), offered, strict=True):
        button.click()
        assert found(page)[0] == cause
    field = page.get_by_label("Paste an error")
    field.fill("<b>Lisbon</b>")
    page.get_by_role("button", name="Find the cause").click()
    expect(page.get_by_text("That fits no known cause")).to_be_visible()
    assert found(page) == []
    for name, title in {"diagnose": "Diagnose", "error index": "Error index"}.items():
        page.locator(".explain").get_by_role("link", name=name).click()
        expect(page.locator("h1").first).to_contain_text(title)
        visit(address)
        field.fill("Lisbon")
        field.press("Enter")
    field.fill("same random numbers every call")
    field.press("Enter")
    assert found(page)[0] == "frozen-randomness"
    log = "step 1 loss 0.25\n" * 1000 + "RuntimeError: Array has been deleted"
    page.evaluate("text => navigator.clipboard.writeText(text)", log)
    field.clear()
    field.press("ControlOrMeta+V")
    expect(page.get_by_text("That is a known message")).to_be_visible()
    page.locator(".explain li > a").first.click()
    expect(page).to_have_url(re.compile("causes/donated-array-reused.html$"))
    page.go_back()
    expect(page.locator(".explain li > a")).to_have_count(1)


@pytest.mark.parametrize("cause", ["bad-flatten", "frozen-randomness"])
def test_a_causes_page_shows_code_that_goes_wrong_as_pasted(cause, visit, tmp_path):
    entry = catalogue()[cause]
    example = entry.examples[0]
    page = visit(f"causes/{cause}.html")
    script = tmp_path / "pasted.py"
    script.write_text(
        copied(page.locator("#the-smallest-failing-code div.highlight").first), "utf-8"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True)
    if example.prints:
        assert run.stdout.strip() == example.prints
    else:
        assert f"\n{page.locator('.message').first.inner_text().strip()}\n" in run.stderr
    expect(page.locator("#the-fix pre").first).to_have_text(example.fixes[0].diff)
    page.locator("#the-fix summary").first.click()
    script.write_text(copied(page.locator("#the-fix details div.highlight").first), "utf-8")
    run = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert run.stdout.strip() == example.should_print
    page.locator("#the-lesson a.reference").first.click()
    page.wait_for_url(f"**/{entry.lesson.chapter}.html#*")
    section = page.locator(f"[id='{page.url.partition('#')[2]}']")
    assert section.inner_text().startswith(entry.lesson.heading)


def test_each_cause_has_its_real_message_and_a_preview_card(site):
    for cause in catalogue().values():
        html = (site / f"causes/{cause.id}.html").read_text("utf-8")
        card = dict(re.findall(r'<meta property="og:(\w+)" content="(.*?)"', html))
        assert card["url"] == f"{ADDRESS}/causes/{cause.id}.html"
        assert cause.summary.replace("`", "")[:20] in unescape(card["description"])
        assert (site / card["image"].removeprefix(f"{ADDRESS}/")).is_file()
        blocks = re.findall(r'(?s)class="message .*?<pre>(.*?)</pre>', html)
        messages = [unescape(re.sub("<.*?>", "", block)) for block in blocks]
        raising = [example for example in cause.examples if example.raises]
        # On the newest JAX, a library that cannot be imported has no message.
        assert len(messages) == len(raising) or "JITLINGS_UNPINNED" in os.environ
        for message in messages:
            assert "..." not in message or message.strip() not in cause.messages
            assert quoted_length(cause, message)
            assert not any(str(path) in message for path in (sys.prefix, ROOT, gettempdir()))


def test_one_error_index_lists_every_cause(visit, site):
    page = visit("notebooks/00_start_here.html")
    page.locator("article").get_by_role("link", name="the error index").first.click()
    expect(page).to_have_url(re.compile("causes/index.html"))
    links = page.locator("article li a")
    expect(links).to_have_count(len(catalogue()))
    listed = links.evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert sorted(listed) == sorted(f"{cause}.html" for cause in catalogue())
    assert not (site / "notebooks/error_index.html").exists()
    page.get_by_role("link", name="Every pitfall").click()
    page.locator("article td a").first.click()
    expect(page).to_have_url(re.compile(r"notebooks/\w+.html#"))


@pytest.mark.parametrize(
    ("query", "cause", "lesson"),
    [
        ("got multiple values for argument", "bad-flatten", "02_pytrees"),
        ("retracing", "retracing", "09_retracing"),
        ("compilation takes forever", "unrolled-loop", "07_loops"),
        (OUT_OF_SCOPE.format("cond/mul"), "hidden-write-in-branch", "05_tf_side_effects"),
        ("retracing zebra", "", "09_retracing"),
    ],
)
def test_the_sidebars_search_gives_causes_and_then_pages(query, cause, lesson, visit):
    page = visit("docs/timing.html", ADDRESS)
    page.get_by_role("textbox", name="Search").fill(query)
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?*")
    expect(page.get_by_text("Search finished")).to_be_visible()
    assert not cause or found(page)[0] == cause
    page.locator("ul.search > li > a").first.click()
    expect(page).to_have_url(re.compile(f"notebooks/{lesson}"))


def test_a_new_text_in_the_box_searches_the_pages_again(visit):
    page = visit("search.html?q=retracing", ADDRESS)
    expect(page.get_by_text("Search finished")).to_be_visible()
    page.get_by_label("Paste an error").fill("JupyterHub")
    page.get_by_role("button", name="Find the cause").click()
    expect(page.locator("ul.search")).to_have_count(1)
    page.locator("ul.search > li > a").first.click()
    expect(page).to_have_url(re.compile("docs/hosting.html"))


def test_a_lessons_code_is_copied_as_it_is(visit):
    cells = nbformat.read(ROOT / "notebooks/00_start_here.ipynb", 4).cells
    page = visit("notebooks/00_start_here.html")
    for question in page.locator(".tag_question").all():
        question.get_by_role("button", name="Show the answer").click()
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    shown = [one.replace(f"{ANSWER_LINE}\n", "") for one in code if "predict(" not in one]
    assert [copied(block) for block in page.locator(".cell_input div.highlight").all()] == shown


def test_no_answer_shows_until_the_reader_chooses(visit):
    questions = 0
    for path in sorted(ROOT.glob("notebooks/*.ipynb")):
        cells = nbformat.read(path, 4).cells
        asked = sum(cell.source.startswith("# Predict") for cell in cells)
        if not asked:
            continue
        page = visit(f"notebooks/{path.stem}.html")
        article = page.locator("article")
        assert not re.search(r"(?<!\.)predict\(|Choose above", article.text_content())
        assert not re.search("[✓✗] (Yes|No)\\.", article.inner_text())
        expect(page.locator(".tag_question")).to_have_count(asked)
        for question in page.locator(".tag_question").all():
            assert not re.search("[✓✗] (Yes|No)\\.", question.inner_text())
            choices = question.locator(".choice").all()
            for choice in choices:
                choice.click()
            verdicts = re.findall("[✓✗] (Yes|No)\\.", question.inner_text())
            assert sorted(verdicts) == ["No"] * (len(choices) - 1) + ["Yes"]
            questions += 1
        expect(page.locator(".after-question[hidden]")).to_have_count(0)
    assert questions >= 20


def test_a_choice_gets_its_reason_opens_the_explanation_and_is_remembered(visit):
    page = visit("notebooks/02_pytrees.html")
    question = page.locator(".tag_question", has_text="How far does")
    rest = question.locator("xpath=following-sibling::*[1]")
    expect(rest.locator("> p").first).to_be_hidden()
    question.get_by_role("button", name="It returns 17").press("Enter")
    for _ in range(2):
        assert re.findall("[✓✗] (Yes|No)\\.", question.inner_text()) == ["No"]
        expect(rest.locator("> p").first).to_be_visible()
        expect(rest.locator(".cell_output").first).to_be_visible()
        page.reload()
    question.get_by_role("button", name="Show the answer").click()
    assert re.findall("[✓✗] (Yes|No)\\.", question.inner_text()) == ["No", "No", "Yes"]
    assert "It raised" in question.inner_text()


def test_without_scripts_a_prediction_and_its_answer_are_folded(browser, site):
    with browser.new_context(offline=True, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((site / "notebooks/02_pytrees.html").as_uri())
        for fold in (".tag_question details", ".tag_hide-cell > details"):
            expect(page.locator(f"{fold} > :last-child").first).to_be_hidden()
            page.locator(f"{fold} > summary").first.click()
            expect(page.locator(f"{fold} > :last-child").first).to_be_visible()


def test_the_equation_is_drawn(visit):
    page = visit("notebooks/13_gradients.html")
    for question in page.locator(".tag_question").all():
        question.get_by_role("button", name="Show the answer").click()
    above, below = page.locator("article math mfrac").first.locator("> *").all()
    assert above.bounding_box()["y"] < below.bounding_box()["y"]
    assert "\\frac" not in page.locator("article").inner_text()


def test_hints_unfold_one_at_a_time(visit, site):
    exercise = next(e for e in all_exercises() if e.chapter == "04_branches")
    page = visit("exercises/04_branches.html")
    hints = page.locator("details.hint")
    for number, text in enumerate(exercise.hints):
        paragraph = hints.nth(number).locator("> p").first
        expect(paragraph).to_be_hidden()
        hints.nth(number).locator("> summary").click()
        expect(paragraph).to_be_visible()
        assert re.findall(r"\w+", paragraph.inner_text()) == re.findall(r"\w+", text)
    page.get_by_role("link", name="The solution").first.click()
    expect(page).to_have_url(re.compile(f"solutions/04_branches.html#solutions-{exercise.id}"))
    html = "".join(page.read_text("utf-8") for page in site.glob("exercises/*.html"))
    assert html.count('<details class="hint">') == sum(len(e.hints) for e in all_exercises())


BROKEN_WORDS = """() => [...document.querySelectorAll("article table")].flatMap(table => {
    const broken = [], texts = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
    for (let text; text = texts.nextNode(); ) {
        for (const word of text.data.matchAll(/\\w{2,}/g)) {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map(box => box.top));
            if (lines.size > 1) broken.push(word[0]);
        }
    }
    return broken;
})"""


def test_on_a_phone_no_page_scrolls_sideways_no_word_breaks_and_figures_show(visit, site):
    pages = [*site.glob("notebooks/*.html"), *site.glob("docs/*.html"), *site.glob("*/index.html")]
    pages += [
        site / "index.html",
        site / "causes/branch-mismatch.html",
        site / "exercises/02_pytrees.html",
    ]
    too_wide, broken, figures = [], [], 0
    visit("index.html").set_viewport_size(PHONE)
    for path in pages:
        page = visit(path.relative_to(site).as_posix())
        page.evaluate("document.querySelectorAll('.after-question').forEach(e => e.hidden = false)")
        broken += [(path.name, word) for word in page.evaluate(BROKEN_WORDS)]
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            too_wide.append(path.name)
        drawn = page.locator("article img[src$='.svg']").evaluate_all(
            "images => images.map(image => image.naturalWidth > 0 && image.checkVisibility())"
        )
        assert all(drawn), path.name
        figures += len(drawn)
    assert (too_wide, broken) == ([], [])
    assert figures >= len(list(ROOT.glob("notebooks/figures/*/*.svg"))) > 0


@pytest.mark.parametrize("system", ["light", "dark"])
@pytest.mark.parametrize("chosen", ["light", "dark"])
def test_cells_follow_the_chosen_theme_whatever_the_systems(system, chosen, visit):
    page = visit("notebooks/04_branches.html")
    page.emulate_media(color_scheme=system)
    page.evaluate("theme => document.body.dataset.theme = theme", chosen)
    expect(page.locator("article img").first).to_be_visible()
    grounds = page.locator(
        "body, .cell_input, .cell_output .output, details.hide > summary"
    ).evaluate_all("parts => parts.map(part => getComputedStyle(part).backgroundColor)")
    reds = {int(found[1]) for ground in grounds if (found := re.match(r"rgb\((\d+)", ground))}
    assert {red < 128 for red in reds} == {chosen == "dark"}
