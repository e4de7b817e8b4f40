"""`pytest --jitlings`: watch each test."""

import inspect
from collections import Counter
from collections.abc import Generator
from typing import Any

import pytest

from jitlings.diagnosis.engine import Watched
from jitlings.diagnosis.ignoring import Ignoring
from jitlings.diagnosis.report import Finding, Report
from jitlings.errors import JitlingsError

_WATCHED = pytest.StashKey[Watched]()


class WatchEachTest:
    def __init__(self, config: pytest.Config) -> None:
        try:
            self.ignoring = Ignoring.as_set(folder=config.rootpath)
        except JitlingsError as error:
            raise pytest.UsageError(str(error)) from None
        self.statuses: Counter[str] = Counter()
        self.slow: dict[str, list[str]] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        test: Any = getattr(item, "function", None)
        driver = getattr(inspect.unwrap(test), "__code__", None)
        item.stash[_WATCHED] = watched = Watched(self.ignoring, driver)
        with watched.watching():
            yield

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Generator[None, Any, Any]:
        outcome = yield  # Only now is the error of a `unittest` case known.
        if not (watched := item.stash.get(_WATCHED, None)):
            return outcome
        del item.stash[_WATCHED]
        if outcome.skipped:
            return outcome
        error = call.excinfo and call.excinfo.value
        report = watched.conclude(error if isinstance(error, Exception) else None)
        if causes := tuple(finding for finding in report.findings if finding.kind != "slow"):
            if outcome.passed:
                outcome.outcome, outcome.longrepr = "failed", str(Report(causes))
            else:
                outcome.sections.append(("jitlings", str(Report(causes))))
        is_idle = report.status == "inconclusive" and not (report.unchecked or report.error)
        slow = [_one_line(finding) for finding in report.findings if finding.kind == "slow"]
        # Plain data on a report reaches the main process under xdist.
        outcome.jitlings = {"status": "traced nothing" if is_idle else report.status, "slow": slow}
        return outcome

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if seen := getattr(report, "jitlings", None):
            self.statuses[seen["status"]] += 1
            for line in seen["slow"]:
                self.slow.setdefault(line, []).append(report.nodeid)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("jitlings")
        for line, tests in sorted(self.slow.items()):
            others = f" and {len(tests) - 1} more" * (len(tests) > 1)
            terminalreporter.write_line(f"{line}\n  in {min(tests)}{others}")
        counts = ", ".join(f"{count} {status}" for status, count in sorted(self.statuses.items()))
        terminalreporter.write_line(f"Tests watched: {counts or 'none'}.")


def _one_line(finding: Finding) -> str:
    where = f"{finding.own_line.where}: " if finding.own_line else ""
    return f"{where}{finding.cause}: {finding.message}"
