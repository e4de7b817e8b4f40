"""The trace viewer: the lines that ran, the program that they made, and the cache at work."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from html import escape
from typing import Any

import ipywidgets

from jitlings import markup
from jitlings.errors import JitlingsError
from jitlings.frameworks.jax_program import static_names
from jitlings.lazy import jax
from jitlings.markup import Drawing, badge, block, bold, code, para, stack, varies, words
from jitlings.notebook.widgets import parts
from jitlings.notebook.widgets.arguments import Argument, describe
from jitlings.notebook.widgets.panel import Panel, button, on_enter, row
from jitlings.notebook.widgets.watch.copies import Copy
from jitlings.notebook.widgets.watch.sessions import Lookup, Session, signature_of
from jitlings.values import as_numpy

Seen = Mapping[str, tuple[Copy, Mapping[str, Copy]]]
"""By argument: its value before a call, and what the cache can see of it."""

_LIVE_ROWS = 8
_MOST_CHANGES = 4
_PROGRAM_LINES = 200


def trace_viewer(
    fn: Callable[..., Any],
    *args: Any,
    static: Collection[str] = (),
    then: Sequence[Mapping[str, Any]] = (),
    framework: str | None = None,
    **kwargs: Any,
) -> Panel:
    """Trace `fn(*args, **kwargs)`, and show the lines that ran, the program and the cache.

    A compiled function is called as it is, and a plain one under `jax.jit` or `tf.function`, with
    the arguments named in `static` static. `then` makes a further call for each dict of changed
    arguments. `framework` is "jax" or "tf", if the function and its arguments do not settle it.
    The viewer has a cache of its own, so earlier calls of `fn` make no difference.

    >>> viewer = trace_viewer(lambda x, n: x**n, jnp.ones(3), n=2, static=["n"], then=[{"n": 3}])
    """
    if framework not in (None, "jax", "tf", "tensorflow") or not callable(fn):
        raise JitlingsError('trace_viewer takes a function, and a framework of "jax" or "tf".')
    static = {static} if isinstance(static, str) else set(static)
    if inspect.ismethod(fn) and ("self" in static or not _is_captured(fn)):
        args, fn = (fn.__self__, *args), fn.__func__
    session, signature = Session(fn, framework, [*args, *kwargs.values()]), signature_of(fn)
    if not (session.is_plain or session.is_tf) and (added := static - static_names(fn)):
        raise JitlingsError(
            f"The function's own decorator decides whether `{min(added)}` is static. "
            "Leave out `static`, or pass the function without its decorator."
        )
    planned = [_bind(signature, args, kwargs, static, then)]
    static |= static_names(fn)
    for changes in then:
        planned.append(planned[-1] | dict(changes))
    if session.is_tf:
        planned = [{k: _as_python(v) if k in static else v for k, v in a.items()} for a in planned]
    # Before any call, since one may donate an array.
    controls = [Argument(name, v, name in static, session) for name, v in planned[-1].items()]
    message, shown, log = ipywidgets.HTML(), ipywidgets.HTML(), ipywidgets.HTML()
    rows: list[list[Drawing]] = []
    before: Seen = {}

    def call(arguments: Mapping[str, Any], static: Collection[str]) -> Drawing:
        nonlocal before
        now = {name: (Copy(v), session.key(v, name in static)) for name, v in arguments.items()}
        outcome, lookups = session.call(*_passed(signature, len(args), arguments), static)
        verdict = badge("✗ failed", "bad") if outcome.error else _verdict(lookups)
        passed = markup.join((code(f"{k}={v.text}") for k, (v, _) in now.items()), ", ", "<br>")
        if rows:
            changed = _changes(
                before, now, any(one.is_new and bool(one.listing) for one in lookups)
            )
        else:
            changed = markup.join((describe(k, key) for k, (_, key) in now.items()), ", ", "<br>")
        rows.append([words(str(len(rows) + 1)), passed, verdict, changed, parts.result(outcome)])
        before, trace = now, _trace(session, lookups[-1] if lookups else None)
        shown.value, log.value = trace.html, _log(rows[-_LIVE_ROWS:]).html
        message.value = markup.phrase(words(f"Call {len(rows)}:"), verdict).html
        return trace

    def call_typed() -> None:
        try:
            values = {control.name: control.read() for control in controls}
        except JitlingsError as error:
            message.value = parts.refusal(error).html
            return
        call(values, [control.name for control in controls if control.static.value])
        message.value += "".join(f" {words(c.note).html}" for c in controls if c.note)

    for arguments in planned:
        trace = call(arguments, static)
    on_enter(call_typed, *(box for control in controls for box in (control.value, control.shape)))
    under = f"under `{'tf.function' if session.is_tf else 'jax.jit'}`"
    under = under if session.is_known else "under its own decorator"
    title = para(bold("Trace viewer."), code(session.name), under)
    children = [ipywidgets.HTML(title.html), *(control.row for control in controls)]
    children += [row(button("Call", call_typed), message), shown, log]
    return Panel("trace", children, stack(title, trace, _log(rows)))


def _is_captured(method: Any) -> bool:
    """A plain method captures an object that is no pytree, as under `jax.jit(stage.apply)`."""
    return inspect.isfunction(method.__func__) and jax.tree_util.all_leaves([method.__self__])


def _bind(
    signature: inspect.Signature,
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    static: set[str],
    then: Sequence[Mapping[str, Any]],
) -> dict[str, Any]:
    """The first call's arguments by name. A default is passed only if it is to be static."""
    try:
        given = signature.bind(*args, **kwargs).arguments
    except TypeError as error:
        raise JitlingsError(f"The function takes {signature}: {error}.") from None
    known = {n: p for n, p in signature.parameters.items() if p.kind is not p.VAR_KEYWORD}
    if unknown := sorted(static.union(*then) - {*known, *kwargs}):
        raise JitlingsError(f"The function takes {signature}, and has no argument {unknown[0]!r}.")
    named = {n: given.get(n, p.default) for n, p in known.items() if n in given or n in static}
    return named | dict(kwargs)


