"""Joins the quadruped's kernels to the episode loop, and sets up its first state."""

from collections.abc import Sequence
from functools import lru_cache
from math import atan2, cos, sin, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.engines.compiled.batch import Batch, LaneState
from sim.engines.compiled.loop import run_episodes
from sim.engines.compiled.simulator import Reference, Simulator
from sim.lanes import Memory, allocate, entry, kernel, opener, splat
from sim.networks.packing import PackedNetworks
from sim.tasks.quadruped.body import BODY_COUNT, EAR_MASS, EAR_SIZE, LEG_CORNERS, START_HEIGHT, Body
from sim.tasks.quadruped.boxes import note_parting
from sim.tasks.quadruped.fast.collision import collide
from sim.tasks.quadruped.fast.dynamics import integrate, launch
from sim.tasks.quadruped.fast.scratch import World
from sim.tasks.quadruped.fast.solver import solve
from sim.tasks.quadruped.motors import drive
from sim.tasks.quadruped.scoring import WORST_FITNESS, score
from sim.tasks.quadruped.sensing import sense
from sim.tasks.quadruped.state import Constants, Frame, RigidBody, State
from sim.tasks.quadruped.task import KERNELS, WallTask
from sim.terrain.kernels import as_record
from sim.terrain.pieces import OBSTACLES

open_world = opener(World)
UNCAPPED = 1e6  # N m


@kernel
def observe(world: World) -> None:
    sense(world)
    score(world)
    note_parting(world)


@kernel
def move(world: World, tables: Memory) -> None:
    collide(world)
    launch(world)
    solve(world)
    integrate(world)


@entry(KERNELS)
def _run(lanes: LaneState, batch: Batch, networks: PackedNetworks, by_hand: bool) -> bool:
    return run_episodes(open_world(lanes.memory), lanes, batch, networks, by_hand, observe, drive, move)


@entry(KERNELS)
def step_once(memory: Memory) -> None:
    """Move each lane's `State` by one step, under the torques that it holds."""
    world = open_world(memory)
    sense(world)
    world.score.done = splat(0.0)
    move(world, memory)


class WallSimulator(Simulator):
    frame, state, world = Frame, State, World
    run = staticmethod(_run)
    worst_fitness = WORST_FITNESS

    def __init__(self, task: WallTask) -> None:
        self.task = task
        self.max_steps = task.steps
        self.constants = _constants(task)
        self.bodies = _standing(task.body)

    def start(self, cases: Sequence[Case], states: NDArray[np.void]) -> None:
        task = self.task
        states["constants"], bodies = self.constants, states["bodies"]
        for index, case in enumerate(cases):
            states["terrain"][index] = as_record(task.profile(states["knobs"]["obstacle"][index]))
            jitter = (case.seed, task.jitter_distance, task.jitter_angle)
            bodies[index] = self.bodies if case.seed is None else _jittered(task.body, *jitter)

    def leaders(self, cases: Sequence[Case]) -> list[int]:
        """Cases that differ only in the obstacle's height follow the tallest, unless that tells from the start."""
        if self.task.ground_sensors:
            return super().leaders(cases)
        usual = OBSTACLES.index(self.task.obstacle)
        heights = [case.at_start().get("wall_height", 0.0) for case in cases]
        families = [
            (case.seed, *(change for change in case.changes if change.knob != "wall_height" or change.step))
            for case in cases
        ]
        tallest = {families[index]: index for index in sorted(range(len(cases)), key=heights.__getitem__)}
        alone = [
            any(change.step for change in case.changes)
            or self.task.profile(case.at_start().get("obstacle", usual)).floor
            for case in cases
        ]
        return [index if alone[index] else tallest[family] for index, family in enumerate(families)]

    def load_other_kernels(self) -> None:
        step_once(allocate(World.rows()))

    def open_reference(self, case: Case, state: Any) -> Reference:
        from sim.tasks.quadruped.ode_engine import OdeWorld

        return OdeWorld(self.task, state)


def _heading(angle: float) -> tuple[float, float, float, float]:
    return cos(angle / 2), 0, 0, sin(angle / 2)


@lru_cache(maxsize=1024)
def _jittered(body: Body, seed: int, distance: float, angle: float) -> NDArray[np.void]:
    """The whole robot shifted, and turned about the vertical."""
    bodies, rng = _standing(body).copy(), np.random.default_rng(seed)
    shift, turn = rng.uniform(-1, 1, 3) * distance / sqrt(3), rng.uniform(-1, 1) * angle
    bodies["position"] = bodies["position"] @ [[cos(turn), sin(turn), 0], [-sin(turn), cos(turn), 0], [0, 0, 1]] + shift
    bodies["orientation"] = [_heading(2 * atan2(z, w) + turn) for w, _, _, z in bodies["orientation"].tolist()]
    return bodies


@lru_cache(maxsize=64)
def _standing(body: Body) -> NDArray[np.void]:
    """At rest in the air, with straight, level legs."""
    bodies = np.zeros(BODY_COUNT, RigidBody.dtype())
    bodies[0]["position"], bodies[0]["orientation"] = (0, 0, START_HEIGHT), _heading(0)
    for leg, (forward, left) in enumerate(LEG_CORNERS):
        for link in range(2):
            out = body.head_size / 2 + body.segment_length * (link + 0.5) / sqrt(2)
            segment = bodies[1 + 2 * leg + link]
            segment["position"] = forward * out, left * out, START_HEIGHT - body.head_size / 2
            segment["orientation"] = _heading(atan2(left, forward))
    return bodies


def _constants(task: WallTask) -> NDArray[np.void]:
    body = task.body
    ranges, stops = np.array(body.ranges), np.array(body.stops)
    cubes = (body.head_mass * body.head_size**2 + len(body.ears) * EAR_MASS * EAR_SIZE**2) / 6
    ears = EAR_MASS * sum(y * y for y in body.ears)
    length, width = body.segment_length**2, body.segment_width**2
    values = {
        "head": (body.head_mass + len(body.ears) * EAR_MASS, cubes + ears, -ears),
        "segment": tuple(body.segment_mass * np.array([1, (length + width) / 12, (width - length) / 12])),
        "half_head": body.head_size / 2,
        "half_length": body.segment_length / 2,
        "half_width": body.segment_width / 2,
        "half_ear": EAR_SIZE / 2 if body.ears else 0,
        "lowest_target": ranges[:, 0],
        "travel": ranges[:, 1] - ranges[:, 0],
        "low_stop": stops[:, 0],
        "high_stop": stops[:, 1],
        "least_torque": -body.max_torque if body.cap_negative_torque else -UNCAPPED,
        "most_torque": body.max_torque,
        "spring": body.spring,
        "damper": body.damper,
        "mending": task.erp / task.time_step,
        "softness": task.cfm / task.time_step,
        "last_step": task.steps,
        "foot_sensors": task.foot_sensors,
        "ground_sensors": task.ground_sensors,
    }
    return np.array(tuple(values[name] for name in Constants.dtype().names or ()), Constants.dtype())
