"""Joins the robot's kernels to the episode loop, and sets up its first state."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.engines.compiled.batch import Batch, LaneState
from sim.engines.compiled.loop import run_episodes
from sim.engines.compiled.simulator import Reference, Simulator
from sim.lanes import Memory, entry, opener
from sim.networks.packing import PackedNetworks
from sim.tasks.robot.fast.scratch import SpatialWorld, World
from sim.tasks.robot.fast.step import move
from sim.tasks.robot.marking import marking_of, shown_frame
from sim.tasks.robot.mechanism import mechanism_of
from sim.tasks.robot.mujoco_engine import MujocoWorld
from sim.tasks.robot.sensing import act, observe
from sim.tasks.robot.state import Frame, State
from sim.tasks.robot.task import KERNELS, RobotTask
from sim.terrain.kernels import as_record

open_world = opener(World)
Start = tuple[np.ndarray, np.ndarray]  # qpos and qvel


@entry(KERNELS)
def _run(lanes: LaneState, batch: Batch, networks: PackedNetworks, by_hand: bool) -> bool:
    return run_episodes(open_world(lanes.memory), lanes, batch, networks, by_hand, observe, act, move)


class RobotSimulator(Simulator):
    frame, state, world = Frame, State, SpatialWorld
    run = staticmethod(_run)

    def __init__(self, task: RobotTask) -> None:
        self.task, self.anatomy, self.max_steps = task, task.anatomy, task.steps
        self.worst_fitness = -10.0 * task.steps if task.standard else -100.0 * task.scale
        self.marking, self._shown = marking_of(task), shown_frame(task)
        self.mechanism = None if task.lacking else mechanism_of(task.mj_model, task.anatomy, task.rules.substeps)
        self._needs_placing = task.rules.marker != "trunk" or self.anatomy.root == "other"

    def shown(self) -> np.dtype[np.void]:
        return self._shown

    def furnish(self, memory: Memory) -> None:
        World.share(memory, "marking", self.marking)
        if self.mechanism is not None:
            World.share(memory, "mechanism", self.mechanism)

    def draw_start(self, rng: np.random.Generator | None) -> Start:
        anatomy, standard = self.anatomy, self.task.standard
        if rng and standard:
            return standard.draw_start(rng, anatomy.rest, len(anatomy.speeds))
        qpos = anatomy.rest.copy()
        if rng:
            sizes = [1.0 if joint.unit == "rad" else 0.1 * anatomy.length for joint in anatomy.joints]
            noise = rng.uniform(-1, 1, len(sizes)) * self.task.start_noise * sizes
            qpos[[joint.position for joint in anatomy.joints]] += noise
        return qpos, np.zeros(len(anatomy.speeds))

    def start(self, cases: Sequence[Case], states: NDArray[np.void]) -> None:
        self.place([self._start_of(case) for case in cases], states)

    def place(self, starts: list[Start], states: NDArray[np.void]) -> None:
        qpos, qvel = (np.array(part) for part in zip(*starts, strict=True))
        states["qpos"][:, : qpos.shape[1]], states["qvel"][:, : qvel.shape[1]] = qpos, qvel
        obstacles = states["knobs"]["obstacle"]
        for obstacle in set(obstacles.tolist()):
            states["terrain"][obstacles == obstacle] = self.terrain_of(obstacle)
        if self._needs_placing:
            world = MujocoWorld(self.task, *starts[0])
            for state, (world.data.qpos, world.data.qvel) in zip(states, starts, strict=True):
                world.locate()
                world.report(state)

    def terrain_of(self, obstacle: float) -> NDArray[np.void]:
        return as_record(self.task.profile(obstacle))

    def open_reference(self, case: Case, state: Any) -> Reference:
        return MujocoWorld(self.task, *self._start_of(case))

    def _start_of(self, case: Case) -> Start:
        return self.draw_start(None if case.seed is None else np.random.default_rng(case.seed))
