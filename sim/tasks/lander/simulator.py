"""Joins the lander's pilot, fitness and engines to the episode loop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.engines.compiled.batch import Batch, LaneState
from sim.engines.compiled.loop import run_episodes
from sim.engines.compiled.simulator import Simulator
from sim.lanes import allocate, as_floats, entry
from sim.networks.packing import PackedNetworks
from sim.tasks.lander.draws import draw
from sim.tasks.lander.fast.memory import State, World, open_world
from sim.tasks.lander.fast.step import launch, move
from sim.tasks.lander.frame import Frame, Rules
from sim.tasks.lander.piloting import act, observe
from sim.tasks.lander.task import KERNELS, LanderTask

DIVERGED_REWARD = -1000.0  # worse than any ordinary crash


@entry(KERNELS)
def _run(lanes: LaneState, batch: Batch, networks: PackedNetworks, by_hand: bool) -> bool:
    return run_episodes(open_world(lanes.memory), lanes, batch, networks, by_hand, observe, act, move)


class LanderSimulator(Simulator):
    frame, state, world = Frame, State, World
    run = staticmethod(_run)

    def __init__(self, task: LanderTask) -> None:
        self.task = task
        self.max_steps = task.steps
        self.worst_fitness = DIVERGED_REWARD if task.fitness == "reward" else -task.tilt_penalty * task.steps
        rules = dict(task) | {
            "by_reward": task.fitness == "reward",
            "gated": task.fitness != "ungated",
            "level_angle": task.level_angle * task.radians_per_unit,
        }
        self.rules = np.array(tuple(rules[name] for name in Rules.dtype().names or ()), Rules.dtype())

    def start(self, cases: Sequence[Case], states: NDArray[np.void]) -> NDArray[np.float32] | None:
        if self.task.engine != self.task.reference_engine:
            return self.launch(cases, states)
        states["rules"] = self.rules
        for case, state in zip(cases, states, strict=True):
            self.open_reference(case, state).write(state)
        return None

    def launch(
        self, cases: Sequence[Case], states: NDArray[np.void], luck: Sequence[np.random.Generator] = ()
    ) -> NDArray[np.float32]:
        """On the fast engine. `luck` is as for `draw`."""
        task, states["rules"] = self.task, self.rules
        states["heights"], states["kick"], states["phases"], dispersion = draw(cases, task.steps, task.windy, luck)
        launch(as_floats(states), allocate(World.rows()), task.gravity, task.wind, task.turbulence)
        return dispersion

    def open_reference(self, case: Case, state: Any) -> Any:
        from sim.tasks.lander.reference import GymnasiumLander

        return GymnasiumLander(self.task, case)
