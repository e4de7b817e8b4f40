"""The small vocabulary that everything drawn in a notebook shares.

Colours are JupyterLab's theme variables, so both themes work. Untrusted notebooks and GitHub drop
styles, so the tags and symbols must carry the meaning without them.
"""

from dataclasses import dataclass
from html import escape
from typing import Any

from jitlings.chapters import Section

GOOD = "var(--jp-success-color1, #2e7d32)"
BAD = "var(--jp-error-color1, #c62828)"
NOTE = "var(--jp-info-color1, #0277bd)"


@dataclass(frozen=True)
class Drawing:
    """One thing, as plain text and as HTML."""

    text: str
    html: str

    def __add__(self, other: "Drawing") -> "Drawing":
        return Drawing(f"{self.text}\n{other.text}", self.html + other.html)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": self.text, "text/html": self.html}


def varies(drawing: Drawing) -> Drawing:
    """Mark what differs between machines or library versions, so that nbval does not compare it."""
    text = "\n".join(f"│ {line}".rstrip() for line in drawing.text.splitlines())
    return Drawing(text, f"<!--varies-->{drawing.html}<!--/varies-->")


def prose(text: str) -> str:
    """Escape `text`, and set what stands in backticks as code."""
    parts = escape(text).split("`")
    if len(parts) % 2 == 0:
        return escape(text)
    return "".join(f"<code>{part}</code>" if i % 2 else part for i, part in enumerate(parts))


def pre(text: str) -> str:
    style = (
        "white-space: pre-wrap; word-break: normal; margin: 4px 0; background: none; "
        "font-family: var(--jp-code-font-family, monospace)"
    )
    return f'<pre style="{style}">{escape(text)}</pre>'


def panel(html: str, colour: str = NOTE) -> str:
    style = f"border-left: 4px solid; border-left-color: {colour}; padding: 4px 12px; margin: 4px 0"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{html}</div>'


def link(section: Section) -> str:
    """A link that works from `notebooks/`, `exercises/` and `solutions/`."""
    return f'<a href="../{escape(section.link)}">{escape(str(section))}</a>'
