"""A learner's first five minutes, from `jitlings start` to a tick on the progress board."""

import sys

from browser.lab import serving
from playwright.sync_api import expect

FIX = "import jax.numpy as jnp\ndef cap_speed(speed, limit): return jnp.minimum(speed, limit)"


def test_fail_take_a_hint_mend_and_see_the_progress(browser, tmp_path):
    start = [sys.executable, "-m", "jitlings", "start", "my course", "--"]
    with serving(browser, start, tmp_path, tmp_path / "jupyter") as lab:
        lab.visit("")
        lab.wait_for("notebooks/00_start_here.ipynb")
        board = lab.cell("progress()").locator(".jp-OutputArea")
        lab.run_all(until=board.get_by_role("button", name="Refresh"))
        expect(board).to_contain_text("0 of")

        lab.open("exercises/00_start_here.ipynb")
        check = lab.cell('check("first-repair")')
        verdict = check.locator(".jp-OutputArea")
        lab.run_all(until=verdict.get_by_role("button", name="Show a hint"))
        expect(verdict).to_contain_text("✗ first-repair")
        expect(verdict).not_to_contain_text("Hint 1")
        verdict.get_by_role("button", name="Show a hint").click()
        expect(verdict).to_contain_text("Hint 1")

        answer = lab.cell("def cap_speed")
        answer.locator(".cm-content").fill(FIX)
        lab.run(answer)
        lab.run(check)
        expect(verdict).to_contain_text("✓ first-repair")
        expect(verdict.get_by_role("button")).to_have_count(0)

        lab.open("notebooks/00_start_here.ipynb")
        board.get_by_role("button", name="Refresh").click()
        expect(board).to_contain_text("1 of")
        assert lab.outside == []
