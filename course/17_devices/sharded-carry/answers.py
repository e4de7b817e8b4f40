# %% right: names the sharding, and looks up with one_hot
import jax
import jax.numpy as jnp
from jax import P, lax


def match_scores(weights, classes, sequences, labels):
    start = jnp.zeros(sequences.shape[1:], out_sharding=P("data"))
    state, _ = lax.scan(lambda h, x: (jnp.tanh(h @ weights + x), None), start, sequences)
    return jnp.sum(state * (jax.nn.one_hot(labels, len(classes)) @ classes), axis=1)


# %% right: writes the code for one device
import jax
import jax.numpy as jnp
from jax import P, lax


@jax.shard_map(out_specs=P("data"))
def match_scores(weights, classes, sequences, labels):
    start = lax.pcast(jnp.zeros(sequences.shape[1:]), "data", to="varying")
    state, _ = lax.scan(lambda h, x: (jnp.tanh(h @ weights + x), None), start, sequences)
    return jnp.sum(state * classes[labels], axis=1)


# %% wrong, sharding-mismatch: mends the carry alone
import jax.numpy as jnp
from jax import lax


def match_scores(weights, classes, sequences, labels):
    start = jnp.zeros_like(sequences[0])
    state, _ = lax.scan(lambda h, x: (jnp.tanh(h @ weights + x), None), start, sequences)
    return jnp.sum(state * classes[labels], axis=1)


# %% wrong: replicates the batch, and splits the scores afterwards
import jax
import jax.numpy as jnp
from jax import P, lax


def match_scores(weights, classes, sequences, labels):
    sequences, labels = jax.reshard((sequences, labels), P())
    start = jnp.zeros(sequences.shape[1:])
    state, _ = lax.scan(lambda h, x: (jnp.tanh(h @ weights + x), None), start, sequences)
    return jax.reshard(jnp.sum(state * classes[labels], axis=1), P("data"))


# %% wrong: starts from the first inputs, which have the right type
import jax.numpy as jnp
from jax import P, lax


def match_scores(weights, classes, sequences, labels):
    state, _ = lax.scan(lambda h, x: (jnp.tanh(h @ weights + x), None), sequences[0], sequences)
    return jnp.sum(state * classes.at[labels].get(out_sharding=P("data")), axis=1)
