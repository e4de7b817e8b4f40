"""A small line plot in SVG.

Matplotlib takes too long to follow a slider, and its pictures cannot take the theme's colours.
"""

import math
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Any

from jitlings.lazy import np
from jitlings.markup import GREY, Drawing, varies
from jitlings.values import difference

_WIDTH, _HEIGHT = 400, 210
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 384, 26, 176
_STROKES = ['stroke="#3b8eea"', 'stroke="#2fa35c"', 'stroke="#e8710a" stroke-dasharray="6 4"']


def plot(title: str, axis: str, xs: Any, curves: Mapping[str, Any], at: float) -> str:
    """One or two curves, with a rule at `at`. A stretch of NaN is shaded."""
    low, high = _limits(np.concatenate(list(curves.values())))

    def across(x: Any) -> Any:
        return np.interp(x, [xs[0], xs[-1]], [_LEFT, _RIGHT])

    def up(y: Any) -> Any:
        return _BOTTOM + (y - low) / (high - low) * (_TOP - _BOTTOM)

    marks = [text_at(_LEFT, 14, title, "start"), text_at((_LEFT + _RIGHT) / 2, 206, axis)]
    for y in ticks(low, high):
        marks += [rule(_LEFT, up(y), _RIGHT, up(y), 0.2), text_at(38, up(y) + 4, f"{y:g}", "end")]
    marks += [text_at(across(x), _BOTTOM + 15, f"{x:g}") for x in ticks(xs[0], xs[-1])]
    for name, ys in _apart(curves).items():
        for run in _runs(np.ma.filled(np.isnan(ys), False)):
            left, right = across(xs[run[[0, -1]]])
            box = f'x="{left:.1f}" y="{_TOP}" width="{right - left:.1f}" height="{_BOTTOM - _TOP}"'
            marks.append(f'<rect {box} fill="currentColor" opacity="0.12"/>')
            label = f"{name}: NaN" if name in curves and len(curves) > 1 else "NaN"
            marks += [text_at((left + right) / 2, _TOP + 14, label)] * bool(right - left > 28)
    key = _LEFT + 64.0
    for stroke, (name, ys) in zip(_STROKES, _apart(curves).items(), strict=False):
        path = "".join(
            "M" + " ".join(f"{across(xs[j]):.1f},{up(ys[j]):.1f}" for j in piece)
            for run in _runs(np.ma.filled((ys >= low) & (ys <= high), False))
            for piece in _between_jumps(run, ys, high - low)
        )
        if path:
            marks.append(f'<path d="{path}M{key},10h18" fill="none" {stroke}/>')
            marks.append(text_at(key + 22, 14, name, "start"))
            key += 30 + 6.5 * len(name)
    marks.append(rule(across(at), _TOP, across(at), _BOTTOM, 0.9))
    return svg(title, _WIDTH, _HEIGHT, marks)


def svg(title: str, width: int, height: int, marks: Iterable[str]) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img" aria-label="{escape(title)}" '
        f'color="{GREY}" stroke-width="2.5" font-family="sans-serif" font-size="12">'
        f"{''.join(marks)}</svg>"
    )


def as_image(picture: str, description: str) -> Drawing:
    """For the static form: notebook viewers drop inline SVG, and keep images."""
    data = b64encode(picture.encode()).decode()
    image = f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">'
    return varies(Drawing(f"[{description}]", image))


def _apart(curves: Mapping[str, Any]) -> dict[str, Any]:
    """One curve for where they agree, and each where it differs. One would hide the other."""
    first, last = (list(curves.values())[end] for end in (0, -1))
    found = difference(last, first, atol=None)
    agree = ~found.wrong if found else np.full(len(first), True)
    alone = {name: np.ma.masked_array(ys, agree) for name, ys in curves.items()}
    both = {" and ".join(curves): np.ma.masked_array(first, ~agree)}
    return both | alone if len(curves) > 1 else both


def _limits(ys: Any) -> tuple[float, float]:
    """Wide enough for most of the curve, so that a pole does not flatten the rest."""
    finite = ys[np.isfinite(ys)]
    least, low, high, most = np.percentile(finite, [0, 2, 98, 100]) if finite.size else [0] * 4
    low, high = max(least, low - (high - low) / 2), min(most, high + (high - low) / 2)
    margin = 0.08 * (high - low) or max(1, abs(high))
    return float(low - margin), float(high + margin)


def ticks(low: float, high: float) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(n * unit for n in (1, 2, 5, 10) if (high - low) / (n * unit) <= 5.5)
    return [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _runs(mask: Any) -> Iterator[Any]:
    where = np.flatnonzero(mask)
    return (run for run in np.split(where, np.flatnonzero(np.diff(where) > 1) + 1) if run.size)


def _between_jumps(run: Any, ys: Any, span: float) -> list[Any]:
    """A step far larger than the one before it is a change of branch, and is not joined up."""
    steps = np.abs(np.diff(ys[run]))
    jumps = (steps[1:] > 4 * steps[:-1]) & (steps[1:] > 0.04 * span)
    return np.split(run, np.flatnonzero(jumps) + 2)


def rule(x1: float, y1: float, x2: float, y2: float, opacity: float) -> str:
    ends = f"M{x1:.1f},{y1:.1f} {x2:.1f},{y2:.1f}"
    return f'<path d="{ends}" stroke="currentColor" stroke-width="1" opacity="{opacity}"/>'


def text_at(x: float, y: float, text: str, anchor: str = "middle") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="currentColor">{escape(text)}</text>'
