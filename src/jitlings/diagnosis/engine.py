"""Run the user's code, and put the evidence before the rules."""

from collections.abc import Callable
from typing import Any

from jitlings.diagnosis import loud
from jitlings.diagnosis.failure import Failure
from jitlings.diagnosis.report import Report


def diagnose_error(error: BaseException) -> Report:
    failure = Failure(error)
    return Report(loud.judge(failure), "No rule knows this error.", failure.headline)


def diagnose(fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Report:
    try:
        fn(*args, **kwargs)
    except Exception as error:
        return diagnose_error(error)
    return Report(verdict="It raised no error.")
