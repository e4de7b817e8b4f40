"""The pieces that the widgets are drawn from. Each reads well as text, and as HTML with no CSS."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal

from jitlings.display import markup
from jitlings.display.markup import Drawing
from jitlings.errors import JitlingsError
from jitlings.probes.frames import unwrapped, user_frames
from jitlings.probes.live.outcome import Outcome
from jitlings.probes.live.values import describe

NOTHING = Drawing("", "")


def join(parts: Iterable[Drawing], text: str = "\n", html: str = "") -> Drawing:
    kept = [part for part in parts if part.html]
    return Drawing(text.join(part.text for part in kept), html.join(part.html for part in kept))


def stack(*parts: Drawing) -> Drawing:
    return join(parts)


def phrase(*parts: Drawing) -> Drawing:
    return join(parts, " ", " ")


def words(text: str) -> Drawing:
    """Prose, with code in backticks."""
    return Drawing(text, markup.prose(text))


def code(text: str) -> Drawing:
    return Drawing(text, f"<code>{escape(text)}</code>") if text else NOTHING


def block(text: str) -> Drawing:
    return lines([Drawing(text, escape(text))]) if text else NOTHING


def tag(name: str, inner: Drawing) -> Drawing:
    return Drawing(inner.text, f"<{name}>{inner.html}</{name}>")


def para(*parts: Drawing | str) -> Drawing:
    return tag("p", phrase(*(words(part) if isinstance(part, str) else part for part in parts)))


def bold(text: str) -> Drawing:
    return tag("b", words(text))


def badge(text: str, tone: Literal["good", "bad", "note"]) -> Drawing:
    return Drawing(text, f'<b class="jl-{tone}">{escape(text).replace(" ", "&nbsp;")}</b>')


def folded(summary: str, inner: Drawing) -> Drawing:
    html = f"<details><summary>{markup.prose(summary)}</summary>{inner.html}</details>"
    return Drawing(f"{summary}:\n{inner.text}", html)


def table(heads: Sequence[str], rows: Iterable[Sequence[Drawing]], kind: str = "rows") -> Drawing:
    """As text, each row is a line, and a cell of several lines goes beneath its row."""
    left = 'align="left" valign="top" style="text-align: left; vertical-align: top"'
    html = "<tr>" + "".join(f"<th {left}>{markup.prose(head)}</th>" for head in heads) + "</tr>"
    lines = [" | ".join(heads)]
    for cells in rows:
        html += "<tr>" + "".join(f"<td {left}>{cell.html}</td>" for cell in cells) + "</tr>"
        split = [cell.text.split("\n") for cell in cells]
        lines.append(" | ".join(first for first, *_ in split).rstrip(" |"))
        lines += [line for _, *rest in split for line in rest]
    return Drawing("\n".join(lines), f'<table class="jl-{kind}">{html}</table>')


def beside(*columns: tuple[str, Drawing], even: bool = False) -> Drawing:
    """Titled columns. As text, they stand one under another."""
    html = table([title for title, _ in columns], [[inner for _, inner in columns]], "beside").html
    if even:
        html = html.replace("<th ", f'<th width="{100 // len(columns)}%" ', len(columns))
    return Drawing("\n".join(f"{title}:\n{inner.text}" for title, inner in columns), html)


def failure(error: BaseException) -> Drawing:
    """An error as a message: its class, the user's line, and how the library's text begins."""
    places = user_frames(error)
    line = places[-1].source if places else ""
    where = phrase(words("at"), code(line)) if line else NOTHING
    head = phrase(badge(f"✗ {type(error).__name__}", "bad"), where)
    return head + markup.varies(block(_gist(error)))


def _gist(error: BaseException) -> str:
    """How the message begins, less the paths of this machine."""
    text = unwrapped(error)
    text = re.split(r"\n\s*(?:The error occurred|See http|Please see http)", text.strip())[0]
    text = re.sub(r"\n\s*\n", "\n", text)
    text = re.sub(r" at (0x[0-9a-f]+|\S+\.py:\d+)", "", text)
    text = re.sub(r"(?:[A-Z]:)?(?:[/\\][\w.-]+)+[/\\]([\w.-]+\.py)", r"\1", text)
    return text if len(text) < 400 else text[:400].rsplit(" ", 1)[0] + " …"


def refusal(error: JitlingsError) -> Drawing:
    """Why the controls cannot be read."""
    return phrase(badge("✗", "bad"), words(str(error)))


def result(outcome: Outcome, printed: bool = True) -> Drawing:
    """The value or the error, and beneath it what was printed."""
    shown = failure(outcome.error) if outcome.error else code(describe(outcome.value))
    return stack(shown, output(outcome)) if printed else shown


def output(outcome: Outcome) -> Drawing:
    """What was printed. How a tracer prints differs between versions."""
    text = outcome.printed.rstrip()
    shown = block(f"printed: {text}") if text else NOTHING
    return markup.varies(shown) if re.search(r"Trace|Tensor|0x[0-9a-f]", text) else shown


def lines(rows: Iterable[Drawing]) -> Drawing:
    """Fixed-width text. Unlike `markup.pre`, its lines may have markup of their own."""
    rows = list(rows)
    style = "white-space: pre-wrap; word-break: normal; margin: 4px 0; background: none"
    html = f'<pre style="{style}">' + "\n".join(row.html for row in rows) + "</pre>"
    return Drawing("\n".join(row.text.rstrip() for row in rows), html)
