"""What both engines share of a lander's memory: what a replay keeps, and what fitness needs."""

from typing import Annotated

from sim.engines.compiled.simulator import FaultKnobs, FrameHead, Score
from sim.lanes import Lanes, Record, Row, Vec2, Vec3
from sim.tasks.lander.craft import ACTIONS, NOZZLES, OBSERVATIONS, OUTLINES


class LanderScore(Score):
    reward: Lanes
    on_pad: Lanes
    stage_1: Lanes
    stage_2: Lanes
    stage_3: Lanes
    stage_4: Lanes
    energy: Lanes
    final_x: Lanes
    final_y: Lanes
    contact_time: Lanes  # until the first contact, this and the next four follow the craft
    contact_x: Lanes
    contact_y: Lanes
    contact_speed: Lanes
    contact_angle: Lanes
    impact_x: Lanes
    impact_vy: Lanes


class Knobs(FaultKnobs):
    thruster_left: Lanes
    thruster_main: Lanes
    thruster_right: Lanes
    manual: Lanes
    wind: Lanes
    turbulence: Lanes
    gravity: Lanes
    start_angle: Lanes
    terrain: Lanes
    roughness: Lanes


class Frame(FrameHead):
    """The docstring of `sim.tasks.lander.task` describes these fields."""

    score: LanderScore
    knobs: Knobs
    sensors: Annotated[Row[Lanes], len(OBSERVATIONS)]  # a pilot without leg inputs reads only the first six
    outputs: Annotated[Row[Lanes], len(ACTIONS)]
    poses: Annotated[Row[Vec3], len(OUTLINES)]
    observation: Annotated[Row[Lanes], len(OBSERVATIONS)]
    state: Lanes
    action: Lanes
    power: Annotated[Row[Lanes], len(NOZZLES)]


class Rules(Record):
    """The task's settings, for kernels."""

    steps: Lanes
    by_reward: Lanes  # 1 if fitness is Gymnasium's reward
    gated: Lanes  # 1 if a stage is paid only while those before it are met
    last_stage: Lanes
    fall_speed: Lanes
    level_angle: Lanes  # rad
    stage_bonus: Lanes
    effort_bonus: Lanes
    tilt_penalty: Lanes
    approach_bonus: Lanes
    landing_bonus: Lanes


class PilotedCraft(Frame):
    """In each step an engine sets `poses` and the next five fields."""

    velocity: Vec2  # of the hull's centre of mass, m/s
    spin: Lanes  # rad/s
    on_ground: Annotated[Row[Lanes], 2]  # Gymnasium's flag for each leg
    crashed: Lanes
    asleep: Lanes
    rules: Rules
    distance: Lanes  # to the pad when last observed, in observation units
    has_touched: Lanes  # 0 until anything touches the ground
    legs_have_touched: Lanes
    shaping: Lanes  # Gymnasium's potential when last observed
