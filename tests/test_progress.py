"""Progress survives, and nothing that is wrong with it stops the learner."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from jitlings.workspace.progress import Progress, Standing

VERSION_1 = (
    '{"version": 1, "exercises": {"piecewise": {"passed": true, "attempts": 2, "hints": 1}}}'
)


@pytest.fixture
def progress(tmp_path):
    progress = Progress(tmp_path)
    progress.file.parent.mkdir()
    progress.file.write_text(VERSION_1)
    return progress


def test_format_1_opens_and_a_pass_stays(progress):
    progress.record_attempt("piecewise", passed=False)
    assert progress.read()["piecewise"] == Standing(passed=True, attempts=3, hints=1)


@pytest.mark.parametrize(
    "damage", [b"", b"\xff\0", b"[]", b'{"version": 1, "exercises": {"a": 1}}']
)
def test_a_damaged_file_is_kept_and_replaced(progress, damage, capsys):
    progress.file.write_bytes(damage)
    assert not progress.read()
    progress.record_attempt("piecewise", passed=True)
    assert progress.read()["piecewise"].passed
    assert progress.file.with_name("progress.1.json").read_bytes() == damage
    assert "damaged" in capsys.readouterr().err


def test_a_read_only_file_is_left_alone(progress, capsys):
    progress.file.chmod(0o444)
    progress.record_attempt("safe-gradient", passed=True)
    assert progress.file.read_text() == VERSION_1
    assert "read-only" in capsys.readouterr().err


def test_a_newer_format_is_left_alone(progress, capsys):
    progress.file.write_text('{"version": 99}')
    progress.record_attempt("piecewise", passed=True)
    assert progress.file.read_text() == '{"version": 99}'
    assert "newer jitlings" in capsys.readouterr().err


def test_a_write_that_fails_half_way_changes_nothing(progress, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    progress.record_attempt("safe-gradient", passed=True)
    assert progress.file.read_text() == VERSION_1


def test_notebooks_that_save_at_once_lose_nothing(progress):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: progress.record_attempt(f"exercise-{n}", True), range(12)))
    assert len(progress.read()) == 13
