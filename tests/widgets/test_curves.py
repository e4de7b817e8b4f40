import math
import re
from xml.etree import ElementTree

import jax.numpy as jnp
import numpy as np
import pytest
from widgets.controls import control, plain, screen, within

from jitlings.errors import JitlingsError
from jitlings.notebook.widgets.point_plot import point_plot
from jitlings.widgets import curve_explorer

SIZES = {"depth": [1, 2, 4], "width": [10, 20, 30]}


def area(depth, width):
    return {"plain": depth * width, "saved": jnp.float32(width / 4)}


def drawn(xs, ys, log=False):
    """The place of each text, and of each marker of the one curve."""
    tree = ElementTree.fromstring(
        point_plot("n", xs, {"y": dict(zip(xs, ys, strict=True))}, "", log)
    )
    texts = {e.text: (float(e.get("x")), float(e.get("y"))) for e in tree.iterfind("{*}text")}
    markers = re.findall(r"M([\d.]+),([\d.]+)", tree.find("{*}g/{*}path").get("d"))[:-1]
    return texts, np.array(markers, float)


def test_each_point_is_measured_once_and_the_table_follows_the_slider():
    calls = []
    panel = curve_explorer(lambda **at: calls.append(at) or area(**at), SIZES, unit="MiB")
    first = "depth plain (MiB) saved (MiB) 1 10 2.5 2 20 2.5 4 40 2.5"
    assert first in screen(panel)
    control(panel, "width").value = "20"
    assert "measured, at width=20" in screen(panel)
    assert "1 20 5 2 40 5 4 80 5" in screen(panel)
    control(panel, "width").value = "10"
    assert first in screen(panel)
    assert calls == [{"depth": d, "width": w} for w in (10, 20) for d in (1, 2, 4)]


def test_a_slider_passes_its_values_as_they_were_given():
    seen = set()
    values = {"n": np.arange(2), "dtype": ["float16", "<b>"], "rate": [0.5]}
    panel = curve_explorer(lambda n, dtype, rate: seen.add((dtype, rate)) or {dtype: n}, values)
    control(panel, "dtype").value = "<b>"
    assert seen == {("float16", 0.5), ("<b>", 0.5)}
    assert "dtype=<b>, rate=0.5" in screen(panel)
    assert "n <b> 0 0 1 1" in screen(panel)


def test_it_says_what_it_is_measuring():
    said, panels = [], []
    panels.append(
        curve_explorer(lambda **at: said.extend(map(screen, panels)) or area(**at), SIZES)
    )
    control(panels[0], "width").value = "30"
    assert "Measuring depth=2, 2 of 3…" in said[1]
    assert "Measuring" not in screen(panels[0])


def test_an_error_in_the_first_drawing_fails_the_cell():
    with pytest.raises(ZeroDivisionError):
        curve_explorer(lambda depth, width: {"y": width / (depth - 4)}, SIZES)


def test_a_later_error_is_a_message_beside_the_points_that_worked():
    panel = curve_explorer(lambda depth, width: {"y": 120 // (depth * width - 60)}, SIZES)
    control(panel, "width").value = "30"
    assert "depth=2 ✗ ZeroDivisionError" in screen(panel)
    assert "depth y 1 -4 4 2" in screen(panel)
    control(panel, "width").value = "20"
    assert "✗" not in screen(panel)


def test_no_old_numbers_stay_when_every_point_fails():
    panel = curve_explorer(lambda depth, width: {"y": 7} if width == 10 else None, SIZES)
    control(panel, "width").value = "20"
    assert "must return a dict" in screen(panel)
    assert "2 more of the points failed" in screen(panel)
    assert not any("<svg" in str(getattr(w, "value", "")) for w in within(panel))
    assert "7" not in screen(panel)


def test_the_stored_numbers_are_not_compared_and_close_ones_are_told_apart():
    static = curve_explorer(lambda n: {"a": 1.0, "b": 1 + n * 1e-6}, {"n": [0, 1]}).static
    assert "│ 0 | 1 | 1\n│ 1 | 1 | 1.000001" in static.text
    assert "1.000001" not in plain(re.sub(r"(?s)<!--varies-->.*?<!--/varies-->", "", static.html))


@pytest.mark.parametrize(
    ("xs", "axis", "gaps"),
    [
        ([1, 2, 4, 8], "n", [1, 2, 4]),
        ([1, 4, 16, 64], "n, log scale", [1, 1, 1]),
        ([1000, 10, 1], "n, log scale", [2, 1]),
        ([0, 1, 2, 4], "n", [1, 1, 2]),
        ([0, 10, 100, 1000], "n, not to scale", [1, 1, 1]),
        ([1, 3, 2], "n, not to scale", [1, 1]),
        (["float16", "float32", "float64"], "n", [1, 1]),
    ],
)
def test_the_x_axis_suits_its_values_and_names_its_scale(xs, axis, gaps):
    texts, markers = drawn(xs, [1.0] * len(xs))
    found = np.diff(markers[:, 0])
    assert axis in texts
    assert found / found.min() == pytest.approx(gaps, rel=0.01)


@pytest.mark.parametrize("log", [False, True])
def test_growth_in_proportion_is_a_straight_line(log):
    across, up = np.diff(drawn([1, 2, 4, 8, 16], [3, 6, 12, 24, 48], log)[1], axis=0).T
    assert up / across == pytest.approx(up[0] / across[0], rel=0.03)


@pytest.mark.parametrize(
    ("log", "ys", "rows"),
    [
        (False, [0, 40, -20], ["0", "40", "-20"]),
        (False, [0, 0], ["0", "0"]),
        (False, [math.inf, math.nan, -math.inf], ["inf", "NaN", "-inf"]),
        (True, [1, 10, 1000], ["1", "10", "1000"]),
        (True, [0, -1, 1e-8, math.inf], ["0", "< 0", "1e-8", "inf"]),
    ],
)
def test_each_point_stands_at_the_label_of_its_value(log, ys, rows):
    texts, markers = drawn(list("abcd")[: len(ys)], ys, log)
    assert markers[:, 1] == pytest.approx([texts[name][1] - 4 for name in rows], abs=0.11)


@pytest.mark.parametrize(
    ("measure", "values", "message"),
    [
        (SIZES, area, "needs a function first"),
        (area, [1, 2], "needs a dict from names to values"),
        (area, {}, "needs a dict from names to values"),
        (area, {"depth": [1]}, "`depth` is the x axis"),
        (area, {"depth": [1, 2], "width": 3}, "`width` needs a list"),
        (area, {"depth": [1, 2], "width": "wide"}, "`width` needs a list"),
        (area, {"depth": [1, 2], "width": [jnp.float16]}, "`width` needs a list"),
        (area, {"depth": [1, 2, 1.0]}, "`depth` lists a value twice"),
        (lambda n: n, {"n": [1, 2]}, "must return a dict"),
        (lambda n: {"y": np.ones(2)}, {"n": [1, 2]}, "one number for 'y'"),
        (lambda n: {"y": "3"}, {"n": [1, 2]}, "one number for 'y'"),
        (lambda n: dict.fromkeys("abcde", n), {"n": [1, 2]}, "4 curves at most"),
        (lambda n: {n: n}, {"n": range(5)}, "4 curves at most"),
    ],
)
def test_bad_arguments_are_refused(measure, values, message):
    with pytest.raises(JitlingsError, match=message):
        curve_explorer(measure, values)
