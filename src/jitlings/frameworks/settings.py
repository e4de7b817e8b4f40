"""Hold the frameworks' global settings at their defaults for a while."""

import logging
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from jitlings.errors import JitlingsError
from jitlings.frameworks.environment import choose_keras_backend, keras_backend
from jitlings.frameworks.libraries import requires
from jitlings.frameworks.originals import unpatched
from jitlings.lazy import jax, np, tf

# These take effect as JAX starts, and the checks bring their own devices.
_READ_AT_START = ("jax_platforms", "jax_num_cpu_devices")
_PRINT_DEFAULTS = "import jax, pickle; print(pickle.dumps(jax.config.values).hex())"
_jax_defaults: dict[str, object] = {}


@contextmanager
def usual_settings(frameworks: Collection[str]) -> Iterator[None]:
    """Inside the block the libraries are as they were installed. Afterwards they are as before."""
    if "keras" in frameworks:
        choose_keras_backend(frameworks)
    requires(*frameworks)
    with ExitStack() as stack:
        stack.enter_context(unpatched())
        stack.enter_context(np.errstate(all="warn"))
        if "jax" in frameworks:
            _usual_jax(stack)
        if "tensorflow" in frameworks:
            _usual_tensorflow(stack)
        if "keras" in frameworks:
            _usual_keras(stack, keras_backend(frameworks))
        yield


def remember_jax_defaults() -> None:
    """For a process in which nothing has changed them yet."""
    _jax_defaults.update(jax.config.values)


def _defaults() -> dict[str, object]:
    """JAX does not keep the value that an option had at first, so a new interpreter is asked."""
    if not _jax_defaults:
        clean = {name: text for name, text in os.environ.items() if not name.startswith("JAX_")}
        clean["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
        command = [sys.executable, "-P", "-c", _PRINT_DEFAULTS]
        asked = subprocess.run(command, env=clean, capture_output=True, text=True)
        if asked.returncode:
            raise JitlingsError(f"A new Python cannot import JAX: {asked.stderr.strip()[-300:]}")
        _jax_defaults.update(pickle.loads(bytes.fromhex(asked.stdout.split()[-1])))
    return {name: value for name, value in _jax_defaults.items() if name not in _READ_AT_START}


def _usual_jax(stack: ExitStack) -> None:
    from jax._src import config

    # What `with jax.disable_jit():` or `jax.set_mesh` has set holds for this thread alone.
    for option in vars(config).values():
        if isinstance(option, config.config_ext.Config):
            stack.callback(option.set_local, option.swap_local(config.config_ext.unset))
    stack.callback(set_jax_options, dict(jax.config.values))
    set_jax_options(_defaults())
    try:
        jax.devices()
    except (RuntimeError, AssertionError):  # It was told to use a platform that this machine lacks.
        set_jax_options({"jax_platforms": "cpu"})
    if jax.default_backend() != "cpu":  # A GPU rounds differently.
        stack.enter_context(jax.default_device("cpu"))


def _usual_tensorflow(stack: ExitStack) -> None:
    from tensorflow.python.eager import context
    from tensorflow.python.framework import config

    def set_determinism(on: bool) -> None:
        (config.enable_op_determinism if on else config.disable_op_determinism)()

    stack.enter_context(context.eager_mode())
    _hold(stack, tf.config.functions_run_eagerly, tf.config.run_functions_eagerly, False)
    _hold(stack, config.is_op_determinism_enabled, set_determinism, False)
    _hold(stack, context.global_seed, tf.random.set_seed, None)
    _hold(stack, tf.config.optimizer.get_jit, tf.config.optimizer.set_jit, "")
    if tf.config.list_physical_devices("GPU"):
        stack.enter_context(tf.device("CPU"))


def _usual_keras(stack: ExitStack, backend: str) -> None:
    from keras import config

    if config.backend() != backend:  # The answer's classes are made for the other one.
        raise JitlingsError(
            f"Keras was imported here with its {config.backend()} backend, and this exercise is "
            f"for its {backend} backend. Keras keeps the backend of its first import, and "
            "TensorFlow imports it too. Restart the kernel, and run the exercise's cell first. "
            f'Just before `import keras`, it can set `os.environ["KERAS_BACKEND"] = "{backend}"`.'
        )
    _hold(stack, config.dtype_policy, config.set_dtype_policy, "float32")
    _hold(stack, config.floatx, config.set_floatx, "float32")
    _hold(stack, config.epsilon, config.set_epsilon, 1e-7)
    _hold(stack, config.image_data_format, config.set_image_data_format, "channels_last")


def _hold(stack: ExitStack, get: Callable[[], Any], put: Callable[[Any], Any], usual: Any) -> None:
    """Setting some of these empties a cache, so one that has the value already is left alone."""

    def make(wanted: object) -> None:
        if get() != wanted:
            put(wanted)

    stack.callback(make, get())
    make(usual)


@contextmanager
def no_warnings() -> Iterator[None]:
    """Silence Python's warnings, and all that TensorFlow logs."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def graphs_are_off(frameworks: Collection[str]) -> bool:
    return "tensorflow" in frameworks and tf.config.functions_run_eagerly()


def set_jax_options(wanted: Mapping[str, object]) -> None:
    current = dict(jax.config.values)
    for name, value in wanted.items():
        if current[name] != value:
            jax.config.update(name, value)
