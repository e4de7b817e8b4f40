"""The notebooks that go out. They come from the sources, and never from anybody's working copy."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from jitlings.chapters import IS_A_CLONE
from jitlings.classroom.assignment import own_chapters
from jitlings.course import Exercise, current, find, in_chapter, installed, using
from jitlings.course.checking_files import files_for_checking, files_in, lay_out
from jitlings.errors import JitlingsError
from jitlings.grading.files import grade
from jitlings.grading.isolation import Sandbox
from jitlings.grading.proof import claims, false_claim
from jitlings.grading.reading import Work
from jitlings.grading.result import Result
from jitlings.workspace.cells import without_replaced

_PARTS = ("notebooks", "exercises")


def notebooks_of(names: Collection[str]) -> dict[str, bytes]:
    """By path, the lesson, exercises and figures of each chapter or page."""
    own = [name for name in names if name in own_chapters()]
    found: dict[str, bytes] = {}
    for name in (name for name in names if name not in own):
        found |= _installed(name)
    return found | _built_afresh(own) if own else found


def our_exercises() -> Sequence[Exercise]:
    """This install's, less any that the instructor's own course has replaced."""
    return current().base_exercises if own_chapters() else installed().exercises


def own_exercises(chapters: Collection[str]) -> list[Exercise]:
    return [e for chapter in own_chapters() if chapter in chapters for e in in_chapter(chapter)]


def require_sound(exercises: Sequence[Exercise], for_students: bool) -> None:
    """Each right answer passes and each wrong one fails, also with only what students get."""
    if not exercises:
        return
    faults = list(_faults(exercises))
    if for_students and not faults:
        faults = list(_faults_as_handed_out(exercises))
    if faults:
        raise JitlingsError("\n".join(["Nothing was made. Mend these first:", *faults]))


def _faults(exercises: Sequence[Exercise]) -> Iterator[str]:
    with Sandbox() as sandbox:
        for exercise in exercises:
            for sample in claims(exercise):
                result = _verdict(exercise, sandbox, sample.source)
                if result.passed != sample.is_right:
                    yield f"✗ {exercise.id}: {false_claim(sample, result)}"


def _verdict(exercise: Exercise, sandbox: Sandbox, source: str) -> Result:
    return grade(Work((source,)), [exercise], sandbox)[0]


def _faults_as_handed_out(exercises: Sequence[Exercise]) -> Iterator[str]:
    public = files_for_checking(exercises, hidden=False)
    with (
        tempfile.TemporaryDirectory() as root,
        using(lay_out(public, Path(root))),
        Sandbox() as box,
    ):
        for exercise in exercises:
            result = _verdict(find(exercise.id), box, exercise.solution)
            if not result.passed:
                yield (
                    f"✗ {exercise.id}: its checks need a file that students do not get. Put data "
                    f"in data/, and modules in the chapter's folder. {result.message}"
                )


def _installed(name: str) -> dict[str, bytes]:
    root = installed().root
    parts = _PARTS if name in installed().chapters else _PARTS[:1]
    paths = [root / part / f"{name}.ipynb" for part in parts]
    if absent := [path for path in paths if not path.exists()]:
        raise JitlingsError(f"This install of jitlings lacks {absent[0].relative_to(root)}.")
    if IS_A_CLONE:  # Its owner may have taken the course in it.
        from jitlings.course.build import stale

        with using(root):
            changed = [path for path in stale(root, name) if path in paths]
        if changed:
            raise JitlingsError(
                f"{changed[0]} has been changed or run since it was built, and that would go out. "
                f"Run jitlings build {name} in {root}, which keeps a copy of it."
            )
    paths += files_in(root / "notebooks" / "figures" / name)
    return {path.relative_to(root).as_posix(): without_replaced(path) for path in paths}


def _built_afresh(chapters: Sequence[str]) -> dict[str, bytes]:
    """In a folder that has only these chapters, so that no output can mention another."""
    from jitlings.course.build import build

    source = current().root
    sources = files_for_checking(own_exercises(chapters), hidden=True)
    for path in (path for name in chapters for path in files_in(source / "course" / name)):
        sources[path.relative_to(source).as_posix()] = path.read_bytes()
    with tempfile.TemporaryDirectory() as scratch, using(root := lay_out(sources, Path(scratch))):
        return dict(made for name in chapters for made in build(root, name, parts=_PARTS))
