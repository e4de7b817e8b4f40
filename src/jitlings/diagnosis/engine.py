"""The ways to start a diagnosis. Each gathers evidence, and then has it judged."""

import inspect
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from types import CodeType
from typing import Any

from jitlings.diagnosis import experiments, replays
from jitlings.diagnosis.caught import CaughtError
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.ignoring import Ignoring
from jitlings.diagnosis.report import Finding, Line, Report
from jitlings.diagnosis.runs import Run, Subject
from jitlings.diagnosis.verdict import findings_in, judge, judge_error
from jitlings.errors import JitlingsError
from jitlings.frameworks.events import Relay
from jitlings.observe.frames import Place, add_users_package
from jitlings.observe.run import RunWatcher

_RERUN = "`diagnose` may run your code several times, and puts its Python state back."
_turn = threading.RLock()
_open: list[Relay | None] = []
"""The watches that are open, and None for a `diagnose`."""


def diagnose(fn: Callable[..., Any] | BaseException, /, *args: Any, **kwargs: Any) -> Report:
    """Find what goes wrong when `fn(*args, **kwargs)` is traced.

    Args:
        fn: A jitted function or a `tf.function`, which is called three times. Or a plain function
            that builds objects, makes calls and returns their results. Or an exception that has
            been caught, for which nothing is run.
        args, kwargs: What to call it with.

    Returns:
        A `Report`, which draws itself. What `fn` changed in Python has been put back. If that is
        not known to be possible, `fn` has been called once, and what it did stands.

    >>> report = diagnose(jax.jit(lambda x: x if x > 0 else 0.0), 1.0)
    >>> report.status, report.findings[0].cause
    ('fault', 'branch-on-tracer')
    """
    if isinstance(fn, BaseException):
        return judge_error(CaughtError(fn), Ignoring.as_set())
    if not callable(fn):
        raise JitlingsError(
            f"diagnose needs a function, and was given a {type(fn).__name__}. "
            "Write diagnose(f, x), not diagnose(f(x)). For the text of an error, use explain."
        )
    ignoring = Ignoring.as_set()
    with _subject(fn, args, kwargs) as subject:
        report = judge(experiments.gather(subject), ignoring)
    note, reason = _RERUN, subject.why_not_again
    if not subject.is_restorable:
        note = f"Your code was run only once, as {reason}. What it changed stays changed."
    elif reason:
        note = f"A repeated call was stopped, as {reason}. Its Python state has been put back."
    return replace(report, notes=(*report.notes, note))


def examine(fn: Callable[[], Any]) -> tuple[Finding, ...]:
    """The findings alone, for the grader. No comment or setting hides one."""
    with _subject(fn, (), {}) as subject:
        return findings_in(experiments.gather(subject))


@contextmanager
def _subject(fn: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[Subject]:
    if code := getattr(inspect.unwrap(getattr(fn, "func", fn)), "__code__", None):
        add_users_package(code.co_filename)
    with _turn, _in_front(None):
        subject = Subject(fn, args, kwargs)
        try:
            yield subject
        finally:
            subject.restore()


def diagnose_error(error: BaseException) -> Report:
    """Judge an exception that has been caught, without running anything or ignoring any cause."""
    if not isinstance(error, BaseException):
        raise JitlingsError("diagnose_error needs an exception. For its text, use explain.")
    return judge_error(CaughtError(error), Ignoring())


def assert_clean(fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
    """Raise an `AssertionError` with the report unless `diagnose` finds the call clean.

    It fails also if the code raises, if nothing is traced, or if a check could not be made.

    >>> assert_clean(jax.jit(lambda x: 2 * x), 1.0)
    """
    __tracebackhide__ = True
    report = diagnose(fn, *args, **kwargs)
    if report.status != "clean":
        raise AssertionError(f"The diagnosis is {report.status!r}, not 'clean'.\n{report}")


class Watched:
    """What `watch` gives. Its `report` is there once the block has ended."""

    def __init__(self, ignoring: Ignoring, driver: CodeType | None = None) -> None:
        self.watcher, self._ignoring, self._driver = RunWatcher(), ignoring, driver
        self._report: Report | None = None

    @property
    def report(self) -> Report:
        if self._report is None:
            raise JitlingsError("The report is made when the block ends. Ask for it after that.")
        return self._report

    @contextmanager
    def watching(self) -> Iterator[None]:
        with _in_front(self.watcher.relay), self.watcher.watching():
            yield

    def conclude(self, error: Exception | None = None, stuck_at: Place | None = None) -> Report:
        """If the run is `stuck_at` a line, a program holds the device, so none is replayed."""
        run = Run(calls=1, caught=CaughtError(error) if error else None)
        evidence = Evidence(self.watcher, run, self._driver, stuck_at)
        with _in_front(None):
            if stuck_at:
                where = Line.at(stuck_at).where
                self.watcher.missed(
                    f"the results: at {where} the run was waiting for work that had not ended"
                )
            else:
                self.watcher.finish()
                evidence = replays.replay(evidence)
            self._report = judge(evidence, self._ignoring)
        return self._report


@contextmanager
def watch(ignore: Iterable[str] = ()) -> Iterator[Watched]:
    """Watch a block run, once and as it would anyway, and report on what was traced in it.

    An error leaves the block as usual, and the report then gives its cause. Findings of the causes
    in `ignore` are accepted.

    >>> with watch() as seen:
    ...     for rate in (0.1, 0.2, 0.3):
    ...         _ = jax.jit(lambda x: 2 * x)(rate)
    >>> seen.report.findings[0].cause
    'retracing'
    """
    watched = Watched(Ignoring.as_set(ignore))
    with _turn:
        try:
            with watched.watching():
                yield watched
        except Exception as error:
            watched.conclude(error)
            raise
        except BaseException as stop:
            if isinstance(stop, KeyboardInterrupt):
                watched.watcher.missed("the rest of the run, which was interrupted")
            is_stuck = watched.watcher.is_stuck()
            watched.conclude(stuck_at=CaughtError(stop).place if is_stuck else None)
            raise
        watched.conclude()


@contextmanager
def _in_front(relay: Relay | None) -> Iterator[None]:
    """A watch does not hear a diagnosis that is made inside it, which has a report of its own."""
    if None in _open:
        raise JitlingsError("A diagnosis is running already, and cannot start another.")
    with ExitStack() as stack:
        for outer in filter(None, _open):
            stack.enter_context(outer.muted(everywhere=True))
        _open.append(relay)
        stack.callback(_open.remove, relay)
        yield
