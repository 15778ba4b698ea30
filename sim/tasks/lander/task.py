"""The lunar lander task: its settings, its cases and what can be perturbed.

`Case(seed=n)` is the stock LunarLander-v3 episode with that seed, and no seed means 0. Frame t of a replay has:

    poses (3, 3)      x, y and angle of the hull and both legs, to draw with `craft.OUTLINES` and `craft.place`
    observation (8)   Gymnasium's, free of sensor faults; `craft.OBSERVATIONS` names them, and the last two are the legs
    state             the behavioural state, which indexes `STATES`
    sensors, outputs  what the pilot saw, and what its network answered
    action            what was done next, which indexes `craft.ACTIONS`; 0 in the last frame
    power (3)         what each of `craft.NOZZLES` then delivered: 0 when off, 1 at full health
    knobs.<name>      each knob's value
    score.<name>      totals so far: `fitness`, and each of the task's `extras`

To fly by hand, set the `manual` knob from the step at which a key changes and replay again: earlier frames stay as
they were, and the flight is a case like any other.
"""

from functools import cache
from importlib.util import find_spec
from math import pi
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from sim.cases import Case, Change, Knob
from sim.conditions import evenly_spread
from sim.engines.compiled.task import FAST, REFERENCE, SHARED_SOURCES, CompiledTask
from sim.errors import UserError
from sim.kernel_cache import KernelSet
from sim.networks.shapes import Choice, Lstm, Network
from sim.settings import ASSUMED, EVOYARD, PAPER, Source, setting
from sim.task import TEST_SEEDS, TRAINING_SEEDS, VALIDATION_SEEDS, Measure, Outcome
from sim.tasks.lander.craft import ACTIONS, NOZZLES, OBSERVATIONS
from sim.tasks.lander.measures import EARNINGS, MEASURES, STAGES

STATES = ("not flying", "flying", "level", "approaching")  # each implies the one before, from "flying" on
PAPER_FAULT = 0.35  # the power left to the paper's broken thruster
OTHER_TERRAINS = 100
KERNELS = KernelSet("lander", (*SHARED_SOURCES, "tasks/lander"), "sim.tasks.lander.task:warm_up")
TEST_STARTS = 100


def _amount(default: float, most: float, source: Source, help: str) -> float:
    return setting(default, ge=0, le=most, source=source, help=help, advanced=True)


