"""Follow keys through a program without computing it, to see which ones it draws from.

Each value gets a number, and two values have the same number only if they must be equal.
"""

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from jitlings.frameworks.jaxprs import COPIES, Operation, Program, Value
from jitlings.values import as_numpy, is_traced

_DRAWS = ("random_bits", "random_gamma")
_DERIVES = ("random_seed", "random_split", "random_fold_in")
_UNIQUE = ("random_clone", "axis_index")
_counter = itertools.count()


@dataclass(eq=False)
class KeyUse:
    key: int
    operation: Operation
    within: tuple[tuple[Operation, int], ...]
    """Each loop, `cond` or `shard_map` on the way, with the pass, the branch or the shard."""
    is_seeded_here: bool
    """Whether the program makes the key from a constant."""
    derived: Operation | None
    """The first operation on the way to the key, where a step or a shard would go into it."""
    matters: bool = False
    """Whether it reaches an output. Of alternatives, only one does."""

    @property
    def is_draw(self) -> bool:
        return self.operation.name in _DRAWS

    def parts_from(self, other: "KeyUse") -> Operation | None:
        """What holds the two in different passes, branches or shards, if anything does."""
        pairs = zip(self.within, other.within, strict=False)
        return next((ours for (ours, i), (theirs, j) in pairs if ours is theirs and i != j), None)


class _Known(NamedTuple):
    number: int
    is_constant: bool = False
    uses: int = 0
    """A bit for each use of a key on which the value depends."""
    derived: Operation | None = None


def key_uses(program: Program, numbers: list[int]) -> list[KeyUse]:
    """The draws and splits of one call, given the `number` of each input."""
    if not any(operation.name in _DRAWS for operation, _ in program.walk()):
        return []
    flow = _Flow()
    reached = _uses(flow.follow(program, list(map(_Known, numbers)), ())) | flow.effects
    for bit, use in enumerate(flow.uses):
        use.matters = bool(reached >> bit & 1)
    return flow.uses


def number(value: Any) -> int:
    """Keys and counters go by their content, and other arrays by their identity."""
    is_whole = "float" not in str(getattr(value, "dtype", ""))
    is_small = is_whole and math.prod(getattr(value, "shape", ())) <= 64
    return hash(is_small and content(value)) or id(value)


def content(value: Any) -> bytes:
    array = as_numpy(value)
    return b"" if array is None else array.tobytes()


def is_typed_key(value: Any) -> bool:
    return not is_traced(value) and str(getattr(value, "dtype", "")).startswith("key<")


def is_key(value: Any) -> bool:
    return is_typed_key(value) or str(getattr(value, "dtype", "")) == "uint32"


class _Flow:
    def __init__(self) -> None:
        self.uses: list[KeyUse] = []
        self.effects = 0
        self._draws_by_key: dict[int, int] = defaultdict(int)

    def follow(self, program: Program, inputs: list[_Known], within: Any) -> list[_Known]:
        known = dict(zip(program.inputs, inputs, strict=True))

        def read(value: Value) -> _Known:
            if value in known:
                return known[value]
            is_unknown = value.constant is None
            return _Known(id(value) if is_unknown else number(value.constant), value.is_literal)

        for operation in program.operations:
            given = [read(value) for value in operation.operands]
            run = self._enter if operation.bodies else self._apply
            known.update(zip(operation.results, run(operation, given, within), strict=True))
        return [read(value) for value in program.outputs]

    def _apply(self, operation: Operation, given: list[_Known], within: Any) -> list[_Known]:
        name, uses = operation.name, _uses(given)
        if name in COPIES:
            return given[:1]
        # The backward pass of a `remat` repeats the draws of the forward pass on purpose.
        is_repeat = any(equation.params.get("differentiated") for equation in operation.path)
        if name in (*_DRAWS, "random_split") and not is_repeat:
            key, bit = given[0], 1 << len(self.uses)
            self.uses.append(KeyUse(key.number, operation, within, key.is_constant, key.derived))
            self._draws_by_key[key.number] |= bit * (name in _DRAWS)
            uses |= bit
        elif name == "select_n":
            uses = self._one_of([case.uses for case in given[1:]]) | given[0].uses
        self.effects |= uses if operation.equation.effects else 0
        if name in _UNIQUE or operation.equation.effects:
            return [_fresh(uses) for _ in operation.results]
        made = (name, _hash(operation), *(value.number for value in given))
        is_constant = all(value.is_constant for value in given)
        earlier = (value.derived for value in given if value.derived)
        derived = next(earlier, operation if name in _DERIVES else None)
        places = range(len(operation.results))
        return [_Known(hash((made, i)), is_constant, uses, derived) for i in places]

    def _one_of(self, cases: list[int]) -> int:
        """Draws from one key do no harm if they are alternatives, so only one case's are kept."""
        uses = reduce(or_, cases)
        for draws in self._draws_by_key.values():
            if (draws & uses).bit_count() > 1:
                uses = uses & ~draws | max((case & draws for case in cases), key=int.bit_count)
        return uses

    def _enter(self, operation: Operation, given: list[_Known], within: Any) -> list[_Known]:
        """A loop is followed for two passes, and a `shard_map` on two shards."""
        params, body = operation.params, operation.bodies[0]

        def follow(program: Program, inputs: list[_Known], turn: int) -> list[_Known]:
            return self.follow(program, inputs, (*within, (operation, turn)))

        if operation.name == "cond":
            branches = [follow(branch, given[1:], i) for i, branch in enumerate(operation.bodies)]
            kept = self._one_of([_uses(results) for results in branches])
            columns = zip(*branches, strict=True)
            return [_either(results, kept, given[0].uses) for results in columns]
        if operation.name == "shard_map":
            pairs = list(zip(given, params["in_specs"], strict=True))
            runs = [
                follow(body, [_fresh(v.uses) if any(spec) else v for v, spec in pairs], shard)
                for shard in range(min(params["mesh"].size, 2))
            ]
            return [_fresh(_uses(results)) for results in zip(*runs, strict=True)]
        fixed, carry, stacked = operation.loop_parts(given)
        runs = []
        for turn in range(min(params.get("length", 2), 2) or 1):
            sliced = [value._replace(number=hash((value.number, turn))) for value in stacked]
            runs.append(follow(body, [*fixed, *carry, *sliced], turn))
            carry = runs[-1][: len(carry)]
        return [_either(results) for results in zip(*runs, strict=True)]


def _either(values: Any, kept: int = -1, chooser: int = 0) -> _Known:
    """A value that is one of several. If they are all equal, it is that one."""
    uses = _uses(values) & kept | chooser
    is_one = len({value.number for value in values}) == 1 < len(values)
    return values[0]._replace(uses=uses) if is_one else _fresh(uses)


def _uses(values: Any) -> int:
    return reduce(or_, (value.uses for value in values), 0)


def _fresh(uses: int) -> _Known:
    return _Known(hash(("fresh", next(_counter))), uses=uses)


def _hash(operation: Operation) -> int:
    try:
        return hash(tuple(operation.params.values()))
    except TypeError:
        return id(operation)
