"""Faults that are mended where a function is transformed, and not where it is called."""

import ast
import re
from collections.abc import Iterator

from jitlings.diagnosis import checks
from jitlings.diagnosis.caught import CaughtError
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules.rule import on_error, on_run
from jitlings.observe import source
from jitlings.observe.frames import Place
from jitlings.observe.source import Node

_MAPS = ("vmap", "filter_vmap", "pmap", "shard_map")
_DIFFERENTIATES = ("grad", "value_and_grad", "jacfwd", "jacrev", "hessian")
_CUSTOM = ("custom_jvp", "custom_vjp")
_TRANSFORMS = ("jit", "scan", "cond", "switch", "while_loop", "fori_loop", "map", "checkpoint")


@on_error("tree-mismatch", before=("vmap-axes-mismatch", "branch-mismatch", "carry-mismatch"))
def tree_mismatch(caught: CaughtError) -> Clue | None:
    if axes := caught.find("vmap ((?:in|out)_axes) (?:must|specification)"):
        what = "the tuple of positional arguments" if axes == "in_axes" else "the result"
        message = f"`{axes}` must mirror {what}"
        if counts := re.search(r"len\(in_axes\)=(\d+), len\(args\)=(\d+)", caught.text):
            message += f". Its length is {counts[1]}, and the call passes {counts[2]}"
        elif path := caught.find(r"key path\s+vmap (\w+_axes\S+)"):
            message += f", and differs at `{path}`"
        message += "."
        return Clue(message, applied(caught, _MAPS), (("called here", caught.place),))
    if caught.says("tree-mismatch") or caught.find("(Custom node type mismatch|Dict key mismatch)"):
        return Clue(f"{caught.quoted} walks two trees that differ in structure.", caught.place)
    return None


@on_error("vmap-axes-mismatch")
def vmap_axes_mismatch(caught: CaughtError) -> Clue | None:
    if not caught.says("vmap-axes-mismatch") or isinstance(caught.error, NameError):
        return None
    sizes = re.findall(r"size (\d+)[,:][^\n]*?axis \d+ of (?:argument )?(\S+)", caught.text)
    listed = ", ".join(f"{size} for `{name}`" for size, name in sizes[:3])
    if sizes:
        message = f"The mapped axes differ in size: {listed}."
    elif lacking := re.search(r"(?s)along axis (-?\d+).*its shape is (\(.*?\))", caught.text):
        message = f"An argument of shape `{lacking[2]}` has no axis {lacking[1]} to map."
    elif "out_axes" in caught.text:
        message = "`out_axes` is `None` for a result that differs from row to row."
    else:
        message = "The axes that this `vmap` is told to map do not fit its arrays."
    return Clue(message, applied(caught, _MAPS), (("called here", caught.place),))


@on_error("grad-of-integer")
def grad_of_integer(caught: CaughtError) -> Clue | None:
    if not caught.says("grad-of-integer"):
        return None
    if caught.find("(with a float0 array|ufunc .*float0)"):
        message = "The gradient of a leaf that is not a float has the dtype `float0`, and this line"
        return Clue(f"{message} computes with it.", caught.place)
    what = "result" if "outputs" in caught.text else "input"
    message = f"One {what} of the function that is differentiated is not a float."
    transformed = applied(caught, _DIFFERENTIATES)
    given = [source.origin(node) for node in getattr(caught.node, "args", ())[:1]]
    whole = [node for node in given if isinstance(node, ast.expr) and _is_whole(node)]
    place = source.place_of(whole[0]) if whole else transformed
    return Clue(message, place, (("differentiated here", transformed),))


def _is_whole(node: Node) -> bool:
    """Whether an expression is written with whole numbers, and with no others."""
    kinds = {type(constant.value) for constant in source.within(node, ast.Constant)}
    is_literal = source.called(node) in ("", "array", "asarray", "arange")
    return is_literal and int in kinds and float not in kinds


