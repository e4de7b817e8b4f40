"""How the frameworks are set up in a process that only grades."""

import os
import re
import sys
from contextlib import suppress
from importlib import import_module

from jitlings.frameworks.originals import unpatched
from jitlings.frameworks.settings import remember_jax_defaults, set_jax_options

# Checks run tiny programs once, so compiling them well is wasted. XLA aborts on a flag that it does
# not know, so these are kept to the version that was tried.
_QUICK_TO_COMPILE = (
    "--xla_backend_optimization_level=0 --xla_cpu_use_fusion_emitters=false "
    "--xla_cpu_parallel_codegen_split_count=1"
)
_KNOWS_THE_FLAGS = "0.10.2"
_IMPORTED_AT_FIRST_USE = {
    "jax": ("jax.extend.core", "jax.experimental.checkify", "jaxlib.mlir.dialects.mhlo")
}
_ON_THE_CPU = {"jax_platforms": "cpu", "jax_platform_name": "", "jax_default_device": None}


def grading_environment(keras_backend: str) -> dict[str, str]:
    """Environment variables. A version that does not know one of JAX's own ignores it."""
    return {
        "JAX_PLATFORMS": "cpu",
        "CUDA_VISIBLE_DEVICES": "-1",
        # An endless program then stops the statement that started it, and not a later one.
        "JAX_CPU_ENABLE_ASYNC_DISPATCH": "false",
        "KERAS_BACKEND": keras_backend,
        # No keras.json is read or made. A confined import of TensorFlow would fail to open one.
        "KERAS_HOME": os.devnull,
        "MPLBACKEND": "agg",
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
    }


def preload(framework: str) -> None:
    """Import it, and what it would import later. Nothing is computed, so a fork stays safe."""
    for module in (framework, *_IMPORTED_AT_FIRST_USE.get(framework, ())):
        with suppress(Exception):  # The check that needs it will say so.
            import_module(module)
    if framework == "jax" and "jaxlib" in sys.modules:
        _compile_quickly()
        remember_jax_defaults()
    with unpatched():  # It finds the originals once, for every fork.
        pass


def stay_on_the_cpu() -> None:
    """Undo what a statement has said about the machine that it was written on."""
    flags = os.environ.pop("XLA_FLAGS", "")  # XLA aborts on one that is for another version.
    if "jax" in sys.modules:
        set_jax_options(_ON_THE_CPU)
        if count := re.search(r"xla_force_host_platform_device_count=(\d+)", flags):
            with suppress(RuntimeError):  # JAX has started, and would ignore the flag too.
                set_jax_options({"jax_num_cpu_devices": int(count[1])})


def _compile_quickly() -> None:
    """JAX's XLA reads its flags once. They are then taken away from TensorFlow's, which differs."""
    if sys.modules["jaxlib"].__version__ == _KNOWS_THE_FLAGS:
        os.environ["XLA_FLAGS"] = _QUICK_TO_COMPILE
        import_module("jaxlib.xla_client").CompileOptions()
        del os.environ["XLA_FLAGS"]
