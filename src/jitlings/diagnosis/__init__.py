"""Find the cause of a tracing fault. Nothing here loads a framework until it is asked to run."""

from jitlings.diagnosis.engine import diagnose, diagnose_error
from jitlings.diagnosis.matching import explain
from jitlings.diagnosis.report import Finding, Report

__all__ = ["Finding", "Report", "diagnose", "diagnose_error", "explain"]
