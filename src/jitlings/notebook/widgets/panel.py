"""The frame that every widget stands in."""

from collections.abc import Callable, Iterable, Sequence
from importlib.resources import files
from typing import Any

import ipywidgets

from jitlings import markup
from jitlings.markup import Drawing
from jitlings.notebook.output import widget_bundle

_STYLE = f"<style>{(files(__package__) / 'style.css').read_text(encoding='utf-8')}</style>"
_WAKE = "A saved copy. To wake its controls in Jupyter, run the cells above it, then this one."
_SNUG = {"layout": {"width": "max-content"}, "style": {"description_width": "initial"}}


class Panel(ipywidgets.VBox):
    """Live controls and, in the same output, a static form for readers with no kernel."""

    _ipython_display_ = None  # ipywidgets 7 has one, which would leave the static form out.

    def __init__(self, name: str, children: Sequence[ipywidgets.Widget], static: Drawing) -> None:
        style = ipywidgets.HTML(_STYLE, layout={"display": "none"})
        super().__init__([style, *children])
        self.add_class("jl-panel").add_class(f"jl-{name}")
        # As text it is read in a terminal or a diff, where there is nothing to wake.
        self.static = markup.panel(Drawing(static.text, static.html + markup.asleep(_WAKE).html))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return widget_bundle(self, self.static)


def row(*children: ipywidgets.Widget) -> ipywidgets.HBox:
    return ipywidgets.HBox(children).add_class("jl-row")


def button(label: str, action: Callable[[], None], tooltip: str = "") -> ipywidgets.Button:
    made = ipywidgets.Button(description=label, tooltip=tooltip, layout={"width": "auto"})
    made.on_click(lambda _: action())
    return made


def on_change(action: Callable[[], object], *controls: ipywidgets.Widget) -> None:
    for control in controls:
        control.observe(lambda _: action(), "value")


def on_enter(action: Callable[[], object], *fields: ipywidgets.Text) -> None:
    def receive(_field: object, message: dict[str, Any], _buffers: object) -> None:
        if message.get("event") == "submit":
            action()

    for one in fields:
        one.on_msg(receive)  # `on_submit` does the same, and is deprecated.


def choice(label: str, options: Iterable[str]) -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(options=list(options), description=label, **_SNUG)


def field(label: str, value: str, width: str, placeholder: str = "") -> ipywidgets.Text:
    made = ipywidgets.Text(value, description=label, placeholder=placeholder, **_SNUG)
    made.layout.width = width
    return made


def slider(label: str, low: Any, start: Any, high: Any, step: Any = 1) -> Any:
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    made = kind(start, min=low, max=high, step=step, description=label, **_SNUG)
    made.layout.width = "380px"
    return made


def selection_slider(label: str, options: Iterable[str]) -> ipywidgets.SelectionSlider:
    """It reports only where a drag ends, so the options on the way cost nothing."""
    made = ipywidgets.SelectionSlider(
        options=list(options), description=label, continuous_update=False, **_SNUG
    )
    made.layout.width = "380px"
    return made
