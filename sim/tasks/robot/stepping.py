"""A robot, stepped from outside. An action is what a network's outputs would be."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sim.engines.compiled.engine import simulator_of
from sim.engines.compiled.stepping import Exchange, Floats, Stepper, draw_cases, step_block
from sim.engines.compiled.vector import FastVectorEnv
from sim.errors import UserError
from sim.kernel_cache import KernelSet
from sim.lanes import WIDTH, Memory, entry
from sim.tasks.robot import task as robot
from sim.tasks.robot.sensing import act, observe
from sim.tasks.robot.simulator import move, open_world

KERNELS = KernelSet("robot-stepping", robot.KERNELS.sources, f"{__name__}:warm_up")


@entry(KERNELS)
def _step(
    memory: Memory, outputs: Floats, fresh: Any, starts: Floats, tables: Floats, sensors: Floats, scores: Floats
) -> None:
    exchange, blocks = Exchange(outputs, fresh, starts, tables, sensors, scores), (len(fresh) + WIDTH - 1) // WIDTH
    rows = len(memory) // blocks
    for block in range(blocks):
        own = memory[block * rows : (block + 1) * rows]
        step_block(open_world(own), own, block * WIDTH, exchange, observe, act, move)


class RobotStepper(Stepper):
    kernels, step = KERNELS, staticmethod(_step)

    def spaces(self) -> tuple[Any, Any]:
        return spaces.Box(-np.inf, np.inf, (len(self.task.sensors),)), spaces.Box(*self._action_range())

    def _action_range(self) -> NDArray[np.float32]:
        ranges = [(motor.low, motor.high) if self.task.standard else (-1, 1) for motor in self.task.anatomy.motors]
        return np.array(ranges, np.float32).T

    def outputs(self, actions: np.ndarray) -> np.ndarray:
        if not np.isfinite(actions).all():
            raise UserError("Each action must be a finite number.")
        return actions

    def start(self, luck: list[np.random.Generator], played: list[int], states: NDArray[np.void]) -> None:
        task, simulator = self.task, simulator_of(self.task)
        if task.graded_cases() or task.max_bearing:  # otherwise the draws are just those of Gymnasium's reset
            draw_cases(task, luck, states)
        simulator.place([simulator.draw_start(rng) for rng in luck], states)  # type: ignore[attr-defined]


def warm_up() -> None:
    FastVectorEnv("robot", 1).reset()
