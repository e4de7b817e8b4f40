"""`check`, `hint` and `reset`, as a notebook calls them."""

import re
import sys
from functools import partial

from jitlings.course import Exercise, find
from jitlings.frameworks.originals import patched
from jitlings.grading.result import Result
from jitlings.grading.watchdog import judge_in_time
from jitlings.markup import Drawing
from jitlings.notebook.last_check import report_of
from jitlings.notebook.leftovers import Leftovers
from jitlings.notebook.magics import note_check
from jitlings.notebook.output import in_kernel, show, show_button
from jitlings.render.verdict import draw_hints, draw_reset, draw_result, draw_way_on
from jitlings.working_folder import find_folder
from jitlings.workspace.folder import has_solution
from jitlings.workspace.onward import next_step
from jitlings.workspace.progress import Progress

_RESETS = r"""(import jitlings|from jitlings import [\w, ]+|(jitlings\.)?reset\([\w"'-]+\))\s*"""
_STUCK = (
    "The answer is still running and cannot be interrupted, as happens when a compiled loop such "
    "as lax.while_loop never ends. Restart the kernel (Kernel > Restart Kernel). Your cells stay."
)
_PATCHED = (
    "A cell has replaced {}. The checks use the original, but a decorator in your answer did not. "
    "Remove that cell and restart the kernel."
)
_LEFT_OVER = (
    "`{}` is left over from a cell that has been changed or deleted, and the answer needs it. "
    "Define it under that name, and run its cell."
)

_leftovers = Leftovers()
if in_kernel():
    _leftovers.follow(sys.modules["IPython"].get_ipython())


class ShownResult(Result):
    """A result that `check` has drawn. A cell that ends in it must not draw it again."""

    def _ipython_display_(self) -> None:
        pass


def check(exercise_id: str, /, *, record: bool = True) -> Result:
    """Judge the answer that the caller has defined, and show the verdict.

    Args:
        exercise_id: The exercise, as `jitlings list` names it.
        record: Whether the attempt counts towards your progress.

    Returns:
        The verdict, with `.passed`, `.status` and `.message`.

    >>> def cap_speed(speed, limit):
    ...     return jnp.minimum(speed, limit)
    >>> result = check("first-repair")
    ✓ first-repair   2 of 2 checks pass...
    >>> result.passed
    True
    """
    exercise, caller, folder = find(exercise_id), sys._getframe(1), find_folder()
    say_stuck = partial(print, _STUCK, file=sys.stderr, flush=True)
    namespace = {**caller.f_globals, **caller.f_locals}
    if left := _leftovers.needed_by(exercise.defines, namespace):
        result = Result(exercise.id, "missing", problem=_LEFT_OVER.format(left[0]))
    else:
        result = judge_in_time(exercise, namespace, say_stuck)
    note_check(partial(report_of, result, exercise.frameworks))
    way_on = None
    if record and result.status not in ("missing", "unchecked"):
        progress = Progress(folder)
        progress.record_attempt(exercise.id, result.passed)
        if result.passed:
            way_on = draw_way_on(exercise, has_solution(folder, exercise), next_step(folder))
    show(draw_result(result, way_on=way_on))
    if result.status == "failed" and (replaced := patched()):
        print(_PATCHED.format(", ".join(replaced)), file=sys.stderr)
    if result.status == "failed" and in_kernel():
        show_button("Show a hint", partial(_next_hint, exercise))
    return ShownResult(**vars(result))


def hint(exercise_id: str, /) -> None:
    """Show the next of the exercise's three hints, after those that came before it.

    >>> hint("first-repair")
    Hint 1 of 3. ...
    """
    show(_next_hint(find(exercise_id)))


def reset(exercise_id: str, /) -> None:
    """Bring the exercise's starter back in a cell of its own, and undefine your answer.

    No cell of yours is changed, and your progress stays. Run your cell again to go back to it.

    >>> reset("first-repair")
    Your answer to `first-repair` is no longer defined, ...
    """
    exercise, namespace = find(exercise_id), sys._getframe(1).f_globals
    for name in exercise.defines:
        namespace.pop(name, None)
    if in_kernel():
        shell = sys.modules["IPython"].get_ipython()
        # A cell that only resets becomes the starter, so that Run All does not reset again.
        is_spare = _only_resets(shell.history_manager.input_hist_parsed[-1])
        shell.set_next_input(exercise.starter_cell, replace=is_spare)
    show(draw_reset(exercise, is_in_a_cell=in_kernel()))


def _only_resets(cell: str) -> bool:
    lines = [line.strip() for line in re.split(r"[;\n]", cell) if line.strip()]
    return sum("reset(" in line for line in lines) == 1 and all(
        re.fullmatch(_RESETS, line) for line in lines
    )


def _next_hint(exercise: Exercise) -> Drawing:
    folder = find_folder()
    count = Progress(folder).take_hint(exercise.id)
    return draw_hints(exercise, count, has_solution(folder, exercise))
