"""Joins the lander's pilot, fitness and engines to the episode loop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.controllers.packing import Brains
from sim.episodes.batch import Batch, Crew
from sim.episodes.loop import run_episodes
from sim.episodes.simulator import Simulator
from sim.lander.draws import draw
from sim.lander.fast.memory import State, World, open_world
from sim.lander.fast.step import launch, move
from sim.lander.frame import Frame, Rules
from sim.lander.piloting import act, observe
from sim.lander.task import LanderTask
from sim.lanes import allocate, as_floats, entry
from sim.task import FAST

DIVERGED_REWARD = -1000.0  # worse than any ordinary crash


@entry
def _run(crew: Crew, batch: Batch, brains: Brains, by_hand: bool) -> bool:
    return run_episodes(open_world(crew.memory), crew, batch, brains, by_hand, observe, act, move)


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
        states["rules"] = self.rules
        if self.task.engine != FAST:
            for case, state in zip(cases, states, strict=True):
                self.open_reference(case, state).write(state)
            return None
        states["heights"], states["kick"], states["phases"], dispersion = draw(cases, self.task.steps, self.task.windy)
        launch(as_floats(states), allocate(World.rows()), self.task.gravity, self.task.wind, self.task.turbulence)
        return dispersion

    def open_reference(self, case: Case, state: Any) -> Any:
        from sim.lander.reference import GymnasiumLander

        return GymnasiumLander(self.task, case)
