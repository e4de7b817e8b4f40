"""The curve explorer: measured numbers against one setting, with a slider for each other one."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from numbers import Real
from typing import Any

import ipywidgets

from jitlings import markup
from jitlings.errors import JitlingsError
from jitlings.markup import Drawing, bold, code, para, stack, words
from jitlings.notebook.widgets import parts
from jitlings.notebook.widgets.panel import Panel, on_change, row, selection_slider
from jitlings.notebook.widgets.plot import as_image
from jitlings.notebook.widgets.point_plot import MOST_CURVES, point_plot
from jitlings.notebook.widgets.watch.copies import told_apart
from jitlings.notebook.widgets.watch.outcome import attempt
from jitlings.values import brief

Point = dict[str, float]


def curve_explorer(
    measure: Callable[..., Mapping[str, Any]],
    values: Mapping[str, Collection[float | str]],
    *,
    unit: str = "",
    log: bool = False,
) -> Panel:
    """Plot what `measure(**values)` returns, a dict of one to four labelled numbers.

    The first entry of `values` is the x axis, and each other one is a slider. `measure` is called
    once for each point. `log` is for the y axis.
    """
    if not callable(measure):
        raise JitlingsError(f"curve_explorer needs a function first, and got {brief(measure)}.")
    options = _options(values)
    axis, *others = options
    xs = options[axis]
    sliders = {n: selection_slider(n, map(str, options[n])) for n in others if options[n][1:]}
    status, picture, numbers = ipywidgets.HTML(), ipywidgets.HTML(), ipywidgets.HTML()
    figure = row(picture, numbers).add_class("jl-figure")
    known: dict[tuple[Any, ...], Point | Drawing] = {}  # A drawing says why there is no point.

    def draw(is_first: bool = False) -> Drawing:
        chosen = {n: options[n][sliders[n].index if n in sliders else 0] for n in others}
        points: dict[Any, Point] = {}
        failures = []
        for count, x in enumerate(xs, 1):
            if (key := (x, *chosen.values())) not in known:
                status.value = _status(f"Measuring `{axis}={x}`, {count} of {len(xs)}…")
                figure.add_class("jl-stale")
                outcome = attempt(partial(_point, measure, {axis: x, **chosen}))
                if outcome.error and is_first:
                    raise outcome.error
                known[key] = _failure(outcome.error) if outcome.error else outcome.value
            if isinstance(found := known[key], Drawing):
                failures.append(markup.phrase(code(f"{axis}={x}"), found))
            else:
                points[x] = found
        labels = list(dict.fromkeys(label for point in points.values() for label in point))
        if len(labels) > MOST_CURVES:
            refused = JitlingsError(
                f"There are {len(labels)} labels: the plot takes {MOST_CURVES} curves at most."
            )
            if is_first:
                raise refused
            labels, failures = [], [parts.refusal(refused)]
        curves = {name: {x: p[name] for x, p in points.items() if name in p} for name in labels}
        plot = point_plot(axis, xs, curves, unit, log) if curves else ""
        table = _table(axis, points, labels, unit) if curves else markup.NOTHING
        where = ", ".join(f"{name}={value}" for name, value in chosen.items())
        measured = f"Each point is measured{f', at `{where}`' * bool(where)}."
        picture.value, numbers.value = plot, table.html
        figure.remove_class("jl-stale")
        status.value = _status(measured) + stack(*failures[:1]).html + _others(len(failures) - 1)
        image = as_image(plot, f"{', '.join(labels)} against {axis}")
        return stack(para(measured), image, markup.varies(table))

    title = para(bold("Curve explorer."))
    static = stack(title, draw(is_first=True))
    on_change(draw, *sliders.values())
    controls = [row(*sliders.values())] * bool(sliders)
    return Panel("curves", [ipywidgets.HTML(title.html), *controls, status, figure], static)


def _options(values: Any) -> dict[str, list[Any]]:
    if not isinstance(values, Mapping) or not values or not all(isinstance(n, str) for n in values):
        raise JitlingsError(
            'curve_explorer needs a dict from names to values, such as {"depth": [1, 2, 4]}.'
        )
    options: dict[str, list[Any]] = {}
    for name, given in values.items():
        is_list = isinstance(given, Collection) and not isinstance(given, str | Mapping | set)
        listed = list(given) if is_list else []
        if not listed or not all(isinstance(one, Real | str) for one in listed):
            raise JitlingsError(f"`{name}` needs a list of numbers or strings: got {brief(given)}.")
        if min(len(set(listed)), len(set(map(str, listed)))) < len(listed):
            raise JitlingsError(f"`{name}` lists a value twice: {brief(listed)}.")
        if not options and len(listed) < 2:
            raise JitlingsError(f"`{name}` is the x axis, so it needs two values or more.")
        options[name] = listed
    return options


def _point(measure: Callable[..., Any], settings: Mapping[str, Any]) -> Point:
    found = measure(**settings)
    if not isinstance(found, Mapping) or not found:
        raise JitlingsError(
            f'`measure` must return a dict such as {{"plain": 1.5}}, and returned {brief(found)}.'
        )
    for label, number in found.items():
        if not hasattr(number, "__float__") or getattr(number, "shape", ()) != ():
            raise JitlingsError(f"`measure` must give one number for {label!r}: {brief(number)}.")
    return {str(label): float(number) for label, number in found.items()}


def _failure(error: Exception) -> Drawing:
    return parts.refusal(error) if isinstance(error, JitlingsError) else parts.failure(error)


def _others(count: int) -> str:
    return para(f"{count} more of the points failed.").html if count > 0 else ""


def _status(text: str) -> str:
    return f'<div role="status">{para(text).html}</div>'


def _table(axis: str, points: Mapping[Any, Point], labels: list[str], unit: str) -> Drawing:
    def cells(point: Point) -> list[Drawing]:
        texts = dict(zip(point, told_apart(list(point.values()), digits=4), strict=True))
        return [code(texts[n].removesuffix(".0")) if n in point else words("–") for n in labels]

    heads = [f"{label} ({unit})" if unit else label for label in labels]
    return markup.table([axis, *heads], [[code(str(x)), *cells(p)] for x, p in points.items()])
