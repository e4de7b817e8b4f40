"""Code that is right but slow."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from jitlings.diagnosis import checks
from jitlings.diagnosis.compiles import Change, Row, arguments, main_scopes, rows, what_changed
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules.rule import on_run
from jitlings.frameworks.jaxprs import bytes_of
from jitlings.observe import source
from jitlings.observe.fingerprints import exactly
from jitlings.observe.frames import Place, is_users_doing, users_line
from jitlings.observe.reads import Read
from jitlings.observe.samples import Sample
from jitlings.observe.scopes import Scope
from jitlings.observe.source import Node
from jitlings.observe.state import inside, is_users_class
from jitlings.observe.traces import SeenTrace
from jitlings.observe.writes import last_name, root
from jitlings.values import Abstract, is_array, is_traced, is_variable

# While most calls trace, how many traces are too many depends on what sets them off. A few shapes,
# modes or sizes are what static values are for.
TOO_MANY_TRACES = {"identity": 3, "number": 4, "other": 5, "shape": 5}
TOO_MANY_FOR_ANY_CALLS = 10
TOO_MANY_MOVES = 2
TOO_MANY_PASSES = 32
TOO_MANY_PASSES_OVER_THE_INPUT = 8
TOO_MANY_BYTES = 10_000_000
# An LSTM or a transformer's layer keeps some tens of times its input, and that is ordinary.
TOO_MUCH_KEPT, TOO_MANY_TIMES_ITS_INPUT = 100_000_000, 100


@on_run("retracing", checks.SPEED)
def retracing(evidence: Evidence) -> Iterator[Clue]:
    """Needs several traces of one function. Outside a test, a sweep over sizes is accused too."""
    blamed = set()
    for group in _groups(evidence, lambda scope: (scope.code, id(_bound_to(scope)))):
        if clue := _traced_again(evidence, group):
            blamed.update(group)
            yield clue
    # A new model is a new function, though none of the user's code may be traced.
    for group in _groups(evidence, lambda scope: None):
        functions, caller = {id(seen.trace.function) for seen in group}, group[-1].caller
        # Layers that differ in size would each need a trace, however they were made.
        alike = max(Counter(_first_shapes(evidence, key) for key in functions).values())
        is_most_calls = 2 * len(group) > _calls(evidence, group)
        if alike < TOO_MANY_TRACES["number"] or not (is_most_calls and blamed.isdisjoint(group)):
            continue
        if group[0].trace.kind == "function":
            message = f"This call was traced {len(group)} times, because it was given"
            message += f" {len(functions)} different functions or models."
            place = _made_nearby(_callee(caller)) or caller
            yield Clue(message, place, (("called here", caller),), about="identity")
        elif alike >= TOO_MANY_TRACES["other"] and not evidence.is_drivers(caller):
            message = f"This call compiled a loop or a branch {len(group)} times, because it makes"
            message += " that anew each time, and no `jit` is round it."
            yield Clue(message, caller, about="identity")
    for row in rows(evidence):
        caller = row.traces[-1].caller if row.traces else row.place
        is_too_many = len(row.moves) >= TOO_MANY_MOVES or _is_a_librarys_retraced(evidence, row)
        if is_too_many and not evidence.is_drivers(caller):
            message = f"`{row.name}` was compiled {len(row.compilations)} times: {row.changed}."
            yield Clue(message, caller, (("the function", row.place),))


def _is_a_librarys_retraced(evidence: Evidence, row: Row) -> bool:
    """A library's function that the user's own line calls, though none of their code is in it."""
    function = row.traces and evidence.watcher.functions.get(id(row.traces[0].trace.function))
    if not function or main_scopes(row.traces) or not is_users_doing(function.traceback):
        return False
    return len(function.traces) >= len(row.traces) >= TOO_MANY_FOR_ANY_CALLS


def _groups(evidence: Evidence, key: Callable[[Scope], object]) -> Iterator[list[SeenTrace]]:
    """The outermost traces that `key` takes to be of one function, or else from one line."""
    groups: dict[tuple[object, str], dict[int, SeenTrace]] = defaultdict(dict)
    for seen in evidence.traces:
        function = evidence.watcher.functions.get(id(seen.trace.function))
        if function and function.calls and not seen.is_nested:
            same = (seen.scopes and key(seen.scopes[0])) or seen.caller
            # One call may trace a function twice.
            groups[same, seen.trace.name].setdefault(seen.turn, seen)
    return (list(group.values()) for (same, _), group in groups.items() if same)


def _first_shapes(evidence: Evidence, function_id: int) -> tuple[object, ...]:
    samples = evidence.watcher.functions[function_id].samples[:1]
    return tuple(getattr(x, "shape", ()) for sample in samples for x in sample.inputs)


def _bound_to(scope: Scope) -> object:
    """The object of a bound method, which is a function of its own for each object."""
    name, first = next(iter(scope.arguments.items()), ("", None))
    is_bound = is_users_class(type(first)) and name not in scope.passed | scope.managed
    return first if is_bound else None


def _calls(evidence: Evidence, group: list[SeenTrace]) -> int:
    functions = {evidence.watcher.functions[id(seen.trace.function)] for seen in group}
    return sum(function.calls for function in functions)


def _traced_again(evidence: Evidence, group: list[SeenTrace]) -> Clue | None:
    scopes = main_scopes(group)
    if len(scopes) < min(TOO_MANY_TRACES.values()):
        return None
    change, calls, count = what_changed(scopes), _calls(evidence, group), len(group)
    callers = Counter(scope.caller for scope in scopes)
    typical = max(reversed(scopes), key=lambda scope: callers[scope.caller])
    if change.kind != "identity" and evidence.is_drivers(typical.caller):
        return None
    limit = TOO_MANY_TRACES[change.kind]
    if change.kind == "identity":
        # A few closures over different numbers may well be a few functions, each made once.
        numbers = (int, float, str)
        captured = {tuple(r.first for r in s.reads if type(r.first) in numbers) for s in group}
        limit += 2 if typical.outermost.kind != "function" else len(captured) > 2
    elif change.kind == "shape" and len(scopes) == count:  # Each shape has a right to one trace.
        count = len({tuple(map(exactly, arguments(scope).values())) for scope in scopes})
    always = limit + 1 if change.kind == "identity" and change.path else TOO_MANY_FOR_ANY_CALLS
    is_most_calls = count / calls > (0.75 if change.kind == "shape" else 0.5)
    if count < (limit if is_most_calls else always):
        return None
    message = f"`{typical.name}` was traced {count} times in {calls} calls, because {change.text}."
    related = (("the function", typical.start), ("called here", typical.caller))
    return Clue(message, _to_mend(typical, change), related, about=change.kind)


def _to_mend(scope: Scope, change: Change) -> Place:
    """Where the thing that changes is made. Otherwise the call, or the function's decorator."""
    calls = source.calls_at(scope.caller)
    if not (scope.caller and calls) or source.within(calls[0], ast.Starred):
        return scope.start
    if change.kind != "identity":
        return scope.start if "static_arg" in scope.start.source else scope.caller
    if scope.outermost.kind != "function":
        bodies = [source.origin(node) for call in calls for node in call.args[:1]]
        made = [node for node in bodies if source.called(node) == "partial"]
        return source.place_of(made[0]) if made else scope.caller
    names, fresh = [name for name in scope.arguments if name != "self"], root(change.path)
    passed = [source.argument(call, names.index(fresh), fresh) for call in calls if fresh in names]
    if place := next(filter(None, (_made_nearby(node, change.path) for node in passed)), None):
        return place
    if any(isinstance(x, ast.Call | ast.Lambda) for call in calls for x in [call.func, *passed]):
        return scope.caller
    wrapped = source.wrapped_at(scope.start, scope.caller)
    is_a_method = wrapped == scope.start and "self" in scope.arguments
    return (is_a_method and _made_nearby(_callee(scope.caller))) or wrapped


