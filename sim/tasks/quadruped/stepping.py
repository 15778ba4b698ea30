"""The quadruped, stepped from outside. An action is each joint's target, from -1 to 1 across its range."""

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
from sim.tasks.quadruped import task as wall
from sim.tasks.quadruped.fast.scratch import World
from sim.tasks.quadruped.motors import drive
from sim.tasks.quadruped.simulator import move, observe, open_world

KERNELS = KernelSet("quadruped-stepping", wall.KERNELS.sources, f"{__name__}:warm_up")
ROWS = World.rows()
NEARLY_ONE = 1 - 1e-7


@entry(KERNELS)
def _step(
    memory: Memory, outputs: Floats, fresh: Any, starts: Floats, tables: Floats, sensors: Floats, scores: Floats
) -> None:
    exchange = Exchange(outputs, fresh, starts, tables, sensors, scores)
    for block in range(len(memory) // ROWS):
        own = memory[block * ROWS : (block + 1) * ROWS]
        step_block(open_world(own), own, block * WIDTH, exchange, observe, drive, move)


class WallStepper(Stepper):
    kernels, step = KERNELS, staticmethod(_step)

    def spaces(self) -> tuple[Any, Any]:
        return spaces.Box(-np.inf, np.inf, (len(self.task.sensors),)), spaces.Box(-1, 1, (len(self.task.actuators),))

    def outputs(self, actions: np.ndarray) -> np.ndarray:
        """The motors squash each output with the logistic function, which this undoes."""
        if not np.isfinite(actions).all():
            raise UserError("Each action must be a finite number.")
        return 2 * np.arctanh(actions.astype(float).clip(-NEARLY_ONE, NEARLY_ONE))

    def start(self, luck: list[np.random.Generator], played: list[int], states: NDArray[np.void]) -> None:
        simulator_of(self.task).start(draw_cases(self.task, luck, states), states)


def warm_up() -> None:
    FastVectorEnv("wall", 1).reset()
