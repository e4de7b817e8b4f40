"""Draw a diagnosis."""

import re
from functools import reduce
from html import escape
from operator import add
from pathlib import Path
from textwrap import fill, indent

from jitlings.diagnosis.catalogue import catalogue
from jitlings.diagnosis.report import Finding, Line, Report
from jitlings.display.markup import BAD, GOOD, NOTE, Drawing, link, panel, pre, prose, varies

_WIDTH = 96


def draw(report: Report) -> Drawing:
    parts = [_finding(finding) for finding in report.findings] or [_verdict(report)]
    if report.error:
        raised = f"Raised {report.error}"
        parts.append(varies(Drawing(_wrap(raised, ""), pre(raised))))
    for note in report.notes:
        parts.append(Drawing(_wrap(note, ""), f"<div><small>{prose(note)}</small></div>"))
    return reduce(add, parts)


def _finding(finding: Finding) -> Drawing:
    cause = catalogue()[finding.cause]
    own = (
        [Line(finding.file, finding.line, finding.source)] if finding.file and finding.line else []
    )
    lines = "\n".join(map(_line, [*own, *finding.related]))
    has_summary = finding.message != cause.summary
    why = cause.summary if has_summary else ""
    text = [
        _wrap(finding.message),
        indent(lines, "    "),
        _wrap(why),
        "  For example:\n" + indent(finding.fix, "    ") if finding.fix else "",
        f"  Read {cause.lesson}.\n",
    ]
    html = [
        f"<div><b>✗ {escape(cause.title)}</b> <small><code>{cause.id}</code></small></div>",
        f"<div>{prose(finding.message)}</div>",
        pre(lines) if lines else "",
        f"<div>{prose(why)}{' For example:' if finding.fix else ''}</div>",
        pre(indent(finding.fix, "    ")) if finding.fix else "",
        f"<div>Read {link(cause.lesson)}.</div>",
    ]
    heading = f"✗ {cause.title} ({cause.id})"
    return Drawing("\n".join([heading, *filter(None, text)]), panel("".join(html), BAD))


def _line(line: Line) -> str:
    # A cell's file name is a temporary path, and means nothing to the reader.
    is_cell = re.search(r"^<|ipykernel_|ipython-input", line.file)
    where = f"line {line.number}" if is_cell else f"{Path(line.file).name}, line {line.number}"
    role = f" ({line.role})" if line.role else ""
    return f"{where}{role}:  {line.source}".removesuffix(":  ")


def _verdict(report: Report) -> Drawing:
    mark, colour = ("✓", GOOD) if report.checked and not report.error else ("?", NOTE)
    text, html = _wrap(f"{mark} {report.verdict}", ""), f"<b>{mark} {prose(report.verdict)}</b>"
    if report.checked:
        text += "\n  Checked:" + "".join(f"\n  - {item}" for item in report.checked)
        items = "".join(f"<li>{prose(item)}</li>" for item in report.checked)
        html += f"<div>Checked:</div><ul>{items}</ul>"
    return Drawing(text, panel(html, colour))


def _wrap(text: str, margin: str = "  ") -> str:
    return fill(text, _WIDTH, initial_indent=margin, subsequent_indent="  ", break_on_hyphens=False)
