# %% right: copies on the device
import keras


class KeepBest(keras.callbacks.Callback):
    def on_train_begin(self, logs=None):
        self.lowest = float("inf")

    def on_epoch_end(self, epoch, logs):
        if logs["val_loss"] < self.lowest:
            self.lowest = logs["val_loss"]
            self.best = [(weight, weight.value.copy()) for weight in self.model.variables]

    def on_train_end(self, logs=None):
        for weight, value in self.best:
            weight.assign(value)


# %% wrong: copies only the trainable weights
import keras


class KeepBest(keras.callbacks.Callback):
    def on_train_begin(self, logs=None):
        self.lowest = float("inf")

    def on_epoch_end(self, epoch, logs):
        if logs["val_loss"] < self.lowest:
            self.lowest = logs["val_loss"]
            self.best = [(weight, weight.numpy()) for weight in self.model.trainable_weights]

    def on_train_end(self, logs=None):
        for weight, value in self.best:
            weight.assign(value)


# %% wrong: keeps the variables, which go on changing
import keras


class KeepBest(keras.callbacks.Callback):
    def on_train_begin(self, logs=None):
        self.lowest = float("inf")

    def on_epoch_end(self, epoch, logs):
        if logs["val_loss"] < self.lowest:
            self.lowest = logs["val_loss"]
            self.best = list(self.model.weights)

    def on_train_end(self, logs=None):
        self.model.set_weights(self.best)


# %% wrong, donated-array-reused: converts, which copies nothing
import keras
from keras import ops


class KeepBest(keras.callbacks.Callback):
    def on_train_begin(self, logs=None):
        self.lowest = float("inf")

    def on_epoch_end(self, epoch, logs):
        if logs["val_loss"] < self.lowest:
            self.lowest = logs["val_loss"]
            self.best = [ops.convert_to_tensor(weight) for weight in self.model.weights]

    def on_train_end(self, logs=None):
        self.model.set_weights(self.best)


# %% wrong: remembers the lowest loss of an earlier fit
import keras


class KeepBest(keras.callbacks.Callback):
    lowest = float("inf")

    def on_epoch_end(self, epoch, logs):
        if logs["val_loss"] < self.lowest:
            self.lowest = logs["val_loss"]
            self.best = self.model.get_weights()

    def on_train_end(self, logs=None):
        self.model.set_weights(self.best)


# %% wrong: goes back to the best weights after each epoch
import keras


class KeepBest(keras.callbacks.Callback):
    def on_train_begin(self, logs=None):
        self.lowest = float("inf")

    def on_epoch_end(self, epoch, logs):
        if logs["val_loss"] < self.lowest:
            self.lowest = logs["val_loss"]
            self.best = self.model.get_weights()
        self.model.set_weights(self.best)

    def on_train_end(self, logs=None):
        self.model.set_weights(self.best)
