# %% right: gathers the captions in a shard_map
import jax
from jax import P, lax


@jax.shard_map(in_specs=P("data"), out_specs=P("data"))
def caption_losses(images, captions):
    scores = images @ lax.all_gather(captions, "data", tiled=True).T
    return jax.nn.logsumexp(scores, axis=1) - (images * captions).sum(axis=1)


# %% right: replicates the captions, and masks the diagonal
import jax
import jax.numpy as jnp
from jax import P


def caption_losses(images, captions):
    chances = jax.nn.log_softmax(images @ jax.reshard(captions, P()).T)
    own = jax.nn.one_hot(jnp.arange(len(images), out_sharding=P("data")), len(images))
    return -(own * chances).sum(axis=1)


# %% wrong: replicates the table
import jax
import jax.numpy as jnp
from jax import P


def caption_losses(images, captions):
    scores = jnp.matmul(images, captions.T, out_sharding=P())
    return jax.reshard(jax.nn.logsumexp(scores, axis=1) - jnp.diagonal(scores), P("data"))


# %% wrong: each image meets only its own device's captions
import jax
import jax.numpy as jnp
from jax import P


@jax.shard_map(in_specs=P("data"), out_specs=P("data"))
def caption_losses(images, captions):
    scores = images @ captions.T
    return jax.nn.logsumexp(scores, axis=1) - jnp.diagonal(scores)


# %% wrong: gathers the captions, and keeps the diagonal
import jax
import jax.numpy as jnp
from jax import P, lax


@jax.shard_map(in_specs=P("data"), out_specs=P("data"))
def caption_losses(images, captions):
    scores = images @ lax.all_gather(captions, "data", tiled=True).T
    return jax.nn.logsumexp(scores, axis=1) - jnp.diagonal(scores)


# %% wrong, sharding-mismatch: a shard_map that closes over the captions
import jax
import jax.numpy as jnp
from jax import P


def caption_losses(images, captions):
    @jax.shard_map(in_specs=P("data"), out_specs=P("data"))
    def totals(block):
        return jax.nn.logsumexp(block @ captions.T, axis=1)

    return totals(images) - jnp.sum(images * captions, axis=1)
