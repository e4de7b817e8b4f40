"""A plot of a few measured points in SVG, on axes that suit them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from numbers import Real
from typing import Any

from jitlings.notebook.widgets.plot import rule, svg, text_at, ticks

# Each curve has a colour, a dash and a hollow marker, so that one does not hide an equal one.
_LOOKS = [
    ("#3b8eea", "none", "m-6,0a6,6 0 1 0 12,0a6,6 0 1 0 -12,0"),
    ("#e8710a", "7 4", "m-3.5,-3.5h7v7h-7z"),
    ("#2fa35c", "2 4", "m0,-7l6,11h-12z"),
    ("#c765c0", "9 4 2 4", "m-5,-5l10,10m0,-10l-10,10"),
]
MOST_CURVES = len(_LOOKS)
_WIDTH, _LEFT, _RIGHT = 480, 64, 452
_SCALE_HEIGHT, _LINE, _LETTER = 170, 20, 6.8


def point_plot(
    axis: str, xs: Sequence[Any], curves: Mapping[str, Mapping[Any, float]], unit: str, log: bool
) -> str:
    """Each curve maps some of `xs` to a number. Those off the scale get rows beyond its ends."""
    ys = [y for curve in curves.values() for y in curve.values()]
    off = {_off_scale(y, log) for y in ys}
    above = [name for name in ("NaN", "inf") if name in off]
    below = [name for name in ("0", "< 0", "-inf") if name in off]
    levels = _levels([y for y in ys if not _off_scale(y, log)], log)
    top = 32 + _LINE * len(above)
    bottom = top + _SCALE_HEIGHT
    rows: dict[str, int] = {name: top - _LINE * n for n, name in enumerate(reversed(above), 1)}
    rows |= {name: bottom + _LINE * n for n, name in enumerate(below, 1)}
    foot = bottom + _LINE * (len(below) + 1)
    shares, spacing = _spacing(xs, log)
    across = {x: _LEFT + 12 + at * (_RIGHT - _LEFT - 24) for x, at in zip(xs, shares, strict=True)}

    def up(y: float) -> float:
        if name := _off_scale(y, log):
            return rows[name]
        low, at, high = (math.log10(v) if log else v for v in (levels[0], y, levels[-1]))
        return bottom - _SCALE_HEIGHT * (at - low) / (high - low)

    marks = [text_at(4, 14, ", ".join(filter(None, [unit, "log scale" * log])), "start")]
    for name, height in ({_short(y): up(y) for y in levels} | rows).items():
        marks.append(rule(_LEFT, height, _RIGHT, height, 0.2))
        marks.append(text_at(_LEFT - 6, height + 4, name, "end"))
    marks += _x_labels(across, foot)
    marks.append(text_at((_LEFT + _RIGHT) / 2, foot + 18, ", ".join(filter(None, [axis, spacing]))))
    key_x, key_y = 4.0, foot + 42
    for (colour, dash, marker), (name, curve) in zip(_LOOKS, curves.items(), strict=False):
        width = 58 + _LETTER * len(name)
        if key_x > 4 and key_x + width > _WIDTH:
            key_x, key_y = 4, key_y + _LINE
        places = {x: f"{across[x]:.1f},{up(y):.1f}" for x, y in curve.items()}
        on_scale = {x for x, y in curve.items() if not _off_scale(y, log)}
        runs = [list(run) for is_on, run in groupby(xs, on_scale.__contains__) if is_on]
        line = "".join("M" + " ".join(places[x] for x in run) for run in runs)
        points = "".join(f"M{at}{marker}" for at in [*places.values(), f"{key_x + 18},{key_y - 4}"])
        marks += [
            f'<g fill="none" stroke="{colour}" stroke-width="2"><path d="{points}"/>',
            f'<path d="{line}M{key_x},{key_y - 4}h36" stroke-dasharray="{dash}"/></g>',
            text_at(key_x + 42, key_y, name, "start"),
        ]
        key_x += width
    return svg(f"{', '.join(curves)} against {axis}", _WIDTH, key_y + 8, marks)


def _off_scale(y: float, log: bool) -> str:
    """The name of the row for a value that has no place on the scale, or else ""."""
    if not math.isfinite(y):
        return "NaN" if math.isnan(y) else str(y)
    return "" if y > 0 or not log else "< 0" if y else "0"


def _levels(ys: list[float], log: bool) -> list[float]:
    """The heights of the grid lines, which enclose `ys`. A linear scale includes zero."""
    if log:
        low = math.floor(math.log10(min(ys, default=1)))
        high = max(low + 1, math.ceil(math.log10(max(ys, default=1))))
        step = math.ceil((high - low) / 6)
        return [10.0**power for power in range(low, high + step, step)]
    least, most = min([0, *ys]), max([0, *ys])
    inner = ticks(least, most) if most > least else [0, 1]
    gap = inner[1] - inner[0]
    return [inner[0] - gap] * (least < inner[0]) + inner + [inner[-1] + gap] * (most > inner[-1])


def _spacing(xs: Sequence[Any], log: bool) -> tuple[list[float], str]:
    """Where each x stands, from 0 to 1, and the name of that scale.

    Beside a linear y axis it is linear if the points fit, so that a straight line looks straight.
    """

    def shares(values: Sequence[float]) -> list[float]:
        return [(value - values[0]) / (values[-1] - values[0]) for value in values]

    def least_gap(scale: tuple[list[float], str]) -> float:
        return min(b - a for a, b in pairwise(scale[0]))

    even = shares(range(len(xs)))
    if not all(isinstance(x, Real) and math.isfinite(x) for x in xs):
        return even, ""
    scales = [(shares(xs), "")]
    if min(xs) > 0 and (log or least_gap(scales[0]) < even[1] / 5):
        scales.append((shares([math.log(x) for x in xs]), "log scale"))
    best = max(scales, key=least_gap)
    return best if least_gap(best) > even[1] / 5 else (even, "not to scale")


def _x_labels(across: Mapping[Any, float], height: float) -> Iterator[str]:
    """A label for each x, less those that would run into the one before."""
    free = -math.inf
    for x, at in across.items():
        name = _short(x)
        if at - _LETTER * len(name) / 2 > free:
            free = at + _LETTER * len(name) / 2 + 4
            yield text_at(at, height, name)


def _short(value: Any) -> str:
    if isinstance(value, str | bool):
        return str(value)
    if 1e4 <= abs(value) < 1e7:
        return f"{value:,.0f}"
    return f"{value:.4g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
