# %% right: call leaves the share in a weight
import keras
from keras import ops


class WatchedNet(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden = keras.layers.Dense(4, activation="relu")
        self.head = keras.layers.Dense(1)
        self.share = self.add_weight(shape=(), initializer="zeros", trainable=False)
        self.active = keras.metrics.Mean(name="active")

    def call(self, x):
        features = self.hidden(x)
        self.share.assign(ops.mean(ops.cast(features > 0, "float32")))
        return self.head(features)

    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        self.active.update_state(self.share, sample_weight=len(x))
        return super().compute_loss(x, y, y_pred, sample_weight, training)


# %% wrong, state-in-stateless-call: reads the weights in compute_metrics
import keras


class WatchedNet(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden = keras.layers.Dense(4, activation="relu")
        self.head = keras.layers.Dense(1)
        self.active = keras.metrics.Mean(name="active")

    def call(self, x):
        return self.head(self.hidden(x))

    def compute_metrics(self, x, y, y_pred, sample_weight=None):
        self.active.update_state(self.hidden(x) > 0)
        return super().compute_metrics(x, y, y_pred, sample_weight)


# %% wrong: measures the predictions
import keras


class WatchedNet(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden = keras.layers.Dense(4, activation="relu")
        self.head = keras.layers.Dense(1)
        self.active = keras.metrics.Mean(name="active")

    def call(self, x):
        return self.head(self.hidden(x))

    def compute_metrics(self, x, y, y_pred, sample_weight=None):
        self.active.update_state(y_pred > 0)
        return super().compute_metrics(x, y, y_pred, sample_weight)


# %% wrong: a short batch counts as much as a full one
import keras
from keras import ops


class WatchedNet(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden = keras.layers.Dense(4, activation="relu")
        self.head = keras.layers.Dense(1)
        self.share = self.add_weight(shape=(), initializer="zeros", trainable=False)
        self.active = keras.metrics.Mean(name="active")

    def call(self, x):
        features = self.hidden(x)
        self.share.assign(ops.mean(ops.cast(features > 0, "float32")))
        return self.head(features)

    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        self.active.update_state(self.share)
        return super().compute_loss(x, y, y_pred, sample_weight, training)


# %% wrong: only in training
import keras


class WatchedNet(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden = keras.layers.Dense(4, activation="relu")
        self.head = keras.layers.Dense(1)
        self.active = keras.metrics.Mean(name="active")

    def call(self, x):
        return self.head(self.hidden(x))

    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        if training:
            self.active.update_state(self.hidden(x) > 0)
        return super().compute_loss(x, y, y_pred, sample_weight, training)


# %% wrong: drops the sample weights from the loss
import keras


class WatchedNet(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden = keras.layers.Dense(4, activation="relu")
        self.head = keras.layers.Dense(1)
        self.active = keras.metrics.Mean(name="active")

    def call(self, x):
        return self.head(self.hidden(x))

    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        self.active.update_state(self.hidden(x) > 0)
        return super().compute_loss(x, y, y_pred)


# %% wrong: weights the share by the sample weights
import keras


class WatchedNet(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden = keras.layers.Dense(4, activation="relu")
        self.head = keras.layers.Dense(1)
        self.active = keras.metrics.Mean(name="active")

    def call(self, x):
        return self.head(self.hidden(x))

    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        self.active.update_state(self.hidden(x) > 0, sample_weight)
        return super().compute_loss(x, y, y_pred, sample_weight, training)


# %% wrong: cuts the gradient of the hidden layer
import keras
from keras import ops


class WatchedNet(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden = keras.layers.Dense(4, activation="relu")
        self.head = keras.layers.Dense(1)
        self.active = keras.metrics.Mean(name="active")

    def call(self, x):
        return self.head(ops.stop_gradient(self.hidden(x)))

    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        self.active.update_state(self.hidden(x) > 0)
        return super().compute_loss(x, y, y_pred, sample_weight, training)
