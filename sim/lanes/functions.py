"""Elementary functions on `Lanes`, as polynomials and ratios that are good to about 1e-5. All pass NaN on."""

from math import pi

from sim.lanes.compiling import kernel
from sim.lanes.numbers import Lanes, Mask, copysign, floor, maximum, minimum, where

TANH_REACHES_ONE = 6.297


@kernel
def clamp(x: Lanes, low: Lanes | float, high: Lanes | float) -> Lanes:
    return minimum(maximum(x, low), high)


@kernel
def is_finite(x: Lanes) -> Mask:
    return x * 0.0 == 0.0


@kernel
def atan2(y: Lanes, x: Lanes) -> Lanes:
    steep = abs(x) < abs(y)
    ratio = where(steep, abs(x), abs(y)) / (where(steep, abs(y), abs(x)) + 1e-30)
    s = ratio * ratio
    angle = ratio * (
        0.99997726 + s * (-0.33262347 + s * (0.19354346 + s * (-0.11643287 + s * (0.05265332 - s * 0.0117212))))
    )
    angle = where(steep, pi / 2 - angle, angle)
    return copysign(where(x < 0.0, pi - angle, angle), y)


@kernel
def tanh(x: Lanes) -> Lanes:
    """Nine terms of Lambert's continued fraction."""
    x = clamp(x, -TANH_REACHES_ONE, TANH_REACHES_ONE)
    s = x * x
    above = 34459425.0 + s * (4729725.0 + s * (135135.0 + s * (990.0 + s)))
    below = 34459425.0 + s * (16216200.0 + s * (945945.0 + s * (13860.0 + s * 45.0)))
    return x * above / below


@kernel
def logistic(x: Lanes) -> Lanes:
    return 0.5 + 0.5 * tanh(0.5 * x)


@kernel
def sin_cos(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Taylor series about the nearest multiple of pi. Good to 3e-7 within a few turns."""
    half_turns = floor(angle * (1 / pi) + 0.5)
    x = (angle - half_turns * 3.140625) - half_turns * (pi - 3.140625)  # the first product is exact
    sign = 1.0 - 2.0 * (half_turns - 2.0 * floor(0.5 * half_turns))
    s = x * x
    sine = 1.0 + s * (-1 / 6 + s * (1 / 120 + s * (-1 / 5040 + s * (1 / 362880 - s * (1 / 39916800)))))
    cosine = 1 / 24 + s * (-1 / 720 + s * (1 / 40320 + s * (-1 / 3628800 + s * (1 / 479001600))))
    return sign * x * sine, sign * (1.0 + s * (-0.5 + s * cosine))
