"""Computations in 16 bits that become wider, or that lose what is added to them."""

from collections.abc import Iterator

from jitlings.diagnosis import checks
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules.rule import on_run
from jitlings.frameworks.jax_promotions import narrow_dtype, promotions
from jitlings.frameworks.jaxprs import Operation
from jitlings.observe import source
from jitlings.observe.frames import Place, is_users_doing, users_line
from jitlings.observe.samples import Sample


@on_run("unwanted-promotion", checks.PROMOTIONS)
def unwanted_promotion(evidence: Evidence) -> Iterator[Clue]:
    """Needs a program. It accuses a product that is meant to be wide, if no cast says so."""
    for sample in evidence.distinct_programs:
        yield from _promotions(sample, evidence.watcher.numpy_operands_at)


def _promotions(sample: Sample, numpy_operands_at: set[Place | None]) -> Iterator[Clue]:
    def line(operation: Operation) -> Place | None:
        return users_line(operation.traceback + sample.traceback)

    found = promotions(sample.program, lambda operation: line(operation) in numpy_operands_at)
    for promotion, product in found.items():
        if is_users_doing(traceback := promotion.traceback + sample.traceback):
            narrow, wide = narrow_dtype(promotion), promotion.results[0].aval.dtype
            fate = "a later matrix product runs in" if product else "the result is returned in"
            message = f"In {source.quoted(traceback)}, one operand widens the other from {narrow}"
            message += f" to {wide}, and {fate} {wide}."
            related = (("the product", line(product)),) if product else ()
            yield Clue(message, line(promotion), related)


@on_run("lost-in-low-precision", checks.SUMS)
def lost_in_low_precision(evidence: Evidence) -> Iterator[Clue]:
    """Needs a replay. It accuses an iteration in 16 bits that starts where it should end."""
    for lost in evidence.lost_sums:
        place, addition = users_line(lost.traceback), source.quoted(lost.traceback)
        if lost.share is None:
            doubt = f"whether a total in {lost.dtype} loses terms: its call cannot be replayed"
            yield Clue(doubt, place, standing="doubt")
        else:
            message = f"In {lost.call}, {addition} loses {lost.share:.0%} of what it adds, because"
            yield Clue(f"{message} the terms are too small for a total in {lost.dtype}.", place)
