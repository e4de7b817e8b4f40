from typing import Any

import numpy as np

from jitlings.grading.kit import (
    Checks,
    Draw,
    Failure,
    compiles_at_most,
    compiles_once,
    expect,
    matches,
    show_call,
)

checks = Checks()

_CHARGES = np.float32([5, 8])
_BOTH, _FIRST = np.array([True, True]), np.array([True, False])
_TO_ZERO = np.float32([[2, 3, -1], [1, 1, 6]])
_SECOND_GOES_FLAT = [
    np.float32([[1, 1, 1], loads]) for loads in [[4, 3, 1.25], [5, 4, -6], [9, -9, 1]]
]


def _inputs(draw: Draw, vans: int, hours: int) -> tuple[Any, Any, Any]:
    in_use = draw.choices([True, False], vans)
    return draw.floats(vans, low=50, high=90), draw.floats(vans, hours), in_use


def _last(charges: Any, loads: Any, in_use: Any) -> Any:
    return np.where(in_use, charges - loads.sum(axis=1), charges)


@checks.add("days on which all is well")
def _(fleet_charges: Any) -> None:
    edges = [(_CHARGES, _TO_ZERO, _BOTH)]
    matches(fleet_charges, _last, _inputs, sizes=[(2, 3), (3, 5)], edges=edges, trials=3)


@checks.add("a battery that goes flat")
def _(fleet_charges: Any) -> None:
    days = [(_CHARGES, loads, _BOTH) for loads in _SECOND_GOES_FLAT]
    for day in [*days, (_CHARGES, _SECOND_GOES_FLAT[1][::-1], _FIRST)]:
        story = show_call(fleet_charges, *day)
        try:
            fleet_charges(*day)
        except Exception as error:
            if not isinstance(error, ValueError) or "flat battery" not in str(error):
                raise Failure("", story) from error
        else:
            raise Failure("nothing is raised", story, "ValueError: flat battery", "no error")


@checks.add("a parked van")
def _(fleet_charges: Any) -> None:
    for loads in _SECOND_GOES_FLAT:
        try:
            expect(fleet_charges, _CHARGES, loads, _FIRST, equals=np.float32([2, 8]))
        except Failure as failure:
            if "flat battery" not in str(failure.__cause__):
                raise
            problem = "it reports a flat battery, but only the parked van's loads are too large"
            raise Failure(problem, failure.call, cause="effect-in-untaken-branch") from None


@checks.add("compilations")
def _(fleet_charges: Any) -> None:
    def day(extra: int) -> None:
        fleet_charges(_CHARGES + extra, _TO_ZERO, _BOTH)

    story = "fleet_charges, on two days of one shape"
    # The first limit is loose, because `throw` compiles a dozen small programs for a batch.
    compiles_once(story, lambda: compiles_at_most(100, story, day, [0]), lambda: day(1))
