"""Draw verdicts, hints and progress."""

import textwrap
from collections.abc import Mapping
from html import escape

from jitlings.display.markup import BAD, GOOD, Drawing, link, panel, pre, prose
from jitlings.exercises import Exercise, in_chapter
from jitlings.grading.result import Result
from jitlings.workspace.progress import Standing


def draw_result(result: Result, hint_command: str = 'call hint("{}")') -> Drawing:
    passes = [f"✓ {name}" for name, passed in result.checks if passed]
    later = [f"✗ {name}" for name, passed in result.checks if not passed][1:]
    score = f"{len(passes)} of {len(result.checks)} checks pass" if result.checks else result.status
    mark = "✓" if result.passed else "✗"
    text = [f"{mark} {result.exercise}   {score}"]
    html = [f"<p><b>{mark} {escape(result.exercise)}</b> &emsp; {score}</p>"]
    if passes:
        text.append("  " + "   ".join(passes))
        html.append(f"<p>{' &emsp; '.join(map(prose, passes))}</p>")
    if result.passed:
        return Drawing("\n".join(text), panel("".join(html), GOOD))

    headline = f"✗ {result.headline}" if result.checks else result.headline
    text += [f"  {headline}", *(f"    {line}" for line in result.evidence)]
    html += [f"<p><b>{prose(headline)}</b></p>"]
    if result.evidence:
        html.append(pre("\n".join(result.evidence)))
    if result.why:
        text.append(
            textwrap.fill(result.why, 96, initial_indent=" " * 4, subsequent_indent=" " * 4)
        )
        html.append(f"<p>{prose(result.why)}</p>")
    if later:
        text.append("  " + "   ".join(later))
        html.append(f"<p>{' &emsp; '.join(map(prose, later))}</p>")
    if result.section:
        hint = hint_command.format(result.exercise)
        text.append(f"  Read {result.section}, or {hint}.")
        html.append(f"<p>Read {link(result.section)}, or {escape(hint)}.</p>")
    return Drawing("\n".join(text), panel("".join(html), BAD))


def draw_hints(exercise: Exercise, count: int) -> Drawing:
    lines = [(f"Hint {n} of 3.", hint) for n, hint in enumerate(exercise.hints[:count], 1)]
    text = "\n".join(f"{label} {hint}" for label, hint in lines)
    html = "".join(f"<p><b>{label}</b> {prose(hint)}</p>" for label, hint in lines)
    return Drawing(text, panel(html))


def draw_progress(chapters: list[str], standings: Mapping[str, Standing]) -> Drawing:
    rows, lines, done, total = [], [], 0, 0
    for chapter in chapters:
        exercises = in_chapter(chapter)
        passed = sum(standings[exercise.id].passed for exercise in exercises)
        done, total = done + passed, total + len(exercises)
        marks = [f"{mark(standings[exercise.id])} {exercise.id}" for exercise in exercises]
        lines.append(f"{chapter:<20}{passed}/{len(exercises)}  {'  '.join(marks)}")
        cells = [
            f'<a href="../exercises/{chapter}.ipynb">{chapter}</a>',
            f"{passed}/{len(exercises)}",
            " &ensp; ".join(f'<span style="white-space: nowrap">{m}</span>' for m in marks),
        ]
        rows.append("".join(f'<td style="text-align: left">{cell}</td>' for cell in cells))
    score, key = f"{done} of {total} exercises passed", "✓ passed, ✗ tried, ○ not yet tried"
    table = "".join(f"<tr>{row}</tr>" for row in rows)
    html = f"<p><b>{score}</b> &emsp; {key}</p><table>{table}</table>"
    return Drawing("\n".join([score, *lines]), html)


def mark(standing: Standing) -> str:
    return "✓" if standing.passed else "✗" if standing.attempts else "○"