def _passed(
    signature: inspect.Signature, count: int, arguments: Mapping[str, Any]
) -> tuple[list[tuple[str, Any]], dict[str, Any]]:
    """The first `count` parameters by position and the rest by keyword, as in the first call."""
    args: list[tuple[str, Any]] = []
    kwargs = dict(arguments)
    for i, (name, parameter) in enumerate(signature.parameters.items()):
        if parameter.kind is parameter.VAR_POSITIONAL:
            return args + [(name, value) for value in kwargs.pop(name, ())], kwargs
        if i < count:
            args.append((name, kwargs.pop(name)))
    return args, kwargs


def _as_python(value: Any) -> Any:
    return value if (array := as_numpy(value)) is None else array.tolist()


def _trace(session: Session, lookup: Lookup | None) -> Drawing:
    left, right = "Python", "The graph" if session.is_tf else "The jaxpr"
    program, marked, mark = words("None was seen."), frozenset[int](), ""
    if lookup:
        lines, marked = lookup.listing.splitlines(), lookup.lines
        more = [f"… and {len(lines) - _PROGRAM_LINES} more lines"] * (len(lines) > _PROGRAM_LINES)
        listing = varies(block("\n".join(lines[:_PROGRAM_LINES] + more)))
        program = listing if lines else words("None: the trace failed.")
        right += f" of trace {lookup.number}"
        mark, left = "▶", "Python: ▶ marks what ran while tracing"
        if not lookup.is_new:
            ran = "it ran outside any trace" if lookup.ran_python else "no line ran"
            mark, left = "▷", f"Python: {ran}. ▷ marks what ran in trace {lookup.number}"
    source = _source(session.source.text, marked, mark)
    return markup.beside((left, source), (right, program), even=True)


def _source(source: str, marked: Collection[int], mark: str) -> Drawing:
    if not source:
        return words("Python cannot find the source of this function.")
    lines = []
    for i, line in enumerate(source.splitlines()):
        text = f"{mark if i in marked else ' '} {line}"
        plain = Drawing(text, escape(text))
        lines.append(markup.highlight(plain) if text.startswith("▶") else plain)
    return markup.lines(lines)


def _verdict(lookups: Sequence[Lookup]) -> Drawing:
    badges = [
        badge(f"● new trace {one.number}", "note")
        if one.is_new
        else badge(f"○ cache hit on trace {one.number}", "good")
        for one in dict.fromkeys(lookups)
    ]
    return markup.join(badges, ", ", "<br>") if badges else words("no compiled call was seen")


def _changes(before: Seen, now: Seen, traced: bool) -> Drawing:
    changes, absent = [], Copy(..., "absent")
    for name, (value, key) in now.items():
        old_value, old_key = before.get(name, (absent, {"": absent}))
        differing = []
        for path in {**old_key, **key}:
            a, b = old_key.get(path, absent), key.get(path, absent)
            if (found := a.compare(b)).verdict != "same":
                is_plain = a.text != b.text
                told = (
                    f"{name}{path}: {a.text} → {b.text}" if is_plain else found.where(name + path)
                )
                differing.append(code(told))
        changes += differing[:_MOST_CHANGES]
        if differing[_MOST_CHANGES:]:
            changes.append(words(f"and {len(differing) - _MOST_CHANGES} more in `{name}`"))
        if not differing and (found := old_value.compare(value)).verdict != "same":
            if found.verdict != "unknown":
                changes.append(words(f"only the value of `{name}`"))
            if not found.is_on_show:
                changes.append(code(found.where(name)))
    if changes:
        return markup.join(changes, ", ", "<br>")
    return words("no value or type. Perhaps an object's identity" if traced else "nothing")


def _log(rows: Sequence[Sequence[Drawing]]) -> Drawing:
    return markup.table(["Call", "Arguments", "Cache", "What changed", "Result"], rows, "log")
