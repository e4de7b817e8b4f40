"""Programs on precision, memory and broadcasting. A faulty one has a mark on the line at fault."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

HALF = jnp.bfloat16
X = jnp.linspace(0.5, 2, 32, dtype=HALF).reshape(4, 8)
W = jnp.linspace(-1, 1, 64, dtype=HALF).reshape(8, 8)
ONES = jnp.ones(1000, HALF)


def numpy_number_widens_the_result():
    return jax.jit(lambda x: x / np.sqrt(8))(X)  # <- unwanted-promotion


def numpy_table_widens_plain_operations():
    return X + np.ones(X.shape)  # <- unwanted-promotion


def wide_bias_widens_the_next_layer():
    def loss(weights, bias):
        hidden = jnp.tanh(X @ weights + bias)  # <- unwanted-promotion
        return (hidden @ weights).mean()

    return jax.jit(jax.grad(loss))(W, jnp.zeros(8))


def default_dtype_widens_a_loop():
    @jax.jit
    def run(x, layers):
        x += jax.random.normal(jax.random.key(0), x.shape)  # <- unwanted-promotion
        return lax.scan(lambda x, weights: (x @ weights, None), x, layers)[0]

    return run(X, jnp.stack([W, W]))


def promotion_that_is_cast_back():
    return jax.jit(lambda x, w: (x / np.sqrt(8)).astype(x.dtype) @ w)(X, W)


def product_that_is_cast_to_be_wide():
    return jax.jit(lambda x, w: (x.astype("float32") / np.sqrt(8)) @ w)(X, W)


def weights_that_are_only_stored_narrow():
    return jax.jit(lambda x, w: (x @ w + w[0]) @ w)(jnp.ones(8), W)


def gradient_that_is_unscaled_into_32_bits():
    return jax.jit(lambda grads: grads / jnp.float32(1024))(W)


def reductions_that_widen_for_themselves():
    return jax.jit(lambda x, w: (jax.nn.standardize(x) + jax.nn.softmax(x) + x.var()) @ w)(X, W)


def total_in_a_scan():
    def add(total, x):
        return total + x, None  # <- lost-in-low-precision

    return jax.jit(lambda xs: lax.scan(add, xs[0], xs)[0])(ONES)


def clock_in_a_while_loop():
    def tick(state):
        return state[0] + 1, state[1] + 0.01  # <- lost-in-low-precision

    return lax.while_loop(lambda state: state[0] < 2000, tick, (0, ONES[0]))


def counts_by_index():
    def count(ids):
        return jnp.zeros(2, HALF).at[ids].add(ONES)  # <- lost-in-low-precision

    return jax.jit(count)(jnp.zeros(1000, int))


def average_over_calls():
    @jax.jit
    def follow(average, x):
        return 0.999 * average + 0.001 * x  # <- lost-in-low-precision

    return follow(follow(follow(X, X + 0.25), X + 0.25), X + 0.25)


def step_of_training():
    @jax.jit
    def step(weights):
        grads = jax.grad(lambda w: (X @ w).mean())(weights)
        return (weights - jnp.float32(1e-4) * grads).astype(HALF)  # <- lost-in-low-precision

    return step(W)


def total_in_32_bits():
    return jax.jit(lambda xs: lax.scan(lambda t, x: (t + x, None), jnp.float32(0), xs)[0])(ONES)


def compensated_total():
    def add(state, x):
        total, term = state[0], x - state[1]
        new = total + term
        return (new, (new - total) - term), None

    return jax.jit(lambda xs: lax.scan(add, (xs[0], 0 * xs[0]), xs)[0][0])(ONES)


def iteration_that_converges_in_a_loop():
    return jax.jit(lambda a: lax.fori_loop(0, 500, lambda _, x: x + (a / x - x) / 4, a))(X)


def iteration_that_converges_over_calls():
    improve, x = jax.jit(lambda x: x + (X / x - x) / 4), X
    for _ in range(40):
        x = improve(x)
    return x


def small_term_that_is_added_once():
    return jax.jit(lambda x: x + 1e-6)(X)


def _simulated(wrap, size):
    def step(x, _):
        return x + jnp.sin(jnp.outer(x, x)).mean(axis=0), None

    def loss(x):
        return lax.scan(wrap(step), x, length=200)[0].sum()

    return jax.eval_shape(jax.jit(jax.grad(loss)), jnp.ones(size))


def loop_that_keeps_a_matrix_for_each_vector():
    def loss(x):
        def step(x, _):
            return jnp.sin(jnp.outer(x, x)).mean(axis=0), None

        return lax.scan(step, x, length=200)[0].sum()  # <- kept-for-backward

    return jax.eval_shape(jax.grad(jax.jit(loss)), jnp.ones(1000))


def loop_with_a_checkpoint():
    return _simulated(jax.checkpoint, 1000)


def loop_that_keeps_little():
    return _simulated(lambda step: step, 200)


def loop_that_keeps_only_its_data():
    def loss(scale, rows):
        return lax.scan(lambda total, row: (total + (scale * row).sum(), None), 0.0, rows)[0]

    return jax.eval_shape(jax.jit(jax.grad(loss)), 1.0, jax.ShapeDtypeStruct((1000, 10**5), "f"))


def column_against_a_vector():
    def loss(weights, x, y):
        return jnp.mean((x @ weights - y) ** 2)  # <- unwanted-broadcast

    return jax.jit(jax.grad(loss))(jnp.ones((2, 1)), jnp.ones((4, 2)), jnp.ones(4))


def all_pairs_on_purpose():
    return jax.jit(lambda x, y: jnp.abs(x[:, None] - y).mean())(jnp.ones(4), jnp.ones(4))


def distance_to_each_centre():
    return jax.jit(lambda x, y: ((x - y) ** 2).sum(axis=0))(jnp.ones((4, 1)), jnp.ones(4))


def _decayed_twice(weights, **options):
    decay = jax.jit(lambda w: 0.5 * w, donate_argnums=0)
    step = jax.jit(lambda w: decay(w) + 1, **options)
    return step(step(weights))


def donation_to_an_inner_jit():
    decay = jax.jit(lambda w: 0.5 * w, donate_argnums=0)
    step = jax.jit(lambda w: decay(w) + 1)  # <- unused-donation
    return step(jnp.ones((2000, 2000)))


def donation_to_both_jits():
    return _decayed_twice(jnp.ones((2000, 2000)), donate_argnums=0)


def donation_that_would_save_little():
    return _decayed_twice(jnp.ones((20, 20)))


def donation_that_no_result_could_use():
    decay = jax.jit(lambda w: 0.5 * w, donate_argnums=0)
    return jax.jit(lambda w: decay(w).sum())(jnp.ones((2000, 2000)))
