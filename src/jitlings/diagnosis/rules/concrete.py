"""Errors from asking a traced value for something that only a real one has."""

import ast
import linecache
import re

from jitlings.diagnosis.caught import CaughtError
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules.rule import on_error
from jitlings.frameworks.stack import is_generated
from jitlings.lazy import np
from jitlings.observe import source
from jitlings.observe.frames import Place, is_users
from jitlings.observe.source import Node
from jitlings.observe.writes import root
from jitlings.values import is_traced, is_variable

_SIZED_BY_DATA = {
    *("unique", "unique_values", "unique_counts", "unique_all", "unique_inverse", "nonzero"),
    *("flatnonzero", "argwhere", "bincount", "compress", "extract", "trim_zeros", "delete"),
    *("setdiff1d", "setxor1d", "union1d", "intersect1d"),
}
_TAKES_A_SIZE = r"(Shapes must be|must be known statically|axis argument)"
# What must be a scalar, or of some type, would be refused untraced too.
_NOT_A_NUMBER = (
    r"((?:real number|(?<!type )must be(?! (?:a )?scalar)|format|hashable|indices must)"
    r".*(?:SymbolicTensor|Tracer))"
)


@on_error("branch-on-tracer")
def branch_on_tracer(caught: CaughtError) -> Clue | None:
    if not caught.says("branch-on-tracer") or _is_checked_by_jax(caught):
        return None
    test = getattr(caught.node, "test", None)
    subject = f"`{source.text(test)}`" if test else caught.quoted
    verb = "must be True or False" if test else "needs True or False"
    return Clue(f"{subject} {verb} at once, but {_traced(caught)}.", caught.place)


@on_error(
    "iterating-graph-tensor", before=("python-in-graph-loop", "leaked-tracer", "branch-on-tracer")
)
def iterating_graph_tensor(caught: CaughtError) -> Clue | None:
    if not caught.says("iterating-graph-tensor"):
        return None
    message = f"{caught.quoted} asks a graph tensor for its items"
    return Clue(f"{message}, and AutoGraph has not converted it.", caught.place)


@on_error("unknown-static-shape", before=("static-value-needed", "carry-mismatch"))
def unknown_static_shape(caught: CaughtError) -> Clue | None:
    sizes = _static_sizes(caught) if caught.framework == "tensorflow" else []
    meets_none = sizes and caught.while_tracing and re.search(r"None(Type)?\b", caught.headline)
    is_about_shape = sizes or caught.find("(rank|[Ss]hape)")
    if not (meets_none or (is_about_shape and caught.says("unknown-static-shape"))):
        return None
    if not sizes:
        return Clue("A size or a rank is None, as this graph serves every size.", caught.place)
    message = f"A size in `{source.text(sizes[0])}` is None, as this graph serves every size."
    related = (("needed here", caught.place),)
    return Clue(f"{message} Use `tf.shape`.", source.place_of(sizes[0]), related)


@on_error("static-value-needed", before=("both-branches-traced",))
def static_value_needed(caught: CaughtError) -> Clue | None:
    is_number_wanted = caught.find(_NOT_A_NUMBER) or _is_checked_by_jax(caught)
    if not (caught.says("static-value-needed") or is_number_wanted):
        return None
    if caught.find("(Shapes must be)") and "Trace" not in caught.text:
        return None  # A float in a shape draws the same words, and has nothing to do with tracing.
    message = f"{caught.quoted} needs a Python number while tracing, but {_traced(caught)}."
    # A size that is simply an argument is mended at the decorator, by making it static.
    name, decorator = _argument(caught), _decorator(caught)
    if (
        caught.find(_TAKES_A_SIZE)
        and decorator
        and name in map(source.name_of, source.within(caught.node, ast.Name))
    ):
        message += f" Make `{name}` static."
        return Clue(message, decorator, (("needed here", caught.place),))
    return Clue(message, caught.place)


@on_error("value-dependent-shape", before=("static-value-needed",))
def value_dependent_shape(caught: CaughtError) -> Clue | None:
    sized_by_data = source.called(caught.node) in _SIZED_BY_DATA or _counts_a_mask(caught.node)
    needs_a_size = sized_by_data and caught.says("static-value-needed")
    if needs_a_size or caught.says("value-dependent-shape"):
        message = f"The size of {caught.quoted.replace('This line', 'this result')} depends on the"
        return Clue(f"{message} data, but {_traced(caught)}.", caught.place)
    return None


@on_error("numpy-on-tracer", before=("static-value-needed",))
def numpy_on_tracer(caught: CaughtError) -> Clue | None:
    stored = caught.find("(setting an array element with a sequence)") and caught.tracers
    method = caught.find(r"'SymbolicTensor' object has no attribute '(\w+)'")
    if method and any(hasattr(kind, method) for kind in (bytes, np.ndarray)):
        return Clue(f"`.{method}` needs a real value, but {_traced(caught)}.", caught.place)
    if caught.find("(str, bytes or os.PathLike.*(?:SymbolicTensor|Tracer))"):
        return Clue(f"{caught.quoted} needs a real path, but {_traced(caught)}.", caught.place)
    if not (caught.says("numpy-on-tracer") or stored):
        return None
    if isinstance(caught.node, ast.Subscript):
        array = source.text(caught.node.value)
        return Clue(f"`{array}` is a NumPy array, but {_traced(caught)}.", caught.place)
    return Clue(f"{caught.quoted} goes through NumPy, but {_traced(caught)}.", caught.place)


