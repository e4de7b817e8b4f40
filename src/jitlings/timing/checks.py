"""What must be true before a timing means anything: the right result, on the right device."""

from typing import Any

from jitlings.errors import JitlingsError
from jitlings.lazy import jax, np
from jitlings.timing import devices

# Compilers reorder float32 sums, and a GPU multiplies matrices at a lower precision still.
TOLERANCE = {"cpu": 1e-4, "gpu": 1e-2}


def check_home(name: str, result: Any, device: str) -> str:
    """Where `result` lives. It is an error if the work was done on some other device."""
    leaves = devices.leaves(result)
    homes = {devices.home(leaf) for leaf in leaves if devices.movable(leaf, device)}
    if homes and device not in homes:
        raise JitlingsError(
            f"The variant {name!r} was to run on {device}, but its result is on "
            f"{', '.join(sorted(homes))}. Pass its arrays as arguments, so that they can be moved, "
            "and do not choose a device inside it."
        )
    return ", ".join(sorted(homes or set(map(devices.home, leaves)))) or "host"


def check_equal(first: str, expected: Any, name: str, result: Any, device: str) -> None:
    tolerance = TOLERANCE[device.partition(":")[0]]
    if difference := _difference(devices.leaves(expected), devices.leaves(result), tolerance):
        raise JitlingsError(
            f"The variants {first!r} and {name!r} (on {device}) give different results: "
            f"{difference}. If they are meant to, pass `same=False`."
        )


def _difference(expected: list[Any], found: list[Any], tolerance: float) -> str | None:
    if len(expected) != len(found):
        return f"{len(expected)} values against {len(found)}"
    for a, b in zip(map(_on_host, expected), map(_on_host, found), strict=True):
        if a.shape != b.shape:
            return f"shape {a.shape} against {b.shape}"
        if a.dtype.kind in "fc" and b.dtype.kind in "fc":
            # Rounding is relative to the typical entry, even where an entry cancels to near zero.
            sizes = np.abs(a[np.isfinite(a)])
            floor = tolerance * np.median(sizes[sizes > 0]) if sizes.any() else 1e-7
            agree = np.isclose(b, a, rtol=tolerance, atol=floor, equal_nan=True)
        else:
            agree = np.asarray(a == b)
        if not agree.all():
            at = np.unravel_index(agree.argmin(), agree.shape)
            return f"{a[at]!s} against {b[at]!s}" + (f" at {list(map(int, at))}" if at else "")
    return None


def _on_host(leaf: Any) -> Any:
    if devices.framework_of(leaf) == "jax" and jax.dtypes.issubdtype(
        leaf.dtype, jax.dtypes.prng_key
    ):
        leaf = jax.random.key_data(leaf)
    return np.asarray(leaf)
