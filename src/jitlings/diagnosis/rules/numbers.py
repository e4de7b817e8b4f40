"""Wrong numbers that are the same with and without tracing."""

import re
from collections.abc import Iterator

from jitlings.diagnosis import checks
from jitlings.diagnosis.evidence import Evidence
from jitlings.diagnosis.report import Clue
from jitlings.diagnosis.rules.rule import on_run
from jitlings.frameworks.jax_promotions import crossed_errors
from jitlings.observe import source
from jitlings.observe.frames import is_users_doing, place_of, users_line, users_site


@on_run("nan-gradient", checks.NANS)
def nan_gradient(evidence: Evidence) -> Iterator[Clue]:
    """Needs the inputs of the call that made the NaN. Of several sources, it may name only one."""
    for nan in evidence.nans:
        if nan.is_in_gradient and nan.is_traced_back:
            message = f"An operation here has no finite derivative at this input, and {nan.where}"
            why = "Even where its result is not used, zero times that derivative is NaN."
            yield Clue(f"{message} hold NaN. {why}", nan.place, framework=nan.framework)


@on_run("invalid-value", checks.NANS)
def invalid_value(evidence: Evidence) -> Iterator[Clue]:
    """Needs the same. A NaN that is an input or a constant may be meant, and is only a doubt."""
    for nan in evidence.nans:
        if not nan.is_traced_back and not evidence.stray_indices:
            doubt = f"where the NaN in {nan.where} comes from, and whether it is meant"
            yield Clue(doubt, nan.place, standing="doubt")
        elif nan.is_traced_back and not nan.is_in_gradient:
            message = f"An operation here gives a value that is not finite, and {nan.where} hold"
            yield Clue(f"{message} NaN.", nan.place, framework=nan.framework)


@on_run("zero-gradient", checks.GRADIENTS)
def zero_gradient(evidence: Evidence) -> Iterator[Clue]:
    """Needs an input that no derivative reaches. It misses one that a small part still reaches."""
    for gradient in evidence.gradients:
        cut_off, cuts = gradient.trace.is_cut_off, gradient.trace.cuts
        if any(kind == "unused" and is_users_doing(callers) for kind, callers in cuts):
            message = "The function that is differentiated here does not use its argument, so the"
            yield Clue(f"{message} gradient is zero.", gradient.caller)
        if any(kind in ("stop", "unused") for kind, _ in cuts):
            continue
        # Where other inputs do get a gradient, a comparison is likelier a mask or an accuracy.
        flat = [at for kind, at in cuts if kind == "flat"] or [at for _, at in cuts if all(cut_off)]
        if site := next(filter(None, map(users_site, flat)), None):
            which = "every input" if all(cut_off) else f"{sum(cut_off)} of {len(cut_off)} inputs"
            message = f"{source.quoted((site,))} is flat, and the gradient of {which} is zero."
            yield Clue(message, place_of(site), (("differentiated here", gradient.caller),))


@on_run("narrowed-to-32-bits", checks.WIDTHS, before=("index-out-of-bounds",))
def narrowed_to_32_bits(evidence: Evidence) -> Iterator[Clue]:
    """Needs a 64-bit array, or several large floats. Precision that is lost later is not seen."""
    for place, (name, wide, narrow) in evidence.watcher.narrowed.items():
        subject = f"In `{name}`, " if name else ""
        message = f"{subject}{wide!r} becomes {narrow!r} as it enters JAX."
        yield Clue(message, place, framework="jax", subject=repr(wide))


@on_run("index-out-of-bounds", checks.INDICES, explains=("invalid-value", "nan-gradient"))
def index_out_of_bounds(evidence: Evidence) -> Iterator[Clue]:
    """Needs a sampled call whose results it changes. Clamping that is meant needs a `mode=`."""
    caught = evidence.comparison.untraced.caught if evidence.comparison else None
    if caught and not evidence.run.caught and re.search(r"out of bounds|not in \[0", caught.text):
        message = f"{caught.quoted} is out of bounds. That raises without tracing, but not with it."
        yield Clue(message, caught.place)
    for index in evidence.stray_indices:
        shape = f" for shape {index.shape}" if index.shape else ""
        message = f"In {index.call}, an index in {source.quoted((index.site,))} is out of bounds"
        yield Clue(f"{message}{shape}, and {index.fate}.", place_of(index.site))


@on_run("unwanted-broadcast", checks.BROADCASTS)
def unwanted_broadcast(evidence: Evidence) -> Iterator[Clue]:
    """Needs a squared or absolute error. It accuses one between all pairs of two samples."""
    for sample in evidence.distinct_programs:
        for difference in crossed_errors(sample.program):
            if is_users_doing(traceback := difference.traceback + sample.traceback):
                n = difference.results[0].aval.shape[0]
                message = f"In {source.quoted(traceback)}, shapes ({n}, 1) and ({n},) broadcast to"
                message += f" ({n}, {n}), so the error is taken between all pairs."
                yield Clue(message, users_line(traceback))
