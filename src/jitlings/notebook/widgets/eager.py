"""Eager beside graph: the same calls made both ways, with their results and side effects."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets

from jitlings import markup
from jitlings.errors import JitlingsError
from jitlings.frameworks.tf_source import generated_code
from jitlings.lazy import np, tf
from jitlings.markup import Drawing, badge, block, bold, code, para, stack, varies, words
from jitlings.notebook.widgets import parts
from jitlings.notebook.widgets.arguments import exactly, is_editable, literal
from jitlings.notebook.widgets.panel import Panel, button, field, on_enter, row
from jitlings.notebook.widgets.watch.copies import Comparison, Copy
from jitlings.notebook.widgets.watch.isolated import IsolatedFunction, State, shared_state
from jitlings.notebook.widgets.watch.lines import source_of
from jitlings.notebook.widgets.watch.outcome import Outcome, attempt
from jitlings.values import brief, error_message, is_array, is_variable

_ABSENT = Copy(..., "absent")
_MOST_PLACES = 3
_MARKS = {"different": "≠", "unknown": "?", "close": "≈"}


def eager_beside_graph(fn: Callable[..., Any], *calls: Any) -> Panel:
    """Make each call, which is one argument or a tuple of them, eagerly and under tf.function.

    Each side works on its own copy of the globals, closure and `self` that `fn` uses.
    """
    if not calls:
        raise JitlingsError("eager_beside_graph needs a call or more. Pass () for no arguments.")
    given = [call if isinstance(call, tuple) else (call,) for call in calls]
    eager, graph = IsolatedFunction(fn, eager=True), IsolatedFunction(fn, eager=False)
    rows: list[list[Drawing]] = []
    log, message = ipywidgets.HTML(), ipywidgets.HTML()
    touched: dict[str, None] = {}  # State is noise until a call changes it.

    def run(side: IsolatedFunction, args: tuple[Any, ...]) -> tuple[Outcome, bool | None, State]:
        args = side.take(args)
        before, (outcome, traced), after = side.state(), side.call(args), side.state()
        changes = _compare(before, after)
        touched.update(
            {name: None for name, found in changes.items() if found.verdict != "unknown"}
        )
        return outcome, traced, after

    def call(args: tuple[Any, ...]) -> Drawing:
        shared = shared_state(fn, args)
        (a, _, a_state), (b, traced, b_state) = run(eager, args), run(graph, args)
        states = _compare(a_state, b_state)
        notes = {
            "result": [_results(a, b)],
            "state": [_note(found, name, name in touched) for name, found in states.items()],
            "printing": [("different", "")] * (a.printed != b.printed),
        }
        for name, found in _compare(shared, shared_state(fn, args)).items():
            if found.verdict != "unknown":
                notes["state"].append(("unknown", f"{name} changed, and both sides share it"))
        cache = {True: badge("● traced", "note"), False: words("○ graph reused")}
        rows.append(
            [
                markup.phrase(
                    words(f"{len(rows) + 1}."), code(f"({', '.join(map(_label, args))})")
                ),
                words("no graph") if traced is None else cache[traced],
                _effect(a, a_state, touched),
                _effect(b, b_state, touched),
                _verdict(notes),
            ]
        )
        table = markup.table(["Call", "Cache", "Eager", "Graph", "Verdict"], rows, "log")
        log.value, message.value = table.html, ""
        return table

    for args in given:
        table = call(args)

    last = given[-1]
    editable = all(map(is_editable, last))
    typed = field("arguments", ", ".join(map(brief, last)) * editable, "300px", "as last time")
    tensors = ipywidgets.Checkbox(any(map(is_array, last)), description="as tensors", indent=False)
    tensors.disabled = typed.disabled = not (editable and last)
    untouched = typed.value, tensors.value

    def call_typed() -> None:
        try:
            kept = (typed.value, tensors.value) == untouched or not typed.value.strip()
            call(last if kept else _arguments(typed.value, tensors.value, last))
        except JitlingsError as error:
            message.value = parts.refusal(error).html

    on_enter(call_typed, typed)
    title = para(bold("Eager beside graph."), code(eager.function.__name__))
    written = _code(eager.function)
    controls = row(typed, tensors, button("Call both", call_typed), message)
    children = [ipywidgets.HTML(title.html), log, controls, ipywidgets.HTML(written.html)]
    return Panel("eager", children, stack(title, table, written))


def _arguments(text: str, as_tensors: bool, like: tuple[Any, ...]) -> tuple[Any, ...]:
    values = literal(text, "the arguments")
    values = values if isinstance(values, tuple) else (values,)
    if len(values) != len(like):
        raise JitlingsError(f"Type {len(like)} here, with commas between them.")
    if not as_tensors:
        return values

    def as_before(value: Any, model: Any) -> Any:
        if is_array(model):
            array = exactly(value, np.asarray(model).dtype)
            return tf.constant(array) if tf.is_tensor(model) else array
        if any(map(is_array, like)):
            return value
        if (made := attempt(lambda: tf.constant(value))).error:
            raise JitlingsError(f"`{brief(value)}` makes no tensor.")
        return made.value

    return tuple(map(as_before, values, like))


def _label(arg: Any) -> str:
    kind = "variable" if is_variable(arg) else "tensor" if tf.is_tensor(arg) else "NumPy"
    return f"{kind} {brief(arg)}" if is_array(arg) else brief(arg)


def _compare(one: State, other: State) -> dict[str, Comparison]:
    """The pieces that are not known to be the same."""
    found = {name: one.get(name, _ABSENT).compare(other.get(name, _ABSENT)) for name in one | other}
    return {name: each for name, each in found.items() if each.verdict != "same"}


def _note(found: Comparison, name: str, is_in_row: bool = True) -> tuple[str, str]:
    """A verdict, with its place if the reader could not find that in the row."""
    where = found.where(name, "{} eager, {} graph")
    return found.verdict, "" if found.is_on_show and is_in_row else where


def _results(a: Outcome, b: Outcome) -> tuple[str, str]:
    if type(a.error) is not type(b.error):
        return "different", ""
    if error_message(a.error) != error_message(b.error):
        return "unknown", "both raise, in different words"
    return _note(Copy(a.value).compare(Copy(b.value)), "result")


def _effect(outcome: Outcome, state: State, touched: Iterable[str]) -> Drawing:
    shown = [code(f"{name} = {state[name].text}") for name in touched if name in state]
    gives = parts.result(outcome, printed=False)
    gives = gives if outcome.error else markup.phrase(words("returns"), gives)
    # The state goes first, since the text of an error or a print takes lines of its own.
    return stack(markup.join([*shown, gives], "; ", "<br>"), parts.output(outcome))


def _verdict(notes: Mapping[str, list[tuple[str, str]]]) -> Drawing:
    shown = []
    for what, found in notes.items():
        for verdict, mark in _MARKS.items():
            if places := [code(where) for kind, where in found if kind == verdict]:
                shown.append(badge(f"{mark} {what}", "bad" if mark == "≠" else "note"))
                shown += places[:_MOST_PLACES]
    return markup.join(shown, ", ", "<br>") if shown else badge("= same", "good")


def _code(function: Callable[..., Any]) -> Drawing:
    generated = generated_code(function)
    if not generated:
        return para("AutoGraph cannot read the source of this function, and runs it as it is.")
    both = stack(block(source_of(function).text), para("becomes"), varies(block(generated)))
    return markup.folded("The code that AutoGraph writes", both)
