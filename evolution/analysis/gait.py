"""When and where each part of a robot touches the ground and the obstacle."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sim.results import Replay
from sim.terrain.task import TerrainTask

AIR, GROUND, OBSTACLE = range(3)
MARGIN = 0.005  # m, at a scale of 1: contacts are soft, so their points lie a little off the surface


@dataclass(frozen=True)
class Gait:
    """`steps`, `parts` and `points` have one item for each contact of each step, in order of time."""

    names: tuple[str, ...]  # of the parts
    touching: NDArray[np.int64]  # (frames, parts): AIR, GROUND or OBSTACLE
    steps: NDArray[np.int64]
    parts: NDArray[np.int64]
    points: NDArray[np.floating]  # (contacts, 3), m

    @classmethod
    def of(
        cls,
        task: TerrainTask,
        replay: Replay,
        names: tuple[str, ...],
        steps: NDArray[np.int64],
        parts: NDArray[np.int64],
        points: NDArray[np.floating],
    ) -> Self:
        grounds = map(task.ground, replay.frames["knobs"])
        near, far, floor, any_span = np.array([(g.near, g.far, g.floor, len(g.spans)) for g in grounds])[steps].T
        x, z, margin = points[:, 0], points[:, 2], MARGIN * task.scale
        # The level ground's contacts are at its surface, or a little below.
        off_level = (z > 0) | ((floor < 0) & (z < -margin))
        on_obstacle = (any_span > 0) & (near - margin <= x) & (x <= far + margin) & off_level
        touching = np.full((len(replay.frames), len(names)), AIR)
        np.maximum.at(touching, (steps, parts), np.where(on_obstacle, OBSTACLE, GROUND))
        return cls(names, touching, steps, parts, points)

    @property
    def duty(self) -> NDArray[np.float64]:
        """The share of the time for which each part touches something."""
        return (self.touching != AIR).mean(axis=0)