def _callee(place: Place | None) -> Node | None:
    """On a line, the first variable that is called or has a method called, and is made nearby."""
    names = [x for call in source.calls_at(place) for x in source.within(call.func, ast.Name)[:1]]
    return next(filter(_made_nearby, names), None)


def _made_nearby(node: Node, path: str = "") -> Place | None:
    """Where a value is made, if that is in the function that uses it. Or its part at `path`."""
    made: Node = source.origin(node) if node else None
    if type(made) not in (ast.Call, ast.Lambda, ast.FunctionDef):
        return None
    if source.around(made.parent, source.SCOPES) is not source.around(node.parent, source.SCOPES):
        return None
    fields = re.findall(r"\.(\w+)", path)
    parts = [source.origin(k.value) for k in getattr(made, "keywords", ()) if k.arg in fields]
    return source.place_of((parts or [made])[0])


@on_run("large-captured-constant", checks.SPEED)
def large_captured_constant(evidence: Evidence) -> Iterator[Clue]:
    """Needs the user's own line to read the value. It misses many small ones."""
    for function in (function for function in evidence.functions if function.kind == "function"):
        for seen in function.traces[:1]:
            read = max(seen.reads, key=_size, default=None)
            if not read or _size(read) < TOO_MANY_BYTES:
                continue
            # The trace may have used only a part of it.
            size = _captured_bytes(function.samples[0]) if function.samples else 0
            if max(size, seen.trace.constant_bytes) >= TOO_MANY_BYTES:
                message = f"`{read.text}`, of {_size(read) / 1e6:.0f} MB, is captured, and is a"
                message += f" constant of `{seen.scopes[0].name}`. Pass it as an argument."
                yield Clue(message, read.place)


