# %% right: maps only the logsumexp
import jax
import jax.numpy as jnp


def caption_loss(images, texts):
    total = jax.checkpoint(lambda image: jax.nn.logsumexp(texts @ image))
    totals = jax.lax.map(total, images, batch_size=100)
    return totals.mean() - jnp.sum(images * texts) / len(images)


# %% wrong, kept-for-backward: pieces with no checkpoint
import jax
import jax.numpy as jnp
from jax import lax


def caption_loss(images, texts):
    def one_image(pair):
        image, own_text = pair
        return jax.nn.logsumexp(texts @ image) - own_text @ image

    return jnp.mean(lax.map(one_image, (images, texts), batch_size=256))


# %% wrong, out-of-memory: a checkpoint with no pieces
import jax
import jax.numpy as jnp


@jax.checkpoint
def caption_loss(images, texts):
    scores = images @ texts.T
    return jnp.mean(jax.nn.logsumexp(scores, axis=1) - jnp.diagonal(scores))


# %% wrong: cuts the captions into pieces too
import jax
import jax.numpy as jnp


def caption_loss(images, texts):
    @jax.checkpoint
    def piece(pair):
        scores = pair[0] @ pair[1].T
        return jnp.mean(jax.nn.logsumexp(scores, axis=1) - jnp.diagonal(scores))

    shape = (-1, min(len(images), 4096), images.shape[1])
    return jax.lax.map(piece, (images.reshape(shape), texts.reshape(shape))).mean()


# %% wrong: overflows
import jax
import jax.numpy as jnp
from jax import lax


def caption_loss(images, texts):
    @jax.checkpoint
    def one_image(pair):
        image, own_text = pair
        return jnp.log(jnp.exp(texts @ image).sum()) - own_text @ image

    return jnp.mean(lax.map(one_image, (images, texts), batch_size=256))


# %% wrong: no gradient for the other captions
import jax
import jax.numpy as jnp
from jax import lax


def caption_loss(images, texts):
    @jax.checkpoint
    def one_image(pair):
        image, own_text = pair
        return jax.nn.logsumexp(lax.stop_gradient(texts) @ image) - own_text @ image

    return jnp.mean(lax.map(one_image, (images, texts), batch_size=256))
