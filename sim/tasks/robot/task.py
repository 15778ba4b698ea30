"""The robot task: its sensors, cases and measures."""

from dataclasses import replace
from functools import lru_cache
from itertools import chain
from math import pi, radians
from typing import Any, Self

import numpy as np

from sim.cases import Case, Change, Knob
from sim.engines.compiled.task import FAST, REFERENCE
from sim.kernel_cache import KernelSet
from sim.networks.shapes import Linear, Network
from sim.task import TEST_SEEDS, TRAINING_SEEDS, VALIDATION_SEEDS, Measure, Outcome
from sim.tasks.robot import sensors
from sim.tasks.robot.knobs import contact_measure, robot_knobs
from sim.tasks.robot.model.anatomy import distinct
from sim.tasks.robot.outcomes import RUN_OUTCOMES
from sim.tasks.robot.settings import TARGET_DISTANCE, RobotSettings
from sim.terrain.outcomes import OUTCOMES

IN_KERNELS = ("fast", "limits.py", "outcomes.py", "sensing.py", "sensors.py", "simulator.py", "state.py", "stepping.py")
SOURCES = ("networks", "engines/compiled", "terrain", *(f"tasks/robot/{name}" for name in IN_KERNELS))
KERNELS = KernelSet("robot", SOURCES, "sim.tasks.robot.task:warm_up")
TEST_STARTS = 100


class RobotTask(RobotSettings, kind="robot", title="MuJoCo robot"):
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