def _captured_bytes(sample: Sample) -> int:
    held = [x for x, name in zip(sample.inputs, sample.program.names, strict=True) if not name]
    held += [value.constant for value, _ in sample.program.constants]
    return bytes_of({id(array): array for array in held}.values())


def _size(read: Read) -> int:
    values = [value for _, value in inside(read.first)]
    arrays = [v for v in values if is_array(v) and not (is_traced(v) or is_variable(v))]
    return sum(getattr(array, "nbytes", 0) for array in {id(a): a for a in arrays}.values())


@on_run("kept-for-backward", checks.KEPT)
def kept_for_backward(evidence: Evidence) -> Iterator[Clue]:
    """Needs a `scan`. It does not know how much memory there is, or what running twice costs."""
    for gradient in evidence.gradients:
        for kept, given, callers in gradient.trace.kept:
            is_too_much = kept >= max(TOO_MUCH_KEPT, TOO_MANY_TIMES_ITS_INPUT * given)
            if is_too_much and is_users_doing(callers):
                message = f"This loop keeps {kept / 1e6:,.0f} MB for the backward pass. With"
                message += f" a checkpoint it would keep only its inputs, of {given / 1e6:.2f} MB."
                related = (("differentiated here", gradient.caller),)
                yield Clue(message, users_line(callers), related)


@on_run("unused-donation", checks.DONATIONS)
def unused_donation(evidence: Evidence) -> Iterator[Clue]:
    """Needs an argument that is passed straight on. It accuses a caller that has to keep it."""
    for sample in (sample for sample in evidence.distinct_programs if sample.donated):
        program = sample.program
        results = {(value.aval.shape, value.aval.dtype) for value in program.outputs}
        kept = {i: program.inputs[i].aval for i in program.donations if not sample.donated[i]}
        usable = {i: aval for i, aval in kept.items() if (aval.shape, aval.dtype) in results}
        if (size := bytes_of(usable.values())) >= TOO_MANY_BYTES:
            message = f"This call is inside another `jit`, so its donation of {size / 1e6:.0f} MB"
            message += " is ignored. Donate to the outermost one."
            call = program.donations[min(usable)] + sample.traceback
            yield Clue(message, users_line(call), (("the outer call", sample.caller),))


@on_run("unrolled-loop", checks.SPEED)
def unrolled_loop(evidence: Evidence) -> Iterator[Clue]:
    """Needs passes that add operations. It does not know whether they could be made alike."""
    loops = [loop for seen in evidence.traces for loop in seen.loops]
    for place, passes, scope in sorted(loops, key=lambda loop: loop[0].line):
        names = _names_in_range(place)
        arrays = {path: mark for path, mark in scope.on_entry.items() if isinstance(mark, Abstract)}
        named = [path for path in arrays if last_name(path) in names and not path.endswith("]")]
        is_an_axis = any(n and abs(n - passes) <= 2 for path in named for n in arrays[path].shape)
        lengths = {n for other, n, _ in loops if other == place}
        # Separate arrays, such as a model's parameters, have no axis for a loop to run along.
        separate = sum(1 for path in arrays if names.intersection(re.findall(r"\w+", path)))
        start = f"This loop is copied into `{scope.name}`"
        if is_an_axis and (passes >= TOO_MANY_PASSES_OVER_THE_INPUT or len(lengths) > 1):
            yield Clue(f"{start} once for each item of the input.", place)
        elif passes >= TOO_MANY_PASSES and separate < passes - 2:
            yield Clue(f"{start} about {passes} times.", place)


def _names_in_range(place: Place) -> set[str]:
    """The names that go into what the loop on a line steps through, or into a `while`'s test."""
    loop = next((n for n in source.starting_at(place) if isinstance(n, source.LOOPS)), None)
    over = getattr(getattr(loop, "generators", [loop])[0], "iter", getattr(loop, "test", None))
    parts = [over, *map(source.origin, source.within(over, ast.Name))] if over else []
    return {source.name_of(node) for part in parts for node in source.within(part, ast.expr)}
