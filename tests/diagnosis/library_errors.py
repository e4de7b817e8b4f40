"""Mistakes made with Flax, Equinox, Optax and Keras. Each is marked with its cause."""

import jax
import jax.numpy as jnp
import pytest

from jitlings.errors import JitlingsError
from jitlings.frameworks.libraries import requires

KEY, X = jax.random.key(0), jnp.ones((2, 2))


def _nnx():
    try:
        requires("flax.nnx")
    except JitlingsError as error:
        pytest.skip(str(error))
    from flax import nnx

    return nnx


def nnx_dropout_is_closed_over():
    nnx = _nnx()
    dropout = nnx.Dropout(0.5, rngs=nnx.Rngs(0))
    jax.jit(lambda x: dropout(x))(X)  # <- leaked-tracer


def nnx_returns_a_module_that_it_closed_over():
    nnx = _nnx()
    layer = nnx.Linear(2, 2, rngs=nnx.Rngs(0))
    nnx.jit(lambda: layer)()  # <- leaked-tracer


def nnx_layers_in_a_plain_list():
    nnx = _nnx()

    class Stack(nnx.Module):
        def __init__(self):
            self.layers = [nnx.Linear(2, 2, rngs=nnx.Rngs(0))]  # <- array-in-static-data

    Stack()


def nnx_layers_appended_to_a_plain_list():
    nnx = _nnx()

    class Stack(nnx.Module):
        def __init__(self):
            self.layers = []
            self.layers.append(nnx.Param(X))

    Stack()  # <- array-in-static-data


def nnx_array_replaces_none():
    nnx = _nnx()

    class Cache(nnx.Module):
        def __init__(self):
            self.last = None

    Cache().last = X  # <- array-in-static-data


def nnx_scan_returns_another_module():
    nnx = _nnx()
    scan = nnx.scan(lambda layer, x: (nnx.clone(layer), x), in_axes=(nnx.Carry, 0))
    scan(nnx.Linear(2, 2, rngs=nnx.Rngs(0)), X)  # <- carry-mismatch


def linen_batch_stats_are_not_mutable():
    from flax import linen as nn

    norm = nn.BatchNorm(use_running_average=False)
    norm.apply(norm.init(KEY, X), X)  # <- state-not-threaded


def linen_dropout_has_no_key():
    from flax import linen as nn

    nn.Dropout(0.5, deterministic=False).apply({}, X)  # <- state-not-threaded


def linen_module_sets_an_attribute():
    from flax import linen as nn

    class Net(nn.Module):
        def __call__(self, x):
            self.last = x

    Net().apply({}, X)  # <- mutated-copy


def equinox_module_is_assigned_to():
    import equinox as eqx

    eqx.nn.Linear(2, 2, key=KEY).weight = X  # <- mutated-copy


def equinox_array_is_static():
    import equinox as eqx

    class Grid(eqx.Module):
        points: jax.Array = eqx.field(static=True)

    Grid(X)  # <- array-in-static-data


def equinox_model_under_plain_jit():
    import equinox as eqx

    jax.jit(lambda model: 0.0)(eqx.nn.Lambda(jax.nn.relu))  # <- non-array-leaf


def equinox_model_under_plain_grad():
    import equinox as eqx

    jax.grad(lambda model: 0.0)(eqx.nn.Lambda(jax.nn.gelu))  # <- non-array-leaf


def equinox_traces_too_often():
    import equinox as eqx

    step = eqx.filter_jit(eqx.debug.assert_max_traces(lambda rate: X * rate, max_traces=1))
    step(0.9), step(0.8)  # <- retracing


def equinox_state_is_used_twice():
    import equinox as eqx

    norm, state = eqx.nn.make_with_state(eqx.nn.SpectralNorm)(
        eqx.nn.Linear(2, 2, key=KEY), "weight", num_power_iterations=1, key=KEY
    )
    norm(X[0], state), norm(X[0], state)  # <- state-not-threaded


def equinox_batch_norm_outside_vmap():
    import equinox as eqx

    norm, state = eqx.nn.make_with_state(eqx.nn.BatchNorm)(2, "batch", mode="batch")
    norm(X[0], state)  # <- vmap-axes-mismatch


def optax_is_given_an_activation():
    import optax

    optax.adam(0.1).init({"weight": X, "activation": jax.nn.relu})  # <- non-array-leaf


def optax_decays_without_the_parameters():
    import optax

    optimizer = optax.adamw(0.1)
    optimizer.update(X, optimizer.init(X))  # <- state-not-threaded


def optax_gradients_lack_a_key():
    import optax

    optax.apply_updates({"weight": X, "bias": X}, {"weight": X})  # <- tree-mismatch


def keras_input_meets_tensorflow():
    import keras
    import tensorflow as tf

    tf.sin(keras.Input((2,)))  # <- numpy-on-tracer


def keras_input_meets_numpy():
    import keras
    import numpy as np

    np.asarray(keras.Input((2,)))  # <- numpy-on-tracer


