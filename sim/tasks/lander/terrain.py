"""The ground that a case stands for."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.tasks.lander.craft import HEIGHT, PAD_LEVEL, TERRAIN_POINTS, WIDTH

HEIGHT_DRAWS = TERRAIN_POINTS + 1  # an episode's first draws
PAD_HEIGHTS = slice(4, 9)  # the drawn heights that are levelled to make the pad, counted from 1


def drawn_heights(shares: NDArray[np.float64], cases: Sequence[Case]) -> NDArray[np.float64]:
    """Each case's row of draws on 0 to 1 as heights, altered by its terrain knobs."""
    heights = shares * (HEIGHT / 2)
    for index, case in enumerate(cases):
        knobs = case.at_start()
        if (other := int(knobs.get("terrain", -1))) >= 0:
            heights[index] = np.random.default_rng(other).uniform(0, HEIGHT / 2, HEIGHT_DRAWS)
        if (roughness := knobs.get("roughness", 1)) != 1:
            heights[index] = np.maximum(roughness * heights[index] + (1 - roughness) * PAD_LEVEL, 0)
    return heights


def smooth(heights: NDArray[np.float64]) -> NDArray[np.float64]:
    """The height of each of the terrain's points, from each row of drawn heights."""
    level = np.concatenate((heights[:, -1:], heights), axis=1)
    level[:, PAD_HEIGHTS] = PAD_LEVEL
    return 0.33 * (level[:, :-2] + level[:, 1:-1] + level[:, 2:])


def terrain(case: Case) -> NDArray[np.float64]:
    """The ground's (11, 2) points, from left to right."""
    heights = drawn_heights(np.random.default_rng(case.seed or 0).random((1, HEIGHT_DRAWS)), [case])
    return np.column_stack((np.linspace(0, WIDTH, TERRAIN_POINTS), smooth(heights)[0]))