class LanderTask(CompiledTask, kind="lander", title="Lunar lander"):
    """Fly Gymnasium's LunarLander-v3 down to its pad (Akinci and Philippides 2019)."""

    engines = {"fast": FAST, "gymnasium": REFERENCE}
    kernels = KERNELS
    simulator = "sim.tasks.lander.simulator:LanderSimulator"
    stepper = "sim.tasks.lander.stepping:LanderStepper"
    environment_settings = {"fitness": "reward", "start_angles": "upright", "leg_inputs": True}
    outcomes = (
        Outcome("landed", success=True),
        Outcome("crashed"),
        Outcome("out of bounds"),
        Outcome("timed out"),
        Outcome("diverged"),
    )
    extras = tuple(MEASURES)
    map_measures = ("impact_x", "impact_vy")
    extra_labels = {f"stage_{stage}": f"Stage {stage} bonus" for stage in range(1, len(STAGES) + 1)}
    charts = {"Stage bonuses": {name: name[-1] for name in extra_labels}}
    robot_settings = ("leg_inputs", "action_choice")
    treatment_defaults = {
        "algorithm": {"kind": "es"},
        "cases": {"kind": "random", "count": 10},
        "combine": "linear",
        "start": {"kind": "random", "spread": 0.1},
        "episodes": 60_000,
    }
    frame_axes = {
        "poses": (("hull", "right leg", "left leg"), ("x", "y", "angle")),
        "observation": (OBSERVATIONS,),
        "power": ([nozzle.name for nozzle in NOZZLES],),
    }
    named_controllers = {"heuristic": "sim.tasks.lander.heuristic:heuristic"}
    success_label = "Landing rate"

    engine: Literal["fast", "gymnasium"] = setting(
        "fast", source=EVOYARD, help="fast flies many landers at once. gymnasium is the real LunarLander-v3 on Box2D."
    )
    fitness: Literal["behavioural", "ungated", "reward"] = setting(
        "behavioural",
        source=PAPER,
        help="behavioural pays a stage only while the stages before it are met. ungated pays them all, always. "
        "reward is Gymnasium's own.",
    )
    last_stage: int = setting(
        3,
        ge=1,
        le=len(STAGES),
        source=PAPER,
        help="The stages that count: 1 hover, 2 stabilise, 3 orient. 4 goes beyond the paper and rewards landing.",
    )
    start_angles: Literal["stratified", "upright"] = setting(
        "stratified",
        source=PAPER,
        help="stratified tilts starts left, hardly and right, as 3 : 1 : 3. upright is Gymnasium's own start.",
    )
    leg_inputs: bool = setting(False, source=PAPER, help="Let the pilot sense whether each leg touches the ground.")
    action_choice: Literal["largest", "sampled"] = setting(
        "largest",
        source=ASSUMED,
        advanced=True,
        help="largest takes the action with the largest output. sampled draws one from the outputs' softmax.",
    )
    fault_share: float = setting(
        0.0, ge=0, le=1, source=EVOYARD, help="The share of starts on which one thruster is weak."
    )
    faulty_thruster: Literal["left", "main", "right", "either side", "any"] = setting(
        "either side", source=EVOYARD, advanced=True, help="Which thruster is weak. left is action 1, right action 3."
    )
    fault_power: float = _amount(PAPER_FAULT, 1, PAPER, "The share of its power that a weak thruster keeps.")
    steps: int = setting(1000, ge=1, le=20_000, source=PAPER, advanced=True, help="An episode's limit, at 50 a second.")
    validation_starts: int = setting(
        20, ge=1, le=10_000, source=EVOYARD, advanced=True, help="How many fixed starts champions are chosen on."
    )
    gravity: float = setting(10.0, gt=0, lt=12, source=PAPER, unit="m/s²", advanced=True, help="The pull downward.")
    wind: float = setting(0.0, ge=0, le=20, source=PAPER, unit="N", advanced=True, help="The strongest gust.")
    turbulence: float = setting(
        0.0, ge=0, le=2, source=PAPER, unit="N m", advanced=True, help="The strongest twist from the wind."
    )
    angle_unit: Literal["quarter turns", "radians"] = setting(
        "quarter turns", source=ASSUMED, advanced=True, help="The unit of the three angles below."
    )
    middle_angle: float = _amount(0.2, 2, PAPER, "The largest tilt of a middle start.")
    side_angle: float = _amount(0.53, 2, PAPER, "The largest tilt of a left or right start.")
    level_angle: float = _amount(0.8, 2, PAPER, "Stage 2 is met within this tilt.")
    fall_speed: float = _amount(0.8, 10, PAPER, "Stage 1 is met while sinking no faster, in observation units.")
    stage_bonus: float = _amount(0.5, 100, PAPER, "Paid for each step that meets stage 1, and again for stage 2.")
    effort_bonus: float = _amount(0.1, 100, PAPER, "Paid for firing the thruster that would mend stage 1 or 2.")
    tilt_penalty: float = _amount(0.1, 100, PAPER, "Charged for each step that neither meets nor mends stage 2.")
    approach_bonus: float = _amount(100.0, 1e5, ASSUMED, "Stage 3 pays this for each observation unit nearer the pad.")
    landing_bonus: float = _amount(
        500.0, 1e5, EVOYARD, "Stage 4 pays this for landing on the pad, and half elsewhere, beyond what hovering would."
    )

    @model_validator(mode="after")
    def _sides_lie_beyond_the_middle(self) -> Self:
        if self.side_angle < self.middle_angle:
            raise ValueError(
                f"side_angle is {self.side_angle}, but must be at least middle_angle, {self.middle_angle}."
            )
        return self

    @classmethod
    def fitting(cls, inputs: int, outputs: int) -> Self | None:
        task = cls(leg_inputs=inputs == len(OBSERVATIONS)).stock()
        return task if (len(task.sensors), len(task.actuators)) == (inputs, outputs) else None

    @property
    def choice(self) -> Choice:
        return self.action_choice

    @property
    def radians_per_unit(self) -> float:
        return pi / 2 if self.angle_unit == "quarter turns" else 1.0

    @property
    def windy(self) -> bool:
        return self.wind > 0 or self.turbulence > 0

    @property
    def sensors(self) -> tuple[str, ...]:
        return OBSERVATIONS if self.leg_inputs else OBSERVATIONS[:-2]

    @property
    def actuators(self) -> tuple[str, ...]:
        return ACTIONS

    @property
    def mirror(self) -> dict[str, tuple[str, int]]:
        x, _, x_velocity, _, angle, spin, *legs = OBSERVATIONS
        twins = {a: (b, 1) for pair in (legs, ACTIONS[1::2]) for a, b in (pair, pair[::-1])}
        return twins | {name: (name, -1) for name in (x, x_velocity, angle, spin)}

    @property
    def world_knobs(self) -> tuple[Knob, ...]:
        return _knobs(self.gravity, self.wind, self.turbulence)

    @property
    def extra_measures(self) -> dict[str, Measure]:
        return MEASURES

    @property
    def recorded_extras(self) -> tuple[str, ...]:
        return tuple(EARNINGS)

    def default_network(self) -> Network:
        return Lstm(activation="identity")  # assumed: with ReLU the paper's ES is far less sure to learn

    @property
    def stages(self) -> int:
        return self.last_stage if self.fitness == "behavioural" else 1

    def at_stage(self, stage: int) -> Self:
        return self.replace(last_stage=stage) if stage < self.stages else self

    def stock(self) -> Self:
        """LunarLander-v3's own starts, limit and reward, made with this task's gravity, wind and turbulence."""
        kept = {name: getattr(self, name) for name in ("engine", *self.robot_settings, "gravity", "wind", "turbulence")}
        return type(self)(**kept, fitness="reward", start_angles="upright")

    def draw_cases(self, rng: np.random.Generator, count: int) -> list[Case]:
        return self._cases(rng, rng.integers(TRAINING_SEEDS, 2**53, count).tolist())

    def validation_cases(self) -> list[Case]:
        return list(_fixed_cases(self, VALIDATION_SEEDS, self.validation_starts))

    def test_cases(self) -> list[Case]:
        return list(_fixed_cases(self, TEST_SEEDS, TEST_STARTS))

    def require_reference(self) -> None:
        if find_spec("Box2D") is None:
            raise UserError(
                "The gymnasium engine needs Box2D, which has no wheel for this system. "
                "With a C++ compiler, this builds it: uv pip install box2d-py"
            )

    def showcase(self) -> Case:
        return Case(seed=0)

    def _cases(self, rng: np.random.Generator, seeds: list[int]) -> list[Case]:
        starts: list[dict[str, float]] = [{} for _ in seeds]
        if self.start_angles == "stratified":
            middle, side = self.middle_angle, self.side_angle
            groups = np.searchsorted((3 / 7, 4 / 7), evenly_spread(rng, len(seeds)))
            low, high = np.array([(-side, -middle), (-middle, middle), (middle, side)])[groups].T
            for start, angle in zip(starts, rng.uniform(low, high, len(seeds)) * self.radians_per_unit, strict=True):
                start["start_angle"] = float(angle)
        if self.fault_share:
            choices = {"either side": ["left", "right"], "any": ["left", "main", "right"]}
            thrusters = choices.get(self.faulty_thruster, [self.faulty_thruster])
            for start, share in zip(starts, evenly_spread(rng, len(seeds)) / self.fault_share, strict=True):
                if share < 1:
                    start[f"thruster_{thrusters[int(share * len(thrusters))]}"] = self.fault_power
        # These values are in range by construction, and validating them would take 3% of a run.
        changes = (tuple(Change.model_construct(knob=k, value=v, step=0) for k, v in s.items()) for s in starts)
        return [Case.model_construct(seed=seed, changes=some) for seed, some in zip(seeds, changes, strict=True)]


