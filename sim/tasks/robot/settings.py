"""The robot task's settings, and the model and rules that follow from them."""

from dataclasses import replace
from math import inf, radians
from typing import Any, Literal, Self

import numpy as np
from pydantic import ModelWrapValidatorHandler

from sim.errors import UserError
from sim.settings import EVOYARD, setting
from sim.tasks.robot.builder.body import Body
from sim.tasks.robot.choosing import NAMED, USUAL, whole_source, with_source
from sim.tasks.robot.model.anatomy import Anatomy, anatomy_of
from sim.tasks.robot.model.compiling import compile_model
from sim.tasks.robot.model.source import Source
from sim.tasks.robot.model.support import beyond_fast
from sim.tasks.robot.standard import STANDARD, Rules, Standard
from sim.terrain.pieces import Obstacle
from sim.terrain.task import TerrainTask

QUADRUPED_LENGTH = 0.4  # m: the robot whose scale is 1
TARGET_DISTANCE, TARGET_RADIUS = 2.0, 0.2  # m, at that scale
CONTROL_PERIOD = 0.02  # s, or the nearest whole number of the model's steps
USUAL_TILT = 60.0  # degrees


class RobotSettings(TerrainTask):
    model: str = setting(
        USUAL,
        min_length=1,
        max_length=1000,
        source=EVOYARD,
        label="Robot",
        help="A standard or built robot's name, or the path of an MJCF or URDF file, which the study then keeps.",
        suggestions=lambda: list(NAMED),
    )
    body: Body | None = setting(
        None, source=EVOYARD, advanced=True, label="Built robot", help="The builder's settings, for hexapod and biped."
    )
    engine: Literal["fast", "mujoco"] = setting(
        "fast", source=EVOYARD, help="fast solves MuJoCo's equations for many worlds at once. mujoco is the library."
    )
    goal: Literal["run", "target"] = setting(
        "run", source=EVOYARD, help="run goes as far forward as it can. target is a place beyond the obstacle."
    )
    obstacle: Obstacle = setting(
        "none", source=EVOYARD, help="What stands in the way. course is a row of pieces that you lay out."
    )
    foot_sensors: bool = setting(False, source=EVOYARD, help="Sense whether each foot is on the ground.")
    ground_sensors: bool = setting(False, source=EVOYARD, help="Sense the ground's height at four places ahead.")
    steps: int = setting(1000, ge=1, le=20_000, source=EVOYARD, advanced=True, help="An episode's control steps.")
    training_steps: int = setting(
        0,
        ge=0,
        le=20_000,
        source=EVOYARD,
        advanced=True,
        help="Cuts randomly drawn training episodes short, to save time. Champions face whole ones. 0 is off.",
    )
    control_period: float | None = setting(
        None,
        ge=0.001,
        le=0.5,
        source=EVOYARD,
        unit="s",
        advanced=True,
        help="The time between controls. Empty means a standard robot's own, or 0.02 s.",
    )
    alive_bonus: float | None = setting(
        None,
        ge=-100,
        le=100,
        source=EVOYARD,
        advanced=True,
        help="What a run earns for each step before it falls. Empty means a standard robot's own, or 0.",
    )
    control_cost: float | None = setting(
        None,
        ge=0,
        le=100,
        source=EVOYARD,
        advanced=True,
        help="What a run pays at each step for each squared output. Empty means a standard robot's own, or 0.",
    )
    max_tilt: float | None = setting(
        None,
        gt=0,
        le=180,
        source=EVOYARD,
        unit="°",
        advanced=True,
        help="It has fallen when its trunk leans this far. 180 is never. Empty means a standard robot's own, or 60.",
    )
    max_bearing: float = setting(
        0.0, ge=0, le=180, source=EVOYARD, unit="°", advanced=True, help="How far to either side a target may be."
    )
    world_scale: float | None = setting(
        None,
        ge=0.05,
        le=50,
        source=EVOYARD,
        unit="×",
        advanced=True,
        help="Scales the obstacles' lengths and the 2 m to the target. Empty means the robot's length over 0.4 m.",
    )
    start_noise: float = setting(
        0.05,
        ge=0,
        le=1,
        source=EVOYARD,
        unit="rad",
        advanced=True,
        help="How far a seed moves each joint at the start. A standard robot has Gymnasium's starts instead.",
    )
    gravity: float | None = setting(
        None,
        ge=0,
        le=50,
        source=EVOYARD,
        unit="m/s²",
        advanced=True,
        help="The pull downward. Empty means the model's.",
    )
    friction: float = setting(
        1.0, ge=0.1, le=10, source=EVOYARD, unit="×", advanced=True, help="Scales every contact's friction."
    )
    validation_starts: int = setting(
        16, ge=1, le=10_000, source=EVOYARD, advanced=True, help="How many fixed starts champions are chosen on."
    )
    source: Source | None = None  # a file's text, or just the name of the built robot that `body` began as

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        try:
            task = super()._from_mapping(data := with_source(data), handler)
            if task.standard is None and task.anatomy and task.engine == "fast" and task.lacking:
                return super()._from_mapping(data | {"engine": "mujoco"}, handler)
        except UserError as error:
            raise ValueError(str(error)) from None
        return task

    @property
    def standard(self) -> Standard | None:
        return STANDARD.get(self.model)

    @property
    def whole_source(self) -> Source:
        return whole_source(self.model, self.body, self.source)

    @property
    def mj_model(self) -> Any:
        """The robot on a bare floor, as a `mujoco.MjModel`. It is shared, so copy it before changing it."""
        return compile_model(self.whole_source)

    @property
    def anatomy(self) -> Anatomy:
        return anatomy_of(self.whole_source, tuple(self.standard.feet.items()) if self.standard else ())

    @property
    def lacking(self) -> tuple[str, ...]:
        """The model's features that the fast engine does not have."""
        return beyond_fast(self.whole_source)

    @property
    def notice(self) -> str:
        lack = "; ".join(self.lacking)
        return lack and f"{self.model} runs on mujoco, which is far slower, as the fast engine cannot do: {lack}."

    def quickest(self) -> Self:
        return self if self.lacking else super().quickest()

    @property
    def rules(self) -> Rules:
        step, own = self.mj_model.opt.timestep, self.standard and self.standard.rules
        period = self.control_period or (own.substeps * step if own else CONTROL_PERIOD)
        substeps = max(1, round(period / step))
        rules = own or Rules(substeps, speed_weight=substeps * step, max_tilt=radians(USUAL_TILT))
        tilt = None if self.max_tilt is None else inf if self.max_tilt == 180 else radians(self.max_tilt)
        given: Any = {"alive_bonus": self.alive_bonus, "control_cost": self.control_cost, "max_tilt": tilt}
        return replace(rules, substeps=substeps, **{name: value for name, value in given.items() if value is not None})

    @property
    def time_step(self) -> float:  # type: ignore[override]
        return self.rules.substeps * self.mj_model.opt.timestep

    @property
    def scale(self) -> float:
        return self.world_scale or max(0.05, float(f"{self.anatomy.length / QUADRUPED_LENGTH:.2g}"))

    def target(self, bearing: float) -> tuple[float, float, float]:
        """Its x, y and radius, m."""
        distance = TARGET_DISTANCE * self.scale
        return distance * np.cos(bearing), distance * np.sin(bearing), TARGET_RADIUS * self.scale
