"""Everything random in an episode, drawn in the order in which LunarLander-v3 draws it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.lander.terrain import draw_heights, smooth

MAX_KICK = 1000.0  # N
MAX_PHASE = 9999


class Draws(NamedTuple):
    heights: NDArray[np.float64]  # of the terrain's points
    kick: NDArray[np.float64]  # N, on the hull during the step that ends Gymnasium's reset
    phases: NDArray[np.int64]  # of the wind and the turbulence, in that same step
    dispersion: NDArray[np.float32]  # two values on ±1 for each later step


@lru_cache(maxsize=128)
def draw(case: Case, steps: int, windy: bool) -> Draws:
    """`windy` is Gymnasium's `enable_wind`, whose two draws shift all later ones.

    Otherwise the phases come from the dispersion of reset's own step, in which no thruster fires. So a knob can raise a
    wind and leave the rest of the episode's noise as it was.
    """
    rng = np.random.default_rng(case.seed or 0)
    heights = smooth(draw_heights(rng, case))
    kick = rng.uniform(-MAX_KICK, MAX_KICK, 2)
    drawn = rng.integers(-MAX_PHASE, MAX_PHASE, 2) if windy else None
    dispersion = rng.uniform(-1, 1, 2 + 2 * steps).astype(np.float32)
    phases = (dispersion[:2] * MAX_PHASE).astype(np.int64) if drawn is None else drawn
    return Draws(heights, kick, phases, dispersion[2:])
