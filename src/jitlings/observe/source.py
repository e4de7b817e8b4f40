"""Read the user's code as syntax trees, from files and notebook cells alike."""

import ast
import linecache
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from types import CodeType
from typing import Any

from jitlings.frameworks.stack import CallSite, Traceback
from jitlings.observe.frames import Place, is_users, users_site

FUNCTIONS = (ast.FunctionDef, ast.Lambda)
SCOPES = (*FUNCTIONS, ast.Module)
LOOPS = (ast.For, ast.While, ast.ListComp, ast.GeneratorExp, ast.DictComp, ast.SetComp)

Node = Any  # A syntax node that also knows its `parent` and its `file`.


def nodes(file: str) -> list[Node]:
    """Every node that has a position, outer ones first. Empty if the source cannot be read."""
    return _parse(file, "".join(linecache.getlines(file)))[0]


def starting_at(place: Place | None) -> list[Node]:
    if place is None:
        return []
    return _parse(place.file, "".join(linecache.getlines(place.file)))[1].get(place.line, [])


@lru_cache(maxsize=256)
def _parse(file: str, text: str) -> tuple[list[Node], dict[int, list[Node]]]:
    try:
        tree: Node = ast.parse(text)
    except SyntaxError:
        return [], {}
    tree.parent = None
    found: list[Node] = []
    by_line: dict[int, list[Node]] = {}
    node: Node
    child: Node
    for node in ast.walk(tree):
        for child in ast.iter_child_nodes(node):
            if child._fields or child._attributes:  # `Load` and its like are shared singletons.
                child.parent, child.file = node, file
        if hasattr(node, "lineno"):
            found.append(node)
            by_line.setdefault(node.lineno, []).append(node)
    return found, by_line


def place_of(node: Node) -> Place:
    return Place(node.file, node.lineno)


def text(node: Node, limit: int = 60) -> str:
    code = " ".join(ast.unparse(node).split())
    return code if len(code) <= limit else f"{code[: limit - 1].rsplit(' ', 1)[0]} …"


def within(node: Node | None, kind: Any) -> list[Node]:
    """The nodes of one kind in `node`, itself included, in reading order."""
    found: list[Node] = [x for x in ast.walk(node) if isinstance(x, kind)] if node else []
    return sorted(found, key=lambda inner: (inner.lineno, inner.col_offset))


def around(node: Node, kind: Any) -> Node | None:
    """The nearest node of one kind that holds `node`, or is it."""
    while node is not None and not isinstance(node, kind):
        node = node.parent
    return node


def statement_at(place: Place | None) -> Node | None:
    return next((around(node, ast.stmt) for node in starting_at(place)), None)


def node_running(code: CodeType, offset: int) -> Node | None:
    """The expression that an instruction belongs to."""
    line, last, column, end = next(islice(code.co_positions(), offset // 2, None))
    ending = [n for n in nodes(code.co_filename) if (n.end_lineno, n.end_col_offset) == (last, end)]
    exact = [node for node in ending if (node.lineno, node.col_offset) == (line, column)]
    return (exact or ending or [None])[-1]


def quoted(traceback: Traceback) -> str:
    """The user's innermost expression, for a message."""
    site = users_site(traceback)
    node = site and node_running(site.code, site.offset)
    return f"`{text(node)}`" if node else "this line"


def called(node: Node) -> str:
    """The last name in a call, such as `scan` for `jax.lax.scan(...)`."""
    return name_of(getattr(node, "func", None))


def name_of(node: Node) -> str:
    """A variable's name, or the last part of a dotted one."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


def argument(call: Node, position: int, *names: str) -> Node | None:
    named = (keyword.value for keyword in call.keywords if keyword.arg in names)
    return call.args[position] if position < len(call.args) else next(named, None)


def function_at(place: Place) -> Node | None:
    """The function that starts on a line. A decorated one starts at its first decorator."""
    for node in starting_at(place):
        if isinstance(node, FUNCTIONS):
            return node
        if node in decorators(node.parent):
            return node.parent
    return None


def function_of(code: CodeType | None) -> Node | None:
    return function_at(start_of(code)) if code else None


def decorators(node: Node | None) -> list[Node]:
    return getattr(node, "decorator_list", [])


def calls_at(place: Place | None) -> list[Node]:
    return [node for node in starting_at(place) if isinstance(node, ast.Call)]


def start_of(code: CodeType) -> Place:
    return Place(code.co_filename, code.co_firstlineno, code.co_name)


def returns(function: Node | None) -> list[Node]:
    """The expressions that a function returns."""
    if isinstance(function, ast.Lambda):
        return [function.body]
    own = [node for node in within(function, ast.Return) if around(node, FUNCTIONS) is function]
    return [node.value for node in own if node.value]


def last_return(function: Node | None) -> Place | None:
    return next(map(place_of, reversed(returns(function))), None)


def stores(scope: Node | None, name: str) -> list[Node]:
    """The statements in `scope` that assign to a variable or an attribute called `name`."""
    named = [node for node in within(scope, (ast.Name, ast.Attribute)) if name_of(node) == name]
    return [around(node, ast.stmt) for node in named if isinstance(node.ctx, ast.Store)]


def origin(node: Node) -> Node:
    """For a name, the definition or value that it was last given. Any other node is its own."""
    name = name_of(node)
    scope = node
    while name and (scope := around(scope.parent, SCOPES)):
        if isinstance(scope, FUNCTIONS) and name in parameters(scope):
            break
        made = [found for found in within(scope, ast.FunctionDef) if found.name == name]
        if isinstance(node, ast.Name):
            made = [x for x in made + stores(scope, name) if around(x.parent, SCOPES) is scope]
        earlier = [found for found in made if found.lineno < node.lineno] or made
        if earlier:
            last = max(earlier, key=lambda found: found.lineno)
            return last.value if isinstance(last, ast.Assign | ast.AnnAssign) else last
    return node


def wrapped_at(start: Place, caller: Place | None) -> Place:
    """Where the function that starts on a line gets its `jit`: there, or where `caller` got it."""
    callees = (call.func for call in calls_at(caller))
    made = [node for node in map(origin, callees) if called(node).endswith(("jit", "function"))]
    return place_of(made[0]) if made else start


def transformed_at(site: CallSite) -> Place:
    """Where the function that a site calls was made by a call or a decorator, or else the site."""
    node = node_running(site.code, site.offset)
    made = origin(node.func) if isinstance(node, ast.Call) else None
    found = decorators(made) or [made] * isinstance(made, ast.Call)
    return place_of(found[0]) if found else Place(site.file, site.line)


def parameters(function: Node) -> list[str]:
    return [parameter.arg for parameter in within(function.args, ast.arg)]


def definition(qualified_name: str, likely_files: Iterable[str]) -> Node | None:
    """A class or function by its `__qualname__`. Of several cells that define it, the latest."""
    for file in dict.fromkeys([*likely_files, *reversed(list(linecache.cache))]):
        if is_users(file):
            for node in reversed(nodes(file)):
                if isinstance(node, ast.ClassDef | ast.FunctionDef):
                    own_name = ".".join(reversed(list(_names_outwards(node))))
                    if own_name == qualified_name.replace(".<locals>", ""):
                        return node
    return None


def _names_outwards(node: Node) -> Iterator[str]:
    while node := around(node, (ast.ClassDef, ast.FunctionDef)):
        yield node.name
        node = node.parent
