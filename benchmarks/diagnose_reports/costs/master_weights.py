# Float32 weights are cast for each step, and the loss is taken in float32.
import jax
import jax.numpy as jnp
import optax

optimiser = optax.adam(1e-4)


def loss(params, x, labels):
    w1, w2 = jax.tree.map(lambda w: w.astype(jnp.bfloat16), params)
    logits = jax.nn.gelu(x.astype(jnp.bfloat16) @ w1) @ w2
    return optax.softmax_cross_entropy_with_integer_labels(logits.astype("float32"), labels).mean()


@jax.jit
def step(params, state, x, labels):
    updates, state = optimiser.update(jax.grad(loss)(params, x, labels), state)
    return optax.apply_updates(params, updates), state


a, b, c = jax.random.split(jax.random.key(0), 3)
params = [jax.random.normal(a, (64, 128)) / 8, jax.random.normal(b, (128, 10)) / 11]
x, state = jax.random.normal(c, (128, 64)), optimiser.init(params)
for _ in range(20):
    params, state = step(params, state, x, jnp.arange(128) % 10)
print(params[1].std())
