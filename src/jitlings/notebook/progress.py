"""`progress`, as a notebook calls it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from jitlings import markup
from jitlings.notebook.output import has_widgets, show, show_button
from jitlings.render.board import draw_progress
from jitlings.working_folder import find_folder
from jitlings.workspace.progress import Progress

_POLL_S = 1.0
_WAKE = "Click this cell and press Shift+Enter to see what you have passed, and where to continue."
_newest: Callable[[], None] | None = None


def progress() -> None:
    """Show which exercises have been passed, and where to continue.

    In a notebook the board follows the checks that are run in other tabs. It is saved without its
    figures, so that a reopened notebook cannot show old ones.

    >>> progress()
    ░░░░░░░░░░░░ 0 of ... exercises passed...
    """
    folder = find_folder()
    saved, board = Progress(folder), partial(draw_progress, folder)
    if not has_widgets():
        return show(board())
    global _newest
    still = markup.stack(markup.para(markup.bold("Your progress")), markup.asleep(_WAKE))
    _newest = refresh = show_button("Refresh", board, markup.panel(still))
    seen = _changed_at(saved.file)
    refresh()
    threading.Thread(target=_follow, args=(saved.file, seen, refresh), daemon=True).start()


def _follow(file: Path, seen: int | None, refresh: Callable[[], None]) -> None:
    """Redraw the board whenever `file` changes, until another board is shown."""
    while refresh is _newest:
        time.sleep(_POLL_S)
        if seen != (seen := _changed_at(file)):
            refresh()


def _changed_at(file: Path) -> int | None:
    with suppress(OSError):
        return file.stat().st_mtime_ns
    return None
