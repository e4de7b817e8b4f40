# %% right: keeps the branch, and draws both numbers before it
import keras
from keras import ops


class RandomDim(keras.Layer):
    def __init__(self, chance):
        super().__init__()
        self.chance = chance
        self.seeds = keras.random.SeedGenerator()

    def call(self, images, training=False):
        if not training:
            return images
        coin, level = keras.random.uniform((2,), seed=self.seeds)
        return ops.cond(coin < self.chance, lambda: images * (1 - level / 2), lambda: images)


# %% right: gives the branch a seed that was drawn outside
import keras
from keras import ops


class RandomDim(keras.Layer):
    def __init__(self, chance):
        super().__init__()
        self.chance = chance
        self.seeds = keras.random.SeedGenerator()

    def call(self, images, training=False):
        if not training:
            return images
        seed = self.seeds.next()

        def dimmed():
            return images * keras.random.uniform((), 0.5, 1.0, seed=seed)

        is_chosen = keras.random.uniform((), seed=self.seeds) < self.chance
        return ops.cond(is_chosen, dimmed, lambda: images)


# %% wrong, frozen-randomness: an integer seed in the branch
import keras
from keras import ops


class RandomDim(keras.Layer):
    def __init__(self, chance):
        super().__init__()
        self.chance = chance
        self.seeds = keras.random.SeedGenerator()

    def call(self, images, training=False):
        if not training:
            return images

        def dimmed():
            return images * keras.random.uniform((), 0.5, 1.0, seed=7)

        is_chosen = keras.random.uniform((), seed=self.seeds) < self.chance
        return ops.cond(is_chosen, dimmed, lambda: images)


# %% wrong, frozen-randomness: draws with NumPy
import keras
import numpy as np
from keras import ops


class RandomDim(keras.Layer):
    def __init__(self, chance):
        super().__init__()
        self.chance = chance
        self.seeds = keras.random.SeedGenerator()

    def call(self, images, training=False):
        if not training:
            return images

        def dimmed():
            return images * np.random.uniform(0.5, 1.0)

        is_chosen = keras.random.uniform((), seed=self.seeds) < self.chance
        return ops.cond(is_chosen, dimmed, lambda: images)


# %% wrong, frozen-randomness: a generator that is made in call
import keras
from keras import ops


class RandomDim(keras.Layer):
    def __init__(self, chance):
        super().__init__()
        self.chance = chance

    def call(self, images, training=False):
        if not training:
            return images
        seeds = keras.random.SeedGenerator(1)
        is_chosen = keras.random.uniform((), seed=seeds) < self.chance
        factor = keras.random.uniform((), 0.5, 1.0, seed=seeds)
        return images * ops.where(is_chosen, factor, 1.0)


# %% wrong: one draw for both the choice and the factor
import keras
from keras import ops


class RandomDim(keras.Layer):
    def __init__(self, chance):
        super().__init__()
        self.chance = chance
        self.seeds = keras.random.SeedGenerator()

    def call(self, images, training=False):
        if not training:
            return images
        coin = keras.random.uniform((), seed=self.seeds)
        return images * ops.where(coin < self.chance, 0.5 + coin / 2, 1.0)


# %% wrong: a factor for each pixel
import keras
from keras import ops


class RandomDim(keras.Layer):
    def __init__(self, chance):
        super().__init__()
        self.chance = chance
        self.seeds = keras.random.SeedGenerator()

    def call(self, images, training=False):
        if not training:
            return images
        is_chosen = keras.random.uniform((), seed=self.seeds) < self.chance
        factor = keras.random.uniform(images.shape, 0.5, 1.0, seed=self.seeds)
        return images * ops.where(is_chosen, factor, 1.0)


# %% wrong, branch-on-tracer: a Python if
import keras


class RandomDim(keras.Layer):
    def __init__(self, chance):
        super().__init__()
        self.chance = chance
        self.seeds = keras.random.SeedGenerator()

    def call(self, images, training=False):
        if not training:
            return images
        is_chosen = keras.random.uniform((), seed=self.seeds) < self.chance
        factor = keras.random.uniform((), 0.5, 1.0, seed=self.seeds)
        return images * factor if is_chosen else images


# %% wrong: also outside training
import keras
from keras import ops


class RandomDim(keras.Layer):
    def __init__(self, chance):
        super().__init__()
        self.chance = chance
        self.seeds = keras.random.SeedGenerator()

    def call(self, images, training=False):
        is_chosen = keras.random.uniform((), seed=self.seeds) < self.chance
        factor = keras.random.uniform((), 0.5, 1.0, seed=self.seeds)
        return images * ops.where(is_chosen, factor, 1.0)
