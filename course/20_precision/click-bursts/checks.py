from typing import Any

import jax
import numpy as np

from jitlings.grading.kit import Checks, Draw, compiles_at_most, expect_run, matches

checks = Checks()

_NOW, _DAY = 1_700_000_000, 86_400
_BURST = np.array([0, 0.013, 0.027])


def _in_32_bits(recent_clicks: Any) -> Any:
    def run(times: Any, half_life: float) -> Any:
        with jax.enable_x64(False):
            return recent_clicks(times, half_life)

    return run


def _inputs(draw: Draw, clicks: int) -> tuple[Any, float]:
    return np.sort(draw.floats(clicks, low=0, high=9, dtype="float64")), draw.number(0, 5)


def _counts(times: Any, half_life: float) -> Any:
    ages = [now - times[: at + 1] for at, now in enumerate(times)]
    return np.array([np.sum(0.5 ** (age / half_life)) for age in ages])


def _expect(recent_clicks: Any, story: str, times: Any) -> None:
    run = _in_32_bits(recent_clicks)
    story = f"recent_clicks(times, 0.02), for {story}"
    expect_run(story, lambda: run(times, 0.02), equals=_counts(times, 0.02), rtol=1e-3)


@checks.add("small times")
def _(recent_clicks: Any) -> None:
    run, story = _in_32_bits(recent_clicks), "recent_clicks({0}, {1})"
    edges = [(np.array([3.0, 3.0, 4.0]), 1.0)]
    matches(run, _counts, _inputs, sizes=(1, 3), edges=edges, trials=3, story=story)


@checks.add("real times", cause="narrowed-to-32-bits")
def _(recent_clicks: Any) -> None:
    _expect(recent_clicks, "clicks 0, 13 and 27 ms after 1,700,000,000", _NOW + _BURST)


@checks.add("a long log", cause="narrowed-to-32-bits")
def _(recent_clicks: Any) -> None:
    times = _NOW + np.concatenate([_BURST, 90 * _DAY + _BURST])
    _expect(recent_clicks, "two bursts of three clicks, 90 days apart", times)


@checks.add("the use of jit")
def _(recent_clicks: Any) -> None:
    run = _in_32_bits(recent_clicks)
    story = "recent_clicks for 12 logs of one length, each with its own half-life"
    compiles_at_most(10, story, lambda n: run(_NOW + n * _BURST, n / 8), range(1, 13))
