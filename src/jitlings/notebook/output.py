"""Show a drawing: in a notebook as HTML, and anywhere else as text."""

import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from jitlings.markup import Drawing, asleep, block, varies


def in_kernel() -> bool:
    ipython: Any = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def show(drawing: Drawing) -> None:
    if in_kernel():
        from IPython.display import display

        display(drawing)
    else:
        print(drawing.text)


def print_varying(*lines: str) -> None:
    """Print lines that depend on the device or on a library's version. nbval passes over them."""
    show(varies(block("\n".join(lines))))


def has_widgets() -> bool:
    """A plain install has no ipywidgets, and `check` must work there."""
    return in_kernel() and find_spec("ipywidgets") is not None


def widget_bundle(widget: Any, static: Drawing) -> dict[str, Any]:
    """The output that shows `widget`, and `static` to a reader without a kernel.

    Every widget is shown this way. Colab's ipywidgets 7 has no `_repr_mimebundle_` to ask.
    """
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    return {"application/vnd.jupyter.widget-view+json": view, **static._repr_mimebundle_()}


def show_button(
    label: str, draw: Callable[[], Drawing], static: Drawing | None = None
) -> Callable[[], None]:
    """Show a button under what `draw` last gave, and return a function that presses it."""
    if not has_widgets():
        return lambda: None
    import ipywidgets
    from IPython.display import display

    area = ipywidgets.Output()  # In an HTML widget, a link would leave JupyterLab.

    def press() -> None:
        data = draw()._repr_mimebundle_()
        area.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},)

    button = ipywidgets.Button(description=label)
    button.on_click(lambda _: press())
    static = static or asleep(f'For the "{label}" button, run this cell again.')
    display(widget_bundle(ipywidgets.VBox([area, button]), static), raw=True)
    return press