def warm_up() -> None:
    LanderTask().prepare()


@cache
def _fixed_cases(task: LanderTask, first_seed: int, count: int) -> tuple[Case, ...]:
    return tuple(task._cases(np.random.default_rng(first_seed), list(range(first_seed, first_seed + count))))


@cache
def _knobs(gravity: float, wind: float, turbulence: float) -> tuple[Knob, ...]:
    return (
        *(
            Knob(
                f"thruster_{nozzle.name}",
                f"{nozzle.name.capitalize()} (action {nozzle.action})",
                "Scales this thruster's push.",
                neutral=1,
                low=0,
                high=2,
                unit="×",
                group="Thrusters",
                usual=(0, 1.5),
            )
            for nozzle in NOZZLES
        ),
        Knob(
            "manual",
            "Manual control",
            "An action that overrides the pilot's.",
            neutral=-1,
            low=-1,
            high=len(ACTIONS) - 1,
            group="Thrusters",
            choices=("off", *ACTIONS),
        ),
        Knob("wind", "Wind", "The strongest gust. Gymnasium's windy lander has 15.", wind, 0, 50, "N", usual=(0, 20)),
        Knob("turbulence", "Turbulence", "The wind's strongest twist.", turbulence, 0, 5, "N m", usual=(0, 2)),
        Knob("gravity", "Gravity", "The pull downward.", gravity, 0, 20, "m/s²", usual=(2, 16)),
        Knob(
            "start_angle",
            "Start angle",
            "Positive is anticlockwise.",
            neutral=0,
            low=-pi,
            high=pi,
            unit="rad",
            group="Start",
            usual=(-pi / 2, pi / 2),
            start_only=True,
        ),
        Knob(
            "terrain",
            "Terrain",
            "Take the terrain of another seed, and keep the rest of the episode; -1 is its own.",
            neutral=-1,
            low=-1,
            high=OTHER_TERRAINS - 1,
            group="Start",
            choices=("own", *map(str, range(OTHER_TERRAINS))),
            start_only=True,
        ),
        Knob("roughness", "Roughness", "Scales the hills; 0 is flat.", 1, 0, 2, "×", "Start", start_only=True),
    )
