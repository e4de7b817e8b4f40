from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jitlings.grading.kit import Checks, Draw, Failure, compiles_once, expect_run, matches

checks = Checks()

_TYPES = {"w": jax.ShapeDtypeStruct((4, 2), "float32")}
_WEIGHTS = {"w": np.ones((4, 2), "float32")}


def model(weights: Any, batch: Any) -> Any:
    return jnp.matmul(batch, weights["w"])


def _reference(weights: Any, rows: Any) -> Any:
    return rows @ weights["w"]


def batch_size(weights: Any, batch: Any) -> Any:
    return jnp.full(len(batch), len(batch))


def _inputs(draw: Draw, count: int) -> tuple[Any, Any]:
    return {"w": draw.floats(4, 2)}, draw.floats(count, 4)


def _rows(count: int) -> Any:
    return np.ones((count, 4), "float32")


def _started(make_server: Any, model: Any, sizes: tuple[int, ...]) -> Any:
    try:
        serve = make_server(model, _TYPES, sizes)
    except Exception as error:
        raise Failure("", f"make_server(model, weight_types, {sizes})") from error
    return lambda weights, rows: serve(jax.device_put(weights), rows)


@checks.add("the results")
def _(make_server: Any) -> None:
    story = "make_server(model, weight_types, (2, 5))({0}, {1})"
    serve = _started(make_server, model, (2, 5))
    matches(
        serve, _reference, _inputs, sizes=[1, 2, 3, 5], trials=2, story=story, rtol=1e-2, atol=0.2
    )


@checks.add("the size at which the model runs")
def _(make_server: Any) -> None:
    serve = _started(make_server, batch_size, (6, 1, 3))
    expect_run(
        "the batch sizes that the model sees, for sizes (6, 1, 3) and requests of 1 to 6 rows",
        lambda: [int(np.asarray(serve(_WEIGHTS, _rows(count)))[0]) for count in range(1, 7)],
        equals=[1, 3, 3, 6, 6, 6],
    )


@checks.add("compilations while serving")
def _(make_server: Any) -> None:
    servers = []
    try:
        compiles_once(
            "make_server(model, weight_types, (2, 5)), and then requests of 1, 2 and 4 rows",
            lambda: servers.append(_started(make_server, model, (2, 5))),
            lambda: [servers[-1](_WEIGHTS, _rows(count)) for count in (1, 2, 4)],
        )
    except Failure as failure:
        if failure.cause != "retracing":
            raise
        is_model = "jit(model)" in failure.actual
        raise Failure(
            f"a request waits while {'the model' if is_model else 'an operation'} is compiled",
            failure.call,
            "no compilation after `make_server`",
            failure.actual.replace(" more", ""),
            "retracing" if is_model else "compiled-op-by-op",
        ) from None
