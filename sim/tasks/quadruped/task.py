"""The wall-crossing task: its settings, its cases and what can be perturbed."""

from functools import cache
from importlib.util import find_spec
from itertools import chain
from math import pi
from typing import Literal, Self

import numpy as np

from sim.cases import Case, Knob
from sim.engines.compiled.task import FAST, REFERENCE, SHARED_SOURCES
from sim.errors import UserError
from sim.kernel_cache import KernelSet
from sim.results import Scores
from sim.settings import ASSUMED, EVOYARD, PAPER, setting
from sim.task import TEST_SEEDS, VALIDATION_SEEDS, Measure
from sim.tasks.quadruped.body import GROUND_AHEAD, JOINTS, LEGS, Body
from sim.terrain.outcomes import FLUNG, OUTCOMES
from sim.terrain.task import TerrainTask

MOTOR_KNOBS = tuple("motor_" + joint.replace(" ", "_") for joint in JOINTS)
KERNELS = KernelSet("quadruped", (*SHARED_SOURCES, "terrain", "tasks/quadruped"), "sim.tasks.quadruped.task:warm_up")
FEET = tuple(f"{leg} foot" for leg in LEGS)
GROUND = tuple(f"ground at {distance:g} m" for distance in GROUND_AHEAD)
MEASURES = {
    "energy": Measure("The motors' work, with braking counted as work too.", "J", (0, 60)),
    "final_x": Measure("How far forward the head ended.", "m", (-1, 2)),
    "final_y": Measure("How far to the left the head ended.", "m", (-1, 1)),
    "distance": Measure("How far from the target's centre the head ended.", "m", (0.2, 3)),
    "arrival_time": Measure("The time to arrive, or the whole episode's if it did not.", "s", (0, 20)),
    "mean_height": Measure("Of the head's centre, above the ground at the start.", "m", (0.1, 0.3)),
    "mean_tilt": Measure("Of the head, from upright.", "rad", (0, 0.6)),
    **{
        "contact_" + leg.replace(" ", "_"): Measure("This foot's share of time on the ground.", usual=(0, 1))
        for leg in LEGS
    },
}
# The paper's classes, each with its least fitness. It judges by distance alone.
PAPER_CLASSES = {"reached target": 0, "crossed wall": -0.2, "stuck on wall": -0.6, "reached wall": -1}


