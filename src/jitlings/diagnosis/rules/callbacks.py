"""Callbacks that are made for their effect, and run at other times than the code suggests."""

import ast
from collections.abc import Iterator

from jitlings.diagnosis import checks
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules.rule import on_run
from jitlings.frameworks.jax_program import PRINTS
from jitlings.frameworks.stack import maker
from jitlings.observe import source
from jitlings.observe.frames import is_users, place_of, users_line


@on_run("effect-in-pure-callback", checks.CALLBACKS)
def effect_in_pure_callback(evidence: Evidence) -> Iterator[Clue]:
    """Needs a call that stands as a statement. It misses a result that is dropped later."""
    for operation, _ in evidence.operations("pure_callback"):
        site = maker(operation.traceback)
        node = site and is_users(site.file) and source.node_running(site.code, site.offset)
        if site and node and isinstance(node.parent, ast.Expr):
            message = "Nothing uses the result of this `pure_callback`, so JAX may leave it out."
            yield Clue(message, place_of(site))


@on_run("effect-in-untaken-branch", checks.CALLBACKS)
def effect_in_untaken_branch(evidence: Evidence) -> Iterator[Clue]:
    """Needs a program. It accuses a callback that is given the condition and tests it again."""
    kept = {users_line(cond.traceback) for cond, _ in evidence.operations("cond")}
    lost = {s.code: s for s in evidence.scopes if s.kind == "branch" and s.caller not in kept}
    for operation, holders in evidence.operations(*PRINTS):
        within = [lost[site.code] for site in operation.traceback if site.code in lost]
        if within and all(holder.name != "cond" for holder in holders):
            message = "This runs for every row, also for those that do not take its branch."
            related = (("the condition", within[0].caller),)
            yield Clue(message, users_line(operation.traceback), related)
