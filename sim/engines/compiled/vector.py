"""A fast engine as a Gymnasium vector environment."""

from collections.abc import Mapping, Sequence
from math import ceil
from pkgutil import resolve_name
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from sim.engines.compiled.engine import simulator_of
from sim.engines.compiled.loop import DIVERGED
from sim.engines.compiled.stepping import Exchange, Stepper
from sim.engines.compiled.task import CompiledTask
from sim.errors import UserError
from sim.lanes import WIDTH, allocate, as_floats
from sim.parsing import parse
from sim.task import Task

MOST_WORLDS = 65_536


class FastVectorEnv(VectorEnv):
    """A step's reward is the rise in the task's fitness. A world whose episode has ended resets on the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}

    def __init__(self, task: Any, count: int) -> None:
        if not isinstance(count, int | np.integer) or not 1 <= count <= MOST_WORLDS:
            raise UserError(f"count is {count}, but must be a whole number from 1 to {MOST_WORLDS:,}.")
        self.task, self.num_envs = (task := _read_task(task)), int(count)
        self._simulator = simulator = simulator_of(task)
        self._stepper: Stepper = resolve_name(task.stepper)(task)
        self._stepper.kernels.ensure()
        self.single_observation_space, self.single_action_space = self._stepper.spaces()
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)

        self._blank = np.zeros(1, simulator.state.dtype())
        for name, knob in task.knobs.items():
            as_floats(self._blank)[:, simulator.knob_rows()[name]] = knob.neutral
        self._memory = allocate(ceil(count / WIDTH) * self._stepper.rows)
        self._score = np.zeros(count, simulator.frame.dtype()["score"])
        self._exchange = Exchange(
            outputs=np.zeros((count, len(task.actuators)), np.float32),
            fresh=np.ones(count, bool),
            starts=as_floats(self._blank.repeat(count)),
            tables=np.zeros((count, 1), np.float32),
            sensors=np.zeros((count, len(task.sensors)), np.float32),
            scores=as_floats(self._score),
        )
        self._luck: list[np.random.Generator] = []
        self._fitness = np.zeros(count)
        self._terminal = np.array([*(self._stepper.ends(outcome.name) for outcome in task.outcomes[:-1]), True])

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """A number seeds the worlds with it, one more, and so on. With no seed, their generators go on."""
        if options:
            raise UserError(f"reset takes no options, but was given: {', '.join(options)}.")
        count = self.num_envs
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + count)
        if len(seeds := [None] * count if seed is None else list(seed)) != count:
            raise UserError(f"There are {len(seeds):,} seeds for {count:,} worlds.")
        going_on = np.array([bool(self._luck) and seed is None for seed in seeds])
        self._luck = [self._luck[i] if going_on[i] else np.random.default_rng(seeds[i]) for i in range(count)]
        self._score["steps"][~going_on] = -1
        self._exchange.fresh[:] = True
        self._lay_out_starts()
        blocks = self._memory.reshape(-1, self._stepper.rows, WIDTH)
        blocks[:, : self._exchange.starts.shape[1]] = self._exchange.starts[0, :, None]
        return self._advance()[0], {}

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._luck:
            raise ResetNeeded("Call reset before step.")
        if (actions := np.asarray(actions)).shape != self.action_space.shape:
            raise UserError(f"The actions have the shape {actions.shape}, but must have {self.action_space.shape}.")
        self._exchange.outputs[:] = self._stepper.outputs(actions)
        self._lay_out_starts()
        return *self._advance(), {}

    def _lay_out_starts(self) -> None:
        if not len(fresh := self._exchange.fresh.nonzero()[0]):
            return
        states, played = self._blank.repeat(len(fresh)), self._score["steps"][fresh].astype(int).tolist()
        states["case"] = fresh
        tables = self._stepper.start([self._luck[i] for i in fresh.tolist()], played, states)
        self._exchange.starts[fresh] = as_floats(states)
        if tables is not None:
            if tables.shape[1] != self._exchange.tables.shape[1]:
                self._exchange = self._exchange._replace(tables=np.zeros((self.num_envs, tables.shape[1]), np.float32))
            self._exchange.tables[fresh] = tables

    def _advance(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        exchange, score = self._exchange, self._score
        self._stepper.step(self._memory, *exchange)
        fitness, observations, done = score["fitness"].astype(float), exchange.sensors.copy(), score["done"] > 0
        truncated, outcome = score["steps"] >= self._simulator.max_steps, score["outcome"].astype(int)
        if (diverged := (outcome == DIVERGED) | (outcome == len(self._terminal) - 1)).any():
            fitness[diverged], observations[diverged] = self._simulator.worst_fitness, 0
        rewards = np.where(exchange.fresh, 0.0, fitness - self._fitness)
        self._fitness, exchange.fresh[:] = fitness, done
        return observations, rewards, done & (~truncated | self._terminal[outcome]), truncated


def _read_task(given: Any) -> CompiledTask:
    """Whatever a name or a table leaves out is as in the task's stock episodes."""
    task = parse(Task, given, "task")
    if not isinstance(task, CompiledTask) or task.engine != "fast":
        problem = f'A vector environment needs a fast engine, but this task\'s is "{task.engine}". {task.notice}'
        raise UserError(problem.strip())
    if isinstance(given, Task):
        return task
    named = given if isinstance(given, Mapping) else {}
    return task.replace(**{name: value for name, value in task.environment_settings.items() if name not in named})
