"""The exercises: a module `chNN_name` for each chapter, found by its name."""

import difflib
import importlib
import pkgutil
from functools import cache

from jitlings.errors import JitlingsError
from jitlings.exercises.exercise import Exercise

__all__ = ["Exercise", "all_exercises", "chapters", "find", "in_chapter"]


@cache
def chapters() -> tuple[str, ...]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return tuple(sorted(name[2:] for name in names if name[:2] == "ch" and name[2].isdigit()))


@cache
def in_chapter(chapter: str) -> tuple[Exercise, ...]:
    if chapter not in chapters():
        raise _unknown("chapter", chapter, list(chapters()))
    module = importlib.import_module(f"{__name__}.ch{chapter}")
    return tuple(value for value in vars(module).values() if isinstance(value, Exercise))


def all_exercises() -> list[Exercise]:
    return [exercise for chapter in chapters() for exercise in in_chapter(chapter)]


def find(exercise_id: str) -> Exercise:
    by_id = {exercise.id: exercise for exercise in all_exercises()}
    if not isinstance(exercise_id, str):
        raise JitlingsError('Give the id of the exercise in quotes, as in check("piecewise").')
    if exercise_id not in by_id:
        raise _unknown("exercise", exercise_id, list(by_id))
    return by_id[exercise_id]


def _unknown(kind: str, name: str, known: list[str]) -> JitlingsError:
    (nearest,) = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0)
    return JitlingsError(
        f'There is no {kind} "{name}". Did you mean "{nearest}"? `jitlings list` shows them all.'
    )
