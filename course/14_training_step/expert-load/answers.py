# %% right: addupdate, which adds for each repeat
import jax
import jax.numpy as jnp


def route_tokens(load, gate, tokens):
    experts = jnp.argmax(tokens @ gate, axis=1)
    jax.ref.addupdate(load, experts, jnp.ones_like(experts))
    return experts


# %% right: takes the tokens in turn
import jax
import jax.numpy as jnp


def route_tokens(load, gate, tokens):
    def route(token):
        expert = jnp.argmax(token @ gate)
        load[expert] += 1
        return expert

    return jax.lax.map(route, tokens)


# %% wrong, ref-under-transform: passes the ref as a shared argument
import jax
import jax.numpy as jnp


def route_tokens(load, gate, tokens):
    def route(load, token):
        expert = jnp.argmax(token @ gate)
        load[expert] += 1
        return expert

    return jax.vmap(route, in_axes=(None, 0))(load, tokens)


# %% wrong: counts a repeated expert once
import jax.numpy as jnp


def route_tokens(load, gate, tokens):
    experts = jnp.argmax(tokens @ gate, axis=1)
    load[experts] += 1
    return experts


# %% wrong: forgets the earlier batches
import jax.numpy as jnp


def route_tokens(load, gate, tokens):
    experts = jnp.argmax(tokens @ gate, axis=1)
    load[...] = jnp.bincount(experts, length=gate.shape[1])
    return experts


# %% wrong: updates the value, and never writes it back
import jax.numpy as jnp


def route_tokens(load, gate, tokens):
    experts = jnp.argmax(tokens @ gate, axis=1)
    load = load[...].at[experts].add(1)
    return experts


# %% wrong, unrolled-loop: a Python loop over the tokens
import jax.numpy as jnp


def route_tokens(load, gate, tokens):
    experts = jnp.argmax(tokens @ gate, axis=1)
    for expert in experts:
        load[expert] += 1
    return experts
