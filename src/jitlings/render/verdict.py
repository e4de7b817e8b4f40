"""Draw verdicts and hints."""

from collections.abc import Iterable

from jitlings import markup
from jitlings.course import Exercise
from jitlings.grading.result import Result
from jitlings.markup import (
    Drawing,
    block,
    bold,
    indented,
    panel,
    para,
    phrase,
    stack,
    tick,
    words,
    wrapped,
)
from jitlings.render.difference import draw_difference
from jitlings.workspace.onward import Step

# With its import, since a verdict is still on the page after the kernel has been restarted.
_HINT = 'run `from jitlings import hint; hint("{}")`'


def draw_result(
    result: Result, hint_command: str = _HINT, way_on: Drawing | None = None
) -> Drawing:
    passes = [phrase(tick(True), words(name)) for name, passed in result.checks if passed]
    later = ", ".join([f'"{name}"' for name, passed in result.checks if not passed][1:])
    score = f"{len(passes)} of {len(result.checks)} checks pass" if result.checks else result.status
    title = _spaced([phrase(tick(result.passed), bold(result.exercise)), words(score)])
    body = [_spaced(passes)]
    if not result.passed:
        headline = markup.tag("b", words(result.headline), "overflow-wrap: anywhere")
        body += [
            para(tick(False) if result.checks else markup.NOTHING, headline),
            indented(stack(_evidence(result), wrapped(para(result.why)))),
            para(tick(False), f"Other checks that fail: {later}.") if later else markup.NOTHING,
        ]
    hint = hint_command.format(result.exercise)
    if result.section:
        lesson = markup.link(str(result.section), result.section.link)
        body.append(
            para("Read", markup.join([lesson, words(f", or {hint}." if hint else ".")], ""))
        )
    elif hint and result.status == "failed" and result.checks:
        body.append(para(f"For a hint, {hint}."))
    body += [way_on] if way_on else []
    return panel(stack(title, indented(stack(*body))), markup.GOOD if result.passed else markup.BAD)


def draw_way_on(exercise: Exercise, has_solution: bool, following: Step | None) -> Drawing:
    """Where a pass leads: to the worked solution, and to the next exercise or lesson."""
    compare = _sentence("Compare", _solution(exercise)) if has_solution else markup.NOTHING
    if following is None:
        return para(compare, "That was the last exercise left.")
    ahead = following.exercise
    title = f"the lesson {ahead.chapter}" if following.lesson_first else ahead.title
    return para(compare, _sentence("Next:", markup.link(title, following.link)))


def draw_hints(exercise: Exercise, count: int, has_solution: bool = False) -> Drawing:
    hints, total = enumerate(exercise.hints[:count], 1), len(exercise.hints)
    lines = [para(bold(f"Hint {number} of {total}."), text) for number, text in hints]
    if count >= total and has_solution:
        where = words(f"It is in `solutions/{exercise.chapter}.ipynb`.")
        lines.append(para(_sentence("Still stuck? Read", _solution(exercise)), where))
    return panel(stack(*lines))


def draw_reset(exercise: Exercise, is_in_a_cell: bool) -> Drawing:
    said = (
        f"Your answer to `{exercise.id}` is no longer defined, and none of your code was changed."
    )
    starter = block(exercise.starter_cell)
    if not is_in_a_cell:
        return panel(stack(para(said, "This is the starter:"), starter))
    # Not every editor lets a kernel add a cell.
    folded = markup.folded("If no cell has appeared, copy the starter from here", starter)
    return panel(stack(para("The starter is back.", said), folded))


def _evidence(result: Result) -> Drawing:
    marked = draw_difference(result.expected, result.actual)
    if not marked:
        return block("\n".join(result.evidence))
    before = [words(result.evidence[0])] if result.call else []
    return markup.lines([*before, *marked, *[words(result.line)] * bool(result.line)])


def _solution(exercise: Exercise) -> Drawing:
    return markup.link("the worked solution", f"solutions/{exercise.chapter}.ipynb#{exercise.id}")


def _sentence(start: str, end: Drawing) -> Drawing:
    return markup.join([words(f"{start} "), end, words(".")], "")


def _spaced(parts: Iterable[Drawing]) -> Drawing:
    return para(markup.join(parts, "   ", " &emsp; "))
