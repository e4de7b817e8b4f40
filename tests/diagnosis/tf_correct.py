"""Correct TensorFlow programs, many of which look like a fault."""

import keras
import tensorflow as tf

ONE = tf.constant(1.0)
XS = tf.constant([1.0, -2.0, 3.0])


def variables_count_for_each_instance():
    class Scaler:
        def __init__(self):
            self.calls = tf.Variable(0.0)

        @tf.function
        def __call__(self, x):
            return x * self.calls.assign_add(1.0)

    return [Scaler()(ONE) for _ in range(3)]


def variable_made_on_the_first_call():
    class Total(tf.Module):
        total = None

        @tf.function
        def __call__(self, x):
            if self.total is None:
                self.total = tf.Variable(0.0)
            return self.total.assign_add(x) + 0

    total = Total()
    return total(ONE), total(ONE)


def graph_randomness():
    noisy = tf.function(lambda x: x + tf.random.normal([]))
    return noisy(ONE), noisy(ONE)


def stored_once_after_the_cond():
    class Store:
        def keep(self, value):
            self.value = value

    store = Store()

    @tf.function
    def amplify(x):
        store.keep(tf.cond(x > 0.5, lambda: 2 * x, lambda: x))
        return store.value

    return amplify(ONE), amplify(ONE / 4)


def attribute_assigned_in_the_branch_itself():
    class Store:
        value = 0.0

    store = Store()

    @tf.function
    def amplify(x):
        if x > 0.5:
            store.value = 2 * x
        else:
            store.value = x
        return store.value

    return amplify(ONE), amplify(ONE / 4)


def graph_loop_with_a_tensor_array():
    @tf.function
    def running(xs):
        total, out = 0.0, tf.TensorArray(tf.float32, size=len(xs))
        for i in tf.range(len(xs)):
            if xs[i] > 0:
                total += xs[i]
            out = out.write(i, total)
        return out.stack()

    return running(tf.ones(40)), running(XS)


def python_flag():
    @tf.function
    def layer(x, training):
        return x / 2 if training else x

    return [layer(ONE, training) for training in (True, False, True, False)]


def input_signature():
    total = tf.function(lambda xs: tf.reduce_sum(xs), input_signature=[tf.TensorSpec([None])])
    return [total(tf.ones(n)) for n in range(1, 8)]


def keras_training_with_lazy_layers():
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.hidden, self.dropout = keras.layers.Dense(2), keras.layers.Dropout(0.5)

        def call(self, x):
            return self.dropout(self.hidden(x), training=True)

    net, optimizer = Net(), keras.optimizers.SGD(0.1)

    @tf.function
    def step(x):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(net(x) ** 2)
        optimizer.apply(tape.gradient(loss, net.trainable_variables), net.trainable_variables)
        return loss

    return [step(XS[None]) for _ in range(3)]


def a_dataset_iterator_steps_in_the_graph():
    batches = iter(tf.data.Dataset.range(5))

    @tf.function
    def fetch():
        return next(batches)

    return [fetch() for _ in range(3)]


def two_shapes_in_two_modes():
    @tf.function
    def scale(xs, training):
        return 2 * xs if training else xs

    return [scale(xs, training) for xs in (ONE, XS) for training in (True, False)]
