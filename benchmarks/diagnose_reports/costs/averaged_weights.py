# source: https://github.com/d8ahazard/sd_dreambooth_extension/pull/1415
# symptom: the moving average of the weights never follows them
# mistake: the average is kept in bfloat16, where a step of a thousandth rounds away
import jax
import jax.numpy as jnp


@jax.jit
def follow(average, weights):
    return jax.tree.map(lambda a, w: a + 0.001 * (w - a), average, weights)  # <- culprit


average = {"kernel": jax.random.normal(jax.random.key(0), (32, 32), jnp.bfloat16)}
weights = {"kernel": average["kernel"] * 1.5}
for _ in range(200):
    average = follow(average, weights)
print(jnp.abs(average["kernel"] - weights["kernel"]).mean())