def keras_input_meets_if():
    import keras

    bool(keras.Input((2,)))  # <- branch-on-tracer


def keras_layer_grows_in_call():
    import keras

    class Late(keras.Layer):
        def build(self, shape):
            pass

        def call(self, x):
            self.dense = keras.layers.Dense(2)

    Late()(keras.ops.ones((2, 2)))  # <- variable-created-in-trace


def keras_layer_loops_over_the_batch():
    import keras
    import tensorflow as tf

    class Rows(keras.Layer):
        def call(self, x):
            return [row for row in x]

    tf.function(Rows(), input_signature=[tf.TensorSpec([None, 2])])(X)  # <- iterating-graph-tensor


def nnx_module_is_given_two_axes():
    nnx = _nnx()
    layer = nnx.Linear(2, 2, rngs=nnx.Rngs(0))
    nnx.vmap(lambda a, b: 0.0, in_axes=(0, None))(layer, layer)  # <- vmap-axes-mismatch


def nnx_carry_does_not_come_out():
    nnx = _nnx()
    nnx.scan(lambda carry, x: x, in_axes=(nnx.Carry, 0), out_axes=0)(0.0, X)  # <- carry-mismatch


def nnx_dropout_has_no_keys():
    _nnx().Dropout(0.5)(X)  # <- state-not-threaded


def linen_batch_stats_are_left_out():
    from flax import linen as nn

    norm = nn.BatchNorm(use_running_average=True)
    norm.apply({"params": norm.init(KEY, X)["params"]}, X)  # <- state-not-threaded


def linen_module_leaves_a_transformation():
    from flax import linen as nn

    class Net(nn.Module):
        @nn.jit
        def __call__(self, x):
            return nn.Dense(2, parent=None)

    Net().init(KEY, X)  # <- leaked-tracer


def nnx_layers_are_marked_static():
    nnx = _nnx()

    class Stack(nnx.Module):
        def __init__(self):
            self.layers = nnx.static([nnx.Param(X)])  # <- array-in-static-data

    Stack()


def equinox_linear_is_given_a_batch():
    import equinox as eqx

    eqx.nn.MLP(3, 1, 4, 0, key=KEY)(X)  # <- batch-for-one-example


def equinox_bias_meets_a_batch():
    import equinox as eqx

    eqx.nn.Linear(2, 3, key=KEY)(X)  # <- batch-for-one-example


def equinox_convolution_is_given_a_batch():
    import equinox as eqx

    eqx.nn.Conv1d(2, 2, 1, key=KEY)(X[None])  # <- batch-for-one-example


def equinox_embedding_is_given_a_sentence():
    import equinox as eqx

    eqx.nn.Embedding(weight=X)(jnp.arange(2))  # <- batch-for-one-example


def equinox_dropout_has_no_key():
    import equinox as eqx

    eqx.nn.Dropout()(X)  # <- state-not-threaded


def linen_parameters_are_stacked():
    from flax import linen as nn

    stacked = {"params": {"kernel": jnp.stack([X, X])}}
    nn.Dense(2, use_bias=False).apply(stacked, X)  # <- missing-linen-variables


def linen_variable_was_never_made():
    from flax import linen as nn

    norm = nn.BatchNorm(use_running_average=True)
    norm.apply({"batch_stats": {"mean": X[0]}}, X)  # <- missing-linen-variables


def linen_module_is_jitted():
    from flax import linen as nn

    jax.jit(nn.Dense(2))(X)  # <- missing-linen-variables


def linen_setup_has_not_run():
    from flax import linen as nn

    class Net(nn.Module):
        def setup(self):
            self.dense = nn.Dense(2)

    Net().dense(X)  # <- missing-linen-variables


def linen_collection_has_no_name():
    from flax import linen as nn

    nn.Dense(2).apply({"kernel": X}, X)  # <- missing-linen-variables


def linen_collection_is_named_twice():
    from flax import linen as nn

    nn.Dense(2).apply({"params": {"params": {"kernel": X}}}, X)  # <- missing-linen-variables


def linen_instance_is_transformed():
    from flax import linen as nn

    nn.remat(nn.Dense(2))  # <- missing-linen-variables


def linen_scan_passes_on_no_key():
    from flax import linen as nn

    class Block(nn.Module):
        @nn.compact
        def __call__(self, carry, x):
            return carry, nn.Dense(2)(x)

    nn.scan(Block, variable_broadcast="params")().init(KEY, 0.0, X)  # <- missing-linen-variables


def linen_layer_is_first_met_in_apply():
    from flax import linen as nn

    nn.Dense(2).apply({}, X, rngs={"dropout": KEY}, mutable=True)  # <- missing-linen-variables


def linen_lazy_init_needs_the_data():
    from flax import linen as nn

    class Scaled(nn.Module):
        @nn.compact
        def __call__(self, x):
            return x / self.param("scale", lambda _: x.max())

    Scaled().lazy_init(KEY, jax.ShapeDtypeStruct((2,), "float32"))  # <- static-value-needed
    pytest.skip("This Flax takes the input to be zeros, and raises nothing.")