@on_error("bad-custom-rule", before=("leaked-tracer",))
def bad_custom_rule(caught: CaughtError) -> Clue | None:
    declared = list(_uses(caught, _CUSTOM))
    held = [node for node in declared if "nondiff_arg" in source.text(node, 200)]
    is_leak = caught.says("leaked-tracer") and "custom_" in caught.text
    if not (caught.says("bad-custom-rule") or (is_leak and declared)):
        return None
    related = (("used here", caught.place),)
    rule = caught.find(r"Custom (JVP|VJP bwd|VJP fwd) rule")
    for call in (n for n in _calls(caught) if rule and source.called(n) == "defvjp"):
        if place := source.last_return(source.origin(call.args[-1 if "bwd" in rule else 0])):
            message = f"What the {rule[4:]} rule returns does not fit the function."
            return Clue(message, place, related)
    for node in _uses(caught, ("defjvp",)) if rule == "JVP" else ():
        if place := source.last_return(source.around(node, ast.FunctionDef)):
            return Clue("What the rule returns does not fit the function.", place, related)
    if caught.find("(forward-mode)"):
        message = "This takes a derivative in forward mode, and a `custom_vjp` on the way has none."
        return Clue(message, applied(caught, ("hessian", "jacfwd", "jvp", "linearize")), related)
    if held:
        message = "A traced array is passed in `nondiff_argnums`. Make it an ordinary argument."
        return Clue(message, source.place_of(held[0]), related)
    place = source.place_of(declared[0]) if declared else caught.place
    if caught.find("(closed-over|constant handler|unexpected tracer)"):
        return Clue("This function or its rule closes over a traced value.", place, related)
    return Clue("This function lacks the rule that the transformation needs.", place, related)


@on_run("bad-custom-rule", checks.RULES)
def wrong_derivative(evidence: Evidence) -> Iterator[Clue]:
    """Needs a function of smooth operations. A rule that is inexact on purpose is accused."""
    for found in (found for found in evidence.derivatives if not found.agree):
        message = f"At {found.point}, the rule of `{found.name}` gives the gradient {found.custom},"
        message += f" and the function's own operations give {found.automatic}."
        returned = source.last_return(source.function_of(found.rule))
        yield Clue(message, returned or source.start_of(found.rule))


def plain_transformation(caught: CaughtError) -> Place | None:
    """The innermost transformation on the way to the error, where a library's own is wanted."""
    names = (*_TRANSFORMS, *_MAPS, *_DIFFERENTIATES)
    for place in reversed(caught.places):
        function = source.around(source.statement_at(place), ast.FunctionDef)
        calls = source.calls_at(place)
        made = [*calls, *(source.origin(call.func) for call in calls)] * (place is not caught.place)
        for node in [*made, *source.decorators(function)]:
            if _mentions(node, names):
                return source.place_of(node)
    return caught.place


def applied(caught: CaughtError, names: tuple[str, ...]) -> Place | None:
    """Where the function that the failing line calls was given one of these transformations."""
    calls = source.calls_at(caught.place)
    made = [source.origin(call.func) for call in calls]
    decorators = [node for f in made for node in source.decorators(f)]
    found = [node for node in (*calls, *made, *decorators) if _mentions(node, names)]
    first = next(iter(found), None) or next(_uses(caught, names), None)
    return source.place_of(first) if first else caught.place


def _mentions(node: Node, names: tuple[str, ...]) -> bool:
    """Whether a node is one of these, a call of one, or a `partial` of one."""
    inner = node.args[0] if source.called(node) == "partial" and node.args else node
    return source.called(inner) in names or source.name_of(inner) in names


def _calls(caught: CaughtError) -> Iterator[Node]:
    """The calls and decorators in the user's code at hand, and then in the rest of its files."""
    functions = list(caught.functions())
    nearby = [node for f in functions for node in source.within(f, ast.expr)]
    scopes = [source.around(f.parent, source.SCOPES) for f in functions]
    for node in [*nearby, *(n for s in dict.fromkeys(scopes) for n in source.within(s, ast.expr))]:
        if isinstance(node, ast.Call) or node in source.decorators(node.parent):
            yield node


def _uses(caught: CaughtError, names: tuple[str, ...]) -> Iterator[Node]:
    return (node for node in _calls(caught) if _mentions(node, names))
