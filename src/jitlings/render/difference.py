"""Set the learner's result beside the target, with the numbers that differ marked."""

import math
import re
from html import escape

from jitlings import markup
from jitlings.markup import Drawing

_ITEM = re.compile(r"((?<![\w.])-?(?:\d+\.?\d*(?:e[-+]?\d+)?|nan|inf|True|False)(?![\w.]))")
_MATRIX = re.compile(r"\[\[[^\[\]]+\](, \[[^\[\]]+\])+\]")
_LABEL = 10


def draw_difference(expected: str, actual: str) -> list[Drawing] | None:
    """Fixed-width lines. None unless the two texts are alike in all but their numbers."""
    wanted, got = _ITEM.split(expected), _ITEM.split(actual)
    if wanted[::2] != got[::2] or len(wanted) < 5:
        return None
    pairs = list(zip(wanted[1::2], got[1::2], strict=True))
    # Beside a number that is plainly wrong, one that differs only by rounding is not marked.
    wrong = [_differ(*pair, 1e-4, 1e-5) for pair in pairs]
    wrong = wrong if any(wrong) else [_differ(*pair, 1e-5, 0) for pair in pairs]
    items = [(*pair, is_wrong) for pair, is_wrong in zip(pairs, wrong, strict=True)]
    if _MATRIX.fullmatch(expected):
        return _grids(items, columns=len(items) // expected.count("[", 1))
    above, below, carets = [_plain("expected: ")], [_plain("actual:   ")], " " * _LABEL
    for between, (target, own, is_wrong) in zip(wanted[::2], items, strict=False):
        width = max(len(target), len(own))
        above.append(_plain(between + target.rjust(width)))
        below += [_plain(between), _plain(own.rjust(width), is_wrong)]
        carets += " " * len(between) + " ^"[is_wrong] * width
    end = _plain(wanted[-1])
    return [markup.join([*above, end], ""), markup.join([*below, end], ""), _plain(carets.rstrip())]


def _grids(items: list[tuple[str, str, bool]], columns: int) -> list[Drawing]:
    """Two grids side by side. An entry in [brackets] is wrong."""
    width = max(len(text) for item in items for text in item[:2])
    left = max(columns * (width + 2) + 4, _LABEL + 2)
    lines = [_plain("expected:".ljust(left) + "actual, with [wrong entries]:")]
    for start in range(0, len(items), columns):
        row = items[start : start + columns]
        targets = "".join(f" {target:>{width}} " for target, _, _ in row)
        own = [
            _plain(f"[{b:>{width}}]", marked=True) if is_wrong else _plain(f" {b:>{width}} ")
            for _, b, is_wrong in row
        ]
        lines.append(markup.join([_plain(targets.ljust(left)), *own], ""))
    return lines


def _differ(target: str, own: str, rtol: float, atol: float) -> bool:
    if target == own:
        return False
    a, b = (float({"True": 1, "False": 0}.get(text, text)) for text in (target, own))
    is_whole = target.lstrip("-").isdigit()
    return a != b if is_whole else not math.isclose(a, b, rel_tol=rtol, abs_tol=atol)


def _plain(text: str, marked: bool = False) -> Drawing:
    plain = Drawing(text, escape(text))
    return markup.tag("mark", plain) if marked else plain
