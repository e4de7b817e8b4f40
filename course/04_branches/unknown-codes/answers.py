# %% right: compares each code with each product
import jax.numpy as jnp


def basket_total(prices, codes):
    return (codes[:, None] == jnp.arange(len(prices))).sum(axis=0) @ prices


# %% wrong: a fill value, which negative codes get past
def basket_total(prices, codes):
    return prices.at[codes].get(mode="fill", fill_value=0).sum()


# %% wrong: lets one code too many through
import jax.numpy as jnp


def basket_total(prices, codes):
    return jnp.where((0 <= codes) & (codes <= len(prices)), prices[codes], 0).sum()


# %% wrong, value-dependent-shape: filters the codes
def basket_total(prices, codes):
    return prices[codes[(0 <= codes) & (codes < len(prices))]].sum()


# %% wrong, non-scalar-condition: one cond for the whole basket
import jax.numpy as jnp
from jax import lax


def basket_total(prices, codes):
    known = (codes >= 0) & (codes < len(prices))
    return jnp.sum(lax.cond(known, lambda: prices[codes], lambda: jnp.zeros(len(codes))))
