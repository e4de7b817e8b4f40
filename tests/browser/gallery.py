"""A notebook with one of each widget."""

from pathlib import Path

import nbformat

SUBJECTS = Path(__file__).parents[1] / "widgets"
CELLS = {
    "set-up": (
        f"import sys; sys.path.insert(0, {str(SUBJECTS)!r})\n"
        "from jitlings.widgets import *\n"
        "from subjects import *"
    ),
    "predict": (
        'predict("What does `jax.jit(power)(2.0, 3)` do?", lambda: jax.jit(power)(2.0, 3),\n'
        '        ("Returns 8.0", 8.0, "That needs the value of `n`."),\n'
        '        ("Raises an error", TypeError, "`if` asks a tracer for its value."))'
    ),
    "trace": (
        'trace_viewer(power, jnp.arange(3.0), 2, static=["n"],\n'
        '             then=[{"x": jnp.array([4.0, 5.0, 6.0])}, {"n": 3}])'
    ),
    "pytree": (
        "plant = Plant(5.0, 2.0)\n"
        "pytree_inspector(muddled=Muddled(plant, 2.0), frozen=Frozen(plant, 2.0),\n"
        "                 mended=Controller(plant, 2.0))"
    ),
    "explorer": "branch_explorer(with_cond, with_select, **SLIDERS)",
    "comparer": "branch_comparer([keep, add_raised, add_lowered], [], STATE)",
    "lattice": "lattice_viewer(flips, STATE)",
    "curves": (
        'curve_explorer(lambda n, step: {"whole": n // step, "part": n / step},\n'
        '               {"n": [1, 10, 100], "step": [4, 8, 0]}, unit="steps", log=True)'
    ),
    "eager": "from tf_subjects import *\neager_beside_graph(amplify, tf.constant(1.0), 1.0)",
    "graph": "trace_viewer(clip, tf.constant(1.0), 3.0)",
    "donating": (
        "decay = jax.jit(lambda w: 0.9 * w, donate_argnums=0)\n"
        'trace_viewer(decay, jnp.ones((8, 8)), then=[{"w": jnp.full((8, 8), 2.0, "float32")}])'
    ),
    "counts": (
        "import numpy as np\ncounts = np.zeros(100)\n"
        "def tally():\n    counts[0] += 1\neager_beside_graph(tally, (), ())"
    ),
    "printing": "eager_beside_graph(announce, tf.constant(1.0), tf.constant(2.0))",
}


def write(path):
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS.values()]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def show(lab):
    """Open and run `gallery.ipynb`. Gives each widget's element by the name of its cell."""
    lab.visit("lab/tree/gallery.ipynb")
    lab.wait_for("gallery.ipynb")
    lab.page.add_style_tag(content=".Toastify { display: none }")  # Plain JupyterLab offers news.
    cells = lab.notebook.locator(".jp-CodeCell")
    panels = {name: cells.nth(i).locator(".jl-panel") for i, name in enumerate(CELLS) if i}
    lab.run_all(until=panels["printing"])
    return panels
