"""Small TensorFlow programs for the widgets to look at, here and in the browser."""

# ruff: noqa: SIM108

import tensorflow as tf


class Store:
    def keep(self, value):
        self.value = value


store = Store()


@tf.function
def amplify(x):
    if x > 0.5:
        store.keep(2 * x)
    else:
        store.keep(x)
    return store.value


def clip(x, limit):
    if limit is None:
        return x
    if x > limit:
        x = tf.cast(limit, x.dtype)
    else:
        x = 2 * x
    for _ in tf.range(2):
        x += 1
    return x


class Scaler:
    def __init__(self):
        self.calls = 0
        self.total = tf.Variable(0.0)

    @tf.function
    def __call__(self, x):
        print("in Python")
        self.calls += 1
        self.total.assign_add(x)
        return x * self.calls


def announce(x):
    print("from Python")
    tf.print("from the graph", x)
    return x
