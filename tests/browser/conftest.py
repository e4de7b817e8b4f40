import os

import pytest
from browser.lab import chromium
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: Playwright keeps an event loop running, which nbval cannot share.
    with sync_playwright() as playwright:
        path = chromium(playwright)
        if path is None:
            missing = pytest.fail if {"CI", "JITLINGS_BROWSER"} & set(os.environ) else pytest.skip
            missing("No Chromium: put it on PATH, set JITLINGS_BROWSER or run playwright install.")
        with playwright.chromium.launch(executable_path=path) as launched:
            yield launched
