from typing import Any

import keras
import numpy as np

from jitlings.grading.kit import Checks, Draw, Failure, brief, matches, require

from ..restart import restarter

checks = Checks()

_X = np.float32([[3], [7], [-2], [5]])
_STORY = "the epoch whose weights the model has after fit, where the epochs' val_loss is {0}"


def _inputs(draw: Draw, epochs: int) -> tuple[Any]:
    return (draw.floats(epochs),)


def _same(these: list[Any], those: list[Any]) -> bool:
    return all(map(np.allclose, these, those))


def _trainer(new_callback: Any) -> Any:
    """A function that fits with the validation losses that it is given, and finds the epoch."""
    normalise = keras.layers.BatchNormalization(momentum=0.75, center=False, scale=False)
    dense = keras.layers.Dense(1, kernel_initializer="zeros")
    model = keras.Sequential([keras.Input((1,)), normalise, dense])
    model.compile(keras.optimizers.SGD(0.125), "mse")
    restart = restarter(model)

    def fit(losses: Any, *callbacks: Any) -> list[list[Any]]:
        after = []

        def validate(epoch: int, logs: dict[str, float]) -> None:
            logs["val_loss"] = float(losses[epoch])
            after.append(model.get_weights())

        restart()
        first = keras.callbacks.LambdaCallback(on_epoch_end=validate)
        model.fit(_X, _X, epochs=len(losses), callbacks=[first, *callbacks], verbose=0)
        return after

    def epoch_kept(losses: Any) -> int:
        usual, after = fit(losses), fit(losses, new_callback())
        is_unchanged = len(after) == len(usual) and all(map(_same, after, usual))
        require(is_unchanged, "the callback changes the training before its end")
        final = model.get_weights()
        for epoch, weights in enumerate(after):
            if _same(final, weights):
                return epoch
        best, story = after[np.argmin(losses)], _STORY.format(brief(losses))
        pairs = zip(model.weights, final, best, strict=True)
        others = [weight.name for weight, has, had in pairs if not np.allclose(has, had)]
        raise Failure(f"the weights are those of no one epoch; {others} are not the best's", story)

    return epoch_kept


@checks.add("the best epoch comes back")
def _(KeepBest: Any) -> None:
    edges = [
        (np.float32(losses),)
        for losses in ([5, 3, 4], [4, 3, 3, 6], [6, 4, 3], [4e9, 3e9, 5e9, 6e9])
    ]
    fit = _trainer(KeepBest)
    matches(fit, np.argmin, _inputs, sizes=[5], edges=edges, trials=3, story=_STORY)


@checks.add("in a second fit")
def _(KeepBest: Any) -> None:
    callback = KeepBest()
    fit = _trainer(lambda: callback)

    def second(losses: Any) -> int:
        fit(np.float32([-20, -10]))
        return fit(losses)

    story = f"{_STORY}, and the same callback has served a fit with lower losses"
    matches(second, np.argmin, _inputs, sizes=[4], trials=3, story=story)
