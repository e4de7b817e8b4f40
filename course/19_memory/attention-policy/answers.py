# %% right: the policy for products with no batch dimension
import jax
import jax.numpy as jnp
from jax import lax


def attention_stack(stack, x):
    def layer(x, weights):
        q, k, v = jnp.einsum("td,dphf->phtf", x, weights["in"])
        attention = jax.nn.softmax(q @ k.mT)
        return x + jnp.einsum("htf,hfd->td", attention @ v, weights["out"]), None

    layer = jax.checkpoint(layer, policy=jax.checkpoint_policies.dots_with_no_batch_dims_saveable)
    return lax.scan(layer, x, stack)[0]


# %% right: a checkpoint around the attention alone
import jax
import jax.numpy as jnp
from jax import lax


def attention_stack(stack, x):
    def layer(x, weights):
        q, k, v = jnp.einsum("td,dphf->phtf", x, weights["in"])
        mixed = jax.checkpoint(lambda q, k, v: jax.nn.softmax(q @ k.mT) @ v)(q, k, v)
        return x + jnp.einsum("htf,hfd->td", mixed, weights["out"]), None

    return lax.scan(layer, x, stack)[0]


# %% wrong: a plain checkpoint
import jax
import jax.numpy as jnp
from jax import lax


def attention_stack(stack, x):
    def layer(x, weights):
        q, k, v = jnp.einsum("td,dphf->phtf", x, weights["in"])
        attention = jax.nn.softmax(q @ k.mT)
        return x + jnp.einsum("htf,hfd->td", attention @ v, weights["out"]), None

    layer = jax.checkpoint(layer)
    return lax.scan(layer, x, stack)[0]


# %% wrong: the policy asks for another name
import jax
import jax.numpy as jnp
from jax import lax
from jax.ad_checkpoint import checkpoint_name


def attention_stack(stack, x):
    def layer(x, weights):
        q, k, v = checkpoint_name(jnp.einsum("td,dphf->phtf", x, weights["in"]), "qkv")
        attention = jax.nn.softmax(q @ k.mT)
        return x + jnp.einsum("htf,hfd->td", attention @ v, weights["out"]), None

    layer = jax.checkpoint(
        layer, policy=jax.checkpoint_policies.save_only_these_names("q", "k", "v")
    )
    return lax.scan(layer, x, stack)[0]


# %% wrong, kept-for-backward: keeps the attention too
import jax
import jax.numpy as jnp
from jax import lax
from jax.ad_checkpoint import checkpoint_name


def attention_stack(stack, x):
    def layer(x, weights):
        q, k, v = checkpoint_name(jnp.einsum("td,dphf->phtf", x, weights["in"]), "qkv")
        attention = checkpoint_name(jax.nn.softmax(checkpoint_name(q @ k.mT, "qkv")), "qkv")
        return x + jnp.einsum("htf,hfd->td", attention @ v, weights["out"]), None

    layer = jax.checkpoint(layer, policy=jax.checkpoint_policies.save_only_these_names("qkv"))
    return lax.scan(layer, x, stack)[0]


# %% wrong: no gradient through the scores
import jax
import jax.numpy as jnp
from jax import lax
from jax.ad_checkpoint import checkpoint_name


def attention_stack(stack, x):
    def layer(x, weights):
        q, k, v = checkpoint_name(jnp.einsum("td,dphf->phtf", x, weights["in"]), "qkv")
        attention = jax.nn.softmax(lax.stop_gradient(q @ k.mT))
        return x + jnp.einsum("htf,hfd->td", attention @ v, weights["out"]), None

    layer = jax.checkpoint(layer, policy=jax.checkpoint_policies.save_only_these_names("qkv"))
    return lax.scan(layer, x, stack)[0]
