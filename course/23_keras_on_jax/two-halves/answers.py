# %% right: a scan over the halves
import jax
import keras
from keras import ops


class InHalves(keras.Sequential):
    def train_step(self, state, data):
        trainable, non_trainable, optimizer, metrics = state
        halves = jax.tree.map(lambda rows: rows.reshape(2, -1, *rows.shape[1:]), data)

        def loss_of(trainable):
            def one_half(carried, half):
                y_pred, carried = self.stateless_call(trainable, carried, half[0], training=True)
                return carried, ops.mean((y_pred - half[1]) ** 2)

            updated, losses = jax.lax.scan(one_half, non_trainable, halves)
            return losses.mean(), updated

        (loss, updated), grads = jax.value_and_grad(loss_of, has_aux=True)(trainable)
        trainable, optimizer = self.optimizer.stateless_apply(optimizer, grads, trainable)
        metrics = self.metrics[0].stateless_update_state(metrics, loss, len(data[0]))
        return {"loss": loss}, (trainable, updated, optimizer, metrics)


# %% wrong, state-not-threaded: mends only the layers
import jax
import keras
from keras import ops


class InHalves(keras.Sequential):
    def error(self, trainable, non_trainable, x, y):
        y_pred, non_trainable = self.stateless_call(trainable, non_trainable, x, training=True)
        return ops.mean((y_pred - y) ** 2), non_trainable

    def train_step(self, state, data):
        trainable, non_trainable, optimizer, metrics = state
        x, y = data
        half, slope = len(x) // 2, jax.value_and_grad(self.error, has_aux=True)
        (loss_a, updated), grads_a = slope(trainable, non_trainable, x[:half], y[:half])
        (loss_b, updated), grads_b = slope(trainable, updated, x[half:], y[half:])
        grads = jax.tree.map(lambda a, b: (a + b) / 2, grads_a, grads_b)
        trainable, _ = self.optimizer.stateless_apply(optimizer, grads, trainable)

        [tracker] = self.metrics
        metrics = tracker.stateless_update_state(metrics, (loss_a + loss_b) / 2, len(x))
        logs = {"loss": tracker.stateless_result(metrics)}
        return logs, (trainable, updated, optimizer, metrics)


# %% wrong, state-not-threaded: mends only the optimiser
import jax
import keras
from keras import ops


class InHalves(keras.Sequential):
    def error(self, trainable, non_trainable, x, y):
        y_pred, non_trainable = self.stateless_call(trainable, non_trainable, x, training=True)
        return ops.mean((y_pred - y) ** 2), non_trainable

    def train_step(self, state, data):
        trainable, non_trainable, optimizer, metrics = state
        x, y = data
        half, slope = len(x) // 2, jax.value_and_grad(self.error, has_aux=True)
        (loss_a, updated), grads_a = slope(trainable, non_trainable, x[:half], y[:half])
        (loss_b, updated), grads_b = slope(trainable, non_trainable, x[half:], y[half:])
        grads = jax.tree.map(lambda a, b: (a + b) / 2, grads_a, grads_b)
        trainable, optimizer = self.optimizer.stateless_apply(optimizer, grads, trainable)

        [tracker] = self.metrics
        metrics = tracker.stateless_update_state(metrics, (loss_a + loss_b) / 2, len(x))
        logs = {"loss": tracker.stateless_result(metrics)}
        return logs, (trainable, updated, optimizer, metrics)


# %% wrong, state-not-threaded: returns the state that it was given
import jax
import keras
from keras import ops


class InHalves(keras.Sequential):
    def error(self, trainable, non_trainable, x, y):
        y_pred, non_trainable = self.stateless_call(trainable, non_trainable, x, training=True)
        return ops.mean((y_pred - y) ** 2), non_trainable

    def train_step(self, state, data):
        trainable, non_trainable, optimizer, metrics = state
        x, y = data
        half, slope = len(x) // 2, jax.value_and_grad(self.error, has_aux=True)
        (loss_a, updated), grads_a = slope(trainable, non_trainable, x[:half], y[:half])
        (loss_b, updated), grads_b = slope(trainable, updated, x[half:], y[half:])
        grads = jax.tree.map(lambda a, b: (a + b) / 2, grads_a, grads_b)
        trainable, optimizer = self.optimizer.stateless_apply(optimizer, grads, trainable)

        [tracker] = self.metrics
        metrics = tracker.stateless_update_state(metrics, (loss_a + loss_b) / 2, len(x))
        logs = {"loss": tracker.stateless_result(metrics)}
        return logs, (trainable, non_trainable, optimizer, metrics)


# %% wrong: the whole batch in one call
import keras


class InHalves(keras.Sequential):
    pass


# %% wrong: an update for each half
import jax
import keras
from keras import ops


class InHalves(keras.Sequential):
    def error(self, trainable, non_trainable, x, y):
        y_pred, non_trainable = self.stateless_call(trainable, non_trainable, x, training=True)
        return ops.mean((y_pred - y) ** 2), non_trainable

    def train_step(self, state, data):
        trainable, non_trainable, optimizer, metrics = state
        x, y = data
        half, slope = len(x) // 2, jax.value_and_grad(self.error, has_aux=True)
        (loss_a, updated), grads_a = slope(trainable, non_trainable, x[:half], y[:half])
        (loss_b, updated), grads_b = slope(trainable, updated, x[half:], y[half:])
        for grads in [grads_a, grads_b]:
            trainable, optimizer = self.optimizer.stateless_apply(optimizer, grads, trainable)

        [tracker] = self.metrics
        metrics = tracker.stateless_update_state(metrics, (loss_a + loss_b) / 2, len(x))
        logs = {"loss": tracker.stateless_result(metrics)}
        return logs, (trainable, updated, optimizer, metrics)


# %% wrong: logs the loss, and leaves the metric alone
import jax
import keras
from keras import ops


class InHalves(keras.Sequential):
    def error(self, trainable, non_trainable, x, y):
        y_pred, non_trainable = self.stateless_call(trainable, non_trainable, x, training=True)
        return ops.mean((y_pred - y) ** 2), non_trainable

    def train_step(self, state, data):
        trainable, non_trainable, optimizer, metrics = state
        x, y = data
        half, slope = len(x) // 2, jax.value_and_grad(self.error, has_aux=True)
        (loss_a, updated), grads_a = slope(trainable, non_trainable, x[:half], y[:half])
        (loss_b, updated), grads_b = slope(trainable, updated, x[half:], y[half:])
        grads = jax.tree.map(lambda a, b: (a + b) / 2, grads_a, grads_b)
        trainable, optimizer = self.optimizer.stateless_apply(optimizer, grads, trainable)
        return {"loss": (loss_a + loss_b) / 2}, (trainable, updated, optimizer, metrics)
