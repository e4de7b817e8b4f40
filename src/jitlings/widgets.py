"""The widgets of the lessons. They take your own functions and objects too."""

from jitlings.display.widgets.comparer import branch_comparer
from jitlings.display.widgets.eager import eager_beside_graph
from jitlings.display.widgets.explorer import branch_explorer
from jitlings.display.widgets.lattice import lattice_viewer
from jitlings.display.widgets.pytree import pytree_inspector
from jitlings.display.widgets.question import predict, prints, raises
from jitlings.display.widgets.trace import trace_viewer

__all__ = [
    "branch_comparer",
    "branch_explorer",
    "eager_beside_graph",
    "lattice_viewer",
    "predict",
    "prints",
    "pytree_inspector",
    "raises",
    "trace_viewer",
]
