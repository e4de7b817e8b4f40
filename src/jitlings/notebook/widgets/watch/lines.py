"""A function's text, and which of its lines ran."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any

from jitlings.frameworks.stack import Location
from jitlings.observe.frames import Place
from jitlings.observe.lines import LineTracer


@dataclass(frozen=True)
class Source:
    file: str
    first: int
    text: str

    def statements(self, ran: set[Location]) -> frozenset[int]:
        """The lines of the body that ran, from 0. A statement counts whole, however it wraps."""
        hit = {line - self.first for file, line in ran if file == self.file}
        try:
            function = ast.parse(self.text).body[0]
        except (SyntaxError, IndexError):
            function = None
        if not isinstance(function, ast.FunctionDef):  # A lambda, amid other code.
            return frozenset(hit)
        marked: set[int] = set()
        for node in ast.walk(function):
            if isinstance(node, ast.stmt) and node is not function:
                last = node.lineno if hasattr(node, "body") else node.end_lineno or node.lineno
                span = set(range(node.lineno - 1, last))
                marked |= span if span & hit else set()
        if ast.get_docstring(function):
            marked -= set(range(function.body[0].end_lineno or 0))
        return frozenset(marked)


def source_of(fn: Callable[..., Any]) -> Source:
    """Its text is empty if Python has none."""
    try:
        fn = inspect.unwrap(fn)
        lines, first = inspect.getsourcelines(fn)
        return Source(inspect.getfile(fn), first, textwrap.dedent("".join(lines)).rstrip())
    except (OSError, TypeError):
        return Source("", 0, "")


@contextmanager
def recording_lines(ran: set[Location], file: str) -> Iterator[None]:
    """Add each line of `file` that runs to `ran`."""

    class Recorder(LineTracer):
        def on_line(self, frame: FrameType, place: Place) -> None:
            ran.add((place.file, place.line))

    with Recorder(file.__eq__).running():
        yield
