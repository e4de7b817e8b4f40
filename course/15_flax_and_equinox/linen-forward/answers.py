# %% right: a key for each stream, and every collection mutable
import jax


def start_linen(net, key, x):
    for_params, for_dropout = jax.random.split(key)
    return net.init({"params": for_params, "dropout": for_dropout}, x, True)


def run_linen(net, variables, key, x):
    return net.apply(variables, x, True, rngs={"dropout": key}, mutable=True)


# %% wrong, missing-linen-variables: mends only apply
def start_linen(net, key, x):
    return net.init(key, x, train=False)


def run_linen(net, variables, key, x):
    y, changed = net.apply(variables, x, train=True, rngs={"dropout": key}, mutable=["batch_stats"])
    return y, {**variables, **changed}


# %% wrong, missing-linen-variables: lets apply make what init left out
def start_linen(net, key, x):
    return net.init(key, x, train=False)


def run_linen(net, variables, key, x):
    return net.apply(variables, x, train=True, rngs={"dropout": key}, mutable=True)


# %% wrong, missing-linen-variables: makes the variables for a dummy input
def start_linen(net, key, x):
    return net.init(key, x[:1, :1], train=True)


def run_linen(net, variables, key, x):
    y, changed = net.apply(variables, x, train=True, rngs={"dropout": key}, mutable=["batch_stats"])
    return y, {**variables, **changed}


# %% wrong, state-not-threaded: gives a key, and lets nothing change
def start_linen(net, key, x):
    return net.init(key, x, train=True)


def run_linen(net, variables, key, x):
    return net.apply(variables, x, train=True, rngs={"dropout": key}), variables


# %% wrong, state-not-threaded: returns the old variables
def start_linen(net, key, x):
    return net.init(key, x, train=True)


def run_linen(net, variables, key, x):
    y, _ = net.apply(variables, x, train=True, rngs={"dropout": key}, mutable=["batch_stats"])
    return y, variables


# %% wrong: returns only the collection that changed
def start_linen(net, key, x):
    return net.init(key, x, train=True)


def run_linen(net, variables, key, x):
    y, changed = net.apply(variables, x, train=True, rngs={"dropout": key}, mutable=["batch_stats"])
    return y, changed


# %% wrong: goes back to inference
def start_linen(net, key, x):
    return net.init(key, x, train=True)


def run_linen(net, variables, key, x):
    return net.apply(variables, x, train=False), variables
