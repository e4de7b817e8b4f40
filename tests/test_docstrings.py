"""The examples in the package's docstrings run, and print what they say."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

from jitlings import lazy

SOURCE = Path(__file__).parents[1] / "src"
WITH_EXAMPLES = [
    ".".join(path.relative_to(SOURCE).with_suffix("").parts)
    for path in sorted(SOURCE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples(name, home):
    usual_names = {"jax": lazy.jax, "jnp": lazy.jnp, "np": lazy.np}
    failed, tried = doctest.testmod(
        import_module(name), extraglobs=usual_names, optionflags=doctest.ELLIPSIS, verbose=False
    )
    assert (failed, tried > 0) == (0, True)
