# %% right: a traced number of rounds, and a choice
import jax
import jax.numpy as jnp


@jax.jit
def fit_palette(image, palette, rounds):
    pixels = image.reshape(-1, 3)

    def one_round(_, palette):
        distances = (pixels[:, None] - palette) ** 2 @ jnp.array([0.3, 0.6, 0.1])
        picked = jax.nn.one_hot(distances.argmin(axis=1), len(palette)).T
        members = picked.sum(axis=1, keepdims=True)
        return jnp.where(members > 0, picked @ pixels / members, palette)

    return jax.lax.fori_loop(0, rounds, one_round, palette)


# %% wrong, retracing: mends only the division
import jax
import jax.numpy as jnp


class PaletteOptions:
    def __init__(self, rounds):
        self.rounds = rounds
        self.channel_weights = (0.3, 0.6, 0.1)


def colour_distance(a, b, options):
    return jnp.sum(jnp.array(options.channel_weights) * (a - b) ** 2)


def nearest_colour(pixel, palette, options):
    distances = jax.vmap(lambda colour: colour_distance(pixel, colour, options))(palette)
    return jnp.argmin(distances)


def recentre(pixels, choices, palette):
    totals = jnp.zeros_like(palette).at[choices].add(pixels)
    members = jnp.zeros(len(palette)).at[choices].add(1)
    means = totals / jnp.maximum(members, 1)[:, None]
    used = jnp.minimum(members, 1)[:, None]
    return used * means + (1 - used) * palette


def refine_palette(pixels, palette, options):
    def one_round(palette, _):
        choices = jax.vmap(lambda pixel: nearest_colour(pixel, palette, options))(pixels)
        return recentre(pixels, choices, palette), None

    palette, _ = jax.lax.scan(one_round, palette, length=options.rounds)
    return palette


refine_quickly = jax.jit(refine_palette, static_argnames="options")


def fit_palette(image, palette, rounds):
    pixels = image.reshape(-1, 3)
    return refine_quickly(pixels, palette, PaletteOptions(rounds))


# %% wrong: hides the NaN at the end
from dataclasses import dataclass

import jax
import jax.numpy as jnp


@dataclass(frozen=True)
class PaletteOptions:
    rounds: int
    channel_weights: tuple = (0.3, 0.6, 0.1)


def colour_distance(a, b, options):
    return jnp.sum(jnp.array(options.channel_weights) * (a - b) ** 2)


def nearest_colour(pixel, palette, options):
    distances = jax.vmap(lambda colour: colour_distance(pixel, colour, options))(palette)
    return jnp.argmin(distances)


def recentre(pixels, choices, palette):
    totals = jnp.zeros_like(palette).at[choices].add(pixels)
    members = jnp.zeros(len(palette)).at[choices].add(1)
    means = totals / members[:, None]
    used = jnp.minimum(members, 1)[:, None]
    return used * means + (1 - used) * palette


def refine_palette(pixels, palette, options):
    def one_round(palette, _):
        choices = jax.vmap(lambda pixel: nearest_colour(pixel, palette, options))(pixels)
        return recentre(pixels, choices, palette), None

    palette, _ = jax.lax.scan(one_round, palette, length=options.rounds)
    return palette


refine_quickly = jax.jit(refine_palette, static_argnames="options")


def fit_palette(image, palette, rounds):
    pixels = image.reshape(-1, 3)
    return jnp.nan_to_num(refine_quickly(pixels, palette, PaletteOptions(rounds)))


# %% wrong: one shared set of options, changed for each call
import jax
import jax.numpy as jnp


class PaletteOptions:
    def __init__(self, rounds):
        self.rounds = rounds
        self.channel_weights = (0.3, 0.6, 0.1)


def colour_distance(a, b, options):
    return jnp.sum(jnp.array(options.channel_weights) * (a - b) ** 2)


def nearest_colour(pixel, palette, options):
    distances = jax.vmap(lambda colour: colour_distance(pixel, colour, options))(palette)
    return jnp.argmin(distances)


def recentre(pixels, choices, palette):
    totals = jnp.zeros_like(palette).at[choices].add(pixels)
    members = jnp.zeros(len(palette)).at[choices].add(1)
    means = totals / jnp.maximum(members, 1)[:, None]
    used = jnp.minimum(members, 1)[:, None]
    return used * means + (1 - used) * palette


def refine_palette(pixels, palette, options):
    def one_round(palette, _):
        choices = jax.vmap(lambda pixel: nearest_colour(pixel, palette, options))(pixels)
        return recentre(pixels, choices, palette), None

    palette, _ = jax.lax.scan(one_round, palette, length=options.rounds)
    return palette


refine_quickly = jax.jit(refine_palette, static_argnames="options")
shared = PaletteOptions(1)


def fit_palette(image, palette, rounds):
    pixels = image.reshape(-1, 3)
    shared.rounds = rounds
    return refine_quickly(pixels, palette, shared)


# %% wrong, invalid-value: hunts with debug_nans, and still divides by no pixels
from functools import partial

import jax
import jax.numpy as jnp


@partial(jax.jit, static_argnames="rounds")
def refine_quickly(pixels, palette, rounds):
    def one_round(palette, _):
        distances = (pixels[:, None] - palette) ** 2 @ jnp.array([0.3, 0.6, 0.1])
        picked = jax.nn.one_hot(distances.argmin(axis=1), len(palette)).T
        return picked @ pixels / picked.sum(axis=1, keepdims=True), None

    return jax.lax.scan(one_round, palette, length=rounds)[0]


def fit_palette(image, palette, rounds):
    with jax.debug_nans(True):
        return refine_quickly(image.reshape(-1, 3), palette, rounds)
