"""The environment variables that the lessons want. A user's own program must not get them."""

import os
import sys
from collections.abc import Collection

# Both frameworks read these once, as they start. Left alone, each takes most of a GPU's memory,
# and TensorFlow's C++ log buries the messages that the lessons are about.
_FOR_THE_COURSE = {
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    # On some CPUs oneDNN turns itself on, rounds differently, and says so whatever the log level.
    "TF_ENABLE_ONEDNN_OPTS": "0",
}
_added: list[str] = []
_is_set = False


def set_for_the_course() -> None:
    """Set those that the user has not."""
    global _is_set
    _is_set = True
    for name in _FOR_THE_COURSE.keys() - os.environ.keys():
        os.environ[name] = _FOR_THE_COURSE[name]
        _added.append(name)


def keras_backend(frameworks: Collection[str]) -> str:
    """What Keras runs on in a process that needs `frameworks`. Its first import settles that."""
    is_on_jax = "keras" in frameworks and "jax" in frameworks and "tensorflow" not in frameworks
    return "jax" if is_on_jax else "tensorflow"


def choose_keras_backend(frameworks: Collection[str] = ()) -> None:
    """The course's choice holds, whatever keras.json or the user's shell prefers."""
    if "keras" not in sys.modules:
        os.environ["KERAS_BACKEND"] = keras_backend(frameworks)


def is_for_the_course() -> bool:
    return _is_set


def unset() -> None:
    global _is_set
    _is_set = False
    while _added:
        os.environ.pop(_added.pop(), None)
