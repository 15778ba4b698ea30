"""What a unit does to its sum."""

from math import exp, log, sin
from math import tanh as exact_tanh

from sim.lanes import Lanes, kernel, logistic, maximum, routine, tanh
from sim.networks.packing import ACTIVATIONS

TANH, RELU, SIGMOID, IDENTITY, CLAMPED, SIN, GAUSS, ELU, LELU, SELU, SOFTPLUS, INV, LOG, EXP, ABS, HAT, SQUARE, CUBE = (
    range(len(ACTIVATIONS))
)
SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


@kernel
def activate(x: Lanes, activation: int) -> Lanes:
    if activation == TANH:
        return tanh(x)
    if activation == RELU:
        return maximum(x, 0.0)
    return logistic(x) if activation == SIGMOID else x


@kernel
def _within(z: float, limit: float) -> float:
    return -limit if z < -limit else limit if z > limit else z


@routine
def activate_exactly(z: float, activation: int) -> float:
    """In double precision, with neat-python's limits. The gains of tanh and sigmoid are already in the sum."""
    if activation == TANH:
        return exact_tanh(z)
    if activation == SIGMOID:
        return 1.0 / (1.0 + exp(-_within(z, 60.0)))
    if activation == CLAMPED:
        return _within(z, 1.0)
    if activation == RELU:
        return 0.0 if z < 0.0 else z
    if activation == LELU:
        return 0.005 * z if z < 0.0 else z
    if activation == ELU:
        return exp(z) - 1.0 if z < 0.0 else z
    if activation == SELU:
        return SELU_SCALE * (SELU_ALPHA * (exp(z) - 1.0) if z < 0.0 else z)
    if activation == SIN:
        return sin(_within(5.0 * z, 60.0))
    if activation == GAUSS:
        return exp(-5.0 * _within(z, 3.4) ** 2)
    if activation == SOFTPLUS:
        return 0.2 * log(1.0 + exp(_within(5.0 * z, 60.0)))
    if activation == INV:
        return 1.0 / z if z != 0.0 else 0.0
    if activation == LOG:
        return log(1e-7 if z < 1e-7 else z)
    if activation == EXP:
        return exp(_within(z, 60.0))
    if activation == HAT:
        return 0.0 if abs(z) > 1.0 else 1.0 - abs(z)
    if activation == ABS:
        return abs(z)
    return z * z if activation == SQUARE else z * z * z if activation == CUBE else z
