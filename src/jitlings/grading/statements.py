"""Split cells into top-level statements, and find the names that each defines and uses."""

import ast
import re
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_PARSING = threading.Lock()  # Neither catch_warnings nor 3.11's parser is safe in threads.
_MAGICS_ROUND_PYTHON = {"time", "capture", "prun", "diagnose"}
_STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[\w@%!]")
_DEFINITION = re.compile(r"^ ?(?:(?:def|class)\s+(\w+)|(\w+)\s*=(?!=))", re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    """`source` starts on line `line` of cell `cell`. `error` is set if it is not valid Python."""

    cell: int
    line: int
    source: str
    defines: frozenset[str]
    uses: frozenset[str] = frozenset()
    is_import: bool = False
    error: str = ""


def plain_python(cell: str) -> str:
    """The cell without magics and shell commands, each line still at its own number."""
    if isinstance(_parse(cell), ast.Module):
        return cell
    if magic := re.match(r"\s*%%(\w+).*", cell):
        if magic[1] not in _MAGICS_ROUND_PYTHON:
            return ""
        cell = "\n" * magic[0].count("\n") + cell[magic.end() :]
    cell = re.sub(r"(?m)^([ \t]*)%time +", r"\1", textwrap.dedent(cell))
    body = cell.lstrip("\n")
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        # Magics become calls of get_ipython(), which does nothing where answers are run.
        return "\n" * (len(cell) - len(body)) + TransformerManager().transform_cell(body)
    except (SyntaxError, RuntimeError):
        return cell


def statements(cells: Sequence[str]) -> list[Statement]:
    return [found for number, cell in enumerate(cells) for found in _split(number, cell)]


def _split(cell: int, text: str) -> Iterator[Statement]:
    tree = _parse(text)
    if isinstance(tree, ast.Module):
        yield from _parsed(cell, text, tree)
        return
    # Salvage what stands round a syntax error: it may be the answer to another exercise.
    lines = text.split("\n")
    starts = [
        i
        for i, line in enumerate(lines)
        if i == 0 or (_STARTS_STATEMENT.match(line) and not lines[i - 1].startswith("@"))
    ]
    start = 0
    while start < len(lines):
        ends = [*(i for i in starts if i > start), len(lines)]
        for end in ends[:40]:  # A string or a bracket may hold lines that look like statements.
            piece = "\n" * start + "\n".join(lines[start:end])
            if isinstance(tree := _parse(piece), ast.Module):
                yield from _parsed(cell, piece, tree)
                break
        else:
            end = ends[0]
            yield _broken(cell, start, lines[start:end])
        start = end


def _parsed(cell: int, text: str, tree: ast.Module) -> Iterator[Statement]:
    lines = text.split("\n")
    for node in tree.body:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        own = [line.encode() for line in lines[first - 1 : node.end_lineno]]
        own[-1] = own[-1][: node.end_col_offset]  # Statements may share a line; offsets are bytes.
        own[0] = own[0][node.col_offset :]
        uses = frozenset(_free_names(node))
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        source = b"\n".join(own).decode()
        yield Statement(cell, first, source, frozenset(_bound(node)), uses, is_import)


def _broken(cell: int, start: int, lines: list[str]) -> Statement:
    source = "\n".join(lines)
    error = _parse("\n" * start + source)
    line = getattr(error, "lineno", None) or start + 1
    shown = lines[min(line - start, len(lines)) - 1].strip()
    said = f"There is a syntax error on line {line} ({getattr(error, 'msg', error)}): {shown}"
    names = frozenset(a or b for a, b in _DEFINITION.findall(source))
    return Statement(cell, start + 1, source, names, error=said)


def _parse(text: str) -> ast.Module | Exception:
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        _free_names(tree)  # Python parses deeper nesting than this can walk.
        return tree
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error


def _bound(node: ast.AST) -> Iterator[str]:
    """The global names that running `node` may bind."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.split(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.Lambda | ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _bound(child)


def _free_names(node: ast.AST) -> set[str]:
    """The global names that `node` may read, now or when a function in it is called."""
    if isinstance(node, ast.Name):
        return {node.id}
    names = {name for child in ast.iter_child_nodes(node) for name in _free_names(child)}
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        body = node.body if isinstance(node.body, list) else [node.body]
        local = {arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
        local |= {name for part in body for name in _bound(part)}
        declared = {n for g in ast.walk(node) if isinstance(g, ast.Global) for n in g.names}
        outside = [node.args, *getattr(node, "decorator_list", [])]
        return (names - local).union(declared, *map(_free_names, outside))
    return names
