"""Find where a program adds something to a value that it was given, which is how state changes."""

from dataclasses import dataclass

from jitlings.frameworks.jax_indices import prepares_an_index
from jitlings.frameworks.jaxprs import COPIES, Operation, Program, Value, opened, uncopied
from jitlings.lazy import np


@dataclass(frozen=True)
class Update:
    """Something is added to `old`, or to a multiple of it."""

    old: Value
    operation: Operation
    is_running: bool
    """Whether it is a counter or a decaying average, which only state is."""
    is_used: bool
    is_returned: bool

    @property
    def new(self) -> Value:
        return self.operation.results[0]


def updates(program: Program) -> dict[int, Update]:
    """By the position of the input."""
    found = _updates(program, program.inputs)
    return {index: found[value] for index, value in enumerate(program.inputs) if value in found}


def restarts(program: Program) -> list[Update]:
    """Decaying averages that start from zero here, take one step, and go no further."""
    zeros = [op.results[0] for op in program.operations if _is_zeros(op)]
    found = [u for u in _updates(program, zeros).values() if u.is_running and not u.is_returned]
    again = _updates(program, [update.new for update in found])
    looped = {value for op in program.operations if op.bodies for value in op.operands}
    continued = looped | {old for old, update in again.items() if update.is_running}
    return [update for update in found if update.is_used and update.new not in continued]


def handed_back(body: Program) -> list[int]:
    """The places in a loop's state that its body returns as they came."""
    return [index for index, (given, returned) in _state(body).items() if given is returned]


def bypassed(body: Program) -> list[tuple[int, Update]]:
    """The places in a loop's state that it never reads, and fills with a step of learning."""
    if not any(operation.is_backward for operation in body.operations):
        return []
    operands = {value for operation in body.operations for value in operation.operands}
    named = {value for value, name in zip(body.inputs, body.names, strict=True) if name}
    captured = [x for x in operands - named if not (x.source or x.is_literal)]
    made = {update.new: update for update in _updates(body, captured).values()}
    unread = {i: new for i, (given, new) in _state(body).items() if given not in body.live}
    return [(index, made[new]) for index, new in unread.items() if new in made]


def _state(body: Program) -> dict[int, tuple[Value, Value]]:
    """By the position of the input, what a pass is given and what it returns in that place."""
    about = opened(body.jaxpr).debug_info
    is_scan = about.traced_for != "while_body"  # Its second result is no part of the state.
    named = [index for index, name in enumerate(body.names) if name]
    triples = zip(named, body.outputs, about.result_paths or (), strict=False)
    return {
        index: (body.inputs[index], uncopied(returned))
        for index, returned, path in triples
        if not is_scan or path.startswith("result[0]")
    }


def _updates(program: Program, starts: list[Value]) -> dict[Value, Update]:
    returned = set(map(uncopied, program.outputs))
    choices = [x.source for x in returned if x.source and x.source.name == "select_n"]
    returned.update(uncopied(case) for choice in choices for case in choice.operands[1:])
    # For a value, the start that it is a multiple of, and whether by a factor that is less than 1.
    multiples = {value: (value, False) for value in starts}
    found: dict[Value, Update] = {}
    for operation in program.operations:
        name, operands, new = operation.name, operation.operands, operation.results[:1]
        constants = [x.constant for x in map(uncopied, operands) if x.is_literal]
        decays = name == "mul" and any(np.all((c > 0) & (c < 1)) for c in map(np.real, constants))
        for value in operands if new else ():
            if value not in multiples or _shape(new[0]) != _shape(value):
                continue
            old, is_scaled = multiples[value]
            if name in COPIES or decays:
                multiples[new[0]] = (old, is_scaled or decays)
            elif name == "add" or (name == "sub" and operands[0] is value and not is_scaled):
                if prepares_an_index(operation):
                    continue
                counts = bool(constants) and not _shape(old) and "int" in str(old.aval.dtype)
                is_used, is_returned = new[0] in program.live, new[0] in returned
                update = Update(old, operation, is_scaled or counts, is_used, is_returned)
                rivals = [found.get(old, update), update]
                found[old] = max(rivals, key=lambda u: (u.is_returned, u.is_running, not u.is_used))
    return found


def _shape(value: Value) -> object:
    return getattr(value.aval, "shape", None)


def _is_zeros(operation: Operation) -> bool:
    if operation.name != "broadcast_in_dim":
        return False
    fill = uncopied(operation.operands[0])
    return fill.is_literal and not np.any(fill.constant)
