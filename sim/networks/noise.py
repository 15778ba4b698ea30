"""Faults in one lane's controller, and the luck of a sampled action."""

from math import cos, log, pi, sqrt

import numpy as np
from numpy.typing import NDArray

from sim.lanes import Memory, kernel


@kernel
def impair(
    sensors: Memory, lane: int, values: NDArray[np.float32], seed: int, draw: int, faults: tuple[float, float, float]
) -> None:
    """`faults` are the knobs sensor_noise, dead_sensor and wipe_memory. `draw` counts the noise of earlier steps."""
    noise, dead_sensor, wipe_memory = faults
    if noise > 0:
        stream = _scramble(np.uint64(seed))
        for i in range(len(sensors)):
            sensors[i, lane] += noise * _normal(_scramble(stream + np.uint64(draw + i)))
    if dead_sensor >= 0:
        sensors[int(dead_sensor), lane] = 0.0
    if wipe_memory > 0:
        for i in range(len(values)):
            values[i] = 0.0


@kernel
def add_gumbel_noise(outputs: Memory, lane: int, seed: int, step: int) -> None:
    """The largest output is then a draw from their softmax."""
    stream = _scramble(_scramble(np.uint64(seed)))
    for i in range(len(outputs)):
        bits = _scramble(stream + np.uint64(step * len(outputs) + i))
        outputs[i, lane] -= log(-log((float(bits >> np.uint64(12)) + 0.5) / 2**52))


@kernel
def _scramble(bits: np.uint64) -> np.uint64:
    """SplitMix64. Noise is a function of seed, step and sensor, so it is the same whenever it is switched on."""
    bits = (bits + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _normal(bits: np.uint64) -> float:
    """Box and Muller's method, on the two halves of `bits`."""
    high, low = float(bits >> np.uint64(32)), float(bits & np.uint64(0xFFFFFFFF))
    return sqrt(-2 * log((high + 1) / 2**32)) * cos(2 * pi * low / 2**32)
