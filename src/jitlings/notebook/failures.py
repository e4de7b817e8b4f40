"""Failure cells: show that code fails, and fail if it stops doing so."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from jitlings.markup import BAD, GREY, Drawing, block, bold, panel, para, stack, tag, tick, varies
from jitlings.notebook.output import show
from jitlings.observe.frames import is_users, user_frames
from jitlings.values import brief, difference, error_message


@contextmanager
def fails(kind: type[BaseException], fragment: str) -> Iterator[None]:
    """Show the error that the block raises, and fail if it raises none.

    Args:
        kind: The class of the error. Any other error goes through.
        fragment: Words of its message. They are asserted only where JITLINGS_STRICT is set, as in
            the tests and the build, so that a library's new wording does not stop a learner.

    >>> with fails(ZeroDivisionError, "by zero"):
    ...     1 / 0
    ✗ ZeroDivisionError
    │ division by zero...
    """
    try:
        yield
    except kind as error:
        is_said = " ".join(fragment.split()) in " ".join(str(error).split())
        if not is_said and os.environ.get("JITLINGS_STRICT"):
            raise AssertionError(f"The {kind.__name__} does not say {fragment!r}.") from error
        show(draw_error(error))
    else:
        raise AssertionError(f"This code no longer raises {kind.__name__}.")


def misleads(result: Any, *, gives: Any, should_be: Any) -> None:
    """Assert that `result` is the wrong value `gives`, and show it beside the right one.

    >>> misleads(jnp.arange(3)[7], gives=2, should_be=float("nan"))
    ✗ No error, and the wrong result
    gives      2
    should be  nan
    """
    if difference(result, gives, 1e-5, 1e-6):
        raise AssertionError(f"This code now gives {brief(result)}, not {brief(gives)}.")
    if not difference(result, should_be, 1e-5, 1e-6):
        raise AssertionError(f"This code gives the right value, {brief(result)}.")
    values = f"gives      {brief(result)}\nshould be  {brief(should_be)}"
    show(
        panel(stack(para(tick(False), bold("No error, and the wrong result")), block(values)), BAD)
    )


def draw_error(error: BaseException) -> Drawing:
    """The error's class, the reader's own lines that led to it, and the library's message."""
    steps: dict[tuple[str, int], str] = {}
    for place in user_frames(error):
        where = "the cell" if place.function == "<module>" else place.function
        steps.setdefault((place.file, place.line), f"{where}, line {place.line}:  {place.source}")
    title = para(tick(False), bold(type(error).__name__))
    message = varies(block(_without_library_frames(error_message(error))))
    frames = block("\n".join(steps.values()))
    ruled = tag("div", frames, f"border-top: 1px solid {GREY}; margin-top: 8px; padding-top: 4px")
    return panel(stack(title, message, ruled), BAD)


def _without_library_frames(text: str) -> str:
    """Some messages list a stack of their own. The lines in it that are the reader's stay."""

    def if_users(frame: re.Match[str]) -> str:
        return frame[0] if frame["file"] == "<cell>" or _is_users_file(frame["file"]) else ""

    frames = r'(?m)^ *File "(?P<file>.+?)", line \d+.*\n(?: +(?! |File ").*\n)?'
    text = re.sub(frames, if_users, text)
    return error_message(re.sub(r"(?m)^(?P<file>\S+):\d+(:\d+)? \(.*\)\n", if_users, text))


def _is_users_file(file: str) -> bool:
    # `error_message` has cut the front off the path of an installed library.
    return os.path.isabs(file) and is_users(file)
