"""Which exercises count, and for how many points."""

import math
from collections.abc import Collection, Mapping, Sequence

from jitlings.course import all_exercises, current, find, in_chapter
from jitlings.errors import JitlingsError

Assignment = dict[str, float]
"""The points for each exercise, by id, in the course's order."""


def assignment(
    chapters: Sequence[str] = (),
    exercises: Sequence[str] = (),
    before: Mapping[str, float] = {},
    later: Collection[str] = (),
) -> Assignment:
    """Whole `chapters` at a point for each exercise, and `exercises` as `ID` or `ID=POINTS`.

    They are added to what counted `before`, from which `ID=none` takes one away. A chapter does
    not bring the exercises that it has gained `later`, unless it is new itself.
    """
    points = dict(before)
    for ids in ([e.id for e in in_chapter(chapter)] for chapter in chapters):
        earlier = [name for name in ids if name not in later or name in before]
        points = dict.fromkeys(earlier or ids, 1.0) | points
    for entry in exercises:
        exercise_id, has_points, number = map(str.strip, entry.partition("="))
        if number == "none":
            points.pop(exercise_id if exercise_id in points else find(exercise_id).id, None)
        elif has_points:
            points[find(exercise_id).id] = read_points(number)
        else:
            points.setdefault(find(exercise_id).id, 1.0)
    order = all_exercises()
    return {e.id: points[e.id] for e in sorted(map(find, points), key=order.index)}


def read_points(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise JitlingsError(f'"{text}" is no number of points. Give one such as 2 or 0.5.')


def number(points: float | None) -> str:
    """A mark that is not known is left blank."""
    return "" if points is None else f"{points:.10g}"


def own_chapters() -> list[str]:
    """Those of the instructor's own course, if one is in use."""
    return [] if current().is_handed_out else list(current().added_chapters)


def chapters_of(points: Assignment) -> list[str]:
    return list(dict.fromkeys(find(exercise_id).chapter for exercise_id in points))
