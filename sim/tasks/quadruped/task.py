"""The wall-crossing task: its settings, its cases and what can be perturbed."""

from functools import cache
from importlib.util import find_spec
from itertools import chain
from math import pi
from typing import Literal, Self

import numpy as np

from sim.cases import Case, Knob
from sim.engines.compiled.task import FAST, REFERENCE, SHARED_SOURCES, CompiledTask
from sim.errors import UserError
from sim.kernel_cache import KernelSet
from sim.settings import ASSUMED, AUTHORS, EVOYARD, PAPER, setting
from sim.task import TEST_SEEDS, VALIDATION_SEEDS, Outcome
from sim.tasks.quadruped.body import JOINTS, LEGS, Body

MOTOR_KNOBS = tuple("motor_" + joint.replace(" ", "_") for joint in JOINTS)
KERNELS = KernelSet("quadruped", (*SHARED_SOURCES, "tasks/quadruped"), "sim.tasks.quadruped.task:warm_up")


class WallTask(CompiledTask, kind="wall", title="Wall-crossing quadruped"):
    """Walk to a target 2 m away, over a wall that stands halfway (Moore and Stanton 2018)."""

    engines = {"fast": FAST, "ode": REFERENCE}
    kernels = KERNELS
    simulator = "sim.tasks.quadruped.simulator:WallSimulator"
    stepper = "sim.tasks.quadruped.stepping:WallStepper"
    population_reader = "sim.tasks.quadruped.populations:read_population"
    outcomes = (
        Outcome("reached target", success=True),
        Outcome("crossed wall"),
        Outcome("stuck on wall"),
        Outcome("reached wall"),
        Outcome("did not reach wall"),
        Outcome("diverged"),
    )
    robot_settings = ("body",)
    jitter_settings = ("jitter_distance", "jitter_angle")
    graph_defaults = {"activation": "tanh"}  # a loop of ReLUs overflows within a walk, and has no negative output
    frame_axes = {
        "bodies": (("head", *(f"{leg} {part}" for leg in LEGS for part in ("thigh", "shin"))),),
        "orientation": ("wxyz",),
        **dict.fromkeys(("position", "velocity", "spin"), ("xyz",)),
        **dict.fromkeys(("angles", "targets", "torques"), (JOINTS,)),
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
        help="turn has no wall, and a target up to a quarter turn to either side, as in the authors' later papers. "
        "both trains on the cases of each.",
    )
    max_wall: float = setting(0.1, gt=0, le=1, source=AUTHORS, unit="m", label="Tallest wall", help="The hardest case.")
    walls: int = setting(
        100,
        ge=1,
        le=1000,
        source=PAPER,
        advanced=True,
        help="How many even heights, or bearings, there are to train on.",
    )
    validation_starts: int = setting(
        20, ge=1, le=1000, source=EVOYARD, advanced=True, help="How many jittered cases champions are chosen on."
    )
    steps: int = setting(
        1000, ge=1, le=20_000, source=PAPER, advanced=True, help="An episode's length, at 50 a second."
    )
    gravity: float = setting(1.2, ge=0, le=10, source=PAPER, unit="m/s²", advanced=True, help="The pull downward.")
    friction: float = setting(2.0, ge=0, le=10, source=PAPER, advanced=True, help="Of the ground and the wall.")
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
        return ("sine", "cosine", "tilt", "target side", *JOINTS)

    @property
    def actuators(self) -> tuple[str, ...]:
        return JOINTS

    @property
    def sensor_scales(self) -> list[tuple[float, float]]:
        joints = (((low + high) / 2, (high - low) / 3) for low, high in self.body.ranges)
        return [(0.0, 0.7), (0.0, 0.7), (0.2, 0.25), (0.0, 0.4), *joints]

    @property
    def mirror(self) -> dict[str, tuple[str, int]]:
        """The clock's sign changes too, which puts one side half a stride behind the other."""
        images = {name: (name, -1) for name in ("sine", "cosine", "target side")}
        for joint in JOINTS:
            end, side, axis = joint.split()
            images[joint] = f"{end} {'left' if side == 'right' else 'right'} {axis}", -1 if axis == "yaw" else 1
        return images

    @property
    def world_knobs(self) -> tuple[Knob, ...]:
        return _knobs(self.gravity, self.friction)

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
        walls = [] if self.goal == "turn" else [list(_walls(self.max_wall, count, first_seed))]
        return walls if self.goal == "wall" else [*walls, list(_turns(count, first_seed))]

    def _cases(self, count: int, first_seed: int | None) -> list[Case]:
        return list(chain.from_iterable(zip(*self._groups(count, first_seed), strict=True)))

    def showcase(self) -> Case:
        return Case.of(bearing=pi / 4) if self.goal == "turn" else Case.of(wall_height=0.02)

    def require_reference(self) -> None:
        if find_spec("ode") is None:
            raise UserError("The ode engine needs PyODE, which is not installed. Run scripts/start, which adds it.")

    def why_diverged(self) -> str:
        return "The motors are too strong for the robot's masses. Lower max_torque or spring, or raise segment_mass."


def warm_up() -> None:
    WallTask().prepare()


@cache
def _walls(tallest: float, count: int, first_seed: int | None) -> tuple[Case, ...]:
    return tuple(
        Case.of(None if first_seed is None else first_seed + i, wall_height=round(tallest * (i + 1) / count, 9))
        for i in range(count)
    )


@cache
def _turns(count: int, first_seed: int | None) -> tuple[Case, ...]:
    bearings = sorted((pi * (i / count - 0.5) for i in range(count)), key=abs)
    return tuple(Case.of(None if first_seed is None else first_seed + i, bearing=b) for i, b in enumerate(bearings))


@cache
def _knobs(gravity: float, friction: float) -> tuple[Knob, ...]:
    return (
        Knob("wall_height", "Wall height", "Training goes up to 0.1 m.", 0, 0, 1, "m", usual=(0, 0.2)),
        Knob("wall_position", "Wall position", "Its distance from the start.", 1, -2, 4, "m", usual=(0.4, 1.7)),
        Knob("bearing", "Target bearing", "Positive is to the left.", 0, -pi, pi, "rad", usual=(-pi / 2, pi / 2)),
        Knob("friction", "Friction", "Of the ground and the wall.", friction, 0, 10, usual=(0, 4)),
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