class WallTask(TerrainTask, kind="wall", title="Wall-crossing quadruped"):
    """Walk to a target 2 m away, over a wall or another obstacle halfway (Moore and Stanton 2018)."""

    engines = {"fast": FAST, "ode": REFERENCE}
    kernels = KERNELS
    simulator = "sim.tasks.quadruped.simulator:WallSimulator"
    stepper = "sim.tasks.quadruped.stepping:WallStepper"
    population_reader = "sim.tasks.quadruped.populations:read_population"
    outcomes = OUTCOMES
    extras = tuple(MEASURES)
    map_measures = ("contact_front_left", "contact_rear_left")
    robot_settings = ("body", "foot_sensors", "ground_sensors")
    jitter_settings = ("jitter_distance", "jitter_angle")
    graph_defaults = {"activation": "tanh"}  # a loop of ReLUs overflows within a walk, and has no negative output
    frame_axes = {
        "bodies": (("head", *(f"{leg} {part}" for leg in LEGS for part in ("thigh", "shin"))),),
        "orientation": ("wxyz",),
        **dict.fromkeys(("position", "velocity", "spin"), ("xyz",)),
        **dict.fromkeys(("angles", "targets", "torques"), (JOINTS,)),
        "touching": (LEGS,),
    }
    test_note = "They are the heights that training draws from, met from other starts."
    success_label = "Arrival rate"
    fitness_unit = "m"

    engine: Literal["fast", "ode"] = setting(
        "fast", source=EVOYARD, help="fast solves ODE's equations for many worlds at once. ode is the paper's engine."
    )
    body: Body = setting(Body(), source=PAPER, label="Robot", help="The robot's sizes, masses, joints and motors.")
    goal: Literal["wall", "turn", "both"] = setting(
        "wall",
        source=PAPER,
        help="wall has the target ahead, beyond the obstacle. turn has no obstacle, "
        "and a target up to a quarter turn to either side, as in the authors' later papers. "
        "both trains on the cases of each.",
    )
    foot_sensors: bool = setting(False, source=PAPER, help="Let the robot sense whether each foot touches anything.")
    ground_sensors: bool = setting(
        False, source=PAPER, help="Let it sense the ground's height 0.2, 0.35 and 0.5 m ahead of its head's centre."
    )
    validation_starts: int = setting(
        20, ge=1, le=1000, source=EVOYARD, advanced=True, help="How many jittered cases champions are chosen on."
    )
    steps: int = setting(
        1000, ge=1, le=20_000, source=PAPER, advanced=True, help="An episode's length, at 50 a second."
    )
    gravity: float = setting(1.2, ge=0, le=10, source=PAPER, unit="m/s²", advanced=True, help="The pull downward.")
    friction: float = setting(2.0, ge=0, le=10, source=PAPER, advanced=True, help="Of the ground and obstacles.")
    erp: float = setting(
        0.2, ge=0.01, le=0.8, source=PAPER, label="ERP", advanced=True, help="The share of an error mended each step."
    )
    cfm: float = setting(
        5e-5, ge=1e-6, le=1e-3, source=PAPER, label="CFM", advanced=True, help="How soft contacts are."
    )
    jitter_distance: float = setting(
        0.001, ge=0, le=0.05, source=ASSUMED, unit="m", advanced=True, help="How far a jittered start is moved."
    )
    jitter_angle: float = setting(
        0.01, ge=0, le=0.5, source=ASSUMED, unit="rad", advanced=True, help="How far a jittered start is turned."
    )

    @classmethod
    def fitting(cls, inputs: int, outputs: int) -> Self | None:
        return task if (len((task := cls()).sensors), len(task.actuators)) == (inputs, outputs) else None

    @property
    def sensors(self) -> tuple[str, ...]:
        optional = FEET * self.foot_sensors + GROUND * self.ground_sensors
        return ("sine", "cosine", "tilt", "target side", *JOINTS, *optional)

    @property
    def actuators(self) -> tuple[str, ...]:
        return JOINTS

    @property
    def sensor_scales(self) -> list[tuple[float, float]]:
        joints = (((low + high) / 2, (high - low) / 3) for low, high in self.body.ranges)
        optional = [(0.5, 0.5)] * len(FEET) * self.foot_sensors + [(0.0, 0.3)] * len(GROUND) * self.ground_sensors
        return [(0.0, 0.7), (0.0, 0.7), (0.2, 0.25), (0.0, 0.4), *joints, *optional]

    @property
    def mirror(self) -> dict[str, tuple[str, int]]:
        """The clock's sign changes too, which puts one side half a stride behind the other."""
        images = {name: (name, -1) for name in ("sine", "cosine", "target side")}
        for joint in JOINTS + FEET * self.foot_sensors:
            end, side, axis = joint.split()
            images[joint] = f"{end} {'left' if side == 'right' else 'right'} {axis}", -1 if axis == "yaw" else 1
        return images

    @property
    def world_knobs(self) -> tuple[Knob, ...]:
        return *self.terrain_knobs, *_knobs(self.gravity, self.friction)

    @property
    def extra_measures(self) -> dict[str, Measure]:
        return MEASURES

    @property
    def recorded_extras(self) -> tuple[str, ...]:
        return ()

    def verdicts(self, scores: Scores) -> dict[str, np.ndarray]:
        tests = [scores.outcome == FLUNG, *(scores.fitness >= np.float32(least) for least in PAPER_CLASSES.values())]
        classes = np.select(tests, ["diverged", *PAPER_CLASSES], "did not reach wall")
        return super().verdicts(scores) | {"paper_class": classes}

    def graded_cases(self) -> list[Case]:
        return self._cases(self.walls, None)

    def case_groups(self) -> list[list[Case]]:
        return self._groups(self.walls, None)

    def draw_cases(self, rng: np.random.Generator, count: int) -> list[Case]:
        cases = self.graded_cases()
        if count > len(cases):
            raise UserError(f"{count} different cases cannot be drawn from {len(cases)}. Ask for at most {len(cases)}.")
        return [cases[i] for i in rng.choice(len(cases), count, replace=False).tolist()]

    def validation_cases(self) -> list[Case]:
        return self._cases(self.validation_starts, VALIDATION_SEEDS)

    def test_cases(self) -> list[Case]:
        return self._cases(self.walls, TEST_SEEDS)

    def _groups(self, count: int, first_seed: int | None) -> list[list[Case]]:
        walls = [] if self.goal == "turn" else self.obstacle_cases(count, first_seed)
        return walls if self.goal == "wall" else [*walls, list(_turns(count, first_seed))]

    def _cases(self, count: int, first_seed: int | None) -> list[Case]:
        return list(chain.from_iterable(zip(*self._groups(count, first_seed), strict=True)))

    def showcase(self) -> Case:
        return Case.of(bearing=pi / 4) if self.goal == "turn" else Case.of(wall_height=min(0.02, self.max_wall))

    def require_reference(self) -> None:
        if find_spec("ode") is None:
            raise UserError(
                "The ode engine needs PyODE, which has no wheels. On Linux and macOS, scripts/start adds it or says "
                "what it lacks. On Windows, run that under WSL."
            )

    def why_diverged(self) -> str:
        return "The motors are too strong for the robot's masses. Lower max_torque or spring, or raise segment_mass."


def warm_up() -> None:
    WallTask().prepare()


@cache
def _turns(count: int, first_seed: int | None) -> tuple[Case, ...]:
    bearings = sorted((pi * (i / count - 0.5) for i in range(count)), key=abs)
    return tuple(Case.of(None if first_seed is None else first_seed + i, bearing=b) for i, b in enumerate(bearings))


@cache
def _knobs(gravity: float, friction: float) -> tuple[Knob, ...]:
    return (
        Knob("bearing", "Target bearing", "Positive is to the left.", 0, -pi, pi, "rad", usual=(-pi / 2, pi / 2)),
        Knob("friction", "Friction", "Of the ground and obstacles.", friction, 0, 10, usual=(0, 4)),
        Knob("gravity", "Gravity", "The pull downward.", gravity, 0, 10, "m/s²", usual=(0.2, 3)),
        *(
            Knob(name, joint.capitalize(), "Scales this motor's torque.", 1, 0, 4, "×", "Motors", usual=(0, 2))
            for name, joint in zip(MOTOR_KNOBS, JOINTS, strict=True)
        ),
        *(
            Knob(
                f"shove_{a}",
                f"Shove {a}",
                "An impulse on the head.",
                0,
                -20,
                20,
                "N s",
                "Shove",
                (-5, 5),
                momentary=True,
            )
            for a in "xyz"
        ),
    )
