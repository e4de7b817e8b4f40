# %% right: tf.while_loop
import tensorflow as tf


def drain(level, rate):
    with tf.GradientTape() as tape:
        tape.watch(rate)
        [level] = tf.while_loop(
            lambda h: h > 1, lambda h: [h - rate * h**0.5], [level], maximum_iterations=200
        )
    return level, tape.gradient(level, rate), ~(level > 1)


# %% right: carries the derivative forwards, with no tape
import tensorflow as tf


def drain(level, rate):
    slope, minutes = 0.0, 0
    while level > 1 and minutes < 200:
        root = tf.sqrt(level)
        slope -= root + rate * slope / (2 * root)
        level, minutes = level - rate * root, minutes + 1
    return level, slope, level <= 1


# %% right: a range with a break
import tensorflow as tf


def drain(level, rate):
    with tf.GradientTape() as tape:
        tape.watch(rate)
        for _ in tf.range(200):
            level -= rate * tf.sqrt(level)
            if level <= 1:
                break
    return level, tape.gradient(level, rate), level <= 1


# %% wrong, unsupported-under-xla: a counter in the condition
import tensorflow as tf


def drain(level, rate):
    with tf.GradientTape() as tape:
        tape.watch(rate)
        minutes = 0
        while level > 1 and minutes < 200:
            level, minutes = level - rate * tf.sqrt(level), minutes + 1
    return level, tape.gradient(level, rate), level <= 1


# %% wrong: always says that it drained
import tensorflow as tf


def drain(level, rate):
    with tf.GradientTape() as tape:
        tape.watch(rate)
        while level > 1:
            tf.autograph.experimental.set_loop_options(maximum_iterations=200)
            level -= rate * tf.sqrt(level)
    return level, tape.gradient(level, rate), True


# %% wrong: a limit that is too low
import tensorflow as tf


def drain(level, rate):
    with tf.GradientTape() as tape:
        tape.watch(rate)
        while level > 1:
            tf.autograph.experimental.set_loop_options(maximum_iterations=100)
            level -= rate * tf.sqrt(level)
    return level, tape.gradient(level, rate), level <= 1


# %% wrong: a generous limit
import tensorflow as tf


def drain(level, rate):
    with tf.GradientTape() as tape:
        tape.watch(rate)
        while level > 1:
            tf.autograph.experimental.set_loop_options(maximum_iterations=1000)
            level -= rate * tf.sqrt(level)
    return level, tape.gradient(level, rate), level <= 1


# %% wrong: takes the last minute for a failure
import tensorflow as tf


def drain(level, rate):
    with tf.GradientTape() as tape:
        tape.watch(rate)
        minutes = 0
        for _ in tf.range(200):
            level, minutes = level - rate * tf.sqrt(level), minutes + 1
            if level <= 1:
                break
    return level, tape.gradient(level, rate), minutes < 200


# %% wrong: masks the minutes after the end, which take the root of a negative level
import tensorflow as tf


def drain(level, rate):
    with tf.GradientTape() as tape:
        tape.watch(rate)
        for _ in tf.range(200):
            tf.autograph.experimental.set_loop_options(maximum_iterations=200)
            level = tf.where(level > 1, level - rate * tf.sqrt(level), level)
    return level, tape.gradient(level, rate), level <= 1
