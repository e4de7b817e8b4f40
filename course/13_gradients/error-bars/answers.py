# %% right: custom_root
import jax
import jax.numpy as jnp
from jax import lax


def solve_diode(supply, resistance):
    def improve(state):
        volts, _ = state
        step = (volts + resistance * jnp.expm1(volts) - supply) / (1 + resistance * jnp.exp(volts))
        return volts - step, step

    start = jnp.log1p(supply / resistance), 1.0
    return lax.while_loop(lambda state: abs(state[1]) > 1e-5, improve, start)[0]


def diode_voltage(supply, resistance):
    def gap(volts):
        return volts + resistance * jnp.expm1(volts) - supply

    return lax.custom_root(
        gap, 0.0, lambda gap, guess: solve_diode(supply, resistance), lambda g, y: y / g(1.0)
    )


# %% wrong, grad-through-while: a custom_jvp whose rule calls the solver
import jax
import jax.numpy as jnp
from jax import lax


def solve_diode(supply, resistance):
    def improve(state):
        volts, _ = state
        step = (volts + resistance * jnp.expm1(volts) - supply) / (1 + resistance * jnp.exp(volts))
        return volts - step, step

    start = jnp.log1p(supply / resistance), 1.0
    return lax.while_loop(lambda state: abs(state[1]) > 1e-5, improve, start)[0]


diode_voltage = jax.custom_jvp(solve_diode)


@diode_voltage.defjvp
def rule(primals, tangents):
    volts = solve_diode(*primals)
    pushed = tangents[0] - jnp.expm1(volts) * tangents[1]
    return volts, pushed / (1 + primals[1] * jnp.exp(volts))


# %% wrong, bad-custom-rule: a custom_jvp that keeps the stop_gradient
import jax
import jax.numpy as jnp
from jax import lax


def solve_diode(supply, resistance):
    def improve(state):
        volts, _ = state
        step = (volts + resistance * jnp.expm1(volts) - supply) / (1 + resistance * jnp.exp(volts))
        return volts - step, step

    start = jnp.log1p(supply / resistance), 1.0
    return lax.while_loop(lambda state: abs(state[1]) > 1e-5, improve, start)[0]


diode_voltage = jax.custom_jvp(solve_diode)


@diode_voltage.defjvp
def rule(primals, tangents):
    volts = solve_diode(*lax.stop_gradient(primals))
    pushed = tangents[0] - jnp.expm1(volts) * tangents[1]
    return volts, pushed / (1 + primals[1] * jnp.exp(volts))


# %% wrong, bad-custom-rule: mends the slope, and returns a frozen value
import jax
import jax.numpy as jnp
from jax import lax


def solve_diode(supply, resistance):
    def improve(state):
        volts, _ = state
        step = (volts + resistance * jnp.expm1(volts) - supply) / (1 + resistance * jnp.exp(volts))
        return volts - step, step

    start = jnp.log1p(supply / resistance), 1.0
    return lax.while_loop(lambda state: abs(state[1]) > 1e-5, improve, start)[0]


diode_voltage = jax.custom_jvp(solve_diode)


@diode_voltage.defjvp
def rule(primals, tangents):
    volts = diode_voltage(*primals)
    pushed = tangents[0] - jnp.expm1(volts) * tangents[1]
    return lax.stop_gradient(volts), pushed / (1 + primals[1] * jnp.exp(volts))


# %% wrong, bad-custom-rule: a custom_vjp whose forward rule calls it
import jax
import jax.numpy as jnp
from jax import lax


def solve_diode(supply, resistance):
    def improve(state):
        volts, _ = state
        step = (volts + resistance * jnp.expm1(volts) - supply) / (1 + resistance * jnp.exp(volts))
        return volts - step, step

    start = jnp.log1p(supply / resistance), 1.0
    return lax.while_loop(lambda state: abs(state[1]) > 1e-5, improve, start)[0]


diode_voltage = jax.custom_vjp(solve_diode)


def forward(supply, resistance):
    volts = diode_voltage(supply, resistance)
    return volts, (volts, 1 + resistance * jnp.exp(volts))


diode_voltage.defvjp(forward, lambda kept, g: (g / kept[1], -g * jnp.expm1(kept[0]) / kept[1]))


# %% wrong: one Newton step from the frozen answer
import jax
import jax.numpy as jnp
from jax import lax


def solve_diode(supply, resistance):
    def improve(state):
        volts, _ = state
        step = (volts + resistance * jnp.expm1(volts) - supply) / (1 + resistance * jnp.exp(volts))
        return volts - step, step

    start = jnp.log1p(supply / resistance), 1.0
    return lax.while_loop(lambda state: abs(state[1]) > 1e-5, improve, start)[0]


def diode_voltage(supply, resistance):
    volts = solve_diode(*lax.stop_gradient((supply, resistance)))
    gap = volts + resistance * jnp.expm1(volts) - supply
    return volts - gap / (1 + resistance * jnp.exp(volts))
