"""Judge the evidence once, and make a report that says no more than is known."""

from dataclasses import replace

from jitlings.diagnosis import checks, compiles
from jitlings.diagnosis.caught import CaughtError
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.ignoring import Ignoring
from jitlings.diagnosis.report import Clue, Finding, Line, Report
from jitlings.diagnosis.rules import ON_RUN, cause_of
from jitlings.diagnosis.rules.control_flow import fails_in_a_branch
from jitlings.diagnosis.rules.rule import Rule
from jitlings.frameworks import loaded_frameworks, probes
from jitlings.frameworks.objects import library_in_use
from jitlings.observe.frames import Place
from jitlings.values import error_headline

HIDDEN = "this version hides it from jitlings (see `jitlings doctor`)"
_UNRELATED = "This error has nothing to do with tracing"


def judge(evidence: Evidence, ignoring: Ignoring) -> Report:
    caught = evidence.run.caught
    report = _judge_raised(evidence, caught, ignoring) if caught else _judge_run(evidence, ignoring)
    rows, timeline = compiles.table(evidence)
    return replace(report, compiles=rows, timeline=timeline)


def findings_in(evidence: Evidence) -> tuple[Finding, ...]:
    """Only a claim that nothing is wrong needs the probes' self-tests, which take a while."""
    if evidence.run.caught:
        return judge(evidence, Ignoring()).findings
    return _findings(evidence, _clues(evidence, Ignoring())[0])


def judge_error(caught: CaughtError, ignoring: Ignoring) -> Report:
    """From the exception alone."""
    if finding := cause_of(caught):
        return _raised(caught, ignoring, finding)
    report = _raised(caught, ignoring)
    if caught.is_unrelated:
        return replace(report, verdict=f"{_UNRELATED}.", status="error")
    return replace(report, verdict="This is not an error of tracing that jitlings knows.")


def _raised(caught: CaughtError, ignoring: Ignoring, finding: Finding | None = None) -> Report:
    traceback = tuple(Line.at(place) for place in caught.places)
    report = Report(error=caught.in_full, traceback=traceback)
    place = Place(finding.file, finding.line) if finding and finding.file and finding.line else None
    if finding and ignoring.accepts(finding.cause, place):
        return replace(report, verdict="The code raises.", ignored=(finding,), status="error")
    return replace(report, findings=(finding,) if finding else ())


def _judge_raised(evidence: Evidence, caught: CaughtError, ignoring: Ignoring) -> Report:
    report = judge_error(caught, ignoring)
    untraced = evidence.comparison.untraced.caught if evidence.comparison else None
    is_only_traced = evidence.comparison and not untraced
    if untraced and untraced.is_like(caught) and not untraced.involves_tracing:
        verdict = f"{_UNRELATED}: it is raised without it too."
        return replace(_raised(caught, ignoring), verdict=verdict, status="error")
    if report.findings or report.ignored:
        return report
    if is_only_traced and (clue := fails_in_a_branch(caught)):
        finding = clue.finding("both-branches-traced", caught.framework)
        return _raised(caught, ignoring, replace(finding, kind="error"))
    silent = _judge_run(evidence, ignoring)
    report = replace(report, findings=silent.findings, ignored=silent.ignored)
    if is_only_traced and not report.findings:
        verdict = "jitlings does not know the cause. This error is not raised when tracing is off."
        return replace(report, verdict=verdict, status="inconclusive")
    return report


def _judge_run(evidence: Evidence, ignoring: Ignoring) -> Report:
    clues, failed = _clues(evidence, ignoring)
    uses_jax = "jax" in evidence.frameworks
    failed |= {c: HIDDEN for c in checks.ALL if uses_jax and c.probe and not probes.works(c.probe)}
    accepted = [(cause, clue) for cause, clue in clues if ignoring.accepts(cause, clue.place)]
    clues = [entry for entry in clues if entry not in accepted]
    earlier = [function.name for function in evidence.traced_earlier]
    earlier += [name for name, _ in evidence.watcher.old_stages]
    frameworks = evidence.frameworks or loaded_frameworks()
    blind = [name for name in frameworks if not probes.works(f"{name} traces")]
    unchecked = [
        *(_with_line(clue) for _, clue in clues if clue.standing == "doubt"),
        *evidence.watcher.unseen,
        *evidence.unchecked,
        *(f"`{name}`, which was traced before the watching began" for name in earlier),
        *(f"{check.text}: {why}" for check, why in failed.items()),
        *(f"anything that {framework} traces: {HIDDEN}" for framework in blind),
    ]
    made = [check for check in (checks.COMPARED, *checks.ALL) if not blind and check not in failed]
    extents = ((check, check.extent(evidence)) for check in made)
    report = Report(
        findings=_findings(evidence, clues),
        ignored=_findings(evidence, accepted),
        checked=tuple(f"{check.text}: {extent}" for check, extent in extents if extent),
        unchecked=tuple(dict.fromkeys(unchecked)),
        notes=tuple(_with_line(clue) for _, clue in clues if clue.standing == "note"),
    )
    if report.findings:
        return report
    if evidence.differences and all(finding.kind == "slow" for finding in report.ignored):
        verdict = f"Tracing changes the result, and jitlings does not know why.{evidence.contrast}"
        return replace(report, verdict=verdict, checked=())
    if report.unchecked:
        return replace(report, verdict="No fault was found, but not everything could be checked.")
    if not (evidence.saw_tracing and report.checked):
        verdict = "None of your code was traced, so there was nothing to check."
        return replace(report, verdict=verdict)
    return replace(report, verdict="No tracing fault found, for these inputs.", status="clean")


def _clues(
    evidence: Evidence, ignoring: Ignoring
) -> tuple[list[tuple[str, Clue]], dict[checks.Check, str]]:
    """One for each place, with its cause. And why each check that failed could not be made."""
    failed: dict[checks.Check, str] = {}
    found: list[tuple[Rule, Clue]] = []
    for rule in ON_RUN:
        assert rule.check
        try:
            found += [(rule, clue) for clue in rule.find(evidence)]
        except Exception as error:
            failed.setdefault(rule.check, f"the check raised {error_headline(error)}")
    sure = [(r, c) for r, c in found if c.standing == "finding" and not c.needs_no_other]
    reported = (rule for rule, clue in sure if not ignoring.accepts(rule.cause, clue.place))
    explained = {cause for rule in reported for cause in rule.explains}
    kept = []
    taken: set[object] = set()
    for rule, clue in sorted(found, key=lambda entry: entry[1].standing != "finding"):
        # Two rules that speak of one line see one mistake, unless only one of them is about cost.
        where = clue.place or clue.message
        keys = {(rule.is_about_cost, where), (rule.cause, clue.subject or where)}
        is_spare = clue.needs_no_other and any(not other.is_about_cost for other, _ in sure)
        if rule.cause not in explained and taken.isdisjoint(keys) and not is_spare:
            kept.append((rule.cause, clue))
            taken |= keys
    return kept, failed


def _findings(evidence: Evidence, clues: list[tuple[str, Clue]]) -> tuple[Finding, ...]:
    """Wrong results come before slow ones."""
    frameworks = [scope.framework for scope in evidence.scopes] + evidence.frameworks
    framework = next(iter(frameworks), "jax")
    library = library_in_use(value for scope in evidence.scopes for _, value in scope.objects)
    found = (c.finding(cause, framework, library) for cause, c in clues if c.standing == "finding")
    return tuple(sorted(found, key=lambda finding: finding.kind == "slow"))


def _with_line(clue: Clue) -> str:
    return f"{clue.message} ({Line.at(clue.place).where})" if clue.place else clue.message
