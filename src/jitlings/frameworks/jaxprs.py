"""A jaxpr as one list of operations, in which each call is replaced by what it calls."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

from jitlings.frameworks.jax_program import JITTED_CALL
from jitlings.frameworks.stack import CallSite, Traceback, is_a_hook

COPIES = ("random_wrap", "random_unwrap", "pvary", "copy", "convert_element_type")
_CALLS = (JITTED_CALL, "closed_call", "custom_jvp_call", "custom_vjp_call", "remat2", "checkpoint")
_BODIES = {"scan": "jaxpr", "while": "body_jaxpr", "cond": "branches", "shard_map": "jaxpr"}


@dataclass(eq=False)
class Value:
    aval: Any
    source: "Operation | None" = None
    constant: Any = None
    """What it is, if it is a literal or was captured."""
    is_literal: bool = False


class Operation:
    def __init__(self, equation: Any, operands: list[Value], outer: tuple[Any, ...]) -> None:
        self.name: str = equation.primitive.name
        self.equation, self.params, self.operands = equation, equation.params, operands
        self.results = [Value(variable.aval, self) for variable in equation.outvars]
        self.path = (equation, *outer)
        """Its equation, and the calls and loops that hold it."""

    @cached_property
    def traceback(self) -> Traceback:
        """Each equation's own stops at the nearest `jit` or loop."""
        parts = (equation.source_info.traceback for equation in self.path)
        return tuple(site for part in parts for site in call_sites(part))

    @cached_property
    def bodies(self) -> list["Program"]:
        """Of a loop, a `cond` or a `shard_map`."""
        held = self.params[_BODIES[self.name]] if self.name in _BODIES else ()
        return [Program(body, self.path) for body in (held if type(held) is tuple else [held])]

    @property
    def is_backward(self) -> bool:
        return any("transpose(" in str(e.source_info.name_stack) for e in self.path)

    def loop_parts(self, operands: list[Any]) -> tuple[list[Any], list[Any], list[Any]]:
        """Those that every pass of the body gets, those that it carries, and those it slices."""
        if self.name == "while":
            operands = operands[self.params["cond_nconsts"] :]
            fixed, carried = self.params["body_nconsts"], len(self.results)
        else:
            fixed, carried = scan_counts(self.params)
        return operands[:fixed], operands[fixed : fixed + carried], operands[fixed + carried :]

    def apply(self, values: list[Any]) -> list[Any]:
        primitive = self.equation.primitive
        with self.equation.ctx.manager:
            result = primitive.bind(*values, **primitive.get_bind_params(self.params))
        return list(result) if primitive.multiple_results else [result]


class Program:
    def __init__(self, jaxpr: Any, outer: tuple[Any, ...] = ()) -> None:
        self.jaxpr = jaxpr
        self.inputs = [Value(variable.aval) for variable in opened(jaxpr).invars]
        self.operations: list[Operation] = []
        self.outputs = self._inline(jaxpr, self.inputs, outer)

    def _inline(self, closed: Any, inputs: list[Value], outer: tuple[Any, ...]) -> list[Value]:
        jaxpr = opened(closed)
        known = dict(zip(jaxpr.invars, inputs, strict=True))
        held = iter(getattr(closed, "consts", ()))
        known |= {v: Value(v.aval, constant=next(held, None)) for v in jaxpr.constvars}

        def read(atom: Any) -> Value:
            return Value(atom.aval, None, atom.val, True) if hasattr(atom, "val") else known[atom]

        for equation in jaxpr.eqns:
            operands = [read(atom) for atom in equation.invars]
            if equation.primitive.name in _CALLS:
                called = next(p for p in equation.params.values() if hasattr(p, "eqns"))
                results = self._inline(called, operands, (equation, *outer))
            else:
                self.operations.append(Operation(equation, operands, outer))
                results = self.operations[-1].results
            known.update(zip(equation.outvars, results, strict=True))
        return [read(atom) for atom in jaxpr.outvars]

    @cached_property
    def names(self) -> list[str]:
        return input_names(self.jaxpr, len(self.inputs))

    @cached_property
    def live(self) -> set[Value]:
        """The values on which the outputs or the effects depend."""
        needed = set(self.outputs)
        for operation in reversed(self.operations):
            if operation.equation.effects or needed.intersection(operation.results):
                needed.update(operation.operands)
        return needed

    @cached_property
    def size(self) -> int:
        """The number of operations that run, as far as that is known beforehand."""
        return sum(
            1 + operation.params.get("length", 1) * sum(body.size for body in operation.bodies)
            for operation in self.operations
        )

    @cached_property
    def bytes(self) -> int:
        """Of its inputs and outputs."""
        return bytes_of(value.aval for value in (*self.inputs, *self.outputs))

    @cached_property
    def donations(self) -> dict[int, Traceback]:
        """The inputs, by their places, that it donates to a jitted function which it calls."""
        jaxpr = opened(self.jaxpr)
        places = {id(variable): place for place, variable in enumerate(jaxpr.invars)}
        return {
            places[id(operand)]: call_sites(call.source_info.traceback)
            for call in jaxpr.eqns
            for operand in compress(call.invars, call.params.get("donated_invars", ()))
            if id(operand) in places
        }

    @cached_property
    def has_16_bits(self) -> bool:
        return any(is_16_bit(value) for operation, _ in self.walk() for value in operation.operands)

    def walk(self, *outer: Operation) -> Iterator[tuple[Operation, tuple[Operation, ...]]]:
        """Every operation, with the loops and branches that it is in."""
        for operation in self.operations:
            yield operation, outer
            for body in operation.bodies:
                yield from body.walk(operation, *outer)

    @cached_property
    def constants(self) -> list[tuple[Value, Operation]]:
        """The literals and captured arrays, in the order of their use."""
        uses = ((value, operation) for operation, _ in self.walk() for value in operation.operands)
        return [(value, operation) for value, operation in uses if value.constant is not None]


def uncopied(value: Value) -> Value:
    while value.source and value.source.name in COPIES:
        value = value.source.operands[0]
    return value


def is_16_bit(value: Value) -> bool:
    return has_16_bit_dtype(value.aval)


def has_16_bit_dtype(array: Any) -> bool:
    """Whether an array, or its abstract value, is of float16 or bfloat16."""
    return str(getattr(array, "dtype", "")).endswith("float16")


def bytes_of(arrays: Iterable[Any]) -> int:
    """A token has no dtype, and a literal number may have no size."""
    return sum(getattr(x, "size", 1) * x.dtype.itemsize for x in arrays if hasattr(x, "dtype"))


def scan_counts(params: dict[str, Any]) -> tuple[int, int]:
    """How many operands every pass of a `scan` gets, and how many it carries."""
    if "num_consts" in params:
        return params["num_consts"], params["num_carry"]
    fixed, carried, _ = params["ft_in"].unpack()
    return len(fixed), len(carried)


def opened(jaxpr: Any) -> Any:
    return jaxpr if hasattr(jaxpr, "constvars") else jaxpr.jaxpr


def input_names(jaxpr: Any, count: int) -> list[str]:
    """An input that the function captured has none."""
    names = list(opened(jaxpr).debug_info.arg_names or ())
    return [""] * (count - len(names)) + [name or "" for name in names]


def call_sites(traceback: Any) -> Traceback:
    pairs = zip(*traceback.raw_frames(), strict=True) if traceback else ()
    return tuple(CallSite(code, id(code), offset) for code, offset in pairs if not is_a_hook(code))
