"""Read from the source which statements change state that outlasts their function."""

import ast
import re

from jitlings.observe import source
from jitlings.observe.source import Node

_COLLECTS = ("append", "extend", "insert", "add", "update", "setdefault", "appendleft")


def outward_writes(scope: Node) -> list[Node]:
    """Statements that change something other than a plain local variable."""
    function = source.around(scope, source.FUNCTIONS)
    if getattr(function, "name", "") == "__init__":
        return []
    declared = source.within(function or scope, (ast.Global, ast.Nonlocal))
    outer = {name for statement in declared for name in statement.names}
    return [
        statement
        for statement in source.within(scope, (ast.Assign, ast.AugAssign, ast.Expr))
        if (target := target_of(statement))
        and (isinstance(statement, ast.Expr) or target in outer or not target.isidentifier())
    ]


def target_of(statement: Node) -> str:
    if isinstance(statement, ast.Expr):
        method: Node = getattr(statement.value, "func", None)
        collects = isinstance(method, ast.Attribute) and method.attr in _COLLECTS
        is_own_method = collects and isinstance(source.origin(method), ast.FunctionDef)
        return source.text(method.value) if collects and not is_own_method else ""
    targets = getattr(statement, "targets", None) or [statement.target]
    parts = [part for target in targets for part in getattr(target, "elts", [target])]
    parts = [part.value if isinstance(part, ast.Starred) else part for part in parts]
    return source.text(max(parts, key=lambda part: not isinstance(part, ast.Name)))


def accumulates(statement: Node | None) -> bool:
    """Whether running the statement twice differs from running it once."""
    names = map(source.called, source.within(statement, ast.Call))
    if any(name.startswith(("append", "extend", "insert", "pop")) for name in names):
        return True
    if isinstance(statement, ast.Assign):
        used = set(map(ast.unparse, source.within(statement.value, ast.expr)))
        return any(ast.unparse(target) in used for target in statement.targets)
    return isinstance(statement, ast.AugAssign)


def root(path: str) -> str:
    """The variable that a path starts from: `self` for `self.rate[0]`."""
    return re.split(r"[.\[]", path)[0]


def last_name(path: str) -> str:
    """The last variable or attribute in a path: `rate` for `self.rate[0]`."""
    return re.sub(r"\[.*?\]", "", path).rpartition(".")[2]
