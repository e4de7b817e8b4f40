"""What several of this chapter's checks ask of a program's matrix products."""

from typing import Any

from jitlings.grading.kit import Failure, Function, equations, program


def products(fn: Function, *args: Any) -> list[Any]:
    return [e for e in equations(program(fn, *args)) if e.primitive.name == "dot_general"]


def multiplies_in(dtype: str, story: str, fn: Function, *args: Any) -> None:
    """The program has a matrix product, and every operand of every product has `dtype`."""
    if not (found := products(fn, *args)):
        raise Failure("the program has no matrix product", story)
    for product in found:
        dtypes = [operand.aval.dtype.name for operand in product.invars]
        if set(dtypes) != {dtype}:
            problem = f"an operand of the matrix product is not in {dtype}"
            expected, actual = f"{dtype} @ {dtype}", " @ ".join(dtypes)
            raise Failure(problem, story, expected, actual, "unwanted-promotion")
