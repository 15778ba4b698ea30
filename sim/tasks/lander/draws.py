"""Everything random in an episode, drawn in the order in which LunarLander-v3 draws it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.tasks.lander.terrain import HEIGHT_DRAWS, drawn_heights, smooth

MAX_KICK = 1000.0  # N
MAX_PHASE = 9999
FIRST_DRAWS = HEIGHT_DRAWS + 2  # the terrain and the kick


class Draws(NamedTuple):
    """Each has a row for each case."""

    heights: NDArray[np.float64]  # of the terrain's points
    kick: NDArray[np.float64]  # N, on the hull during the step that ends Gymnasium's reset
    phases: NDArray[np.int64]  # of the wind and the turbulence, in that same step
    dispersion: NDArray[np.float32]  # two values on ±1 for each later step


def draw(cases: Sequence[Case], steps: int, windy: bool, luck: Sequence[np.random.Generator] = ()) -> Draws:
    """Each case is drawn from its seed, unless there is a generator for it in `luck`.

    `windy` is Gymnasium's `enable_wind`, whose two draws shift all later ones.

    Otherwise the phases come from the dispersion of reset's own step, in which no thruster fires. So a knob can raise a
    wind and leave the rest of the episode's noise as it was.
    """
    # Drawn on 0 to 1 and then scaled all together, which gives what `uniform` would in a fraction of the calls.
    shares, phases = np.empty((len(cases), FIRST_DRAWS + 2 + 2 * steps)), np.empty((len(cases), 2), np.int64)
    for index, case in enumerate(cases):
        rng, rest = luck[index] if luck else np.random.default_rng(case.seed or 0), shares[index]
        if windy:
            rng.random(out=rest[:FIRST_DRAWS])
            phases[index], rest = rng.integers(-MAX_PHASE, MAX_PHASE, 2), rest[FIRST_DRAWS:]
        rng.random(out=rest)
    heights = smooth(drawn_heights(shares[:, :HEIGHT_DRAWS], cases))
    kick = shares[:, HEIGHT_DRAWS:FIRST_DRAWS] * (2 * MAX_KICK) - MAX_KICK
    shares *= 2
    shares -= 1
    if not windy:
        phases[:] = shares[:, FIRST_DRAWS : FIRST_DRAWS + 2].astype(np.float32) * MAX_PHASE
    return Draws(heights, kick, phases, shares[:, FIRST_DRAWS + 2 :].astype(np.float32))


def unwind(rng: np.random.Generator, steps: int) -> None:
    """Give back the dispersion of steps that were never flown. The generator's period is 2 to the 128."""
    rng.bit_generator.advance(-2 * steps % 2**128)  # type: ignore[attr-defined]
