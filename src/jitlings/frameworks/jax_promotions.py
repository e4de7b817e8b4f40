"""Find where an operand makes JAX give another a wider dtype or a new axis."""

from collections.abc import Callable, Iterator
from typing import Literal

from jitlings.frameworks.jaxprs import Operation, Program, Value, is_16_bit, uncopied
from jitlings.frameworks.stack import maker

_PRODUCTS = ("dot_general", "conv_general_dilated")
_PREPARES = ("convert_element_type", "broadcast_in_dim", "reshape", "transpose")

Reason = Literal["constant", "input", "cast"] | Operation
"""Why a value is wide. The operation is the one at which a 16-bit value was promoted."""


def promotions(
    program: Program, has_numpy_operand: Callable[[Operation], bool]
) -> dict[Operation, Operation | None]:
    """Each promotion that widens a later product, with that product. Or with None, if it is caused
    by NumPy's 64 bits and widens an output.

    A value that was cast, or that met a wide input of its own size, is wide on purpose.
    """
    found: dict[Operation, Operation | None] = {}

    def follow(body: Program, inputs: list[Reason]) -> list[Reason]:
        known = dict(zip(body.inputs, inputs[len(inputs) - len(body.inputs) :], strict=True))

        def read(value: Value) -> Reason:
            return known.get(value, "input" if getattr(value.aval, "shape", ()) else "constant")

        for operation in (op for op in body.operations if not op.is_backward):
            for inner in operation.bodies:
                results = follow(inner, list(map(read, operation.operands)))
                known.update(zip(operation.results, results, strict=True))
            for result in filter(_is_wide, () if operation.bodies else operation.results):
                known[result] = why(operation, result, read)
        return list(map(read, body.outputs))

    def why(operation: Operation, result: Value, read: Callable[[Value], Reason]) -> Reason:
        narrow = [x for x in operation.operands if is_16_bit(_as_written(x, operation))]
        wide = {x: read(x) for x in operation.operands if _is_wide(x) and x not in narrow}
        is_product = operation.name in _PRODUCTS
        if "cast" in wide.values() or (narrow and not wide):
            return "cast"
        inputs = (x for x, reason in wide.items() if reason == "input")
        is_met = any(is_product or x.aval.size >= result.aval.size for x in inputs)
        if is_met and not (narrow and has_numpy_operand(operation)):
            return "input"
        earlier = next((r for r in wide.values() if isinstance(r, Operation)), None)
        if earlier and narrow and is_product:
            found.setdefault(earlier, operation)
        return earlier or (operation if narrow else "constant")

    if program.has_16_bits:
        reasons = follow(program, ["input"] * len(program.inputs))
        for output, reason in zip(program.outputs, reasons, strict=True):
            if isinstance(reason, Operation) and has_numpy_operand(reason):
                is_whole = output.aval.size >= reason.results[0].aval.size > 1
                found = {reason: None} | found if is_whole else found
    return found


def narrow_dtype(promotion: Operation) -> str:
    operands = (_as_written(x, promotion) for x in promotion.operands)
    return str(next(filter(is_16_bit, operands)).aval.dtype)


def crossed_errors(program: Program) -> Iterator[Operation]:
    """Each difference of an `(n, 1)` and an `(n,)` whose squares or sizes are all added up.

    A column that was given its second axis just before is meant to be crossed with the vector.
    """
    for total, _ in program.walk():
        is_total = total.name == "reduce_sum" and total.results[0].aval.size == 1
        error = uncopied(total.operands[0]).source if is_total else None
        is_error = error and error.name in ("integer_pow", "square", "abs")
        if error and is_error and (sub := error.operands[0].source) and sub.name == "sub":
            vector, column = sorted((_as_written(x, sub) for x in sub.operands), key=_rank)
            is_crossed = _rank(vector) == 1 and column.aval.shape == (*vector.aval.shape, 1)
            is_meant = column.source and column.source.name in ("broadcast_in_dim", "reshape")
            if is_crossed and vector.aval.size > 1 and not is_meant:
                yield sub


def _as_written(operand: Value, operation: Operation) -> Value:
    """An operand as it was before the operation's own function made it fit the others."""
    while (source := operand.source) and source.name in _PREPARES:
        if maker(source.traceback) != maker(operation.traceback):
            break
        operand = source.operands[0]
    return operand


def _is_wide(value: Value) -> bool:
    return str(getattr(value.aval, "dtype", "")) in ("float32", "float64")


def _rank(value: Value) -> int:
    return len(value.aval.shape)
