"""The ground that a case stands for."""

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.lander.craft import HEIGHT, PAD_LEVEL, TERRAIN_POINTS, WIDTH

PAD_HEIGHTS = slice(3, 8)  # the drawn heights that are levelled to make the pad


def draw_heights(rng: np.random.Generator, case: Case) -> NDArray[np.float64]:
    """An episode's first twelve draws, as the case's terrain knobs alter them."""
    knobs = case.at_start()
    heights = rng.uniform(0, HEIGHT / 2, TERRAIN_POINTS + 1)
    if (other := int(knobs.get("terrain", -1))) >= 0:
        heights = np.random.default_rng(other).uniform(0, HEIGHT / 2, TERRAIN_POINTS + 1)
    roughness = knobs.get("roughness", 1)
    return np.maximum(roughness * heights + (1 - roughness) * PAD_LEVEL, 0)


def smooth(heights: NDArray[np.float64]) -> NDArray[np.float64]:
    """The height of each of the terrain's points, from the twelve drawn heights."""
    level = np.concatenate((heights[-1:], heights))
    level[1:][PAD_HEIGHTS] = PAD_LEVEL
    return 0.33 * (level[:-2] + level[1:-1] + level[2:])


def terrain(case: Case) -> NDArray[np.float64]:
    """The ground's (11, 2) points, from left to right."""
    heights = draw_heights(np.random.default_rng(case.seed or 0), case)
    return np.column_stack((np.linspace(0, WIDTH, TERRAIN_POINTS), smooth(heights)))
