"""The memory cells of the lessons."""

from collections.abc import Mapping

from jitlings.markup import bar, table, varies, words
from jitlings.notebook.output import show


def show_bytes(sizes: Mapping[str, int]) -> None:
    """Draw numbers of bytes, by label. They differ between devices, so nbval passes over them."""
    largest = max(sizes.values(), default=0) or 1
    rows = [
        [words(label), words(f"{size / 2**20:,.1f} MiB"), bar(size / largest)]
        for label, size in sizes.items()
    ]
    show(varies(table(["", "memory", ""], rows)))
