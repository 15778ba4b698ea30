"""The robot task: its settings, its cases and its measures."""

from dataclasses import replace
from functools import lru_cache
from itertools import chain
from math import inf, pi, radians
from typing import Any, Literal, Self

import numpy as np
from pydantic import ModelWrapValidatorHandler

from sim.cases import Case, Change, Knob
from sim.engines.compiled.task import FAST, REFERENCE
from sim.errors import UserError
from sim.kernel_cache import KernelSet
from sim.networks.shapes import Linear, Network
from sim.settings import EVOYARD, setting
from sim.task import TEST_SEEDS, TRAINING_SEEDS, VALIDATION_SEEDS, Measure, Outcome
from sim.tasks.robot import sensors
from sim.tasks.robot.builder.body import Body
from sim.tasks.robot.choosing import NAMED, USUAL, whole_source, with_source
from sim.tasks.robot.knobs import contact_measure, robot_knobs
from sim.tasks.robot.model.anatomy import Anatomy, anatomy_of, distinct
from sim.tasks.robot.model.compiling import compile_model
from sim.tasks.robot.model.source import Source
from sim.tasks.robot.model.support import beyond_fast
from sim.tasks.robot.outcomes import RUN_OUTCOMES
from sim.tasks.robot.standard import STANDARD, Rules, Standard
from sim.terrain.outcomes import OUTCOMES
from sim.terrain.pieces import Obstacle
from sim.terrain.task import TerrainTask

IN_KERNELS = ("fast", "limits.py", "outcomes.py", "sensing.py", "sensors.py", "simulator.py", "state.py", "stepping.py")
SOURCES = ("networks", "engines/compiled", "terrain", *(f"tasks/robot/{name}" for name in IN_KERNELS))
KERNELS = KernelSet("robot", SOURCES, "sim.tasks.robot.task:warm_up")
TEST_STARTS = 100
QUADRUPED_LENGTH = 0.4  # m: the robot whose scale is 1
TARGET_DISTANCE, TARGET_RADIUS = 2.0, 0.2  # m, at that scale
CONTROL_PERIOD = 0.02  # s, or the nearest whole number of the model's steps
USUAL_TILT = 60.0  # degrees


class RobotTask(TerrainTask, kind="robot", title="MuJoCo robot"):
    """One of Gymnasium's standard robots, your own MJCF or URDF file, or one from the builder."""

    engines = {"fast": FAST, "mujoco": REFERENCE}
    kernels = KERNELS
    simulator = "sim.tasks.robot.simulator:RobotSimulator"
    stepper = "sim.tasks.robot.stepping:RobotStepper"
    unshared = ("gravity", "friction")  # type: ignore[assignment]
    robot_settings = ("model", "body", "source", "foot_sensors", "ground_sensors", "control_period")
    graph_defaults = {"activation": "tanh"}
    treatment_defaults = {
        "algorithm": {"kind": "ars"},
        "cases": {"kind": "random", "count": 1},
        "start": {"kind": "random", "spread": 0.0},
        "generations": 300,
    }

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

    @property
    def label(self) -> str:
        name = self.model if self.standard else "robot"
        return name if self.goal == "run" else f"{name} to a target"

    @property
    def outcomes(self) -> tuple[Outcome, ...]:  # type: ignore[override]
        return RUN_OUTCOMES if self.goal == "run" else OUTCOMES

    @property
    def success_label(self) -> str:  # type: ignore[override]
        return "Running rate" if self.goal == "run" else "Arrival rate"

    @property
    def fitness_unit(self) -> str:  # type: ignore[override]
        return "" if self.standard and self.goal == "run" else "m"

    @property
    def sensor_list(self) -> tuple[sensors.Sensor, ...]:
        return _sensors(self)

    @property
    def sensors(self) -> tuple[str, ...]:
        return tuple(sensor.name for sensor in self.sensor_list)

    @property
    def sensor_scales(self) -> list[tuple[float, float]]:
        return [(float(sensor.usual[0]), float(sensor.usual[1])) for sensor in self.sensor_list]

    @property
    def actuators(self) -> tuple[str, ...]:
        return tuple(motor.name for motor in self.anatomy.motors)

    @property
    def frame_axes(self) -> dict[str, Any]:  # type: ignore[override]
        anatomy = self.anatomy
        return {
            "qpos": (anatomy.positions,),
            "qvel": (anatomy.speeds,),
            "feet": (tuple(foot.name for foot in anatomy.feet),),
            "orientation": ("wxyz",),
            **dict.fromkeys(("position", "velocity", "spin"), ("xyz",)),
            **dict.fromkeys(("controls", "torques"), (self.actuators,)),
        }

    @property
    def extra_measures(self) -> dict[str, Measure]:
        return _measures(self)

    @property
    def extras(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self.extra_measures)

    @property
    def map_measures(self) -> tuple[str, ...]:  # type: ignore[override]
        """An archive's usual axes: how much its first and last feet are on the ground."""
        contacts = [name for name in self.extras if name.startswith("contact_")]
        return (contacts[0], contacts[-1]) if len(contacts) > 1 else ("mean_height", "mean_tilt")

    @property
    def recorded_extras(self) -> tuple[str, ...]:
        return ()

    @property
    def world_knobs(self) -> tuple[Knob, ...]:
        return _knobs(self)

    def default_network(self) -> Network:
        return Linear()

    @property
    def test_settings(self) -> dict[str, Any]:
        return {name: value for name, value in super().test_settings.items() if name != "training_steps"}

    def stock(self) -> Self:
        """A standard robot in Gymnasium's own episodes, unless it was made for another goal or world."""
        if self.standard is None or self.goal != "run" or self.obstacle != "none":
            return self
        return type(self)(engine=self.engine, **{name: getattr(self, name) for name in self.robot_settings})

    def graded_cases(self) -> list[Case]:
        return list(chain.from_iterable(zip(*self.case_groups(), strict=True)))

    def case_groups(self) -> list[list[Case]]:
        return [[]] if self.obstacles == ("none",) else self.obstacle_cases(self.walls, None)

    def draw_cases(self, rng: np.random.Generator, count: int) -> list[Case]:
        seeds = rng.integers(TRAINING_SEEDS, 2**53, count).tolist()
        cases = self._cases(seeds, *rng.random((2, count)).tolist())
        cut = Change(knob="time_limit", value=min(self.training_steps, self.steps))
        return [case.changed(cut) for case in cases] if self.training_steps else cases

    def validation_cases(self) -> list[Case]:
        return self._even_cases(VALIDATION_SEEDS, self.validation_starts)

    def test_cases(self) -> list[Case]:
        return self._even_cases(TEST_SEEDS, TEST_STARTS)

    def _even_cases(self, first_seed: int, count: int) -> list[Case]:
        golden = (np.arange(count) * (5**0.5 - 1) / 2 + 0.5) % 1  # spreads the bearings evenly over the heights
        return self._cases(list(range(first_seed, first_seed + count)), (np.arange(count) + 0.5) / count, golden)

    def _cases(self, seeds: list[int], grades: Any, sides: Any) -> list[Case]:
        """Grades and sides are from 0 to 1."""
        groups, cases = self.case_groups(), []
        for number, (seed, grade, side) in enumerate(zip(seeds, grades, sides, strict=True)):
            group = groups[(seeds[0] + number) % len(groups)]
            changes = group[int(grade * len(group))].changes if group else ()
            if self.goal == "target" and self.max_bearing:
                changes += (Change(knob="bearing", value=(2 * side - 1) * radians(self.max_bearing)),)
            cases.append(Case(seed=seed, changes=changes))
        return cases

    def showcase(self) -> Case:
        return Case(seed=0) if self.obstacle == "none" else Case.of(0, wall_height=self.max_wall / 2)

    def why_diverged(self) -> str:
        return "The model's time step is too long for its motors or springs. Shorten it, or give the joints armature."


