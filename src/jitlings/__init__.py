"""A course on what goes wrong when JAX and TensorFlow trace Python.

Names load on first use, so that importing the package costs nothing and loads no framework.
"""

import importlib
import os
import sys
from typing import Any

# Both frameworks read these once, as they start. Left alone, each takes most of a GPU's memory,
# and TensorFlow's C++ log buries the messages that the lessons are about.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# On some CPUs oneDNN turns itself on, rounds differently, and says so whatever the log level.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

_HOMES = {
    "check": "jitlings.display.notebook",
    "diagnose": "jitlings.diagnosis",
    "explain": "jitlings.diagnosis",
    "fails": "jitlings.display.failure",
    "hint": "jitlings.display.notebook",
    "misleads": "jitlings.display.failure",
    "progress": "jitlings.display.notebook",
}
__all__ = ["check", "diagnose", "explain", "fails", "hint", "misleads", "progress"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jitlings' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    importlib.import_module("jitlings.display.magic").register(shell)


if sys.modules.get("IPython") and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
