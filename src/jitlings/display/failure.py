"""Failure cells: show that code fails, and fail if it stops doing so."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

from jitlings.display.markup import BAD, Drawing, panel, pre, varies
from jitlings.display.notebook import show
from jitlings.exercises.values import brief, difference
from jitlings.probes.frames import is_users, unwrapped, user_frames


@contextmanager
def fails(kind: type[BaseException], fragment: str) -> Iterator[None]:
    """Assert that the block raises `kind` with `fragment` in its message, and show the error."""
    try:
        yield
    except kind as error:
        if " ".join(fragment.split()) not in " ".join(str(error).split()):
            raise AssertionError(f"The {kind.__name__} does not say {fragment!r}.") from error
        show(draw_error(error))
    else:
        raise AssertionError(f"This code no longer raises {kind.__name__}.")


def misleads(result: Any, *, gives: Any, should_be: Any) -> None:
    """Assert that `result` is the wrong value `gives`, and show it beside the right one."""
    if difference(result, gives, 1e-5, 1e-6):
        raise AssertionError(f"This code now gives {brief(result)}, not {brief(gives)}.")
    if not difference(result, should_be, 1e-5, 1e-6):
        raise AssertionError(f"This code gives the right value, {brief(result)}.")
    values = f"gives      {brief(result)}\nshould be  {brief(should_be)}"
    title = "✗ No error, and the wrong result"
    show(Drawing(f"{title}\n{values}", panel(f"<p><b>{title}</b></p>{pre(values)}", BAD)))


def draw_error(error: BaseException) -> Drawing:
    """The error's class, the reader's own lines that led to it, and the library's message."""
    title = f"✗ {type(error).__name__}"
    steps: dict[tuple[str, int], str] = {}
    for place in user_frames(error):
        where = "the cell" if place.function == "<module>" else place.function
        steps.setdefault((place.file, place.line), f"{where}, line {place.line}:  {place.source}")
    frames, text = "\n".join(steps.values()), own_message(error)
    message = varies(Drawing(text, pre(text)))
    html = f"<p><b>{escape(title)}</b></p>{message.html}<hr>{pre(frames)}"
    return Drawing(f"{title}\n{message.text}\n{frames}", panel(html, BAD))


def own_message(error: BaseException) -> str:
    """The message, less the libraries' frames and this machine's paths."""
    text = unwrapped(error)

    def if_users(frame: re.Match[str]) -> str:
        return frame[0] if is_users(frame["file"]) else ""

    text = re.sub(
        r'(?m)^ *File "(?P<file>.+?)", line \d+.*\n(?: +(?! |File ").*\n)?', if_users, text
    )
    text = re.sub(r"(?m)^(?P<file>\S+):\d+(:\d+)? \(.*\)\n", if_users, text)
    text = re.sub(r"""[^\s"'(]*ipykernel_\d+[/\\]\d+\.py""", "<cell>", text)
    text = re.sub(r"""[^\s"'(]*(site|dist)-packages[/\\]""", "", text)
    text = re.sub(r"""[^\s"'(]*__autograph_generated_\w+\.py""", "<generated>", text)
    text = re.sub(r" at 0x[0-9a-f]+|, id=\d+|\x1b\[[\d;]*m", "", text)
    return re.sub(r"\n\s*\n\s*\n", "\n\n", text).strip()
