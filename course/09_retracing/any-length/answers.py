# %% right: a plain wrapper round a cumulative product
import tensorflow as tf


@tf.function(input_signature=[tf.TensorSpec([None]), tf.TensorSpec([])])
def faded_sum(ratings, factor):
    factors = tf.math.cumprod(tf.ones_like(ratings) * factor, exclusive=True)
    return tf.reduce_sum(ratings * factors)


def reputation(ratings, fade):
    return faded_sum(ratings, 1 / (1 + fade))


# %% wrong: a signature, and still the static shape
import tensorflow as tf


@tf.function(input_signature=[tf.TensorSpec([None], tf.float32), tf.TensorSpec([], tf.float32)])
def reputation(ratings, fade):
    ages = tf.range(ratings.shape[0], dtype=tf.float32)
    return tf.reduce_sum(ratings / (1 + fade) ** ages)


# %% wrong, retracing: reduce_retracing alone
import tensorflow as tf


@tf.function(reduce_retracing=True)
def reputation(ratings, fade):
    ages = tf.cast(tf.range(tf.shape(ratings)[0]), tf.float32)
    return tf.reduce_sum(ratings / (1 + fade) ** ages)


# %% wrong: runs eagerly
import tensorflow as tf


def reputation(ratings, fade):
    ages = tf.range(ratings.shape[0], dtype=tf.float32)
    return tf.reduce_sum(ratings / (1 + fade) ** ages)


# %% wrong: starts from the first rating, and there may be none
import tensorflow as tf


@tf.function(input_signature=[tf.TensorSpec([None]), tf.TensorSpec([])])
def reputation(ratings, fade):
    ages = tf.cast(tf.range(1, tf.size(ratings)), tf.float32)
    return ratings[0] + tf.reduce_sum(ratings[1:] / (1 + fade) ** ages)


# %% wrong, signature-mismatch: takes an empty shape for any shape
import tensorflow as tf


@tf.function(input_signature=[tf.TensorSpec([], tf.float32), tf.TensorSpec([], tf.float32)])
def reputation(ratings, fade):
    ages = tf.cast(tf.range(tf.size(ratings)), tf.float32)
    return tf.reduce_sum(ratings / (1 + fade) ** ages)
