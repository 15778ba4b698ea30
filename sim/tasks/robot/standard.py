"""Gymnasium's v5 robots: their files, which stay in its package, and the rules of their episodes."""

from dataclasses import dataclass, field
from importlib.util import find_spec
from math import inf
from pathlib import Path
from typing import Any, Literal

import numpy as np

Marker = Literal["trunk", "lagging trunk", "mass centre"]


@dataclass(frozen=True)
class Rules:
    """A step's reward is speed_weight * speed + alive_bonus - control_cost * Σ control²."""

    substeps: int
    speed_weight: float = 1.0
    alive_bonus: float = 0.0
    control_cost: float = 0.0
    marker: Marker = "trunk"  # whose speed counts. The last two are where MuJoCo last worked out the bodies' places.
    heights: tuple[float, float] = (-inf, inf)  # m: it has fallen outside these
    max_tilt: float = inf  # rad
    max_speed: float = inf  # of any joint
    sensed_speed: float = inf  # speeds are clipped to this for the controller


@dataclass(frozen=True)
class Standard:
    id: str
    file: str
    rules: Rules
    noise: float
    normal_speeds: bool  # the start's speeds are normal, and not uniform
    feet: dict[str, str]  # by name, the joint that carries each
    options: dict[str, Any] = field(default_factory=dict)  # for gymnasium.make

    @property
    def path(self) -> Path:
        package: Any = find_spec("gymnasium")
        return Path(package.origin).parent / "envs" / "mujoco" / "assets" / self.file

    def draw_start(self, rng: np.random.Generator, rest: np.ndarray, speeds: int) -> tuple[np.ndarray, np.ndarray]:
        """The same draws as its `reset` makes."""
        positions = rest + rng.uniform(-self.noise, self.noise, len(rest))
        if self.normal_speeds:
            return positions, self.noise * rng.standard_normal(speeds)
        return positions, rng.uniform(-self.noise, self.noise, speeds)


_NO_FORCES = {"include_cfrc_ext_in_observation": False, "contact_cost_weight": 0}
STANDARD = {
    "half-cheetah": Standard(
        "HalfCheetah-v5", "half_cheetah.xml", Rules(5, control_cost=0.1), 0.1, True, {"back": "bfoot", "front": "ffoot"}
    ),
    "ant": Standard(
        "Ant-v5",
        "ant.xml",
        Rules(5, alive_bonus=1, control_cost=0.5, marker="lagging trunk", heights=(0.2, 1)),
        0.1,
        True,
        {"front left": "ankle_1", "back left": "ankle_2", "back right": "ankle_3", "front right": "ankle_4"},
        _NO_FORCES,
    ),
    "hopper": Standard(
        "Hopper-v5",
        "hopper.xml",
        Rules(4, alive_bonus=1, control_cost=1e-3, heights=(0.7, inf), max_tilt=0.2, max_speed=100, sensed_speed=10),
        5e-3,
        False,
        {"foot": "foot_joint"},
    ),
    "walker2d": Standard(
        "Walker2d-v5",
        "walker2d_v5.xml",
        Rules(4, alive_bonus=1, control_cost=1e-3, heights=(0.8, 2), max_tilt=1, sensed_speed=10),
        5e-3,
        False,
        {"right": "foot_joint", "left": "foot_left_joint"},
    ),
    "humanoid": Standard(
        "Humanoid-v5",
        "humanoid.xml",
        Rules(5, speed_weight=1.25, alive_bonus=5, control_cost=0.1, marker="mass centre", heights=(1, 2)),
        1e-2,
        False,
        {"right": "right_knee", "left": "left_knee"},
        _NO_FORCES | {f"include_{part}_in_observation": False for part in ("cinert", "cvel", "qfrc_actuator")},
    ),
}
