"""Draw a diagnosis."""

from collections.abc import Iterable

from jitlings import markup
from jitlings.diagnosis.catalogue import catalogue
from jitlings.diagnosis.lesson_link import draw_lesson
from jitlings.diagnosis.report import Compiles, Finding, Line, Report
from jitlings.markup import Drawing, block, bold, indented, para, stack, varies, words, wrapped

_MOST_ROWS = 8


def draw(report: Report, is_alone: bool = False) -> Drawing:
    """A drawing that `is_alone` is read on another machine: it has every row, and no link."""
    parts = [_finding(finding, is_alone) for finding in report.findings] or [_verdict(report)]
    ignored = [f.cause + (f" at {f.own_line.where}" if f.own_line else "") for f in report.ignored]
    return stack(
        *parts,
        varies(_raised(report)) if report.error else markup.NOTHING,
        _listed("Ignored:", tuple(ignored)),
        _listed("Not checked:", report.unchecked),
        varies(_table(report.compiles, is_alone)) if report.compiles else markup.NOTHING,
        *map(markup.note, report.notes),
    )


def _finding(finding: Finding, is_alone: bool) -> Drawing:
    cause = catalogue()[finding.cause]
    why = cause.summary if finding.message != cause.summary else ""
    body = stack(
        wrapped(para(finding.message)),
        _lines(filter(None, [finding.own_line, *finding.related])),
        wrapped(para(why)),
        _fix(finding) if finding.fix else markup.NOTHING,
        draw_lesson(cause.lesson) if cause.lesson and not is_alone else markup.NOTHING,
    )
    title = para(markup.tick(False), bold(cause.title), markup.tag("small", words(f"({cause.id})")))
    return markup.panel(stack(title, indented(body)), markup.BAD)


def _fix(finding: Finding) -> Drawing:
    return stack(
        wrapped(para("The fix, in a small example:", finding.advice)),
        indented(markup.diff(finding.diff)),
        markup.folded("The mended example", indented(block(finding.fix))),
    )


def _lines(lines: Iterable[Line]) -> Drawing:
    return indented(block("\n".join(map(_line, lines))))


def _line(line: Line) -> str:
    role = f" ({line.role})" if line.role else ""
    return f"{line.where}{role}:  {line.source}".removesuffix(":  ")


def _raised(report: Report) -> Drawing:
    """Beside a finding, which has said where and why, the rest of the error is folded away."""
    first, *rest = (wrapped(block(line)) for line in f"Raised {report.error}".splitlines())
    lines = _lines(report.traceback[-20:]) if report.traceback else markup.NOTHING
    if not report.findings:
        return stack(first, *rest, lines)
    return stack(first, markup.folded("The rest of the error", stack(*rest, lines)))


def _table(rows: tuple[Compiles, ...], is_whole: bool) -> Drawing:
    shown = rows if is_whole else rows[:_MOST_ROWS]
    heads = ("Function", "Place", "Traces", "Compilations", "Seconds", "What changed")
    cells = [
        (
            row.function,
            Line(row.file, row.line, "").where if row.file and row.line else "",
            *map(str, (row.traces, row.compilations)),
            f"{row.seconds:.2f}",
            row.changed,
        )
        for row in shown
    ]
    html = markup.table(heads, [[markup.code(name), *map(words, row)] for name, *row in cells]).html
    widths = [max(map(len, column)) for column in zip(heads, *cells, strict=True)]
    text = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in (heads, *cells))
    more = f"and {len(rows) - len(shown)} more, in `compiles`" * (len(rows) > len(shown))
    return stack(Drawing("\n".join(text), html), para(more))


def _verdict(report: Report) -> Drawing:
    is_clean = report.status == "clean"
    heading = wrapped(para(markup.tick(True) if is_clean else bold("?"), bold(report.verdict)))
    checked = indented(_listed("Checked:", report.checked))
    return markup.panel(stack(heading, checked), markup.GOOD if is_clean else markup.NOTE)


def _listed(title: str, items: tuple[str, ...]) -> Drawing:
    lines = [wrapped(markup.tag("div", words(f"- {item}"))) for item in items]
    return stack(para(title if items else ""), *lines)
