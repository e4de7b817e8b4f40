"""The line tracer: follow the lines that Python runs, also in code that AutoGraph rewrote."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from jitlings.frameworks.stack import STAGES_AN_OPERATION, SourceMap, is_plumbing, outwards
from jitlings.observe.frames import Place, is_users


class LineTracer:
    """Calls its `on_` methods for the frames of the files that it `follows`."""

    def __init__(self, follows: Callable[[str], bool] = is_users) -> None:
        self.source_map = SourceMap()
        self.follows = follows
        self.operations = 0
        """It rises whenever a framework is asked for an operation."""
        self._passed_over: set[str] = set()
        self._other: Any = None
        # Python holds no reference to a tracer that is replaced while it runs, so these must.
        self._alone, self._beside = self._enter, self._enter_beside

    def on_call(self, frame: FrameType) -> None:
        pass

    def on_line(self, frame: FrameType, place: Place) -> None:
        pass

    def on_return(self, frame: FrameType, result: Any) -> None:
        pass

    def nearest(self, frame: FrameType | None) -> Place | None:
        """The line that is running in the nearest frame that is followed, from `frame` outwards."""
        for caller in outwards(frame):
            if self.follows(self.source_map.file(caller)) and (at := self.source_map.line(caller)):
                return Place(*at)
        return None

    @property
    def is_running(self) -> bool:
        return sys.gettrace() in (self._alone, self._beside)

    @contextmanager
    def running(self, on: bool = True) -> Iterator[None]:
        """Python has one tracer for each thread. A debugger's or coverage's goes on beside ours."""
        previous = sys.gettrace()
        if not self.is_running:
            self._other = previous
        ours = self._beside if self._other else self._alone
        sys.settrace(ours if on else self._other)
        try:
            yield
        finally:
            sys.settrace(previous)

    def _enter_beside(self, frame: FrameType, event: str, argument: Any) -> Any:
        theirs = self._other(frame, event, argument)
        if sys.gettrace() is self._other:  # Coverage puts itself back whenever it is called.
            sys.settrace(self._beside)
        ours = self._enter(frame, event, argument)

        def both(*step: Any) -> Any:
            theirs(*step), ours(*step)
            return both

        return both if theirs and ours else theirs or ours

    def _enter(self, frame: FrameType, _event: str, _: Any) -> Any:
        code = frame.f_code
        if code.co_filename in self._passed_over:  # Nearly every call ends here.
            self.operations += code.co_name in STAGES_AN_OPERATION
            return None
        if is_plumbing(code):
            return None
        if not self.follows(self.source_map.file(frame)):
            self._passed_over.add(code.co_filename)
            return None
        self.on_call(frame)
        return self._step

    def _step(self, frame: FrameType, event: str, result: Any) -> Any:
        if event == "line" and (line := self.source_map.line(frame)):
            self.on_line(frame, Place(*line))
        elif event == "return":
            self.on_return(frame, result)
        return self._step
