from typing import Any

import numpy as np

from jitlings.grading.kit import (
    Checks,
    Draw,
    Failure,
    Labelled,
    compiles_once,
    expect,
    is_one_jitted_call,
)

checks = Checks()

_DAY = np.random.default_rng(1).random((4, 4, 3)).round(2).astype("float32")
_PALETTE = np.float32([[0.7, 0.6, 0.5], [0.3, 0.4, 0.2], [0.2, 0.2, 0.3]])


def _fitted(image: Any, palette: Any, rounds: int) -> Any:
    pixels, palette = image.reshape(-1, 3), palette.copy()
    for _ in range(rounds):
        choices = ((pixels[:, None] - palette) ** 2 @ [0.3, 0.6, 0.1]).argmin(axis=1)
        for colour in set(choices):
            palette[colour] = pixels[choices == colour].mean(axis=0)
    return palette


def _expect(fit_palette: Any, image: Any, palette: Any = _PALETTE, rounds: int = 3) -> None:
    """Every call costs the starter a compilation, so `matches` would be slow here."""
    expect(fit_palette, image, palette, rounds, equals=_fitted(image, palette, rounds), rtol=1e-4)


@checks.add("a bright frame")
def _(fit_palette: Any) -> None:
    _expect(fit_palette, _DAY)


@checks.add("compilations for the next frame")
def _(fit_palette: Any) -> None:
    try:
        compiles_once(
            "fit_palette on two frames of one size, for three rounds each",
            lambda: fit_palette(_DAY, _PALETTE, 3),
            lambda: fit_palette(1 - _DAY, 1 - _PALETTE, 3),
        )
    except Failure as failure:
        failure.replay = None  # Two traces are too few for a diagnosis, and slow to repeat.
        raise


@checks.add("a dark frame, and a black one")
def _(fit_palette: Any) -> None:
    for night in [_DAY / 4, 0 * _DAY]:
        _expect(fit_palette, night)


@checks.add("other frames, palettes and numbers of rounds")
def _(fit_palette: Any) -> None:
    draw = Draw()
    for rounds in [2, 1]:  # With so many colours, some get one pixel and some get none.
        image, palette = draw.floats(5, 3, 3, low=0, high=1), draw.floats(11, 3, low=0, high=1)
        _expect(fit_palette, image, palette, rounds)


@checks.add("the use of jit")
def _(fit_palette: Any) -> None:
    one_round = Labelled("fit_palette, for one round", lambda start: fit_palette(_DAY, start, 1))
    is_one_jitted_call(one_round, _PALETTE)
