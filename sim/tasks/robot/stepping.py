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
from sim.lanes import WIDTH, Memory, allocate, entry
from sim.lanes.arrays import load, store
from sim.tasks.robot import task as robot
from sim.tasks.robot.fast.step import move
from sim.tasks.robot.sensing import act, observe
from sim.tasks.robot.simulator import open_world
from sim.tasks.robot.state import State

KERNELS = KernelSet("robot-stepping", robot.KERNELS.sources, f"{__name__}:warm_up")
ROWS = State.rows()


@entry(KERNELS)
def _step(
    scratch: Memory,
    memory: Memory,
    outputs: Floats,
    fresh: Any,
    starts: Floats,
    tables: Floats,
    sensors: Floats,
    scores: Floats,
) -> None:
    exchange, world = Exchange(outputs, fresh, starts, tables, sensors, scores), open_world(scratch)
    for block in range(len(memory) // ROWS):
        for row in range(ROWS):
            store(scratch, row * WIDTH, load(memory, (block * ROWS + row) * WIDTH))
        step_block(world, scratch, block * WIDTH, exchange, observe, act, move)
        for row in range(ROWS):
            store(memory, (block * ROWS + row) * WIDTH, load(scratch, row * WIDTH))


class RobotStepper(Stepper):
    """Its worlds share one scratch space, which is far larger than their states."""

    kernels = KERNELS

    def __init__(self, task: Any) -> None:
        super().__init__(task.replace(training_steps=0))
        self.simulator: Any = simulator_of(task)
        self.rows, self._scratch = ROWS, allocate(self.simulator.world.rows())
        self.simulator.furnish(self._scratch)

    def step(self, memory: Memory, *exchange: Any) -> None:
        _step(self._scratch, memory, *exchange)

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
        task, simulator = self.task, self.simulator
        if task.graded_cases() or task.max_bearing:  # otherwise the draws are just those of Gymnasium's reset
            draw_cases(task, luck, states)
        simulator.place([simulator.draw_start(rng) for rng in luck], states)


def warm_up() -> None:
    FastVectorEnv("robot", 1).reset()
