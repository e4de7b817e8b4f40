"""The lessons' table of bytes, whose figures nbval passes over."""

from jitlings.notebook.memory import show_bytes


def test_sizes_are_in_mebibytes_with_bars_in_proportion(capsys):
    show_bytes({"all": 2**31, "half": 2**30, "none": 0})
    assert capsys.readouterr().out.splitlines()[1:] == [
        "│ all | 2,048.0 MiB | ████████████",
        "│ half | 1,024.0 MiB | ██████",
        "│ none | 0.0 MiB | ▏",
    ]
