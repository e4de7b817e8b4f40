# source: https://github.com/pytorch/torchdistx/pull/52
# symptom: fine-tuning with a small learning rate hardly changes the loss
# mistake: the weights are bfloat16, and the optimiser's updates are below their spacing
import jax
import jax.numpy as jnp
import optax

optimiser = optax.adamw(1e-5)


def loss(params, x, y):
    return jnp.mean((jnp.tanh(x @ params["w1"]) @ params["w2"] - y) ** 2)


@jax.jit
def step(params, state, x, y):
    value, grads = jax.value_and_grad(loss)(params, x, y)
    updates, state = optimiser.update(grads, state, params)
    return optax.apply_updates(params, updates), state, value  # <- culprit


keys = jax.random.split(jax.random.key(0), 4)
shapes = [(16, 32), (32, 4), (64, 16), (64, 4)]
w1, w2, x, y = [jax.random.normal(k, s, jnp.bfloat16) / 4 for k, s in zip(keys, shapes)]
params = {"w1": w1, "w2": w2}
state = optimiser.init(params)
for _ in range(30):
    params, state, value = step(params, state, x, y)
print(value)