@on_error("bad-static-argument", before=("leaked-tracer", "static-value-needed"))
def bad_static_argument(caught: CaughtError) -> Clue | None:
    if not caught.says("bad-static-argument"):
        return None
    kind = caught.type_name.rpartition(".")[2] or "value"
    declared = _static_declaration(caught)
    related = (("made static here", declared), ("passed here", caught.place))
    if "Tracer" in kind or "rray" in kind:
        what = "traced by the caller" if "Tracer" in kind else "an array"
        message = f"A static argument is {what}, so it cannot be hashed. Let it be traced."
        return Clue(message, declared or caught.place, related)
    made = [source.origin(node) for node in _arguments(caught.node)]
    literals = [node for node in made if type(node).__name__.lower().startswith(kind)]
    if own_class := caught.user_class():
        message = f"A static argument is a `{kind}`, which cannot be hashed. Make it frozen."
        return Clue(message, source.place_of(own_class), related)
    is_passed_on = not made or any(isinstance(node, ast.Starred) for node in made)
    place = source.place_of(literals[0]) if literals else is_passed_on and declared
    message = f"A static argument is a `{kind}`, which cannot be hashed."
    return Clue(message, place or caught.place, related)


@on_error("in-place-update", before=("static-value-needed",))
def in_place_update(caught: CaughtError) -> Clue | None:
    items = source.within(caught.statement, ast.Subscript)
    # Python asks a traced index for its number before it finds that a tensor cannot be written.
    is_index_refused = caught.find("(cannot be interpreted as an integer)") and any(
        path == source.text(item.value) and (is_traced(value) or is_variable(value))
        for item in items[:1]
        if isinstance(item.ctx, ast.Store)
        for path, value in caught.values
    )
    if not (caught.says("in-place-update") or is_index_refused):
        return None
    name = f"`{source.text(items[0].value)}`" if items else "The array"
    return Clue(f"{name} is immutable, so its items cannot be assigned to.", caught.place)


@on_error("autograph-no-source", before=("iterating-graph-tensor",))
def autograph_no_source(caught: CaughtError) -> Clue | None:
    if type(caught.error).__name__ != "OperatorNotAllowedInGraphError":
        return None
    # Code from a plain `exec` is filed under "<string>", which does not count as the user's.
    files = {frame: frame.f_code.co_filename for frame in caught.frames}
    own = [f for f, at in files.items() if is_users(at) or is_generated(at) or at == "<string>"]
    if not own or linecache.getlines(files[own[-1]]) or own[-1].f_code.co_name == "<module>":
        return None
    name, file = own[-1].f_code.co_name, files[own[-1]]
    calls = (call for f in caught.functions() for call in source.within(f, ast.Call))
    made = next((call for call in calls if source.called(call) in ("exec", "eval")), None)
    place = source.place_of(made) if made else caught.place or Place(file, own[-1].f_lineno)
    message = f"AutoGraph cannot read the source of `{name}`"
    return Clue(f"{message}, so its `if` or loop was not converted.", place)


def _is_checked_by_jax(caught: CaughtError) -> bool:
    """Whether the `if` that met a tracer is JAX's own, checking a parameter such as `k`."""
    is_call = isinstance(caught.node, ast.Call)
    is_jaxs = is_call and caught.quoted.startswith(("`jax.", "`jnp.", "`lax."))
    return is_jaxs and caught.says("branch-on-tracer")


def _static_sizes(caught: CaughtError) -> list[Node]:
    """Each `.shape` that the failing statement takes a number from."""
    parts = source.within(caught.statement, ast.expr)
    if caught.statement and hasattr(caught.statement, "body"):
        parts = [part for part in parts if part.lineno == caught.statement.lineno]
    made = [node for node in map(source.origin, parts) if isinstance(node, ast.expr)]
    found = [part for node in made for part in source.within(node, ast.Attribute)]
    is_static = ("shape", "get_shape")
    return [p for p in found if p.attr in is_static and source.text(p.value) not in ("tf", "ops")]


def _argument(caught: CaughtError) -> str:
    """The traced argument that JAX names, unless the name is one in a library's wrapper."""
    name = caught.find(r"value of the arguments? (\S+?)[.,]?(?:\s|$)")
    own = (frame.f_code for frame in caught.frames if is_users(frame.f_code.co_filename))
    return name if any(root(name) in code.co_varnames for code in own) else ""


def _traced(caught: CaughtError) -> str:
    name = _argument(caught)
    if name:
        return f"`{name}` is traced and has no value yet"
    if "became a tracer due to JAX operations" in caught.text:
        return "every `jnp` result is traced here, even that of constants"
    return "the value is traced and not known yet"


def _decorator(caught: CaughtError) -> Place | None:
    traced = caught.mentioned(r"tracing the function \S+ at (.+?):(\d+) for jit")
    function = source.function_at(traced[0]) if traced else None
    is_jitted = any("jit" in source.text(node) for node in source.decorators(function))
    return traced[0] if is_jitted else None


def _arguments(call: Node | None) -> list[Node]:
    if not isinstance(call, ast.Call):
        return []
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def _counts_a_mask(node: Node | None) -> bool:
    """Whether a size comes from counting the items that pass a test."""
    if source.called(node) in ("range", "float"):
        return False
    sizes = [node, *map(source.origin, source.within(node, ast.Name))]
    calls = [c for x in sizes if isinstance(x, ast.expr) for c in source.within(x, ast.Call)]
    summed = [x for c in calls if source.called(c) == "sum" for x in source.within(c, ast.expr)]
    sums_a_test = any(isinstance(source.origin(part), ast.Compare) for part in summed)
    return sums_a_test or "count_nonzero" in map(source.called, calls)


def _static_declaration(caught: CaughtError) -> Place | None:
    callee = source.origin(caught.node.func) if isinstance(caught.node, ast.Call) else None
    for scope in filter(None, [callee, *caught.functions()]):
        for keyword in source.within(scope, ast.keyword):
            if keyword.arg in ("static_argnums", "static_argnames"):
                return source.place_of(keyword)
    return None
