"""What every widget owes to a reader with no kernel, and to nbval."""

import re
import subprocess
import sys
from pathlib import Path

import jax.numpy as jnp
import pytest
from widgets import subjects as s

from jitlings import widgets

MAKERS = {
    "predict": lambda: widgets.predict("?", object, ("a", 1, ""), ("b", lambda _: True, "")),
    "trace": lambda: widgets.trace_viewer(s.power, jnp.ones(2), 2, then=[{"n": object()}]),
    "pytree": lambda: widgets.pytree_inspector([s.Muddled(s.Plant(1, 2), lambda: 0), "<script>"]),
    "explorer": lambda: widgets.branch_explorer(jnp.sin, jnp.cos, x=(0, 1, 2)),
    "curves": lambda: widgets.curve_explorer(lambda n: {"<script>": n}, {"n": [1, 2]}),
    "comparer": lambda: widgets.branch_comparer([s.keep, s.add_raised], [], s.STATE),
    "lattice": lambda: widgets.lattice_viewer(s.flips, s.STATE),
}


@pytest.mark.parametrize("name", MAKERS)
def test_one_bundle_holds_the_live_view_and_a_repeatable_static_form(name):
    first, second = (MAKERS[name]()._repr_mimebundle_() for _ in range(2))
    assert first.pop("application/vnd.jupyter.widget-view+json")
    for kind in ("text/html", "text/plain"):
        assert first[kind] == second[kind]
        assert not re.search(r"at 0x|\x1b|https?:|" + re.escape(str(Path.cwd())), first[kind])
    assert not re.search(r"<style|<script|<svg|var\(", first["text/html"])


def test_the_jax_widgets_never_load_tensorflow():
    script = (
        "import sys, jitlings.widgets as w; assert 'jax' not in sys.modules;"
        "w.trace_viewer(lambda x: x, 1.0); w.pytree_inspector([1]);"
        "assert 'tensorflow' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