def warm_up() -> None:
    RobotTask().prepare()


@lru_cache(maxsize=256)
def _sensors(task: RobotTask) -> tuple[sensors.Sensor, ...]:
    anatomy = task.anatomy
    found = (
        sensors.gymnasium_sensors(anatomy, task.rules.sensed_speed) if task.standard else sensors.own_sensors(anatomy)
    )
    found += sensors.goal_sensors(anatomy) if task.goal == "target" or not task.standard else []
    found += sensors.foot_sensors(anatomy) if task.foot_sensors else []
    found += sensors.ground_sensors(task.scale) if task.ground_sensors else []
    names = distinct(sensor.name for sensor in found)
    return tuple(sensor._replace(name=name) for sensor, name in zip(found, names, strict=True))


@lru_cache(maxsize=256)
def _knobs(task: RobotTask) -> tuple[Knob, ...]:
    gravity = -float(task.mj_model.opt.gravity[2]) if task.gravity is None else task.gravity
    height, *others = task.terrain_knobs
    own = robot_knobs(task.anatomy, gravity, task.friction, task.goal == "target")
    limit = Knob(
        "time_limit", "Time limit", "It ends the episode.", task.steps, 1, task.steps, "steps", start_only=True
    )
    return replace(height, neutral=task.max_wall), *others, *own, limit  # so that a bare seed meets the obstacle


@lru_cache(maxsize=256)
def _measures(task: RobotTask) -> dict[str, Measure]:
    anatomy, seconds = task.anatomy, task.steps * task.time_step
    reach = TARGET_DISTANCE * task.scale if task.goal == "target" else 2 * anatomy.length * seconds
    arrival = {
        "distance": Measure("How far the trunk ended from the target.", "m", (0, reach)),
        "arrival_time": Measure("When it reached the target, or the time limit if it did not.", "s", (0, seconds)),
    }
    return {
        "energy": Measure("The work that the motors did, whether driving or braking.", "J"),
        "final_x": Measure("How far forward the trunk ended.", "m", (-reach / 4, reach)),
        "final_y": Measure("How far to the left the trunk ended.", "m", (-reach / 2, reach / 2)),
        **(arrival if task.goal == "target" else {}),
        "mean_height": Measure("The trunk's height above the ground.", "m", (0, 1.5 * anatomy.height)),
        "mean_tilt": Measure("How far the trunk leaned from upright.", "rad", (0, min(task.rules.max_tilt, pi / 2))),
        **{
            contact_measure(foot.name): Measure(f"The share of steps with {foot.name} on the ground.", usual=(0, 1))
            for foot in anatomy.feet
        },
    }
