# Images are stored as float16 to save space. The model is float32 throughout.
import jax
import numpy as np

MEAN, DEVIATION = np.float32([0.48, 0.45, 0.40]), np.float32([0.23, 0.22, 0.22])


@jax.jit
def features(weights, images):
    normalised = (images - MEAN) / DEVIATION
    return jax.nn.relu(normalised.reshape(len(images), -1) @ weights)


images = np.random.default_rng(0).random((32, 16, 16, 3)).astype(np.float16)
print(features(jax.random.normal(jax.random.key(0), (768, 32)) / 28, images).mean())
