import pytest


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty current folder, in which jitlings finds its working folder as it does for users."""
    monkeypatch.delenv("JITLINGS_HOME")
    monkeypatch.chdir(tmp_path)
    return tmp_path
