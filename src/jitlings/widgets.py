"""The widgets of the lessons. They take your own functions and objects too."""

from jitlings.frameworks import environment
from jitlings.notebook.widgets.comparer import branch_comparer
from jitlings.notebook.widgets.curves import curve_explorer
from jitlings.notebook.widgets.eager import eager_beside_graph
from jitlings.notebook.widgets.explorer import branch_explorer
from jitlings.notebook.widgets.lattice import lattice_viewer
from jitlings.notebook.widgets.pytree import pytree_inspector
from jitlings.notebook.widgets.question import predict, prints, raises
from jitlings.notebook.widgets.trace import trace_viewer

__all__ = [
    "branch_comparer",
    "branch_explorer",
    "curve_explorer",
    "eager_beside_graph",
    "lattice_viewer",
    "predict",
    "prints",
    "pytree_inspector",
    "raises",
    "trace_viewer",
]

environment.set_for_the_course()
