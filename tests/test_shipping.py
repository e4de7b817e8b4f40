"""What leaves the checkout: the wheel and the site."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import unquote

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_the_wheel_carries_the_course(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "installed")}
    environment["JITLINGS_HOME"] = str(tmp_path / "work")

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert "installed" in python("-c", "import jitlings; print(jitlings.__file__)").stdout
    assert python("-m", "jitlings", "start", "--no-launch").returncode == 0
    copied = {path.relative_to(tmp_path / "work") for path in tmp_path.glob("work/*/*.ipynb")}
    parts = ("notebooks", "exercises", "solutions")
    assert copied == {p.relative_to(ROOT) for part in parts for p in ROOT.glob(f"{part}/*.ipynb")}
    assert python("-m", "jitlings", "reset", "first-repair").returncode == 0
    checked = python("-m", "jitlings", "check", "work/exercises/00_start_here.ipynb", "--json")
    assert '"cause": "branch-on-tracer"' in checked.stdout


def test_the_site_is_searchable_and_needs_no_network(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "jitlings", "site", "--out", tmp_path], cwd=ROOT, check=True
    )
    assert "tracerboolconversionerror" in (tmp_path / "searchindex.js").read_text("utf-8").lower()
    pages = {page: page.read_text("utf-8") for page in tmp_path.rglob("*.html")}
    assert tmp_path / "notebooks/error_index.html" in pages
    for page, html in pages.items():
        assert not re.search(r'<(script|link|img)[^>]*(src|href)="https?:', html)
        for target, anchor in set(re.findall(r'<a [^>]*href="([^":#]+)(?:#([^"]*))?"', html)):
            path = Path(os.path.normpath(page.parent / unquote(target)))
            assert path.exists(), (page, target)
            assert not anchor or f'id="{anchor}"' in pages[path], (page, target, anchor)
