"""The lander, stepped from outside. Its luck is drawn as LunarLander-v3 draws it, from episode to episode."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sim.cases import Case
from sim.engines.compiled.stepping import Exchange, Floats, Stepper, draw_cases, step_block
from sim.engines.compiled.vector import FastVectorEnv
from sim.errors import UserError
from sim.kernel_cache import KernelSet
from sim.lanes import WIDTH, Memory, entry
from sim.tasks.lander import task as lander
from sim.tasks.lander.craft import ACTIONS
from sim.tasks.lander.draws import unwind
from sim.tasks.lander.fast.memory import World, open_world
from sim.tasks.lander.fast.step import move
from sim.tasks.lander.piloting import act, observe
from sim.tasks.lander.simulator import LanderSimulator

KERNELS = KernelSet("lander-stepping", lander.KERNELS.sources, f"{__name__}:warm_up")
ROWS = World.rows()
CHOICES = np.eye(len(ACTIONS), dtype=np.float32)


@entry(KERNELS)
def _step(
    memory: Memory, outputs: Floats, fresh: Any, starts: Floats, tables: Floats, sensors: Floats, scores: Floats
) -> None:
    exchange = Exchange(outputs, fresh, starts, tables, sensors, scores)
    for block in range(len(memory) // ROWS):
        own = memory[block * ROWS : (block + 1) * ROWS]
        step_block(open_world(own), own, block * WIDTH, exchange, observe, act, move)


class LanderStepper(Stepper):
    kernels, step = KERNELS, staticmethod(_step)

    def __init__(self, task: lander.LanderTask) -> None:
        super().__init__(task)
        self._simulator = LanderSimulator(task)
        self._plain = Case() if task.start_angles == "upright" and not task.fault_share else None

    def spaces(self) -> tuple[Any, Any]:
        with gymnasium.make("LunarLander-v3") as stock:
            seen: Any = stock.observation_space
        count = len(self.task.sensors)
        return spaces.Box(seen.low[:count], seen.high[:count]), spaces.Discrete(len(ACTIONS))

    def outputs(self, actions: np.ndarray) -> np.ndarray:
        if actions.dtype.kind not in "iu" or actions.min() < 0 or actions.max() >= len(ACTIONS):
            raise UserError(f"Each action must be a whole number from 0 to {len(ACTIONS) - 1}.")
        return CHOICES.take(actions, axis=0)

    def start(self, luck: list[np.random.Generator], played: list[int], states: NDArray[np.void]) -> Floats:
        for rng, steps in zip(luck, played, strict=True):
            if steps >= 0:
                unwind(rng, self.task.steps - steps)
        cases = [self._plain] * len(luck) if self._plain else draw_cases(self.task, luck, states)
        return self._simulator.launch(cases, states, luck)


def warm_up() -> None:
    FastVectorEnv("lander", 1).reset()
